"""Integrated gradients (Sundararajan et al. 2017) by central differences: ONNX Runtime has no gradients."""

from collections.abc import Sequence
from functools import cache
from typing import Annotated, TypedDict

import numpy as np
from pydantic import Field

from breakbone_classifier.explain.game import Game, largest_first
from breakbone_shared.arrays import Floats

STEPS = 64
# As a share of one step. Wider differences would straddle ReLU kinks; narrower ones, drown in rounding.
PROBE_WIDTH = 1 / 64


class IntegratedGradients(TypedDict):
    """Each finding's part of the change in probability on the straight path from nothing known."""

    base_value: Annotated[float, Field(description="The probability with nothing known.")]
    contributions: dict[str, float]
    residual: Annotated[float, Field(description="The probability, less the base value and contributions.")]


@cache
def _probes(count: int) -> Floats:
    """Around the middle of each step, each finding is moved alone, a little back and a little forward."""
    middles = np.arange(STEPS)[:, None, None, None] + 0.5
    moves = np.multiply.outer([-0.5, 0.5], PROBE_WIDTH * np.eye(count))
    return np.asarray((middles + moves) / STEPS, np.float32).reshape(STEPS * 2 * count, count)


def integrate(game: Game, count: int) -> Floats:
    back, forward = game(_probes(count)).reshape(STEPS, 2, count).sum(axis=0, dtype=np.float64)
    return np.asarray((forward - back) / PROBE_WIDTH)


def explain_by_gradients(game: Game, findings: Sequence[str]) -> IntegratedGradients:
    count = len(findings)
    start, end = game(np.array([[0] * count, [1] * count], np.float32)).tolist()
    effects = integrate(game, count) if count else np.zeros(0)
    return {
        "base_value": start,
        "contributions": largest_first(findings, effects),
        "residual": end - start - float(effects.sum()),
    }
