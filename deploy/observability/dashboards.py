"""The three Grafana dashboards."""

from deploy.observability.rules import API, FEWEST_PATIENTS, JOBS, LARGE_DRIFT, OURS, burn_rate

SOURCE = {"type": "prometheus", "uid": "${datasource}"}
HERE = 'namespace="$namespace"'
REPLICAS, CALLS = f"{{{HERE}, {OURS}}}", f"{{{HERE}, {API}}}"
PER_ROW, HEIGHT = 3, 8
OPTIONS = {
    "timeseries": {"tooltip": {"mode": "multi", "sort": "desc"}},
    "stat": {"colorMode": "value", "graphMode": "none", "textMode": "value_and_name"},
    "bargauge": {"orientation": "horizontal", "displayMode": "basic"},
    "heatmap": {"calculate": False, "rowsFrame": {"layout": "le"}},
}


def panel(title, description, unit, queries, kind="timeseries", bands=(("green", None),)):
    """`queries` maps a legend to its PromQL. `bands` are colours, each with the value where it starts."""
    thresholds = {"mode": "absolute", "steps": [{"color": color, "value": start} for color, start in bands]}
    instant = kind in ("stat", "bargauge")
    target = {
        "instant": instant,
        "range": not instant,
        "format": "heatmap" if kind == "heatmap" else "time_series",
    }
    return {
        "type": kind,
        "title": title,
        "description": description,
        "datasource": SOURCE,
        "fieldConfig": {"defaults": {"unit": unit, "min": 0, "thresholds": thresholds}, "overrides": []},
        "options": OPTIONS[kind],
        "targets": [
            {"refId": chr(ord("A") + number), "legendFormat": legend, "expr": query, **target}
            for number, (legend, query) in enumerate(queries.items())
        ],
    }


def _rate(counter, by, labels=CALLS):
    return f"sum by ({by}) (rate(breakbone_{counter}{labels}[$__rate_interval]))"


def _count(counter, by="namespace", window="1d"):
    return f"sum by ({by}) (increase(breakbone_{counter}{{{HERE}}}[{window}]))"


def _share(part, whole, by="namespace"):
    return f"{_count(part, by)} / on (namespace) group_left () {_count(whole)}"


def _used(gauge):
    return f"breakbone_{gauge}{REPLICAS} / breakbone_{gauge}_limit"


def _versions(job):
    query = f'count by (name, version) (breakbone_model_info{{{HERE}, job="{job}"}})'
    return panel(
        "Model versions", "Replicas that serve each bundle.", "none", {"{{name}} {{version}}": query}, "stat"
    )


def _service_health():
    service, replica, objective = "{{job}}", "{{job}} {{instance}}", "{{job}} {{objective}}"
    calls = _rate("http_requests_total", "job")
    failed = _rate("http_requests_total", "job", f'{{{HERE}, {API}, status=~"5.."}}')
    durations = _rate("http_request_duration_seconds_bucket", "job, route, le")
    return [
        panel(
            "Ready workers",
            "Workers whose model gave its known answer.",
            "none",
            {service: f"sum by (job) (breakbone_ready_workers{REPLICAS} or 0 * up{REPLICAS})"},
            "stat",
            [("red", None), ("green", 1)],
        ),
        panel(
            "Error budget spent",
            "Over the last 30 days.",
            "percentunit",
            {objective: burn_rate("30d", f"{{{HERE}}}")},
            "stat",
            [("green", None), ("orange", 0.75), ("red", 1)],
        ),
        panel(
            "Burn rate",
            "Over an hour. At 1 a budget lasts 30 days.",
            "none",
            {objective: burn_rate("1h", f"{{{HERE}}}")},
        ),
        panel(
            "Traffic",
            "API calls, without probes and pages.",
            "reqps",
            {"{{job}} {{route}}": _rate("http_requests_total", "job, route")},
        ),
        panel(
            "Errors",
            "The share of API calls with a 5xx, shed load included.",
            "percentunit",
            {service: f"({failed} or 0 * {calls}) / {calls}"},
        ),
        panel(
            "Statuses",
            "401 is a wrong key, 422 wrong input and 503 no capacity.",
            "reqps",
            {"{{job}} {{status}}": _rate("http_requests_total", "job, status")},
        ),
        panel(
            "Latency",
            "From a request's headers to the end of its reply.",
            "s",
            {f"{{{{route}}}} p{rank}": f"histogram_quantile({rank / 100}, {durations})" for rank in (50, 99)},
        ),
        panel(
            "Saturation",
            "Each queue as a share of its limit. At 100% calls get a 503.",
            "percentunit",
            {
                f"{replica} requests": _used("http_requests_in_flight"),
                f"{replica} {{{{lane}}}}": _used("lane_jobs"),
            },
        ),
        panel(
            "CPU",
            "Cores. A worker saturates at about one.",
            "none",
            {replica: f"rate(process_cpu_seconds_total{REPLICAS}[$__rate_interval])"},
        ),
        panel(
            "Memory",
            "Resident in the workers.",
            "bytes",
            {replica: f"process_resident_memory_bytes{REPLICAS}"},
        ),
        panel("Open files", "Mostly connections.", "none", {replica: f"process_open_fds{REPLICAS}"}),
        panel(
            "Age of the newest worker",
            "A drop is a restart.",
            "s",
            {replica: f"time() - process_start_time_seconds{REPLICAS}"},
        ),
    ]


def _triage_model():
    chosen = f'{{{HERE}, feature="$feature"}}'
    inputs = f"breakbone:triage_inputs:increase7d{chosen}"
    return [
        _versions(JOBS[0]),
        panel(
            "Patients a day", "Refused ones included.", "none", {"patients": _count("triage_urgency_total")}
        ),
        panel(
            "Refused patients",
            "The share with a wrong value, over a day.",
            "percentunit",
            {"refused": _share("triage_refused_patients_total", "triage_urgency_total")},
        ),
        panel(
            "Urgency mix",
            "Over a day. Rules set it, not the model.",
            "percentunit",
            {"{{level}}": _share("triage_urgency_total", "triage_urgency_total", "namespace, level")},
        ),
        panel(
            "Probability mix",
            "Patients by their probability of dengue.",
            "none",
            {"{{le}}": _count("triage_probability_bucket", "le", "$__rate_interval")},
            "heatmap",
        ),
        panel(
            "Mean probability",
            "Over a day. It moves with the pretest probability too.",
            "percentunit",
            {"mean": _share("triage_probability_sum", "triage_probability_count")},
        ),
        panel(
            "Input drift",
            f"Population stability index of 7 days against training, from {FEWEST_PATIENTS} patients.",
            "none",
            {"{{feature}}": f"sort_desc(breakbone:triage_input_drift:psi7d{{{HERE}}})"},
            "bargauge",
            [("green", None), ("orange", 0.1), ("red", LARGE_DRIFT)],
        ),
        panel(
            "$feature, here and in training",
            "Over 7 days. Bin 0 holds the lowest values, or a no.",
            "percentunit",
            {
                "here, bin {{bin}}": f"{inputs} / ignoring (bin) group_left () sum without (bin) ({inputs})",
                "training, bin {{bin}}": f"max by (bin) (breakbone_triage_training_share{chosen})",
            },
            "bargauge",
        ),
        panel(
            "Findings recorded",
            "Patients in 7 days for whom each was known. A drop means that a form stopped sending it.",
            "none",
            {"{{feature}}": f"sum by (feature) (breakbone:triage_inputs:increase7d{{{HERE}}})"},
        ),
    ]


def _forecasts():
    series = "forecast_series_total"
    return [
        _versions(JOBS[1]),
        panel("Series a day", "By kind of model.", "none", {"{{model}}": f"{_count(series, 'model')} > 0"}),
        panel(
            "Outbreak alerts",
            "Series by their highest level, over a day.",
            "percentunit",
            {"{{level}}": _share("forecast_alerts_total", series, "namespace, level")},
        ),
        panel(
            "Fallbacks",
            "Series that got the baseline in place of each model, over a day.",
            "percentunit",
            {"{{model}}": f"{_count('forecast_fallbacks_total', 'model')} / ({_count(series, 'model')} > 0)"},
        ),
        panel(
            "Stale data",
            "Series whose history ends long ago, over a day.",
            "percentunit",
            {"stale": _share("forecast_stale_series_total", series)},
        ),
        panel(
            "Data quality",
            "Series whose history needed care, over a day.",
            "percentunit",
            {"{{note}}": _share("forecast_data_notes_total", series, "namespace, note")},
        ),
    ]


def _variable(label, series):
    query = f"label_values({series}, {label})"
    return {"name": label, "type": "query", "datasource": SOURCE, "query": query, "refresh": 2, "sort": 1}


def _dashboard(name, title, span, panels, variables=()):
    width = 24 // PER_ROW
    for number, each in enumerate(panels):
        row, column = divmod(number, PER_ROW)
        each.update(id=number + 1, gridPos={"x": column * width, "y": row * HEIGHT, "w": width, "h": HEIGHT})
    source = {"name": "datasource", "type": "datasource", "query": "prometheus"}
    return {
        "uid": f"breakbone-{name}",
        "title": f"Breakbone / {title}",
        "tags": ["breakbone"],
        "schemaVersion": 39,
        "editable": False,
        "graphTooltip": 1,
        "refresh": "1m",
        "time": {"from": f"now-{span}", "to": "now"},
        "links": [{"type": "dashboards", "tags": ["breakbone"], "includeVars": True}],
        "templating": {"list": [source, _variable("namespace", f"up{{{OURS}}}"), *variables]},
        "panels": panels,
    }


def dashboards():
    feature = _variable("feature", f"breakbone_triage_training_share{{{HERE}}}")
    return [
        _dashboard("health", "Service health", "6h", _service_health()),
        _dashboard("triage", "Triage model", "7d", _triage_model(), [feature]),
        _dashboard("forecasts", "Forecasts", "7d", _forecasts()),
    ]
