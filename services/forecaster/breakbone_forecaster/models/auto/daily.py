"""Days are forecast as weeks that end on the last day, then shared out by weekday."""

import numpy as np

from breakbone_forecaster.data.gaps import reported_mean
from breakbone_forecaster.data.panel import Frequency, Panel
from breakbone_forecaster.models.forecast import MEDIAN, NORMAL_SCORES
from breakbone_shared.arrays import ONE_DAY, Floats

RECENT_DAYS = 26 * 7
LEAST_SHARE_REPORTED = 0.3
# Square roots of Poisson counts plus this offset have a variance of a quarter.
ANSCOMBE = 3 / 8
# Past this many cases a day, a week says no more about the rhythm for being larger.
PLENTY = 20


def weekly_totals(panel: Panel) -> Panel:
    """A week with days missing is scaled up by those weekdays' usual share."""
    days = _by_weekday(panel.cases)
    reported = (~np.isnan(days) * _rhythm(panel.cases)[:, None]).mean(axis=2)
    totals = np.nansum(days, axis=2) / np.where(reported > LEAST_SHARE_REPORTED, reported, np.nan)
    dates = Frequency.WEEK.shifted(panel.dates[-1] + ONE_DAY, np.arange(-totals.shape[1], 0))
    return Panel(Frequency.WEEK, dates, panel.locations, panel.diseases, totals.round())


def daily_quantiles(panel: Panel, last_week: Floats, weekly: Floats, horizon: int) -> Floats:
    """Along a path from the last week's total through those ahead, adding the scatter of days about it."""
    (days, level), rhythm = _about_level(panel.cases), _rhythm(panel.cases)
    expected = level * rhythm[:, None]
    scatter = (np.sqrt(days + ANSCOMBE) - np.sqrt(expected + ANSCOMBE)) ** 2 * 7 / 6
    excess = np.maximum(_overall(scatter) - 0.25, 0) / (_overall(expected) + 1)

    start = np.where(np.isnan(last_week)[:, None], weekly[:, 0], last_week[:, None])
    logs = np.log1p(np.concatenate([start[:, None], weekly], axis=1))
    ahead = np.arange(horizon)
    # A week's total stands for its middle day.
    week, share = (ahead + 4) // 7, ((ahead + 4) % 7 / 7)[:, None]
    totals = np.expm1(logs[:, week] * (1 - share) + logs[:, week + (share[:, 0] > 0)] * share)
    rates = totals / 7 * rhythm[:, ahead % 7, None]
    roots = np.sqrt(rates + ANSCOMBE)
    variance = np.minimum(rates, 0.25) + excess[:, None, None] * rates[..., [MEDIAN]]
    middle = roots[..., [MEDIAN]]
    roots = middle + np.sign(NORMAL_SCORES) * np.sqrt((roots - middle) ** 2 + variance * NORMAL_SCORES**2)
    counts: Floats = np.maximum(roots.clip(0) ** 2 - ANSCOMBE, 0)
    return np.sort(counts)


def _overall(values: Floats) -> Floats:
    return np.nan_to_num(reported_mean(values.reshape(len(values), -1)))


def _by_weekday(cases: Floats) -> Floats:
    padded = np.pad(cases, ((0, 0), (-cases.shape[1] % 7, 0)), constant_values=np.nan)
    return padded.reshape(len(cases), -1, 7)


def _about_level(cases: Floats) -> tuple[Floats, Floats]:
    """Recent days by weekday, and the mean of the week around each, so that growth is not read as rhythm."""
    recent = cases[:, -RECENT_DAYS:]
    around = np.lib.stride_tricks.sliding_window_view(np.pad(recent, ((0, 0), (3, 3))), 7, axis=1)
    level = reported_mean(around)
    level[:, :3] = level[:, -3:] = np.nan
    return _by_weekday(recent), _by_weekday(level + 0 * recent)


def _rhythm(cases: Floats) -> Floats:
    """Each weekday's count over the average day's, believed as far as it stands out from the scatter."""
    days, level = _about_level(cases)
    ratios = np.nan_to_num(days / (level + 1e-9))
    weights = np.nan_to_num(level / (level + PLENTY)) + 1e-9
    means = (weights * ratios).sum(axis=1) / weights.sum(axis=1)
    weeks = weights.sum(axis=1) ** 2 / (weights**2).sum(axis=1)
    scatter = (weights * (ratios - means[:, None]) ** 2).sum(axis=1) / weights.sum(axis=1)
    noise = ((scatter + 0.1 / weeks**2) / (weeks - 1).clip(0.05)).mean(axis=1)
    means = np.where(np.isnan(level).all(axis=1), 1, means)
    belief = (1 - noise / (means.var(axis=1, ddof=1) + 1e-9)).clip(0)
    rhythm: Floats = 1 + belief[:, None] * (means / (means.mean(axis=1, keepdims=True) + 1e-9) - 1)
    return rhythm
