"""Learning from how the members would have done at earlier origins of the same panel."""

from dataclasses import dataclass

import numpy as np

from breakbone_forecaster.models.forecast import LEVELS, MEDIAN, NORMAL_SCORES
from breakbone_shared.arrays import Floats

MEMBERS = ("network", "arima", "seasonal")
PRIOR_WEIGHTS = np.array([0.85, 0.1, 0.05])
# What the prior weights are worth against the panel's own record, in months of one series.
WEIGHTS_BELIEF = 30.0
DENSITY = np.exp(-(NORMAL_SCORES**2) / 2) / np.sqrt(2 * np.pi)
CANDIDATES = np.array([(20 - a - s, a, s) for a in range(1, 14) for s in range(1, 15 - a)]) / 20


@dataclass(frozen=True)
class Opinions:
    """One row a target, in logs: the network's quantiles and last hidden layer, and each member's median."""

    quantiles: Floats
    hidden: Floats
    medians: Floats

    def rows(self, rows: slice) -> Opinions:
        return Opinions(self.quantiles[rows], self.hidden[rows], self.medians[rows])

    @property
    def spread(self) -> Floats:
        """A standard deviation, read from the middle 70%."""
        spread: Floats = (self.quantiles[:, -5] - self.quantiles[:, 4]) / (2 * NORMAL_SCORES[-5]) + 0.05
        return spread

    def combined(self, weights: Floats) -> Floats:
        """The network's distribution, centred on the members' weighted median."""
        shift = (self.medians * weights).sum(axis=1) - self.quantiles[:, MEDIAN]
        quantiles: Floats = self.quantiles + shift[:, None]
        return quantiles


def member_weights(past: Opinions, cases: Floats, evidence: Floats, series: int) -> Floats:
    """The mixture with the least absolute error, held near the prior where the record is short."""
    errors = (np.log1p(cases)[:, None] - past.medians) / past.spread[:, None]
    loss = evidence @ np.abs(errors @ CANDIDATES.T)
    loss += WEIGHTS_BELIEF * series**0.5 * ((CANDIDATES - PRIOR_WEIGHTS) ** 2).sum(axis=1)
    weights: Floats = CANDIDATES[loss.argmin()]
    return weights


def refit_last_layer(
    past: Opinions,
    weights: Floats,
    cases: Floats,
    evidence: Floats,
    series: int,
    ahead: Opinions,
    belief: float,
) -> tuple[Floats, Floats]:
    """For each target ahead, a shift of the median and the log of a factor on the width.

    It is one ridge-penalised Newton step on the pinball loss, so a wild count weighs no more than any miss.
    """
    centre = evidence @ past.hidden / (evidence.sum() + 1e-9)
    size = np.sqrt(np.mean(np.sum((past.hidden - centre) ** 2, axis=1))) / 2 + 1e-3

    def design(opinions: Opinions) -> Floats:
        return np.column_stack([np.ones(len(opinions.hidden)), (opinions.hidden - centre) / size])

    # Counts are whole: one that lands on an interval's end is inside it, and a bound at zero cannot miss.
    quantiles = np.expm1(past.combined(weights))
    below = (quantiles - cases[:, None] + (1 + np.sign(NORMAL_SCORES)) / 2).clip(0, 1)
    moves = np.column_stack([np.ones(len(LEVELS)), NORMAL_SCORES])
    pull = ((LEVELS - below) * (quantiles > 0.3)) @ moves / (DENSITY @ moves**2)
    inputs = design(past)
    weighted = inputs.T * evidence
    # Locations share their epidemics, so many are worth less than their number.
    penalty = belief * series**0.5 * np.eye(len(weighted))
    shift, widening = (design(ahead) @ np.linalg.solve(weighted @ inputs + penalty, weighted @ pull)).T
    return shift.clip(-1, 1) * ahead.spread, widening.clip(-0.7, 0.7)
