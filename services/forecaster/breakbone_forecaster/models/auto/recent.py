"""A panel's latest counts, how complete they seem, and what is usual for the time of year.

Arrays run backwards in time, from the last period at age 0.
"""

from functools import cache

import numpy as np

from breakbone_forecaster.data.gaps import reported_mean, reports
from breakbone_forecaster.data.panel import Frequency
from breakbone_forecaster.models.auto.delays import (
    DELAYS,
    HALF_LIVES,
    Shares,
    backwards,
    reported_shares,
    without_losses,
)
from breakbone_shared.arrays import Floats

# The most periods that are nowcast, and that are forecast from partial counts.
REACH = {"day": 56, "week": 26, "month": 12}
AHEAD = {"day": 28, "week": 10, "month": 6}
# Earlier weeks show the days' rhythm, as earlier years show the season.
CYCLES = {
    "day": 7 * np.arange(2, 12),
    "week": (np.arange(1, 8) * 52.18).round().astype(int),
    "month": 12 * np.arange(1, 9),
}
# The network estimates a rise in logs, and is imprecise about a vast one. So a large place that has sent
# nothing for its latest periods starts from this share of its earlier rate.
LATEST, LEAST_OF_RATE = 3, 0.005


class Recent:
    """`cases` and the source's own `estimates` are (series, period); `stood` is from `earlier_counts`."""

    def __init__(
        self, cases: Floats, frequency: Frequency, stood: Floats | None, estimates: Floats | None
    ) -> None:
        self.frequency, self.stood = frequency, stood
        self.span = DELAYS[frequency] + 16
        cycles = CYCLES[frequency]
        self.past = backwards(cases, self.span + cycles[-1])
        if stood is not None:
            self.past = without_losses(self.past, stood)
        self.seen = ~np.isnan(self.past[:, : self.span])
        self.counts = np.nan_to_num(self.past[:, : self.span])
        least = np.floor(LEAST_OF_RATE * self.rate(self.counts, self.seen * 1.0, 1.0))
        self.counts[:, :LATEST] = np.maximum(self.counts, least)[:, :LATEST]
        self.logs = np.log1p(self.counts)
        nothing = np.ones((len(HALF_LIVES), len(cases), DELAYS[frequency]))
        shares = Shares(nothing, nothing, 0 * nothing) if stood is None else reported_shares(stood, self.past)
        self.evidence = np.log1p(shares.evidence[..., 0].T) / 4
        self.shares = np.ones((2 * len(HALF_LIVES), *self.counts.shape))
        self.shares[..., : DELAYS[frequency]] = [*shares.own, *np.broadcast_to(shares.pooled, nothing.shape)]
        self.share = self.shares[1]
        estimated = self.counts if estimates is None else backwards(estimates, self.span)
        self.estimated = np.log1p(np.fmax(estimated, self.counts)) - self.logs
        self.level = np.log1p(self.rate(self.counts, self.share * self.seen, 3.0)[:, :1])
        self.typical = np.log1p(reported_mean(self.past[:, 4:]))
        self.say = self.level[:, 0].clip(0.05, 4) ** 2
        usual = np.log1p(self.past[:, np.arange(self.span)[:, None] + cycles])
        self.cycles_seen = reports(usual[:, 0])
        usual = reported_mean(usual)
        self.season = reported_mean(usual[:, 1:6])
        self.usual = np.nan_to_num(usual - self.season[:, None])

    def pooled(self, values: Floats) -> Floats:
        """The mean over places, the busy ones counting most."""
        weights = self.say[:, None] * ~np.isnan(values)
        mean = (weights * np.nan_to_num(values)).sum(axis=0) / (weights.sum(axis=0) + 1e-6)
        return np.broadcast_to(mean, values.shape)

    def rate(self, counts: Floats, exposure: Floats, half_life: float) -> Floats:
        """The cases a period that the periods before each one point to."""
        fading = _fading(self.span, half_life)
        rate: Floats = counts @ fading / (exposure @ fading + 1e-9)
        return rate


@cache
def _fading(span: int, half_life: float) -> Floats:
    """Shaped (older period, period)."""
    older = np.arange(span)[:, None] - np.arange(span)
    fading: Floats = np.where(older > 0, np.exp2(-np.abs(older) / half_life), 0)
    return fading
