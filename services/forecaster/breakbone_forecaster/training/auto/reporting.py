"""Simulated reporting of every temper: slow, fast, batched, congested at peaks, glitchy and instant."""

import numpy as np
from numpy.random import Generator

from breakbone_forecaster.data.panel import Frequency
from breakbone_forecaster.training.auto.epidemics import wander
from breakbone_shared.arrays import Flags, Floats

FAST_SHARE = {"day": 0.25, "week": 0.14, "month": 0.8}
# How often a source publishes a period only when much or all of the next has gone by.
HELD_BACK = 0.22
# How often a strike or a new system changes the speed of reporting, and by how much in logs.
CHANGES = ((0.12, 0.5), (0.07, 1.2))
# Towns differ more than states in their speed, and skip more uploads.
SMALL_OFFICES = 0.12
# The most periods that a source's own nowcast reaches back.
ESTIMATED = 20
# A rate of reporting so high that no slow week leaves a case behind.
AT_ONCE = 1e6


def downloads(
    final: Floats, count: int, late: Flags, frequency: Frequency, rng: Generator
) -> tuple[Floats, Floats]:
    """What each of the last `count` periods knew of `final`, shaped (download, series, period).

    Also the share of each download's last period that was due by then. Only `late` series have delays.
    """
    series, periods = final.shape
    noise = 0.0 if rng.random() < 0.06 else rng.uniform(0.3, 1.3)
    hazards = _hazards(series, periods, frequency, rng) + AT_ONCE * ~late[:, None]
    first, head, tail = _speeds(final[:, -count:], noise, rng)
    stalls = _stalls(series, count, noise, frequency, rng) * late[:, None]
    own_pace = np.exp(noise * _size(0.12, rng) * rng.normal(size=final.shape))
    scatter = noise * (0.02 + _size(0.4, rng))
    # Where a peak swamps the clerks, its forms wait in a pile.
    load = np.log1p(np.nan_to_num(final))
    swamped = noise * rng.uniform(-0.2, 0.18, (series, 1)).clip(0) * (load - load.mean(axis=1, keepdims=True))
    # Where stragglers are many, some come only with an audit, long after the last download.
    straggling = np.exp(-hazards[:, :8].sum(axis=1, keepdims=True)) ** 0.7
    audited = noise * straggling * np.exp(rng.normal(-2.0, 1.1, (series, 1))) * (rng.random() < 0.8)
    # They are more of a small count that follows large ones.
    audited = audited * np.exp(rng.uniform(-0.3, 0.5, (series, 1)).clip(0) * (_fading_peak(load) - load))
    waiting = np.nan_to_num(final).astype(int)
    hidden = rng.binomial(waiting, audited.clip(max=0.5))
    waiting -= hidden
    due, entered = np.zeros((2, series, periods))
    known, shares = np.empty((count, series, periods)), np.empty((count, series))
    for step in range(count):
        last = periods - count + step
        age = last - np.arange(last + 1)
        lateness = 1 - np.exp(-age / (10 if frequency is Frequency.DAY else 4))
        pace = head[:, [step]] + lateness * tail[:, [step]] + scatter * rng.normal(size=(series, last + 1))
        pace[:, last] += first[:, step]
        # The first download also holds all that came before it.
        rates = hazards if step else hazards.cumsum(axis=1)
        due[:, : last + 1] += rates[:, age] * np.exp(pace - swamped[:, : last + 1]) * own_pace[:, : last + 1]
        arriving = (due - entered) * (1 - stalls[:, [step]] * (step > 0))
        entered += arriving
        waiting -= rng.binomial(waiting, -np.expm1(-arriving.clip(0)))
        known[step], shares[step] = final - waiting - hidden, -np.expm1(-entered[:, last])
    return np.where(late[:, None], _with_errors(known, frequency, rng), known), shares


def estimates(reported: Floats, final: Floats, rng: Generator) -> Floats:
    """A source's own nowcast, which tends to fall short, and errs alike from one period to the next."""
    errors = rng.normal(-0.3, 0.3) + rng.uniform(0.3, 0.8) * wander((len(final), 64), 4, rng)
    due = np.nan_to_num(final - reported)[:, -ESTIMATED:].clip(0)
    reach = np.arange(due.shape[1])[::-1] < rng.choice([4, int(rng.integers(2, ESTIMATED))])
    due = rng.poisson(due * np.exp(errors[:, -due.shape[1] :]))
    estimated = reported.copy()
    estimated[:, -ESTIMATED:] += due * reach * (rng.random((len(final), 1)) < 0.9)
    return estimated


def _size(most: float, rng: Generator) -> float:
    """Each kind of noise is slight in most systems, so that the network does not expect them all at once."""
    return most * rng.random() ** 2


def _fading_peak(load: Floats) -> Floats:
    fall = 0.05 * np.arange(load.shape[1])
    peak: Floats = np.maximum.accumulate(load + fall, axis=1) - fall
    return peak


def _hazards(series: int, periods: int, frequency: Frequency, rng: Generator) -> Floats:
    """The rate at which unreported cases come in at each delay: it climbs, then the stragglers remain."""
    spread = rng.uniform(0.05, 0.9 if rng.random() < SMALL_OFFICES else 0.45)

    def varied(value: float, by: float = 1) -> Floats:
        return value * np.exp(by * spread * rng.normal(size=(series, 1)))

    # The first rate hangs on the hour of the download, so it says little of the later ones.
    if rng.random() < FAST_SHARE[frequency]:
        peak, first, second = rng.uniform([0.8, 0.15, 0.35], [3.5, 1, 1.25])
    else:
        first, second, peak = np.exp(rng.normal([-2.3, -0.5, 0.15], [0.85, 0.4, 0.45]))
        peak *= second
        first, second = first / peak, second / peak
    slow = rng.uniform(1, 3) if rng.random() < 0.1 else 1
    stretch = rng.uniform(1, 8) if frequency is Frequency.DAY else slow
    delay = np.arange(periods) / stretch
    climb = np.interp(delay, [0, 1, 2], [0, second, 1])
    climb = climb + (1 - delay).clip(0) * varied(min(first, 1.2), 0.7)
    # Reports that wait for a laboratory start late and end soon. Those that start early leave stragglers.
    fading = np.maximum(delay / 2, 1) ** -varied(rng.uniform(0, 1.45) * min(1, 0.15 + second), 0.5)
    hazards: Floats = (varied(peak) * climb * fading + rng.uniform(0.005, 0.06) * (delay > 2)) / stretch
    if rng.random() < HELD_BACK:
        early = min(1, rng.uniform(0, 1.5)) * hazards[:, 1:]
        hazards[:, 1:] -= early
        hazards[:, :-1] += early
        hazards[:, -1] = hazards[:, -2]
    if rng.random() < 0.25:  # The books are closed.
        hazards += 4 * (delay >= rng.integers(1, 14))
    return hazards


def _speeds(cases: Floats, noise: float, rng: Generator) -> tuple[Floats, Floats, Floats]:
    """In logs, for each series and download: how fast the first reports come in, all, and the stragglers."""
    series, count = cases.shape

    def drift(size: float, memory: float) -> Floats:
        waves = wander((series + 1, count + 100), memory, rng)[:, 100:]
        mixed: Floats = noise * size * (waves[1:] + rng.uniform(0, 1) * waves[0])
        return mixed

    load = np.log1p(np.nan_to_num(cases))
    head = drift(rng.uniform(0, 0.32), rng.uniform(5, 40)) + drift(0.02 + _size(0.3, rng), 0.5)
    # An epidemic spurs some offices on, and slows others.
    head += noise * rng.uniform(-0.09, 0.18) * (load - load.mean(axis=1, keepdims=True))
    for chance, size in CHANGES:
        if rng.random() < chance:
            changed = np.arange(count) >= count - np.exp(rng.uniform(0, 3.5))
            head += changed * rng.normal(rng.normal(0, size), 0.25, (series, 1))
    tail = drift(rng.uniform(0, 0.7), rng.uniform(4, 30)) + drift(_size(0.5, rng), 0.5)
    backlogs = rng.exponential(1.2, cases.shape) * (rng.random(cases.shape) < noise * _size(0.05, rng))
    first = drift(rng.uniform(0, 0.45), 0.5) + drift(rng.uniform(0, 0.4), rng.uniform(3, 30))
    return first, head, tail + backlogs


def _stalls(series: int, count: int, noise: float, frequency: Frequency, rng: Generator) -> Floats:
    """The share of waiting reports that miss each download: holidays, failed uploads and batches."""
    holidays = rng.uniform(0, 0.7, count) * (rng.random(count) < noise * _size(0.2, rng))
    stalls = holidays * rng.uniform(0.3, 1.3, (series, count))
    most = 0.6 if rng.random() < SMALL_OFFICES else 0.26
    proneness = noise * rng.uniform(0, most) ** 2 * rng.exponential(1, (series, 1))
    failed = rng.random((series, count)) < proneness + (rng.random(count) < 0.01 * noise) * rng.random()
    for _ in range(2):  # An upload that failed may fail again.
        failed[:, 1:] |= failed[:, :-1] & (rng.random((series, count - 1)) < 0.25)
    stalls = np.where(failed, rng.uniform(0.5, 3, failed.shape), stalls)
    if frequency is Frequency.DAY and rng.random() < 0.7:
        stalls += rng.uniform(0.4, 1) * ((np.arange(count) + rng.integers(7)) % 7 < 2)
    elif rng.random() < 0.05:
        stalls += (np.arange(count) + rng.integers(12, size=(series, 1))) % rng.integers(2, 5) > 0
    return np.minimum(stalls, 1)


def _with_errors(known: Floats, frequency: Frequency, rng: Generator) -> Floats:
    """Suspected cases that are later discarded, and downloads that lose or repeat cases."""
    count, series, periods = known.shape
    age = (periods - count + np.arange(count)[:, None, None] - np.arange(periods)).clip(0)
    if rng.random() < 0.2:
        memory = rng.uniform(1.5, 12) * (4 if frequency is Frequency.DAY else 1)
        excess = rng.uniform(0, 0.75) ** 2 * rng.uniform(0.3, 1.5, (series, 1))
        known = known * (1 + excess * np.exp(-age / memory))
    if rng.random() < 0.2:
        struck = (rng.random((count, series, 1)) < 0.02) & (age < rng.integers(1, 60))
        known = known * np.where(struck, rng.choice([0, 0.3, 0.6, 0.8, 1.3, 2], (count, series, 1)), 1)
    return known.round()
