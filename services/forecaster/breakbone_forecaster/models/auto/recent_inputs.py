"""The nowcasting network's inputs: the latest counts, and all that hints at how complete they are.

Saved bundles were trained on exactly these inputs: changing one means a new `INPUTS` version.
"""

import numpy as np

from breakbone_forecaster.data.gaps import reported_mean, reported_quantiles, reports
from breakbone_forecaster.data.panel import Frequency
from breakbone_forecaster.models.auto.curves import blurred
from breakbone_forecaster.models.auto.delay_inputs import record, reporting, steadiness
from breakbone_forecaster.models.auto.delays import last_download
from breakbone_forecaster.models.auto.recent import AHEAD, CYCLES, Recent
from breakbone_shared.arrays import Floats, Integers

# The network sees the last periods one by one, and earlier ones in runs that begin at these ages.
RUNS = np.array([0, 1, 2, 3, 4, 5, 6, 7, 9, 12, 16, 21, 28])
INPUT_LIMIT = 8
INPUT_SHAPES = {"summary": (None, 199), "targets": (None, None, 37), "ahead": (None, None, 16)}
# So many of the first inputs of a period ahead are guesses at its log count, less the last period's.
GUESSES_AHEAD = 6


def inputs(recent: Recent, targets: Integers, horizons: Integers) -> dict[str, Floats]:
    """For the periods at some ages, the first being 0, and some horizons. Both are (series or 1, period)."""
    rows = np.arange(len(recent.counts))[:, None]
    parts = {
        "summary": np.hstack([*_curves(recent), *reporting(recent), steadiness(recent), _traits(recent)]),
        "targets": _targets(recent)[rows, targets],
        "ahead": _ahead(recent)[rows, horizons - 1],
    }
    return {name: each.astype(np.float32).clip(-INPUT_LIMIT, INPUT_LIMIT) for name, each in parts.items()}


def _curves(recent: Recent) -> list[Floats]:
    def runs(values: Floats) -> Floats:
        return np.add.reduceat(values[:, : RUNS[-1]], RUNS[:-1], axis=1)

    seen = runs(recent.seen * 1.0)
    exposures = (np.where(seen > 0, each, np.nan) for each in (seen, runs(recent.seen * recent.share)))
    raw, scaled = (np.log1p(runs(recent.counts) / each) - recent.level for each in exposures)
    usual = runs(recent.usual) / np.diff(RUNS)
    curves = [raw, scaled, recent.pooled(raw), recent.pooled(scaled), usual, recent.pooled(usual)]
    # Places that all fall alike are reporting late; those that differ have their own epidemics.
    steps = np.diff(raw[:, :4])
    agreement = [recent.pooled(np.abs(steps - recent.pooled(steps))), recent.pooled(np.tanh(3 * steps))]
    return [*map(np.nan_to_num, curves), seen / np.diff(RUNS) - 1, *agreement]


def _traits(recent: Recent) -> Floats:
    series, logs = len(recent.counts), np.log1p(recent.past[:, 4:110])
    steps = np.abs(np.diff(logs))
    # A step's size apart from counting noise, and its size where the panel moves as one.
    rough = steps / np.sqrt(0.03 + 2 * np.exp(-logs[:, 1:]))
    together = np.abs(recent.pooled(np.diff(logs)))
    # How lasting its swings have been, and how far it has run, say whether a trend will hold.
    swings = logs[:, 2:] - logs[:, :-2]
    momentum = [
        reported_mean(swings[:, lag:] * swings[:, :-lag]) / (reported_mean(swings**2) + 0.01)
        for lag in (3, 5)
    ]
    highest = np.log1p(np.nan_to_num(recent.past[:, 16:]).max(axis=1))
    moves = [reported_mean(each) for each in (steps[:, :16], steps, rough[:, :16], rough, together)]
    longer = [reported_mean(np.abs(logs[:, lag:] - logs[:, :-lag])) for lag in (2, 5)]
    falls = reported_quantiles(np.diff(logs), np.array([0.95, 1]))
    traits = [
        *(np.log(move + 0.05) + 1 for move in moves),
        *falls.T,
        *(2 * np.log((size + 0.02) / (moves[1] + 0.02)) - 1 for size in longer),
        (recent.season - recent.level[:, 0]) / 2,
        (recent.typical - recent.level[:, 0]) / 2,
        np.tanh(recent.level[:, 0] - highest) * (highest > 0),
        *(4 * each for each in momentum),
        *(4 * recent.pooled(np.column_stack(momentum)).T),
        np.minimum(recent.level[:, 0], 9) / 2 - 2,
        np.exp(-recent.level[:, 0] / 2),
        np.log1p(reports(logs)) / 2 - 2,
        np.log1p(recent.cycles_seen) - 1,
        *(2 * recent.estimated[:, :4].T),
        np.sign(recent.estimated.sum(axis=1)),
        np.log1p(recent.say.sum() / 16) - 1,
        recent.say / recent.say.sum(),
        0 if recent.stood is None else 1,
        0 if recent.stood is None else np.log1p(reports(recent.stood[..., 0])) / 2,
        recent.frequency is Frequency.DAY,
        recent.frequency is Frequency.MONTH,
    ]
    columns: Floats = np.column_stack([np.broadcast_to(each, series) for each in traits])
    return np.nan_to_num(columns)


def _targets(recent: Recent) -> Floats:
    """For each age, several guesses at how far the log count will rise, and what kind of period it is."""
    counts, share = recent.counts, recent.share * recent.seen
    near, far = (recent.rate(counts, share, half_life) + 0.05 for half_life in (0.7, 3.0))
    usual = recent.usual - recent.rate(recent.usual, np.ones_like(share), 1.0)
    smooth = blurred(recent.usual, 0 if recent.frequency is Frequency.MONTH else 3)
    earlier = np.full(counts.shape, np.nan)
    if recent.stood is not None:
        earlier = last_download(recent.stood, recent.span)

    def blended(rate: Floats, belief: float) -> Floats:
        """The count, plus what is still due at a rate between its own and the one before it."""
        due = (1 - share) * (counts + belief) / (share + belief / rate)
        rise: Floats = np.log1p((counts + due).clip(0)) - recent.logs
        return rise

    def below(rate: Floats) -> Floats:
        return np.log1p(rate) - recent.logs

    def since(age: int) -> Floats:
        """How far the places have fallen together since that age."""
        fall = np.where(recent.seen & recent.seen[:, [age]], recent.logs[:, [age]] - recent.logs, np.nan)
        return recent.pooled(fall) * (np.arange(recent.span) < age)

    age = np.broadcast_to(np.arange(recent.span), counts.shape)
    columns = [
        *-np.log(recent.shares),
        *(blended(near, 3), blended(near, 30), blended(far, 10)),
        *(below(near), below(far), recent.logs[:, [4]] - recent.logs, since(2), since(5)),
        recent.pooled(np.where(recent.seen, below(near * share), np.nan)),
        *(usual, recent.pooled(usual), recent.estimated, np.nan_to_num(below(earlier)).clip(0)),
        *(2 / np.sqrt(counts + 1), np.minimum(recent.logs, 9) / 2 - 2, 1.0 - recent.seen),
        *(np.log1p(age) - 1, *(age == each for each in range(4))),
        *record(recent),
        np.log(np.abs(np.log(recent.shares[2])) + 0.01) / 2 + 1,
        np.log(np.abs(np.log(recent.share)) + 0.01) / 2 + 1,
        smooth - recent.rate(smooth, np.ones_like(share), 1.0),
    ]
    return np.stack(columns, axis=-1)


def _ahead(recent: Recent) -> Floats:
    """For each horizon, levels that the count may head for, and how earlier cycles moved from here."""
    frequency, last = recent.frequency, recent.logs[:, :1]
    horizon, cycles = 1 + np.arange(AHEAD[frequency]), CYCLES[frequency]
    target = -horizon % 7 if frequency is Frequency.DAY else -horizon
    near = np.arange(-2, 3) if frequency is Frequency.WEEK else np.zeros(1, int)
    origin = np.arange(7) if frequency is Frequency.DAY else near
    sharp = np.log1p(recent.past[:, target[:, None] + cycles])
    then = reported_mean(np.log1p(recent.past[:, (target[:, None] + cycles)[..., None] + near]))
    start = reported_mean(np.log1p(recent.past[:, cycles[:, None] + origin]))[:, None]
    moves = then - start
    move = reported_mean(moves)
    rates = (recent.rate(recent.counts, recent.share * recent.seen, life)[:, :1] for life in (0.7, 3.0, 12.0))
    guesses = [
        *(np.log1p(rate) for rate in rates),
        recent.typical[:, None],
        reported_mean(then),
        reported_mean(then[..., :2]),
    ]
    columns = [
        *(np.where(np.isnan(guess), recent.level, guess) - last for guess in guesses),
        *(move, recent.pooled(move), moves[..., 0], recent.pooled(reported_mean(sharp - then))),
        reported_mean(np.abs(moves - move[..., None])),
        reported_mean(np.sign(moves)),
        np.log1p(reports(moves)) - 1,
        *(np.log(horizon) - 1, 2 / horizon - 1, horizon / AHEAD[frequency]),
    ]
    stacked: Floats = np.stack(np.broadcast_arrays(*columns), axis=-1)
    return np.nan_to_num(stacked)
