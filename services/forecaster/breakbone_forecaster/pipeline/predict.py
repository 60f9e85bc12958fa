"""One model on one disease's history: the step that a forecast and each origin of a backtest share."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from breakbone_forecaster.data.gaps import reports
from breakbone_forecaster.data.panel import Note, Panel
from breakbone_forecaster.messages import say
from breakbone_forecaster.models.auto.delays import has_downloads
from breakbone_forecaster.models.auto.model import Auto
from breakbone_forecaster.models.forecast import LEVELS, MEDIAN, Forecast
from breakbone_forecaster.models.interface import Model
from breakbone_forecaster.pipeline.hedge import EXTRA_FORECASTS, hedged
from breakbone_forecaster.pipeline.no_cases import NO_CASES, after_only_zeros
from breakbone_forecaster.pipeline.nowcast import Reading, certain, readings, shown_periods
from breakbone_forecaster.pipeline.population import room_for_cases
from breakbone_shared.arrays import Floats, Integers

DECIMALS = 2


@dataclass(frozen=True)
class Prediction:
    """What is thought of one disease's recent past and future. `panel` is as reported.

    `unsettled` is how many final periods of each series are still being reported. `nowcast`, shaped
    (series, recent period, level), and `reported`, the share of each count thought to be in, end with the
    panel's last period. A settled period has its count at every level, and a share of 1; a settled gap
    is NaN. A series with no report has NaN for quantiles.
    """

    panel: Panel
    unsettled: Integers
    nowcast: Floats
    reported: Floats
    forecast: Forecast
    notes: tuple[Note, ...]


def predict_cases(
    model: Model, panel: Panel, horizon: int, incomplete: int | None = None, recent: int = 0
) -> Prediction:
    """`incomplete` final periods may still rise; 0 takes every count as final, and None asks the data.

    The nowcast spans every unsettled period, and at least `recent` where the panel is that long.
    """
    *others, believed = readings(panel, incomplete, model)
    forecast = _from_reading(model, panel, believed, horizon)
    quantiles = forecast.quantiles
    # That counts may still rise is never what makes an outlook calmer.
    for had_less_been_said in others:
        quantiles = np.fmax(quantiles, _from_reading(model, panel, had_less_been_said, horizon).quantiles)
    room = room_for_cases(panel)[:, None, None]
    forecast = replace(forecast, quantiles=np.minimum(quantiles, np.floor(room)).round(DECIMALS))

    unsettled = shown_periods(panel, incomplete, believed)
    counts = panel.cases[:, len(panel.dates) - min(max(recent, int(unsettled.max())), len(panel.dates)) :]
    nowcast = np.minimum(believed.over(counts, unsettled), np.floor(room) + np.nan_to_num(counts)[..., None])
    if incomplete:
        nowcast = np.fmax(nowcast, certain(counts))
    reported = (np.nan_to_num(counts) + 1e-9) / (nowcast[..., MEDIAN] + 1e-9)
    notes = (*_unsettled_notes(panel, incomplete, unsettled), *forecast.notes)
    return Prediction(panel, unsettled, nowcast, reported.clip(max=1), forecast, notes)


def prediction_cost(model: Model, panel: Panel, horizon: int, incomplete: int | None = None) -> float:
    """Estimated CPU seconds of `predict_cases`. Unsettled counts are forecast more than once."""
    if incomplete == 0:
        return model.cost(panel, horizon)
    unsettled_readings = 2 if incomplete and not has_downloads(panel) else 1
    runs_each = 1 + EXTRA_FORECASTS if isinstance(model, Auto) else 1
    runs = unsettled_readings * runs_each + bool(incomplete or panel.incomplete)
    nowcasting = 3e-3 + len(panel.cases) * (6e-4 if has_downloads(panel) else 2e-4)
    return nowcasting + runs * model.cost(panel, horizon)


def _from_reading(model: Model, panel: Panel, reading: Reading, horizon: int) -> Forecast:
    completed = reading.completed(panel)
    forecast = _forecast(model, completed, horizon)
    quantiles = reading.widened(completed, forecast.quantiles)
    if isinstance(model, Auto) and reading.unsettled.any():
        quantiles = hedged(
            quantiles, panel, completed, reading, lambda each: _forecast(model, each, horizon).quantiles
        )
    return replace(forecast, quantiles=quantiles)


def _forecast(model: Model, panel: Panel, horizon: int) -> Forecast:
    """The model forecasts the series that have had a case."""
    counts, has_cases = reports(panel.cases), (panel.cases > 0).any(axis=1)
    rows, quiet = np.flatnonzero(has_cases), np.flatnonzero(~has_cases & (counts > 0))
    part = Forecast(model.name, np.empty((0, horizon, len(LEVELS))))
    if len(rows):
        part = model.forecast(panel.select(rows), horizon)
    forecast = part.placed(rows, len(counts))
    if len(quiet):
        forecast.quantiles[quiet] = after_only_zeros(panel, quiet, forecast.quantiles[..., MEDIAN])
    no_cases, no_reports = say("no_cases", model=model.name), say("no_reports")
    notes = (
        *forecast.notes,
        *(panel.note(row, no_cases) for row in quiet.tolist()),
        *(panel.note(row, no_reports) for row in np.flatnonzero(counts == 0).tolist()),
    )
    fallbacks = {**forecast.fallbacks, **dict.fromkeys(quiet.tolist(), NO_CASES)}
    return replace(forecast, notes=notes, fallbacks=fallbacks)


def _unsettled_notes(panel: Panel, incomplete: int | None, unsettled: Integers) -> Iterator[Note]:
    measured, guessed = has_downloads(panel), not (incomplete or panel.incomplete)
    for periods in np.unique(unsettled[unsettled > 0]).tolist():
        span = panel.frequency.span(periods)
        if measured:
            message = say("incomplete.measured", span=span)
        else:
            message = say("late_reports", span=span) if guessed else say("incomplete.marked", span=span)
        for row in np.flatnonzero((unsettled == periods) & (reports(panel.cases) > 0)).tolist():
            yield panel.note(row, message, doubt=guessed and not measured)
