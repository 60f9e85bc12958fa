"""The nowcasting network's inputs: the latest counts, and all that hints at how complete they are.

Arrays run backwards in time, from the last period at age 0. Saved bundles were trained on exactly these
inputs: changing one means a new `INPUTS` version.
"""

from functools import cache

import numpy as np

from breakbone_forecaster.data.gaps import reported_mean, reported_quantiles, reports
from breakbone_forecaster.data.panel import Frequency
from breakbone_forecaster.models.auto.curves import blurred
from breakbone_forecaster.models.auto.delays import (
    DELAYS,
    HALF_LIVES,
    Shares,
    ages,
    backwards,
    reported_shares,
)
from breakbone_shared.arrays import Floats, Integers

# The most periods that are nowcast.
REACH = {"day": 56, "week": 26, "month": 12}
# The network sees the last periods one by one, and earlier ones in runs that begin at these ages.
RUNS = np.array([0, 1, 2, 3, 4, 5, 6, 7, 9, 12, 16, 21, 28])
# Earlier weeks show the days' rhythm, as earlier years show the season.
CYCLES = {"day": 7 * np.arange(2, 12), "week": np.arange(1, 8) * 52.18, "month": 12 * np.arange(1, 9)}
SHOWN_DELAYS = [0, 1, 2, 4, 8]
SHOWN_DOWNLOADS = 4
INPUT_LIMIT = 8
INPUT_SHAPES = {"summary": (None, 199), "targets": (None, None, 37)}


class Recent:
    """`cases` and the source's own `estimates` are (series, period); `stood` is from `earlier_counts`."""

    def __init__(
        self, cases: Floats, frequency: Frequency, stood: Floats | None, estimates: Floats | None
    ) -> None:
        self.frequency, self.stood = frequency, stood
        self.span = DELAYS[frequency] + 16
        cycles = CYCLES[frequency].round().astype(int)
        self.past = backwards(cases, self.span + cycles[-1])
        self.seen = ~np.isnan(self.past[:, : self.span])
        self.counts = np.nan_to_num(self.past[:, : self.span])
        self.logs = np.log1p(self.counts)
        nothing = np.ones((len(HALF_LIVES), len(cases), DELAYS[frequency]))
        shares = Shares(nothing, nothing, 0 * nothing) if stood is None else reported_shares(stood, self.past)
        self.evidence = np.log1p(shares.evidence[..., 0].T) / 4
        self.shares = np.ones((2 * len(HALF_LIVES), *self.counts.shape))
        self.shares[..., : DELAYS[frequency]] = [*shares.own, *np.broadcast_to(shares.pooled, nothing.shape)]
        self.share = self.shares[1]
        estimated = self.counts if estimates is None else backwards(estimates, self.span)
        self.estimated = np.log1p(np.fmax(estimated, self.counts)) - self.logs
        self.level = np.log1p(self._rate(self.counts, self.share * self.seen, 3.0)[:, :1])
        self.typical = np.log1p(reported_mean(self.past[:, 4:]))
        self.say = self.level[:, 0].clip(0.05, 4) ** 2
        usual = np.log1p(self.past[:, np.arange(self.span)[:, None] + cycles])
        self.cycles_seen = reports(usual[:, 0])
        usual = reported_mean(usual)
        self.season = reported_mean(usual[:, 1:6])
        self.usual = np.nan_to_num(usual - self.season[:, None])

    def inputs(self, targets: Integers) -> dict[str, Floats]:
        """For the periods at the ages in `targets`, which is shaped (series or 1, target)."""
        chosen = self._targets()[np.arange(len(self.counts))[:, None], targets]
        inputs = {
            "summary": np.hstack([*self._curves(), *self._reporting(), self._steadiness(), self._traits()]),
            "targets": chosen,
        }
        return {
            name: each.astype(np.float32).clip(-INPUT_LIMIT, INPUT_LIMIT) for name, each in inputs.items()
        }

    def _pooled(self, values: Floats) -> Floats:
        """The mean over places, the busy ones counting most."""
        weights = self.say[:, None] * ~np.isnan(values)
        mean = (weights * np.nan_to_num(values)).sum(axis=0) / (weights.sum(axis=0) + 1e-6)
        return np.broadcast_to(mean, values.shape)

    def _rate(self, counts: Floats, exposure: Floats, half_life: float) -> Floats:
        """The cases a period that the periods before each one point to."""
        fading = _fading(self.span, half_life)
        rate: Floats = counts @ fading / (exposure @ fading + 1e-9)
        return rate

    def _curves(self) -> list[Floats]:
        def runs(values: Floats) -> Floats:
            return np.add.reduceat(values[:, : RUNS[-1]], RUNS[:-1], axis=1)

        seen = runs(self.seen * 1.0)
        exposures = (np.where(seen > 0, each, np.nan) for each in (seen, runs(self.seen * self.share)))
        raw, scaled = (np.log1p(runs(self.counts) / each) - self.level for each in exposures)
        usual = runs(self.usual) / np.diff(RUNS)
        curves = [raw, scaled, self._pooled(raw), self._pooled(scaled), usual, self._pooled(usual)]
        # Places that all fall alike are reporting late; those that differ have their own epidemics.
        steps = np.diff(raw[:, :4])
        agreement = [self._pooled(np.abs(steps - self._pooled(steps))), self._pooled(np.tanh(3 * steps))]
        return [*map(np.nan_to_num, curves), seen / np.diff(RUNS) - 1, *agreement]

    def _reporting(self) -> list[Floats]:
        """The usual shares, those of the last few downloads, and whether today's brought what it should."""
        series = len(self.counts)
        usual = np.log(self.shares[..., SHOWN_DELAYS]).transpose(1, 0, 2).reshape(series, -1)
        stood = np.full((series, 12, DELAYS[self.frequency]), np.nan)
        if self.stood is not None:
            stood[:, : self.stood.shape[1]] = self.stood[:, :12]
        expected = (self.counts / self.share)[:, ages(12, 3)] * self.share[:, None, :3]
        departures = np.log((stood[..., :3] + 2) / (expected + 2))
        quartiles = reported_quantiles(departures.transpose(0, 2, 1), np.array([0.25, 0.5, 0.75]))
        before, steady = stood[:, 0, :-1], self.shares[-1] ** 0.3 * self.shares[2] ** 0.7
        end = before.shape[1]
        due = before * (steady[:, 1 : end + 1] / steady[:, :end] - 1)
        came = self.past[:, 1 : end + 1] - before
        came, due = (
            np.add.reduceat(np.nan_to_num(each + 0 * came), [0, 1, 2, 5], axis=1) for each in (came, due)
        )
        surprise = np.arcsinh(came / 3) - np.arcsinh(due / 3)
        parts = [departures[:, :SHOWN_DOWNLOADS], quartiles[..., 1], np.diff(quartiles[..., ::2])]
        shown = [2 * np.nan_to_num(part).reshape(series, -1) for part in parts]
        missed = np.isnan(stood[:, :SHOWN_DOWNLOADS, 0]) - 1.0
        return [usual, *shown, surprise, self._pooled(surprise), missed, self.evidence]

    def _steadiness(self) -> Floats:
        """How far the first shares stray from download to download, beside what chance alone would do."""
        if self.stood is None:
            return np.zeros((len(self.counts), 15))
        final = self.past[:, ages(self.stood.shape[1], 3)]
        expected = final * self.shares[2][:, None, :3] + 2
        young = ages(self.stood.shape[1], 3).clip(max=self.span - 1)
        departures = np.log((self.stood[..., :3] + 2) / (expected / self.share[:, young])).transpose(0, 2, 1)
        parts = (departures, np.diff(departures), expected.transpose(0, 2, 1) ** -0.5 + 0 * departures)
        sizes = np.log(np.hstack([reported_mean(np.abs(part)) for part in parts]) + 0.02) + 2
        return np.nan_to_num(np.hstack([sizes, self._pooled(sizes[:, :6])]))

    def _traits(self) -> Floats:
        series, logs = len(self.counts), np.log1p(self.past[:, 4:110])
        steps = np.abs(np.diff(logs))
        # A step's size apart from counting noise, and its size where the panel moves as one.
        rough = steps / np.sqrt(0.03 + 2 * np.exp(-logs[:, 1:]))
        together = np.abs(self._pooled(np.diff(logs)))
        # How lasting its swings have been, and how far it has run, say whether a trend will hold.
        swings = logs[:, 2:] - logs[:, :-2]
        momentum = [
            reported_mean(swings[:, lag:] * swings[:, :-lag]) / (reported_mean(swings**2) + 0.01)
            for lag in (3, 5)
        ]
        highest = np.log1p(np.nan_to_num(self.past[:, 16:]).max(axis=1))
        moves = [reported_mean(each) for each in (steps[:, :16], steps, rough[:, :16], rough, together)]
        longer = [reported_mean(np.abs(logs[:, lag:] - logs[:, :-lag])) for lag in (2, 5)]
        falls = reported_quantiles(np.diff(logs), np.array([0.95, 1]))
        traits = [
            *(np.log(move + 0.05) + 1 for move in moves),
            *falls.T,
            *(2 * np.log((size + 0.02) / (moves[1] + 0.02)) - 1 for size in longer),
            (self.season - self.level[:, 0]) / 2,
            (self.typical - self.level[:, 0]) / 2,
            np.tanh(self.level[:, 0] - highest) * (highest > 0),
            *(4 * each for each in momentum),
            *(4 * self._pooled(np.column_stack(momentum)).T),
            np.minimum(self.level[:, 0], 9) / 2 - 2,
            np.exp(-self.level[:, 0] / 2),
            np.log1p(reports(logs)) / 2 - 2,
            np.log1p(self.cycles_seen) - 1,
            *(2 * self.estimated[:, :4].T),
            np.sign(self.estimated.sum(axis=1)),
            np.log1p(self.say.sum() / 16) - 1,
            self.say / self.say.sum(),
            0 if self.stood is None else 1,
            0 if self.stood is None else np.log1p(reports(self.stood[..., 0])) / 2,
            self.frequency is Frequency.DAY,
            self.frequency is Frequency.MONTH,
        ]
        columns: Floats = np.column_stack([np.broadcast_to(each, series) for each in traits])
        return np.nan_to_num(columns)

    def _targets(self) -> Floats:
        """For each age, several guesses at how far the log count will rise, and what kind of period it is."""
        counts, share = self.counts, self.share * self.seen
        near, far = (self._rate(counts, share, half_life) + 0.05 for half_life in (0.7, 3.0))
        usual = self.usual - self._rate(self.usual, np.ones_like(share), 1.0)
        smooth = blurred(self.usual, 0 if self.frequency is Frequency.MONTH else 3)
        earlier = np.full(counts.shape, np.nan)
        if self.stood is not None:
            earlier[:, 1 : self.stood.shape[2] + 1] = self.stood[:, 0]

        def blended(rate: Floats, belief: float) -> Floats:
            """The count, plus what is still due at a rate between its own and the one before it."""
            due = (1 - share) * (counts + belief) / (share + belief / rate)
            rise: Floats = np.log1p((counts + due).clip(0)) - self.logs
            return rise

        def below(rate: Floats) -> Floats:
            return np.log1p(rate) - self.logs

        def since(age: int) -> Floats:
            """How far the places have fallen together since that age."""
            fall = np.where(self.seen & self.seen[:, [age]], self.logs[:, [age]] - self.logs, np.nan)
            return self._pooled(fall) * (np.arange(self.span) < age)

        age = np.broadcast_to(np.arange(self.span), counts.shape)
        columns = [
            *-np.log(self.shares),
            *(blended(near, 3), blended(near, 30), blended(far, 10)),
            *(below(near), below(far), self.logs[:, [4]] - self.logs, since(2), since(5)),
            self._pooled(np.where(self.seen, below(near * share), np.nan)),
            *(usual, self._pooled(usual), self.estimated, np.nan_to_num(below(earlier)).clip(0)),
            *(2 / np.sqrt(counts + 1), np.minimum(self.logs, 9) / 2 - 2, 1.0 - self.seen),
            *(np.log1p(age) - 1, *(age == each for each in range(4))),
            *self._record(),
            np.log(np.abs(np.log(self.shares[2])) + 0.01) / 2 + 1,
            np.log(np.abs(np.log(self.share)) + 0.01) / 2 + 1,
            smooth - self._rate(smooth, np.ones_like(share), 1.0),
        ]
        return np.stack(columns, axis=-1)

    def _record(self) -> Floats:
        """For each delay, how the counts of earlier downloads strayed from their usual share."""
        record = np.zeros((7, *self.counts.shape))
        if self.stood is None:
            return record
        stood = self.stood[..., : REACH[self.frequency]]
        age = ages(*stood.shape[1:])
        final = self.past[:, age] / self.share[:, age.clip(max=self.span - 1)]
        departures = np.log((stood + 1) / (final * self.shares[2][:, None, : stood.shape[2]] + 1))
        known = ~np.isnan(departures)
        departures = np.where(known, departures, 0)
        # Small counts stray by chance, so downloads with counts like today's say most.
        alike = np.exp(-np.abs(np.log1p(np.where(known, final, 0)) - self.level[..., None])) * known + 1e-9

        def mean(values: Floats, weights: Floats) -> Floats:
            mean: Floats = (values * weights).sum(axis=1) / (weights.sum(axis=1) + 1e-3)
            return mean

        spread = np.log(mean(np.abs(departures), alike) + 0.01) / 2 + 1
        lasting = (departures[:, 1:] * departures[:, :-1]).clip(-0.1, 0.1).sum(axis=1)
        lasting /= (departures**2).clip(0, 0.1).sum(axis=1) + 0.01
        record[..., : stood.shape[2]] = [
            *(spread, self._pooled(spread), lasting, self._pooled(lasting)),
            *(mean(departures, alike), departures[:, 0], self._pooled(departures[:, 0])),
        ]
        return record


@cache
def _fading(span: int, half_life: float) -> Floats:
    """Shaped (older period, period)."""
    older = np.arange(span)[:, None] - np.arange(span)
    fading: Floats = (older > 0) * np.exp2(-np.abs(older) / half_life)
    return fading
