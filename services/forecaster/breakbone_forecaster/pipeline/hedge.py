"""`auto` takes a nowcast's rough estimates for exact counts, so its forecast from them is hedged."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from breakbone_forecaster.data.gaps import reported_mean
from breakbone_forecaster.data.panel import Panel
from breakbone_forecaster.models.forecast import LEVELS, MEDIAN, NORMAL_SCORES, from_logs
from breakbone_forecaster.pipeline.nowcast import LOWER, UPPER, Reading
from breakbone_shared.arrays import Floats

# The nowcasting network forecasts too, and knows how rough its estimates are. For months it adds nothing.
OWN_WEIGHT = {"day": 0.4, "week": 0.4, "month": 0.0}
# The delay may be misjudged. So another forecast skips the counts with under this share reported, and takes
# the rest as they stand. It counts for more as the last estimate's variance, in logs, grows.
PARTLY_REPORTED, EXTRA_FORECASTS = 0.6, 1
VARIANCES, WEIGHTS = (0.0, 0.4), (0.25, 0.6)
# Forecasts from estimates overshoot by this share of their last fortnight's trend.
OVERSHOOT = 0.15
# The upper levels move least, since alerts are read there.
CAUTION = np.interp(LEVELS, [0.5, 0.95], [1, 0.6])


def hedged(
    quantiles: Floats, panel: Panel, completed: Panel, reading: Reading, forecast: Callable[[Panel], Floats]
) -> Floats:
    """`quantiles` came from `panel` as `reading` has `completed` it. A settled series keeps its own."""
    logs = _with_own_forecast(np.log1p(quantiles), reading.ahead, OWN_WEIGHT[panel.frequency])
    memory = np.exp(-3 * np.arange(logs.shape[1]) / panel.frequency.periods_per_year)
    moves = -(OVERSHOOT * _trend(completed)[:, None] * memory)[..., None]
    skipped = reading.reported_under(PARTLY_REPORTED, panel)
    if skipped.any():
        across = forecast(replace(panel, cases=np.where(skipped, np.nan, panel.cases)))
        weights = np.interp(_variance(reading), VARIANCES, WEIGHTS) * skipped.max(axis=1)
        moves = moves + weights[:, None, None] * np.nan_to_num(np.log1p(across) - logs)
    logs += CAUTION * moves
    return np.where(reading.unsettled[:, None, None] > 0, from_logs(logs), quantiles)


def _with_own_forecast(logs: Floats, ahead: Floats, weight: float) -> Floats:
    """Its weight fades over the second half of its reach."""
    reach = ahead.shape[1]
    steps = np.arange(min(reach, logs.shape[1]))
    weights = weight * np.minimum(1, 2 - 2 * steps / reach)[:, None]
    logs[:, steps] += weights * np.nan_to_num(np.log1p(ahead[:, steps]) - logs[:, steps])
    return logs


def _variance(reading: Reading) -> Floats:
    """Of the last period's log count, without the counting noise, which is no doubt about its level."""
    last = np.log1p(reading.quantiles[:, -1])
    deviation = (last[:, UPPER] - last[:, LOWER]) / (2 * NORMAL_SCORES[UPPER])
    variance: Floats = np.nan_to_num(deviation**2 - np.exp(-last[:, MEDIAN]))
    return variance


def _trend(completed: Panel) -> Floats:
    """In logs, of the last week over the one a fortnight before. Months have none."""
    week = round(completed.frequency.periods_per_year / 52)
    now, then = (reported_mean(completed.cases[:, ::-1][:, ago : ago + week]) for ago in (0, 2 * week))
    trend: Floats = np.nan_to_num(np.log1p(now) - np.log1p(then)).clip(-1, 1)
    return trend
