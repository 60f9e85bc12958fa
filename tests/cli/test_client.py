import contextlib
import datetime
import http.server
import inspect
import subprocess
import sys
import threading

import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from starlette.exceptions import HTTPException

from breakbone import BundleError, Client, DataNote, InputError, LimitError, Local, ServiceError
from breakbone.client.arguments import BacktestArguments, BatchArguments, ForecastArguments, ScoreArguments
from breakbone_classifier.batches import BatchOptions
from breakbone_classifier.patients.simulate import simulated_patients
from breakbone_forecaster.answers import CALLS
from breakbone_forecaster.data.panel import Frequency
from breakbone_forecaster.data.simulate import history_table, simulated_panel
from breakbone_forecaster.pipeline.options import WorkerOptions
from breakbone_shared.messages import Message
from breakbone_shared.serving.problems import problem_for
from tests.forecaster.asking import WEEK, weekly_rows

pytestmark = pytest.mark.filterwarnings("ignore::breakbone.DataNote")

ARRANGED = Message("As arranged.", "arranged", {})
PATIENT = {"id": "007", "age": 9, "fever": True, "platelets": 90, "wbc": 3.1}


@pytest.fixture(scope="module")
def history():
    table = history_table(simulated_panel(2, 6, Frequency.MONTH))
    return table.with_columns(
        pl.col("location").replace(table["location"].unique().sort(), ["-North", "007"])
    )


@pytest.fixture(scope="module")
def client(classifier_server, forecaster_server):
    with Client(classifier_server.url, forecaster_server.url) as opened:
        yield opened


@pytest.fixture(scope="module")
def local():
    return Local()


def test_triage_agrees(client, local):
    assert client.triage(PATIENT, explainers=["lime"]) == local.triage(PATIENT, explainers=["lime"])
    patients = simulated_patients(20)
    assert_frame_equal(client.triage_batch(patients), local.triage_batch(patients))


@pytest.mark.parametrize("layout", ["table", "hubverse", "samples"])
def test_forecasts_agree_and_keep_identifiers(client, local, history, layout):
    forecast = client.forecast(history, horizon=2, format=layout)
    assert_frame_equal(forecast, local.forecast(history, horizon=2, format=layout))
    assert set(forecast["location"]) == {"-North", "007"}


def test_replies_and_backtests_agree(client, local, history, tmp_path):
    history.write_csv(tmp_path / "cases.csv")
    reply = client.forecast_reply(str(tmp_path / "cases.csv"), model="seasonal")
    assert reply == local.forecast_reply(history, model="seasonal")
    assert reply["reference_date"] == history["date"].max()
    options = {"model": ["seasonal"], "horizon": 2, "origins": 3, "by": "horizon"}
    scores = client.backtest(history, **options)
    assert_frame_equal(scores, local.backtest(history, **options))
    assert set(scores["model"]) == {"baseline", "seasonal"}


def test_several_files_an_earlier_forecast_and_scores_agree(client, local):
    rows = weekly_rows()
    days = [rows["date"].max() - back * WEEK for back in (6, 0)]
    downloads = [rows.filter(pl.col("date") <= day).with_columns(as_of=day) for day in days]
    places = [{"location": name, "region": "North", "population": 10**6} for name in "ABC"]
    asked = {"places": places, "totals": True, "model": "seasonal", "incomplete": 0}
    earlier = client.forecast_reply(downloads[0], **asked)
    reply = client.forecast_reply(downloads, previous=earlier, **asked)
    assert reply == local.forecast_reply(downloads, previous=earlier, **asked)
    assert (reply["forecasts"][0]["parent"], reply["changes"]["compared"]) == ("North", 12)
    scores = client.score(earlier, downloads, by="location", places=places, incomplete=0)
    assert_frame_equal(scores, local.score([earlier], downloads, by="location", places=places, incomplete=0))
    assert set(scores["location"]) == {"A", "B", "C", "North", "Total"}
    assert local.score(local.forecast(downloads[0], **asked), rows, incomplete=0)["forecasts"][0] == 12


def test_local_takes_the_options_of_the_command(local, history):
    short, long = (local.forecast(history, model="tree", lookback=count, seed=1, jobs=1) for count in (2, 9))
    assert not short["median"].equals(long["median"])
    assert local.backtest(history, model="seasonal", format="hubverse")["reference_date"].n_unique() == 12


@pytest.mark.parametrize(
    "call",
    [
        lambda calls: calls.forecast("no such file.csv"),
        lambda calls: calls.forecast("."),
        lambda calls: calls.forecast(None),
        lambda calls: calls.forecast([]),
        lambda calls: calls.forecast(pd.DataFrame({"cases": [[1], [2]]})),
        lambda calls: calls.forecast(weekly_rows(), format="json"),
        lambda calls: calls.forecast(weekly_rows(), lang="xx"),
        lambda calls: calls.forecast(weekly_rows(), jobs=0),
        lambda calls: calls.forecast(weekly_rows(), model="x" * 300),
        lambda _: Client(api_key="two\nlines"),
        lambda calls: calls.forecast(weekly_rows(), previous={"a": 1}),
        lambda calls: calls.forecast(weekly_rows(), map={"type": "FeatureCollection"}),
        lambda calls: calls.forecast_reply(weekly_rows(), format="table"),
        lambda calls: calls.backtest(weekly_rows(), by="colour"),
        lambda calls: calls.backtest(weekly_rows(), previous=b"{}"),
        lambda calls: calls.score(None, weekly_rows()),
        lambda calls: calls.triage([1]),
        lambda calls: calls.triage({"age": 10**30}),
        lambda calls: calls.triage({"age": 3}, explainers=["nope"]),
        lambda calls: calls.triage_batch("no such file.csv"),
        lambda calls: calls.triage_batch(b"age\n3", colour="red"),
        lambda _: Local(pretest_probability=7).triage({"age": 3}),
        lambda _: Local(pretest_probability="high").triage({"age": 3}),
    ],
)
def test_local_raises_only_its_documented_errors(local, call):
    with pytest.raises(InputError):
        call(local)


def test_a_missing_bundle_is_its_own_error(tmp_path):
    with pytest.raises(BundleError):
        Local(classifier_bundle=tmp_path / "absent").triage(PATIENT)


def test_a_registers_own_columns_come_back_as_text(local):
    assert local.triage_batch(b"age,shap_note,bed\n3,abc,007").select("shap_note", "bed").row(0) == (
        "abc",
        "007",
    )


def test_a_bulletin_and_a_plot_show_the_places(local):
    rows = weekly_rows(places=["Alto", "Baixo"])
    assert "Weekly dengue" in local.bulletin(rows, title="Weekly dengue", model="seasonal")
    assert list(local.plot(rows, location="Baixo", model="seasonal").svg) == [("Baixo", "dengue")]


def test_a_sorted_batch_keeps_each_patients_own_index(local):
    patients = pd.DataFrame({"age": [9, 30], "lethargy": [False, True]}, index=["well", "ill"])
    assert local.triage_batch(patients, sort="urgency").index.tolist() == ["ill", "well"]


def test_pandas_users_get_pandas_on_their_own_index(client):
    patients = pd.DataFrame(
        {
            "id": ["007", "=x", None],
            "age": pd.array([9, None, 300], "Int64"),
            "lethargy": [False, None, True],
        },
        index=[30, 10, 20],
    )
    results = client.triage_batch(patients)
    assert results.index.tolist() == [30, 10, 20]
    assert results["id"].tolist()[:2] == ["007", "=x"]
    assert results["probability"].isna().tolist() == [False, False, True]
    assert results.loc[20, "urgency"] == client.triage({"lethargy": True})["urgency"]["level"]


def test_a_pandas_date_index_is_read(local):
    wide = pd.DataFrame({"A": 5, "B": 50}, index=pd.date_range("2020-01-01", periods=30, freq="MS"))
    with pytest.warns(DataNote, match="wide_table"):
        forecast = local.forecast(wide, horizon=1, model="baseline")
    assert forecast["median"].round().tolist() == [5, 50]
    assert forecast["date"].dt.date.tolist() == [datetime.date(2022, 7, 1)] * 2


@pytest.mark.parametrize(
    "call",
    [
        lambda calls: calls.triage({"age": 300, "lethargy": True}),
        lambda calls: calls.forecast(b"date,cases\n2024-01-01,-1"),
        lambda calls: calls.forecast(b"date,cases\n2024-01-01,1", horizon=0),
        lambda calls: calls.forecast(b"date,cases\n2024-01-01,1", horizn=2),
    ],
)
def test_errors_agree(client, local, call):
    with pytest.raises(InputError) as remote:
        call(client)
    with pytest.raises(InputError) as own:
        call(local)
    assert remote.value.faults
    assert (remote.value.faults, remote.value.extra) == (own.value.faults, own.value.extra)


def test_a_limit_is_its_own_error(client):
    with pytest.raises(LimitError):
        client.triage_batch(pl.DataFrame({"age": [1] * 10_001}))


@contextlib.contextmanager
def answering(*statuses):
    """A stand-in that gives these statuses in turn, and lists the keys that it was sent."""
    keys, waiting = [], list(statuses)

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            keys.append(self.headers["Authorization"])
            reply = problem_for(HTTPException(waiting.pop(0), ARRANGED, {"Retry-After": "7"}))
            self.send_response(reply.status_code)
            for header in reply.headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(reply.body)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", keys
        finally:
            server.shutdown()


def test_a_busy_service_is_tried_again_when_it_says(monkeypatch):
    waits = []
    monkeypatch.setattr("breakbone.client.remote.time.sleep", waits.append)
    with answering(503, 429, 200) as (url, keys):
        Client(url, api_key="secret").triage(PATIENT)
    assert (waits, keys) == ([7, 7], ["Bearer secret"] * 3)


@pytest.mark.parametrize("statuses", [(401,), (503, 503)])
def test_a_refused_key_or_a_service_that_stays_busy_is_an_error(monkeypatch, statuses):
    monkeypatch.setattr("breakbone.client.remote.time.sleep", lambda _: None)
    with answering(*statuses) as (url, keys), pytest.raises(ServiceError, match="As arranged") as refusal:
        Client(url, retries=1).triage(PATIENT)
    assert (refusal.value.status, len(keys)) == (statuses[-1], len(statuses))


def test_a_stopped_service_is_named():
    with answering() as (url, _):
        pass
    with pytest.raises(ServiceError, match=url):
        Client(url, retries=0).triage(PATIENT)


def test_loopback_calls_avoid_the_proxy(monkeypatch):
    with answering(200) as (proxy, proxied), answering(200) as (url, direct):
        monkeypatch.setenv("http_proxy", proxy)
        monkeypatch.setenv("no_proxy", "")
        Client(url).triage(PATIENT)
    assert (len(proxied), len(direct)) == (0, 1)


@pytest.mark.parametrize(
    ("call", "arguments"),
    [("forecast", ForecastArguments), ("backtest", BacktestArguments), ("score", ScoreArguments)],
)
def test_every_option_is_a_typed_argument(call, arguments):
    workers = WorkerOptions.model_fields if call != "score" else ()
    files = set(CALLS[call].parts) - {"history", "forecasts"}
    assert {*arguments.__annotations__, "format"} == {
        *CALLS[call].query.model_fields,
        *workers,
        *files,
        "format",
    }


@pytest.mark.parametrize("client", [Client, Local])
def test_notebooks_and_mocks_can_read_every_call_s_signature(client):
    calls = [call for name, call in inspect.getmembers(client, inspect.isfunction) if name[0] != "_"]
    assert {next(iter(inspect.signature(call).parameters)) for call in calls} == {"self"}


def test_every_option_of_a_batch_is_a_typed_argument():
    assert {*BatchArguments.__annotations__, "format", "explainer"} == {*BatchOptions.model_fields, "lang"}


def test_importing_the_package_loads_no_library():
    code = "import sys, breakbone.main; print(*{'polars', 'numpy', 'httpx', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
