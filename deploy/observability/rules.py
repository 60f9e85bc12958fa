"""Service level objectives, recording rules and alerts. Each alert has a section in docs/runbook.md."""

from dataclasses import dataclass

from breakbone_shared.serving.access import PUBLIC_FOLDERS, PUBLIC_PATHS

JOBS = ("breakbone-classifier", "breakbone-forecaster")
OURS = f'job=~"{"|".join(JOBS)}"'
NOT_API = "|".join([*sorted(PUBLIC_PATHS), *(f"{folder}.*" for folder in PUBLIC_FOLDERS), "unmatched"])
API = f'{OURS}, route!~"{NOT_API}"'
BY_SERVICE = "sum by (namespace, job)"
INTERVAL_SECONDS = 30
# On a quiet service one failure is a large share, and no reason to wake anyone.
FEWEST_BAD_REQUESTS = 5
# Below this, chance alone moves a share enough to look like drift.
FEWEST_PATIENTS = 200
FEWEST_SERIES = 20
LARGE_DRIFT = 0.25
# Keeps the logarithm finite where a bin is empty.
SMALLEST_SHARE = 0.005
MOST_MEMORY_MIB = 1200


@dataclass(frozen=True)
class Objective:
    """`bad` and `every` are rates of requests; `target` is the share that must not be bad."""

    name: str
    target: float
    bad: str
    every: str


def _rate(series):
    return f"{BY_SERVICE} (rate(breakbone_http_{series}[2m]))"


def _availability(target):
    every, failed = _rate(f"requests_total{{{API}}}"), _rate(f'requests_total{{{API}, status=~"5.."}}')
    return Objective("availability", target, f"{failed} or 0 * {every}", every)


def _latency(name, route, seconds, target):
    chosen = f'{OURS}, route="{route}"'
    every = _rate(f"request_duration_seconds_count{{{chosen}}}")
    quick = _rate(f'request_duration_seconds_bucket{{{chosen}, le="{seconds}"}}')
    return Objective(name, target, f"{every} - {quick}", every)


OBJECTIVES = (
    _availability(0.999),
    _latency("triage-latency", "/v1/triage", 0.1, 0.99),
    _latency("forecast-latency", "/v1/forecast", 10.0, 0.99),
)


def burn_rate(window, labels=""):
    """Bad requests over those allowed: at 1, the budget lasts exactly its 30 days."""
    bad, allowed = (
        f"sum_over_time(breakbone:{kind}_requests:rate2m{labels}[{window}])"
        for kind in ("bad", "allowed_bad")
    )
    return f"{bad} / {allowed}"


def _burning(long, short, factor):
    """The long window shows that it matters, and the short one that it is still going on."""
    bad_requests = f"{INTERVAL_SECONDS} * sum_over_time(breakbone:bad_requests:rate2m[{long}])"
    return (
        f"({burn_rate(long)} > {factor} and {burn_rate(short)} > {factor}"
        f" and {bad_requests} >= {FEWEST_BAD_REQUESTS})"
    )


def _alert(name, severity, wait, summary, expression):
    return {
        "alert": f"Breakbone{name}",
        "expr": expression,
        "for": wait,
        "labels": {"severity": severity},
        "annotations": {"summary": summary, "runbook": f"docs/runbook.md#breakbone{name.lower()}"},
    }


def _objective_rules():
    for each in OBJECTIVES:
        allowed, labels = f"{1 - each.target:.4g} * {each.every}", {"objective": each.name}
        yield {"record": "breakbone:bad_requests:rate2m", "expr": each.bad, "labels": labels}
        yield {"record": "breakbone:allowed_bad_requests:rate2m", "expr": allowed, "labels": labels}
    spending = "{{ $labels.job }} burns its {{ $labels.objective }} budget at {{ $value | humanize }}x"
    fast = f"{_burning('1h', '5m', 14.4)} or {_burning('6h', '30m', 6)}"
    yield _alert("FastBurn", "critical", "2m", spending, fast)
    yield _alert("SlowBurn", "warning", "1h", spending, _burning("3d", "6h", 1))


def _replica_rules():
    ready = f"(breakbone_ready_workers{{{OURS}}} or 0 * up{{{OURS}}})"
    missing = " or ".join(f'absent(up{{job="{job}"}})' for job in JOBS)
    replica = "{{ $labels.job }} at {{ $labels.instance }}"
    yield _alert(
        "Down",
        "critical",
        "2m",
        "{{ $labels.job }} has no ready replica",
        f"{BY_SERVICE} {ready} == 0 or {missing}",
    )
    yield _alert("ReplicaNotReady", "warning", "10m", f"{replica} is not ready", f"{ready} == 0")
    yield _alert(
        "WorkersRestarting",
        "warning",
        "0m",
        f"{replica} keeps restarting",
        f"changes(process_start_time_seconds{{{OURS}}}[30m]) >= 3",
    )
    yield _alert(
        "Saturated",
        "warning",
        "15m",
        "{{ $labels.job }} uses {{ $value | humanizePercentage }} of its workers' time",
        f"{BY_SERVICE} (rate(process_cpu_seconds_total{{{OURS}}}[5m]))"
        f" / ({BY_SERVICE} (breakbone_ready_workers) > 0) > 0.85",
    )
    yield _alert(
        "MemoryHigh",
        "warning",
        "15m",
        f"{replica} holds {{{{ $value | humanize1024 }}}}B",
        f"process_resident_memory_bytes{{{OURS}}} > {MOST_MEMORY_MIB} * 2^20",
    )
    yield _alert(
        "ModelVersionsDiffer",
        "warning",
        "30m",
        "Replicas of {{ $labels.job }} serve different versions of {{ $labels.name }}",
        "count without (version) (count by (namespace, job, name, version) (breakbone_model_info)) > 1",
    )


def _increase(counter, window="1d", by="namespace", offset=""):
    return f"sum by ({by}) (increase(breakbone_{counter}[{window}]{offset}))"


def _share_over(part, whole, share, fewest):
    return f"{_increase(part)} / ({_increase(whole)} >= {fewest}) > {share}"


def _shares(counts, label):
    return (
        f"{counts} / ignoring ({label}) group_left () (sum without ({label}) ({counts}) >= {FEWEST_PATIENTS})"
    )


def _day_and_week_before(counter, by, label):
    return (
        _shares(_increase(counter, "1d", f"{by}, {label}"), label),
        _shares(_increase(counter, "7d", f"{by}, {label}", " offset 1d"), label),
    )


def _stability_index(shares, reference):
    new, old = (f"clamp_min({each}, {SMALLEST_SHARE})" for each in (shares, reference))
    return f"sum without (bin) (({new} - {old}) * ln({new} / {old}))"


def _triage_rules():
    inputs, drift = "breakbone:triage_inputs:increase7d", "breakbone:triage_input_drift:psi7d"
    trained = "max by (namespace, feature, bin) (breakbone_triage_training_share)"
    yield {"record": inputs, "expr": _increase("triage_inputs_total", "7d", "namespace, feature, bin")}
    yield {"record": drift, "expr": _stability_index(_shares(inputs, "bin"), trained)}
    # Only for information: with the default bundle it holds at most clinics, until they train their own.
    yield _alert(
        "InputDrift",
        "info",
        "6h",
        "{{ $labels.feature }} is unlike the training data's",
        f"{drift} > {LARGE_DRIFT}",
    )
    shift = _stability_index(*_day_and_week_before("triage_inputs_total", "namespace, feature", "bin"))
    yield _alert(
        "InputShifted",
        "warning",
        "1h",
        "{{ $labels.feature }} is unlike last week's",
        f"{shift} > {LARGE_DRIFT}",
    )
    today, before = _day_and_week_before("triage_urgency_total", "namespace", "level")
    yield _alert(
        "UrgencyMixShifted",
        "warning",
        "1h",
        "The share of {{ $labels.level }} patients moved by {{ $value | humanizePercentage }} in a day",
        f"abs({today} - {before}) > 0.2",
    )
    yield _alert(
        "PatientsRefused",
        "warning",
        "1h",
        "{{ $value | humanizePercentage }} of patients have a wrong value",
        _share_over("triage_refused_patients_total", "triage_urgency_total", 0.1, FEWEST_PATIENTS),
    )


def _forecast_rules():
    yield _alert(
        "ForecastFallbacks",
        "warning",
        "1h",
        "{{ $value | humanizePercentage }} of series got the baseline in place of the model asked for",
        _share_over("forecast_fallbacks_total", "forecast_series_total", 0.2, FEWEST_SERIES),
    )
    yield _alert(
        "StaleData",
        "warning",
        "1h",
        "{{ $value | humanizePercentage }} of series were forecast from old data",
        _share_over("forecast_stale_series_total", "forecast_series_total", 0.5, FEWEST_SERIES),
    )


def rule_groups():
    often = f"{INTERVAL_SECONDS}s"
    return [
        {"name": "breakbone-objectives", "interval": often, "rules": [*_objective_rules()]},
        {"name": "breakbone-replicas", "interval": often, "rules": [*_replica_rules()]},
        {"name": "breakbone-models", "interval": "2m", "rules": [*_triage_rules(), *_forecast_rules()]},
    ]
