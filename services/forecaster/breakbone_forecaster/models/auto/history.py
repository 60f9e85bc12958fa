"""The network's inputs. One pass over a panel serves every origin in it, and no origin sees its future.

Saved bundles were trained on exactly these inputs: changing one means a new `INPUTS` version, and keeping
the old ones for them.
"""

from dataclasses import dataclass

import numpy as np

from breakbone_forecaster.data.gaps import carry_forward, last_report
from breakbone_forecaster.data.panel import Frequency
from breakbone_forecaster.models.auto.curves import (
    attended_curve,
    blurred,
    delayed,
    fading_correlations,
    fading_mean,
    past_seasons,
)
from breakbone_forecaster.models.auto.versions import INPUTS, VERSIONS
from breakbone_shared.arrays import ONE_DAY, Dates, Flags, Floats, Integers

STEPS = 6
PATCH = 4
CHANNELS = ("own", "panel_mean", "panel_total", "similar_locations", "usual_season", "reported")
STATE_SIZE = 32
TARGET_SIZE = 17
INPUT_SHAPES = {
    "recent": (None, STEPS, PATCH * len(CHANNELS)),
    "state": (None, STATE_SIZE),
    "targets": (None, None, TARGET_SIZE),
}
SEASON_DECAY = 0.88
INPUT_LIMIT = 10


@dataclass(frozen=True)
class Windows:
    """Origins as the network sees them. Its outputs count in units of `scale` from `level`, in logs.

    `importance`, for each window and horizon, is the share of the series' error in cases that is at stake.
    """

    inputs: dict[str, Floats]
    level: Floats
    scale: Floats
    importance: Floats


class History:
    """Weekly or monthly counts of one disease, as curves in log(1 + cases)."""

    def __init__(self, cases: Floats, dates: Dates, frequency: Frequency, inputs: int = INPUTS) -> None:
        self.cases = cases
        self.monthly = frequency is Frequency.MONTH
        self.year = frequency.periods_per_year
        self.month, self.blur = (1, 0) if self.monthly else (4, 2)
        self._start = dates[0]
        self.seen = ~np.isnan(cases)
        self.silence = np.arange(cases.shape[1]) - last_report(cases)
        self.counts = np.nan_to_num(carry_forward(cases))
        self.logs = np.log1p(self.counts)
        self.started = np.maximum.accumulate(self.seen, axis=1)
        self._describe_changes()
        self.scale: Floats = np.minimum(self._usual_growth, VERSIONS[inputs].largest_scale)
        self._describe_panel()
        self._describe_seasons()

    def windows(self, series: Integers, origins: Integers, horizons: Integers) -> Windows:
        """One window for each of `series` and `origins`, with a row of `horizons` each or one for all."""
        level, scale = self.logs[series, origins], self.scale[series, origins]
        horizons = np.broadcast_to(horizons, (len(series), horizons.shape[-1]))
        targets, expected = self._targets(series[:, None], origins[:, None], horizons)
        inputs = {"recent": self._recent(series, origins), "state": self._state(series, origins)}
        inputs = {
            name: values.astype(np.float32).clip(-INPUT_LIMIT, INPUT_LIMIT)
            for name, values in (inputs | {"targets": targets}).items()
        }
        typical = self.typical[series, origins][:, None]
        importance = np.exp(0.6 * (expected - typical)).clip(0.15, 4) * np.minimum(1, 0.1 + typical)
        return Windows(inputs, level, scale, importance)

    def outcomes(self, series: Integers, origins: Integers, horizons: Integers) -> Floats:
        """The counts that followed each window; NaN where there was no report, or none yet."""
        columns = origins[:, None] + horizons
        last = self.cases.shape[1] - 1
        return np.where(columns <= last, self.cases[series[:, None], np.minimum(columns, last)], np.nan)

    def season_column(self, origins: Integers, horizons: Integers) -> Integers:
        """Where to read past seasons for a target: a year earlier if they would reach past the origin."""
        year = round(self.year)
        columns: Integers = origins + (horizons + self.blur - 1) % year + 1 - self.blur
        return columns.clip(0)

    def _describe_changes(self) -> None:
        self.stepped = self.seen & delayed(self.started, 1)
        self.steps = (self.logs - delayed(self.logs, 1)) * self.stepped
        self.grown = self.seen & delayed(self.started, self.month)
        self.grown[:, : self.month] = self.stepped[:, 0] = False
        self.growth = (self.logs - delayed(self.logs, self.month)) * self.grown
        self._usual_growth = 0.1 + fading_mean(np.abs(self.growth), self.grown, 3 * self.year, 0.5, 3)
        self.typical = np.log1p(fading_mean(self.counts, self.seen, 4 * self.year))
        self.usual = fading_mean(self.logs, self.seen, 4 * self.year)

    def _describe_panel(self) -> None:
        weights = delayed(self.usual + 0.1, 1)
        steps = (weights * self.steps).sum(axis=0) / ((weights * self.stepped).sum(axis=0) + 0.01)
        self.panel = np.cumsum(steps)[None]
        self.total = np.log1p(self.counts.sum(axis=0))[None]
        self.similar = attended_curve(self.steps, self.stepped, self.growth, round(self.year))

    def _describe_seasons(self) -> None:
        """A shape adds up earlier years' steps, so gaps leave it smooth; a level averages their values."""

        def shape(steps: Floats, decay: float) -> Floats:
            known = self.started if len(steps) > 1 else np.ones(steps.shape, bool)
            return np.cumsum(past_seasons(steps, known, self.year, decay)[0], axis=1)

        def level(values: Floats, decay: float) -> tuple[Floats, Floats]:
            mean, years = past_seasons(values, self.seen, self.year, decay)
            weight = blurred(years, self.blur)
            return blurred(mean * years, self.blur) / np.maximum(weight, 1e-6), weight

        self.shape = blurred(shape(self.steps, SEASON_DECAY), self.blur)
        self.last_shape = blurred(shape(self.steps, 0), self.blur)
        self.sharp_panel_shape = shape(np.diff(self.panel, prepend=0), SEASON_DECAY)
        self.panel_shape = blurred(self.sharp_panel_shape, self.blur)
        self.season, self.seasons_seen = level(self.logs, SEASON_DECAY)
        self.late_season = level(self.logs, 0.45)[0]
        self.season_spread = np.sqrt(np.maximum(level(self.logs**2, SEASON_DECAY)[0] - self.season**2, 0))
        self.season_burden = np.log1p(level(self.counts, SEASON_DECAY)[0])

    def _recent(self, series: Integers, origins: Integers) -> Floats:
        """The LSTM's steps: patches of periods, each curve measured from its value at the origin."""
        columns = origins[:, None] + np.arange(1 - STEPS * PATCH, 1)
        rows, known = series[:, None], np.maximum(columns, 0)
        own, similar, shape = (curve[rows, known] for curve in (self.logs, self.similar, self.shape))
        curves = np.stack([own, self.panel[0, known], self.total[0, known], similar, shape], axis=-1)
        curves = (curves - curves[:, -1:]) / self.scale[series, origins][:, None, None]
        curves[..., 0] *= self.started[rows, known]
        reported = self.seen[rows, known] & (columns >= 0)
        channels = np.concatenate([curves, reported[..., None] - 1], axis=-1)
        patches: Floats = channels.reshape(len(series), STEPS, -1)
        return patches

    def _state(self, series: Integers, origins: Integers) -> Floats:
        """Where the series stands against its own past, and how it tends to move."""
        at, length = (series, origins), self.logs.shape[1]
        level, scale = self.logs[at], self.scale[at]
        everywhere = np.ones((1, length), bool)
        distinct, which = np.unique(origins, return_inverse=True)

        def mean(values: Floats, years: float) -> Floats:
            return fading_mean(values, self.seen, years * self.year, at=distinct)[series, which]

        def correlations(first: Floats, others: list[Floats], seen: Flags, years: float) -> list[Floats]:
            found = fading_correlations(first, others, seen, years * self.year, distinct)
            return [2 * each[series, which] for each in found]

        def volatility(years: float) -> Floats:
            sizes = fading_mean(np.abs(self.steps), self.stepped, years * self.year, 0.3, 0.5, distinct)
            return sizes[series, which]

        def below(curve: Floats, years: float) -> Floats:
            gaps: Floats = (fading_mean(curve, everywhere, years * self.year) - curve)[0, origins]
            return gaps

        has_season = self.seasons_seen[at] > 0
        panel_season = past_seasons(self.panel, everywhere, self.year, SEASON_DECAY)
        levels = [
            *(mean(self.logs, years) - level for years in (0.3, 1)),
            self.usual[at] - level,
            self.typical[at] - level,
            np.log1p(mean(self.counts, 1)) - level,
            has_season * (self.season[at] - level),
            has_season * (self.late_season[at] - level),
            self.season_spread[at],
            np.sqrt(np.maximum(mean(self.logs**2, 4) - self.usual[at] ** 2, 0)),
            *(below(curve, years) for curve in (self.panel, self.total) for years in (0.5, 3)),
            np.sign(panel_season[1][0, origins]) * (panel_season[0][0, origins] - self.panel[0, origins]),
        ]
        curves = (self.panel, self.similar, self.shape, self.panel_shape)
        growths = [(curve - delayed(curve, self.month))[:, :length] for curve in curves]
        traits = [
            *(np.log(volatility(years) / scale + 0.05) for years in (0.08, 0.5, 3)),
            *correlations(self.growth, growths, self.grown, 4),
            *correlations(self.steps, [delayed(self.steps, lag) for lag in (1, 2)], self.stepped, 3),
            np.log(scale) + 0.5,
            np.minimum(level, 8) / 2 - 2,
            2 / np.sqrt(self.counts[at] + 1),
            np.log1p(self.silence[at]),
            np.log1p(np.minimum(np.cumsum(self.seen, axis=1)[at] / self.year, 8)) - 1.5,
            np.log(self.started.sum(axis=0)[origins].clip(1, 24)) / 2 - 1,
            np.full(len(series), 2.0 * self.monthly - 1),
            *self._turn_of_year(origins),
        ]
        return np.column_stack([np.column_stack(levels) / (2 * scale[:, None]), *traits])

    def _targets(self, rows: Integers, origins: Integers, horizons: Integers) -> tuple[Floats, Floats]:
        """What past seasons say of each target, and a rough guess at its level."""
        columns = self.season_column(origins, horizons)
        level, at = self.logs[rows, origins], (rows, columns)
        has_season = self.seasons_seen[at] > 0
        sharp = self.sharp_panel_shape - self.panel_shape
        changes = [
            self.shape[at] - self.shape[rows, origins],
            self.last_shape[at] - self.last_shape[rows, origins],
            self.panel_shape[0, columns] - self.panel_shape[0, origins],
            2 * (sharp[0, columns] - sharp[0, origins]),
            *(
                has_season * (curve[at] - level)
                for curve in (self.season, self.late_season, self.season_burden)
            ),
            self.season_spread[at],
            np.broadcast_to(self.usual[rows, origins] - level, horizons.shape),
        ]
        years_ahead = horizons / self.year
        traits = [
            np.log1p(self.seasons_seen[at]) - 1,
            np.log(years_ahead) / 2 + 1,
            2 / horizons - 1,
            years_ahead,
            np.cos(2 * np.pi * years_ahead),
            np.sin(2 * np.pi * years_ahead),
            *self._turn_of_year(origins + horizons),
        ]
        scaled = np.stack(changes, axis=-1) / (2 * self.scale[rows, origins][..., None])
        memory = np.exp(-3 * years_ahead)
        expected = level + changes[0] + (1 - memory) * (changes[6] - changes[0])
        return np.concatenate([scaled, np.stack(traits, axis=-1)], axis=-1), expected

    def _turn_of_year(self, columns: Integers) -> tuple[Floats, Floats]:
        """Whether a week falls around Christmas, when reports dip, or just after, when they catch up."""
        days = Frequency.WEEK.shifted(self._start + 16 * ONE_DAY, np.arange(columns.max() + 1))
        since = (days - days.astype("datetime64[Y]")).astype(int) + 365 * self.monthly
        return (1.0 * ((since >= 3) & (since < 14)))[columns], (1.0 * ((since >= 14) & (since < 25)))[columns]
