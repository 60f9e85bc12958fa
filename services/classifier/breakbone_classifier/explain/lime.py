"""LIME (Ribeiro et al. 2016): a weighted ridge regression of the probability on which findings are shown.

A bundle holds no patients to draw neighbours from, so a neighbour is this patient with some findings unknown.
The kernel and the penalty are the defaults of the `lime` library for tables.
"""

from collections.abc import Sequence
from functools import cache
from typing import Annotated, NamedTuple, TypedDict

import numpy as np
from pydantic import Field
from threadpoolctl import threadpool_limits

from breakbone_classifier.explain.exact_shapley import subsets
from breakbone_classifier.explain.game import Game, largest_first
from breakbone_shared.arrays import Floats

NEIGHBOURS = 2048
KERNEL_WIDTH = 0.75
# The library's penalty of 1 is set against a sum over its 5,000 neighbours; ours is against a mean.
PENALTY = 1 / 5000
FLAT = 1e-12


class Lime(TypedDict):
    """A linear model of the probability around this patient. It need not add up to the probability."""

    intercept: float
    weights: Annotated[dict[str, float], Field(description="The effect of knowing each finding.")]
    r_squared: Annotated[float, Field(description="How well the linear model fits the network, up to 1.")]


class _Design(NamedTuple):
    shown: Floats
    closeness: Floats
    solver: Floats


def _neighbours(count: int) -> Floats:
    """Every subset of the findings where there are few; else a fixed sample with its complements."""
    if 2**count <= NEIGHBOURS:
        return subsets(count)
    half = np.random.default_rng(count).integers(2, size=(NEIGHBOURS // 2, count))
    return np.concatenate([half, 1 - half]).astype(np.float32)


@cache
def _design(count: int) -> _Design:
    shown = _neighbours(count)
    hidden_share = (count - shown.sum(axis=1, dtype=np.float64)) / max(count, 1)
    closeness = np.exp(-hidden_share / (2 * KERNEL_WIDTH**2)) / len(shown)
    terms = np.column_stack([np.ones(len(shown)), shown])
    weighted = terms.T * closeness
    with threadpool_limits(1):  # So that a service and a script agree to the last digit.
        solver = np.linalg.solve(weighted @ terms + np.diag([0] + [PENALTY] * count), weighted)
    return _Design(shown, closeness / closeness.sum(), solver)


def explain_by_lime(game: Game, findings: Sequence[str]) -> Lime:
    shown, closeness, solver = _design(len(findings))
    probabilities = game(shown)
    intercept, weights = np.split(solver @ probabilities, [1])
    unexplained = closeness @ (probabilities - intercept - shown @ weights) ** 2
    spread = closeness @ (probabilities - closeness @ probabilities) ** 2
    return {
        "intercept": intercept.item(),
        "weights": largest_first(findings, weights),
        "r_squared": float(1 - unexplained / spread) if spread > FLAT else 1.0,
    }
