"""Many panels from few: real counts summed, thinned, stretched and damaged."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from breakbone_forecaster.data.panel import Frequency
from breakbone_forecaster.training.auto.epidemics import invasion_weeks, reported, simulated_weeks, wander
from breakbone_shared.arrays import ONE_DAY, Dates, Floats

WEEKS_PER_MONTH = Frequency.WEEK.periods_per_year / 12
INVASION_SHARE = 0.06


@dataclass(frozen=True)
class Counts:
    """Weekly or monthly cases of one disease, shaped (series, period)."""

    cases: Floats
    dates: Dates
    frequency: Frequency


def some_locations(counts: Counts, rng: Generator) -> Counts:
    """A panel of another size. Where there are hundreds of locations, runs of them are summed."""
    cases = counts.cases
    if len(cases) > 100:
        run = int(np.exp(rng.uniform(0, np.log(len(cases) / 12))))
        cases = cases[rng.integers(max(1, len(cases) - 40 * run)) :][: 40 * run]
        cases = np.add.reduceat(cases, np.arange(0, len(cases), run))
        cases = cases[np.argsort(-np.nansum(cases, axis=1))[:24]]
    size = int(rng.choice([1, 3, 10, 18, 32], p=[0.12, 0.08, 0.25, 0.25, 0.3]))
    cases = rng.permutation(cases)
    if size <= 3 and rng.random() < 0.4:
        cases = np.stack([part.sum(axis=0) for part in np.array_split(cases[:9], min(size, len(cases)))])
    start = rng.integers(cases.shape[1] * 2 // 3) if rng.random() < 0.35 else 0
    return replace(counts, cases=cases[:size, start:], dates=counts.dates[start:])


def as_months(weeks: Counts, rng: Generator) -> Counts:
    """Whole weeks summed into months that begin on any day of the year."""
    edges = np.arange(rng.uniform(0, 4), weeks.cases.shape[1], WEEKS_PER_MONTH).astype(int)
    sums = np.add.reduceat(weeks.cases, edges, axis=1)[:, :-1] * WEEKS_PER_MONTH / np.diff(edges)
    return Counts(sums.round(), Frequency.MONTH.following(weeks.dates[0], sums.shape[1]), Frequency.MONTH)


def as_weeks(months: Counts, rng: Generator) -> Counts:
    """Simulated weeks that follow real months."""
    logs = _finer(months.cases, WEEKS_PER_MONTH)
    logs += rng.uniform(0.08, 0.25) * wander(logs.shape, rng.uniform(1, 6), rng)
    cases = reported(np.exp(logs) * rng.uniform(0.2, 1), rng)
    return Counts(cases, Frequency.WEEK.following(months.dates[0], cases.shape[1]), Frequency.WEEK)


def as_days(weeks: Counts, rng: Generator) -> Counts:
    """Simulated days that follow up to two years of weeks, with a weekly rhythm of any strength."""
    start = rng.integers(max(1, weeks.cases.shape[1] - 104))
    logs = _finer(weeks.cases[:, start : start + 104], 7)
    rhythm = rng.uniform(0, 0.8) ** 2 * (rng.normal(size=7) + 0.3 * rng.normal(size=(len(logs), 7)))
    logs += rhythm[:, np.arange(logs.shape[1]) % 7] + rng.uniform(0, 0.2) * rng.normal(size=logs.shape[1])
    cases = reported(np.exp(logs) * rng.uniform(0.1, 0.5), rng)
    return Counts(cases, Frequency.DAY.following(weeks.dates[start], cases.shape[1]), Frequency.DAY)


def _finer(cases: Floats, parts: float) -> Floats:
    """Log counts along straight lines, at `parts` points a period."""
    position = np.arange(0, cases.shape[1] - 1, 1 / parts)
    left, share = position.astype(int).clip(max=cases.shape[1] - 2), position % 1
    logs = np.log(cases + 0.3)
    finer: Floats = logs[:, left] * (1 - share) + logs[:, left + 1] * share
    return finer


def reshaped(counts: Counts, rng: Generator) -> Counts:
    """The same epidemics in a place that is smaller, or where they swing more or less."""
    cases, choice = counts.cases, rng.random()
    if choice < 0.25:
        kept = rng.binomial(np.nan_to_num(cases).astype(int), np.exp(rng.uniform(-3.5, 0)))
        return replace(counts, cases=np.where(np.isnan(cases), np.nan, kept))
    if choice < 0.55:
        floor = rng.uniform(0, 0.3) ** 2 * np.nansum(cases, axis=1, keepdims=True) / cases.shape[1]
        rates = (cases + floor) ** rng.uniform(0.5, 1.15) * np.exp(rng.uniform(-1, 2))
        drift = rng.uniform(0, 0.5) * wander(rates.shape, 2 * counts.frequency.periods_per_year, rng)
        return replace(counts, cases=reported(rates * np.exp(drift), rng))
    return counts


def with_gaps(counts: Counts, rng: Generator) -> Counts:
    cases = counts.cases.copy()
    if rng.random() < 0.12:  # Some systems write a missing report as zero.
        cases[rng.random(cases.shape) < rng.uniform(0, 0.25) ** 2] = 0
    if rng.random() < 0.25:
        cases[rng.random(cases.shape) < rng.uniform(0, 0.15)] = np.nan
        for _ in range(rng.integers(2 * len(cases) + 1)):
            start, length = rng.integers(cases.shape[1]), int(np.exp(rng.uniform(0, 4)))
            cases[rng.integers(len(cases)), start : start + length] = np.nan
        for start in rng.integers(cases.shape[1], size=rng.integers(8)):
            cases[:, start : start + rng.integers(1, 5)] = np.nan
    return replace(counts, cases=cases)


def simulated(rng: Generator) -> Counts:
    cases = invasion_weeks(rng) if rng.random() < INVASION_SHARE else simulated_weeks(rng)
    start = np.datetime64("2000-01-02") + ONE_DAY * rng.integers(365)
    return Counts(cases, Frequency.WEEK.following(start, cases.shape[1]), Frequency.WEEK)
