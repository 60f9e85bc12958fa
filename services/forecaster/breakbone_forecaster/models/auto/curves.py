"""Filters over (series, period) arrays. Each period's value depends on that period and earlier ones only."""

from collections.abc import Iterable, Iterator

import numpy as np

from breakbone_shared.arrays import Flags, Floats, Integers

SEASONS_KEPT = 10
ATTENTION_SHARPNESS = 8.0


def delayed(values: Floats, lag: int) -> Floats:
    """Values `lag` periods earlier, the first one standing in before the start."""
    return values[:, np.maximum(np.arange(values.shape[1]) - lag, 0)]


def fading_mean(
    values: Floats,
    seen: Flags,
    half_life: float,
    prior: float = 0,
    doubt: float = 0,
    at: Integers | None = None,
) -> Floats:
    """An exponentially weighted mean that counts `prior` as `doubt` further reports.

    `at` asks for only those periods, in rising order, which is several times quicker.
    """
    growth = np.exp2(np.arange(values.shape[1]) / half_life)
    weights = growth * seen
    parts: list[Floats] = [values * weights, weights]
    if at is not None:
        parts = [np.add.reduceat(part[:, : at[-1] + 1], np.r_[0, at[:-1] + 1], axis=1) for part in parts]
        growth = growth[at]
    pull = (doubt + 1e-30) * growth
    mean: Floats = (parts[0].cumsum(axis=1) + prior * pull) / (parts[1].cumsum(axis=1) + pull)
    return mean


def fading_correlations(
    first: Floats, others: Iterable[Floats], seen: Flags, half_life: float, at: Integers
) -> Iterator[Floats]:
    """Of a series of changes with each of the others, so about zero rather than about their means."""
    one = fading_mean(first**2, seen, half_life, 0.1, 2, at)
    for second in others:
        other = fading_mean(second**2, seen, half_life, 0.1, 2, at)
        yield fading_mean(first * second, seen, half_life, at=at) / np.sqrt(one * other + 1e-6)


def past_seasons(values: Floats, seen: Flags, year: float, decay: float) -> tuple[Floats, Floats]:
    """The mean at the same time of earlier years, and its weight in years. Runs a year past the data."""
    length = values.shape[1] + round(year)
    stacked = np.stack([values * seen, seen], dtype=np.float32)
    sums = np.zeros((2, len(values), length), np.float32)
    for age in range(SEASONS_KEPT):
        lag = round((age + 1) * year)
        if lag < length and decay**age:
            sums[..., lag:] += decay**age * stacked[..., : length - lag]
    return sums[0] / np.maximum(sums[1], 1e-6), sums[1]


def blurred(values: Floats, reach: int) -> Floats:
    """A centred triangular mean. It looks `reach` periods ahead, so it serves past seasons only."""
    padded = np.pad(values, ((0, 0), (reach, reach)), mode="edge")
    total = np.zeros_like(values)
    for shift in range(2 * reach + 1):
        total += (reach + 1 - abs(shift - reach)) * padded[:, shift : shift + values.shape[1]]
    return total / (reach + 1) ** 2


def attended_curve(steps: Floats, stepped: Flags, growth: Floats, year: int) -> Floats:
    """Each series' peers as one curve: attention over the others, by how alike they grew in earlier years."""
    if len(steps) == 1:
        return np.cumsum(steps, axis=1)
    products = np.zeros((len(steps), len(steps)))
    mixed = np.empty_like(steps)
    for start in range(0, steps.shape[1], year):
        block = slice(start, start + year)
        norms = np.sqrt(products.diagonal() + 1)
        attention = np.exp(ATTENTION_SHARPNESS * products / np.outer(norms, norms))
        np.fill_diagonal(attention, 0)
        mixed[:, block] = attention @ steps[:, block] / (attention @ stepped[:, block] + 0.1)
        products = 0.85 * products + growth[:, block] @ growth[:, block].T
    return np.cumsum(mixed, axis=1)
