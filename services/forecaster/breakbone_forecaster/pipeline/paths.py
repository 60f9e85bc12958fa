"""Paths of cases, drawn jointly across places and through time, that follow each place's quantiles.

A Gaussian copula ties them together. A place's departure from its median is a lasting part, which it
shares in part with its regions and with everywhere, plus each period's own counting noise.
"""

import zlib
from collections.abc import Iterator
from functools import cache

import numpy as np

from breakbone_forecaster.models.forecast import MEDIAN, NORMAL_SCORES, WORLD_POPULATION, interval
from breakbone_forecaster.pipeline.population import room_for_cases
from breakbone_forecaster.pipeline.predict import Prediction
from breakbone_shared.arrays import Floats, Integers

# A departure from the forecast fades by a factor of e in this time.
MEMORY_YEARS = 0.75
# Variance in log counts from one period's reporting alone, beyond Poisson noise.
REPORTING_NOISE = 0.01
MOST_NOISE = 0.7
# The shares of the lasting part's variance that a place has in common with all others, and with its regions.
SHARED_BY_ALL, SHARED_BY_REGIONS = 0.15, 0.1
VALUES_AT_ONCE = 250_000

FURTHEST_SCORE, STEPS_A_SCORE = 4, 256
KNOTS = np.r_[-FURTHEST_SCORE, NORMAL_SCORES, FURTHEST_SCORE]
# Where each normal score lies among the knots, so that no draw needs a search.
POSITIONS = np.interp(
    np.arange(2 * FURTHEST_SCORE * STEPS_A_SCORE) / STEPS_A_SCORE - FURTHEST_SCORE, KNOTS, range(len(KNOTS))
).astype(np.float32)


def past_and_future(prediction: Prediction) -> Floats:
    """The nowcast's quantiles, then the forecast's, shaped (series, period, level)."""
    return np.concatenate([prediction.nowcast, prediction.forecast.quantiles], axis=1)


def place_paths(prediction: Prediction, count: int) -> Iterator[tuple[Integers, Floats]]:
    """Some rows at a time, with their whole counts shaped (row, period, path); NaN where quantiles are.

    Draws are seeded by name, so that a place's paths do not depend on which others were sent.
    """
    panel, quantiles = prediction.panel, past_and_future(prediction)
    periods, half = quantiles.shape[1], (count + 1) // 2
    room, past = room_for_cases(panel), prediction.nowcast.shape[1]

    def draws(*name: str) -> Floats:
        random = np.random.default_rng(zlib.crc32("/".join((panel.diseases[0], *name)).encode()))
        # Backwards in time, so that a longer nowcast leaves the forecast's draws as they were.
        return random.standard_normal((periods, half), dtype=np.float32)[::-1]

    shared = cache(draws)

    def shocks(row: int) -> Floats:
        regions = [names[row] for names in panel.regions.values() if names[row]]
        own = 1 - SHARED_BY_ALL - SHARED_BY_REGIONS * bool(regions)
        total: Floats = own**0.5 * draws(panel.locations[row]) + SHARED_BY_ALL**0.5 * shared()
        for region in regions:
            total += (SHARED_BY_REGIONS / len(regions)) ** 0.5 * shared("region", region)
        return total

    at_once = max(1, VALUES_AT_ONCE // (periods * count))
    for rows in np.split(np.arange(len(quantiles)), range(at_once, len(quantiles), at_once)):
        lasting = np.stack([shocks(row) for row in rows.tolist()])
        noise = np.stack([draws("noise", panel.locations[row]) for row in rows])
        scores = _scores(quantiles[rows], lasting, noise, panel.frequency.periods_per_year)
        # Each draw's mirror image costs nothing, and steadies the quantiles of sums.
        paths = _counts_at(np.concatenate([scores, -scores], axis=-1)[..., :count], quantiles[rows])
        paths[:, :past] = np.maximum(paths[:, :past], least_counts(prediction, rows))
        yield rows, _within_population(paths, room[rows], past)


def least_counts(prediction: Prediction, rows: Integers) -> Floats:
    """A recent count does not fall, unless its nowcast says that it may. Shaped (row, period, 1)."""
    nowcast, cases = prediction.nowcast[rows], prediction.panel.cases
    counts = np.nan_to_num(cases[rows, cases.shape[1] - nowcast.shape[1] :, None])
    return np.where(nowcast[..., :1] >= counts, np.floor(counts), 0)


def _within_population(paths: Floats, room: Floats, past: int) -> Floats:
    """An epidemic slows as it uses up the people left. Under a tenth of them, that changes under 1%."""
    rows = np.flatnonzero(paths[:, past:].sum(axis=1).max(axis=1) > room / 10)
    people = room[rows, None, None]
    so_far = np.floor(people * np.tanh(paths[rows, past:].cumsum(axis=1) / people) + 0.5)
    paths[rows, past:] = np.diff(so_far, axis=1, prepend=0)
    return paths


def _spread(quantiles: Floats) -> Floats:
    """The standard deviation of log counts, were they normal."""
    lower, upper = interval(quantiles, 90)
    spread: Floats = (np.log1p(upper) - np.log1p(lower)) / np.ptp(interval(NORMAL_SCORES, 90))
    return spread


def _scores(quantiles: Floats, shocks: Floats, noise: Floats, periods_a_year: float) -> Floats:
    """A period keeps the last one's departure. Where the interval widens, half is that departure grown."""
    spread = np.nan_to_num(_spread(quantiles)).clip(1e-3)
    counting = REPORTING_NOISE + 1 / (2 + np.nan_to_num(quantiles[..., MEDIAN]))
    own = (counting / spread**2).clip(0, MOST_NOISE)[..., None].astype(np.float32)
    lasting = spread[..., None].astype(np.float32) * np.sqrt(1 - own)
    fade = float(np.exp(-1 / (MEMORY_YEARS * periods_a_year)))
    kept = fade * np.sqrt(lasting[:, :-1] / lasting[:, 1:]).clip(max=1)
    for period in range(1, shocks.shape[1]):
        keep = kept[:, period - 1]
        shocks[:, period] = keep * shocks[:, period - 1] + np.sqrt(1 - keep**2) * shocks[:, period]
    scores: Floats = np.sqrt(1 - own) * shocks + np.sqrt(own) * noise
    return scores


def _counts_at(scores: Floats, quantiles: Floats) -> Floats:
    """Between the levels by interpolation in logs, and beyond them with normal tails."""
    logs = np.log1p(quantiles)
    tail = (_spread(quantiles) * (FURTHEST_SCORE - NORMAL_SCORES[-1]))[..., None]
    knots = np.concatenate([logs[..., :1] - tail, logs, logs[..., -1:] + tail], axis=-1)
    knots = knots.clip(0, np.log1p(WORLD_POPULATION))
    position = POSITIONS.take(((scores + FURTHEST_SCORE) * STEPS_A_SCORE + 0.5).astype(int), mode="clip")
    below = position.astype(int)
    position -= below
    below += np.arange(0, knots.size, len(KNOTS)).reshape(*knots.shape[:2], 1)
    counts = np.diff(knots, append=0).take(below)
    counts *= position
    counts += knots.take(below)
    rounded: Floats = np.expm1(counts, out=counts).round(out=counts)
    return rounded
