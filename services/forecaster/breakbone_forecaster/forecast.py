"""A predictive distribution for each series and period: the one output of every model."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from breakbone_forecaster.panel import Note
from breakbone_shared.arrays import Floats

# The 23 levels of the hubverse forecast hubs.
LEVELS = np.round(np.r_[0.01, 0.025, np.arange(1, 20) / 20, 0.975, 0.99], 3)
MEDIAN = len(LEVELS) // 2
WORLD_POPULATION = 1e10


@dataclass(frozen=True)
class Forecast:
    """`quantiles` is shaped (series, horizon, level), in cases, for the rows of the panel that went in.

    They never cross or fall below zero. `details` holds what a model can say beside its numbers (members'
    weights, orders, attention): for each name, one JSON-ready value a series. `fallbacks` names, for each
    row that `model` could not forecast, the model that did.
    """

    model: str
    quantiles: Floats
    details: Mapping[str, list[Any]] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()
    fallbacks: Mapping[int, str] = field(default_factory=dict)


def from_logs(log_quantiles: Floats) -> Floats:
    """Cases from quantiles of log(1 + cases): in order, not negative, and no more than there are people."""
    return np.expm1(np.sort(log_quantiles, axis=-1).clip(0, np.log1p(WORLD_POPULATION)))
