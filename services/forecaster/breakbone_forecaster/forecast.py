"""A predictive distribution for each series and period: the one output of every model."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from breakbone_forecaster.panel import Note
from breakbone_shared.arrays import Floats

# The 23 levels of the hubverse forecast hubs.
LEVELS = np.round(np.r_[0.01, 0.025, np.arange(1, 20) / 20, 0.975, 0.99], 3)


@dataclass(frozen=True)
class Forecast:
    """`quantiles` is shaped (series, horizon, level), in cases, for the rows of the panel that went in.

    They never cross or fall below zero. `details` holds what a model can say beside its numbers (members'
    weights, orders, attention): for each name, one JSON-ready value a series.
    """

    model: str
    quantiles: Floats
    details: Mapping[str, list[Any]] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()
