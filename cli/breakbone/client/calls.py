"""The calls, written once. `Client` and `Local` differ only in how a request is answered."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Unpack, get_args, overload

import orjson
import polars as pl
from pydantic import TypeAdapter

from breakbone.client.arguments import BacktestArguments, BatchArguments, ForecastArguments, ScoreArguments
from breakbone.client.files import Data, Document, Native, Parts, as_json, payload, payloads
from breakbone.client.frames import PandasFrame, forecast_frame, like, triage_frame
from breakbone_forecaster.formats.replies import ForecastReply
from breakbone_forecaster.formats.score_replies import BacktestReply, ScoreReply
from breakbone_shared.errors import refusal
from breakbone_shared.messages import ENGLISH, say, speaking

if TYPE_CHECKING:
    from breakbone_classifier.explain.explanations import Explainer
    from breakbone_classifier.replies import Assessment
    from breakbone_forecaster.report.documents import Plot

Route = Literal["triage", "triage/batch", "forecast", "backtest", "score"]
Layout = Literal["table", "hubverse", "mosqlimate", "samples"]
Grouping = Literal["model", "horizon", "location"]
type Natives = Native | Sequence[Native]
type Histories = Data | Sequence[Data]
type Saved = Document | Data | Sequence[Document | Data]

_FORECAST, _BACKTEST, _SCORE = TypeAdapter(ForecastReply), TypeAdapter(BacktestReply), TypeAdapter(ScoreReply)
_FILE_ARGUMENTS = ("places", "previous", "map", "forecasts")


class DataNote(UserWarning):
    """Something was done to the data or the forecast that a frame has no room to say."""


class Reply(NamedTuple):
    content: bytes
    note_codes: Sequence[str] = ()


class Calls(ABC):
    @abstractmethod
    def _answer(self, route: Route, parts: Parts, options: Mapping[str, Any]) -> Reply: ...

    def triage(
        self, patient: Mapping[str, object], *, explainers: Sequence["Explainer"] = (), lang: str = ENGLISH
    ) -> "Assessment":
        """One patient. A wrong value raises `InputError`, whose `extra` still holds the urgency."""
        findings = dict(patient) if hasattr(patient, "keys") else patient
        asked = {"explainer": [explainers] if isinstance(explainers, str) else explainers, "lang": lang}
        reply: Assessment = orjson.loads(self._ask("triage", {"patient": [as_json(findings)]}, asked).content)
        return reply

    @overload
    def triage_batch(self, patients: Native, **options: Unpack[BatchArguments]) -> pl.DataFrame: ...
    @overload
    def triage_batch[Pandas: PandasFrame](
        self, patients: Pandas, **options: Unpack[BatchArguments]
    ) -> Pandas: ...
    def triage_batch(self, patients: Data, **options: Unpack[BatchArguments]) -> Any:
        """A row for each patient. One with a wrong value has an `error` and an urgency."""
        parts = {"patients": [payload(patients, "patients")]}
        frame = triage_frame(_warned(self._ask("triage/batch", parts, {**options, "format": "csv"})))
        return like(patients, frame, rows=frame["position"] - 1)

    @overload
    def forecast(
        self, data: Natives, *, format: Layout = ..., **options: Unpack[ForecastArguments]
    ) -> pl.DataFrame: ...
    @overload
    def forecast[Pandas: PandasFrame](
        self, data: Pandas | Sequence[Pandas], *, format: Layout = ..., **options: Unpack[ForecastArguments]
    ) -> Pandas: ...
    def forecast(self, data: Any, *, format: Layout = "table", **options: Unpack[ForecastArguments]) -> Any:
        """By default a row for each location and period, with its intervals and alert."""
        _check_choice("format", format, get_args(Layout))
        return like(data, forecast_frame(_warned(self._of_history("forecast", data, options, format))))

    def forecast_reply(self, data: Histories, **options: Unpack[ForecastArguments]) -> ForecastReply:
        """Everything: each quantile, the nowcast, the alerts' reasons, the notes and the model's details."""
        return _FORECAST.validate_json(self._of_history("forecast", data, options, "json").content)

    def bulletin(self, data: Histories, **options: Unpack[ForecastArguments]) -> str:
        """The bulletin, as one HTML document."""
        return self._of_history("forecast", data, options, "bulletin").content.decode()

    def plot(self, data: Histories, **options: Unpack[ForecastArguments]) -> "Plot":
        """Charts that a notebook shows: the first places in rank, or those of `location`."""
        from breakbone_forecaster.report.chart import PAST_PERIODS
        from breakbone_forecaster.report.documents import plot

        drawn = {"history": PAST_PERIODS, **options, "dates": "start"}
        reply = orjson.loads(self._of_history("forecast", data, drawn, "json").content)
        with speaking(options.get("lang") or ENGLISH):
            return plot(reply)

    @overload
    def backtest(
        self, data: Natives, *, by: Grouping = ..., **options: Unpack[BacktestArguments]
    ) -> pl.DataFrame: ...
    @overload
    def backtest[Pandas: PandasFrame](
        self, data: Pandas | Sequence[Pandas], *, by: Grouping = ..., **options: Unpack[BacktestArguments]
    ) -> Pandas: ...
    def backtest(self, data: Any, *, by: Grouping = "model", **options: Unpack[BacktestArguments]) -> Any:
        """The scores of each model and the baseline, or with `format="hubverse"` every forecast."""
        _check_choice("by", by, get_args(Grouping))
        if options.get("format") == "hubverse":
            return like(
                data, forecast_frame(_warned(self._of_history("backtest", data, options, "hubverse")))
            )
        return like(data, _scores(self.backtest_reply(data, **options), by))

    def backtest_reply(self, data: Histories, **options: Unpack[BacktestArguments]) -> BacktestReply:
        return _BACKTEST.validate_json(self._of_history("backtest", data, options, "json").content)

    @overload
    def score(
        self, forecasts: Saved, history: Natives, *, by: Grouping = ..., **options: Unpack[ScoreArguments]
    ) -> pl.DataFrame: ...
    @overload
    def score[Pandas: PandasFrame](
        self,
        forecasts: Saved,
        history: Pandas | Sequence[Pandas],
        *,
        by: Grouping = ...,
        **options: Unpack[ScoreArguments],
    ) -> Pandas: ...
    def score(
        self, forecasts: Saved, history: Any, *, by: Grouping = "model", **options: Unpack[ScoreArguments]
    ) -> Any:
        """The scores of saved forecasts, against the later counts in `history`."""
        _check_choice("by", by, get_args(Grouping))
        return like(history, _scores(self.score_reply(forecasts, history, **options), by))

    def score_reply(
        self, forecasts: Saved, history: Histories, **options: Unpack[ScoreArguments]
    ) -> ScoreReply:
        reply = self._of_history("score", history, {**options, "forecasts": forecasts}, None)
        return _SCORE.validate_json(reply.content)

    def _of_history(self, route: Route, data: object, given: Mapping[str, Any], format: str | None) -> Reply:
        if given.get("format") not in (None, format):
            _check_choice("format", given["format"], [str(format)])
        options = {**given, "format": format}
        files = {"history": data} | {
            name: file for name in _FILE_ARGUMENTS if (file := options.pop(name, None)) is not None
        }
        return self._ask(route, {name: payloads(file, name) for name, file in files.items()}, options)

    def _ask(self, route: Route, parts: Parts, options: Mapping[str, Any]) -> Reply:
        return self._answer(route, parts, {name: each for name, each in options.items() if each is not None})


def _check_choice(field: str, value: object, choices: Sequence[str]) -> None:
    if value not in choices:
        raise refusal(field, say("client.choose_from", choices=", ".join(choices)))


def _warned(reply: Reply) -> bytes:
    if reply.note_codes:
        warnings.warn(say("client.notes", codes=", ".join(reply.note_codes)), DataNote, stacklevel=3)
    return reply.content


def _scores(reply: Mapping[str, Any], by: Grouping) -> pl.DataFrame:
    if reply["notes"]:
        warnings.warn(" ".join(note["message"] for note in reply["notes"]), DataNote, stacklevel=3)
    return pl.DataFrame(reply[f"by_{by}"], infer_schema_length=None)
