"""`auto` takes a nowcast's rough estimates for exact counts, so its forecast from them is hedged."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from breakbone_forecaster.data.gaps import reported_mean
from breakbone_forecaster.data.panel import Panel
from breakbone_forecaster.models.forecast import LEVELS, MEDIAN, NORMAL_SCORES, from_logs
from breakbone_forecaster.pipeline.nowcast import LOWER, UPPER, Reading
from breakbone_shared.arrays import Floats

# One other forecast skips the estimates of counts with under the first share reported. Another skips the
# counts with under the second, and takes the rest as they stand.
BARELY_REPORTED, PARTLY_REPORTED = 0.3, 0.6
WEIGHT = 0.35
# The second counts for more as the last estimate's variance, in logs, grows from one of these to the other.
VARIANCES = (0.125, 0.235)
# Estimates above a place's usual level overshoot, by this share of their variance times their excess in logs.
OVERSHOOT, MOST_VARIANCE, MOST_EXCESS = 0.6, 0.4, 1.0
# The upper levels move least, since alerts are read there.
CAUTION = np.interp(LEVELS, [0.5, 0.95], [1, 0.5])


def hedged(quantiles: Floats, panel: Panel, reading: Reading, forecast: Callable[[Panel], Floats]) -> Floats:
    """`quantiles` came from `panel` as `reading` completes it. A settled series keeps its own."""
    completed, logs, variance = reading.completed(panel), np.log1p(quantiles), _variance(reading)
    moves = np.zeros(logs.shape) - (OVERSHOOT * variance * _excess(completed))[:, None, None]
    for counts, share, weight in (
        (completed, BARELY_REPORTED, WEIGHT),
        (panel, PARTLY_REPORTED, np.interp(variance, VARIANCES, [WEIGHT, 1 - WEIGHT])),
    ):
        skipped = reading.reported_under(share, panel)
        if skipped.any():
            across = forecast(replace(counts, cases=np.where(skipped, np.nan, counts.cases)))
            moves += (weight * skipped.max(axis=1))[:, None, None] * np.nan_to_num(np.log1p(across) - logs)
    return np.where(moves.any(axis=(1, 2), keepdims=True), from_logs(logs + CAUTION * moves), quantiles)


def _variance(reading: Reading) -> Floats:
    """Of the last period's log count, without the counting noise, which is no doubt about its level."""
    last = np.log1p(reading.quantiles[:, -1])
    deviation = (last[:, UPPER] - last[:, LOWER]) / (2 * NORMAL_SCORES[UPPER])
    variance: Floats = np.nan_to_num(deviation**2 - np.exp(-last[:, MEDIAN])).clip(0, MOST_VARIANCE)
    return variance


def _excess(completed: Panel) -> Floats:
    year = completed.frequency.periods_per_year
    lately, usually = (
        np.log1p(reported_mean(completed.cases[:, -round(periods) :])) for periods in (year / 13, 2 * year)
    )
    excess: Floats = np.nan_to_num(lately - usually).clip(0, MOST_EXCESS)
    return excess
