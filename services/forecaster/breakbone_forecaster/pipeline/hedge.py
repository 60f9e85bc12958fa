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
# counts with under the second, and takes the rest as they stand. Each has this weight.
BARELY_REPORTED, PARTLY_REPORTED, WEIGHT = 0.3, 0.6, 0.35
# Estimates above a place's usual level overshoot, by this share of their variance times their excess in logs.
OVERSHOOT, MOST_VARIANCE, MOST_EXCESS = 0.8, 0.4, 1.0
# The upper levels move least, since alerts are read there.
CAUTION = np.interp(LEVELS, [0.5, 0.95], [1, 0.5])


def hedged(quantiles: Floats, panel: Panel, reading: Reading, forecast: Callable[[Panel], Floats]) -> Floats:
    """`quantiles` came from `panel` as `reading` completes it. A settled series keeps its own."""
    completed, logs = reading.completed(panel), np.log1p(quantiles)
    moves = np.zeros(logs.shape) - _overshoot(completed, reading)[:, None, None]
    for counts, share in ((completed, BARELY_REPORTED), (panel, PARTLY_REPORTED)):
        skipped = reading.reported_under(share, panel)
        if skipped.any():
            across = forecast(replace(counts, cases=np.where(skipped, np.nan, counts.cases)))
            moves += WEIGHT * skipped.max(axis=1)[:, None, None] * np.nan_to_num(np.log1p(across) - logs)
    return np.where(moves.any(axis=(1, 2), keepdims=True), from_logs(logs + CAUTION * moves), quantiles)


def _overshoot(completed: Panel, reading: Reading) -> Floats:
    year, last = completed.frequency.periods_per_year, np.log1p(reading.quantiles[:, -1])
    lately, usually = (
        np.log1p(reported_mean(completed.cases[:, -round(periods) :])) for periods in (year / 13, 2 * year)
    )
    deviation = (last[:, UPPER] - last[:, LOWER]) / (2 * NORMAL_SCORES[UPPER])
    # Counting noise is no doubt about the level.
    variance = (deviation**2 - np.exp(-last[:, MEDIAN])).clip(0, MOST_VARIANCE)
    overshoot: Floats = np.nan_to_num(OVERSHOOT * variance * (lately - usually).clip(0, MOST_EXCESS))
    return overshoot
