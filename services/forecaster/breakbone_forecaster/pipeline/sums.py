"""What only whole paths can tell: the sum over the horizon, and a season's total and peak."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from breakbone_forecaster.data.panel import Panel
from breakbone_forecaster.messages import say
from breakbone_forecaster.models.forecast import LEVELS, MEDIAN
from breakbone_forecaster.pipeline.paths import place_paths
from breakbone_forecaster.pipeline.predict import Prediction
from breakbone_shared.arrays import Floats, Integers
from breakbone_shared.errors import refusal

PATHS = 500


@dataclass(frozen=True)
class Season:
    """Quantiles shaped (series, level); `peak_period` counts from the forecast's first period."""

    total: Floats
    peak_size: Floats
    peak_period: Integers


@dataclass(frozen=True)
class Sums:
    """`horizon` is the quantiles of all the forecast's periods together, shaped (series, level)."""

    horizon: Floats
    season: Season | None


def season_periods(panel: Panel, horizon: int, start: date | None) -> range:
    """Which forecast periods make up the season: at most a year of them, and none for a short horizon."""
    year = round(panel.frequency.periods_per_year)
    if start is None:
        return range(max(0, horizon - year), horizon) if horizon >= year // 2 else range(0)
    dates = panel.future_dates(horizon)
    if not dates[0] <= np.datetime64(start) <= dates[-1]:
        raise refusal("season_start", say("season_outside", first=dates[0].item(), last=dates[-1].item()))
    first = int(np.searchsorted(dates, np.datetime64(start), side="right")) - 1
    return range(first, min(horizon, first + year))


def place_sums(prediction: Prediction, season: range = range(0)) -> Sums:
    # The forecast's quantiles already hold the nowcast's doubt, so its periods need not be drawn.
    ahead = replace(prediction, nowcast=prediction.nowcast[:, :0])
    return sums_of(place_paths(ahead, PATHS), prediction.forecast.quantiles, season)


def sums_of(paths: Iterable[tuple[Integers, Floats]], quantiles: Floats, season: range) -> Sums:
    """From rows with their paths, shaped (row, period, path), that end with the periods of `quantiles`."""
    horizon, total, peak_size = np.empty((3, len(quantiles), len(LEVELS)))
    peak_period = np.empty(horizon.shape, dtype=int)
    # Small counts often tie for the peak; the median forecast breaks the tie, where argmax would lean early.
    lean = (quantiles[..., MEDIAN] / (1 + quantiles[..., MEDIAN]))[:, season, None]
    for rows, counts in paths:
        ahead = counts[:, -quantiles.shape[1] :]
        horizon[rows] = path_quantiles(ahead.sum(axis=1))
        if season:
            within = ahead[:, season.start : season.stop]
            total[rows] = path_quantiles(within.sum(axis=1))
            peak_size[rows] = path_quantiles(within.max(axis=1))
            peak_period[rows] = path_quantiles(season.start + (within + lean[rows]).argmax(axis=1))
    if quantiles.shape[1] == 1:
        horizon[:] = quantiles[:, 0]
    return Sums(horizon, Season(total, peak_size, peak_period) if season else None)


def path_quantiles[Values: (Floats, Integers)](values: Values) -> Values:
    """The levels replace the last axis. Each is a value that some path has."""
    return np.sort(values, axis=-1)[..., (LEVELS * values.shape[-1]).astype(int)]
