"""Training examples: windows drawn at random from varied panels."""

from collections.abc import Callable, Iterator
from itertools import repeat

import numpy as np
from numpy.random import Generator

from breakbone_forecaster.models.auto.history import History
from breakbone_forecaster.training.auto.variations import Counts
from breakbone_shared.arrays import Floats, Integers

WINDOWS_PER_PANEL = 600


def draw_examples(
    draw_panel: Callable[[Generator], Counts], count: int, rng: Generator, inputs: int
) -> dict[str, Floats]:
    panels = (each for each in map(draw_panel, repeat(rng)) if not np.isnan(each.cases).all())
    return gathered(
        (_examples(History(each.cases, each.dates, each.frequency, inputs), rng) for each in panels), count
    )


def gathered(source: Iterator[dict[str, Floats]], count: int) -> dict[str, Floats]:
    """The first `count` examples of a source that gives some at a time, at half precision to save memory."""
    examples: dict[str, Floats] = {}
    drawn = 0
    while drawn < count:
        part = next(source)
        for name, values in part.items():
            if name not in examples:
                examples[name] = np.empty((count, *values.shape[1:]), np.float16)
            examples[name][drawn : drawn + len(values)] = values[: count - drawn]
        drawn += len(part["weight"])
    return examples


def _examples(history: History, rng: Generator) -> dict[str, Floats]:
    # Drawing windows by what is at stake spends the steps where a loss weight would count anyway.
    stake = np.exp(0.3 * (history.logs - history.typical)).clip(0.4, 2) * np.minimum(1, 0.1 + history.typical)
    chance = (stake * history.started).ravel()
    size = min(WINDOWS_PER_PANEL, 1 + int(history.started.sum()) // (1 if history.monthly else 2))
    series, origins = np.unravel_index(rng.choice(len(chance), size, p=chance / chance.sum()), stake.shape)
    horizons = _horizons(history.monthly, size, rng)
    windows, cases = history.windows(series, origins, horizons), history.outcomes(series, origins, horizons)
    # Counts are spread over their rounding interval, so rounded quantiles are those of the counts.
    logs = np.log1p(np.nan_to_num(cases) + rng.uniform(-0.5, 0.5, cases.shape))
    weight = (
        windows.importance / stake[series, origins][:, None] / np.minimum(horizons / history.month, 4) ** 0.4
    )
    return windows.inputs | {
        "outcome": (logs - windows.level[:, None]) / windows.scale[:, None],
        "weight": weight * ~np.isnan(cases) * [1, 1, 1, 0.5, 0.4, 0.4],
    }


def _horizons(monthly: bool, size: int, rng: Generator) -> Integers:
    """Three near horizons, one in the middle distance and two far ones."""
    low, high = (
        ([1, 2, 3, 4, 7, 10], [1, 2, 3, 6, 9, 16])
        if monthly
        else ([1, 2, 4, 5, 13, 36], [1, 3, 4, 12, 35, 70])
    )
    return rng.integers(low, high, (size, len(low)), endpoint=True)
