"""Which of the latest counts are still being reported, and what they will become."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from breakbone_forecaster.data.panel import Panel
from breakbone_forecaster.models.auto.delays import has_downloads
from breakbone_forecaster.models.auto.model import Auto
from breakbone_forecaster.models.auto.nowcaster import NOWCAST_FILE, Nowcaster
from breakbone_forecaster.models.forecast import INTERVALS, LEVELS, MEDIAN, NORMAL_SCORES, from_logs
from breakbone_forecaster.models.interface import Model
from breakbone_forecaster.models.registry import SHIPPED_BUNDLES
from breakbone_shared.arrays import Flags, Floats, Integers
from breakbone_shared.bundle import load_bundle

LOWER, UPPER = INTERVALS[90]
# How sure the network must be, from one snapshot, before counts that nobody marked are taken as unsettled.
LEAST_CHANCE = 0.7
# A count is settled once its 95th percentile is within this share of it, for each period of its age.
TOLERANCE = {"day": 0.002, "week": 0.01, "month": 0.03}
# From this age it is also settled if one more case is all that may come.
STRAGGLER_AGE = {"day": 21, "week": 4, "month": 2}


@dataclass(frozen=True)
class Reading:
    """One view of a panel's last periods. A settled count stands at every level of its `quantiles`.

    `ahead` is the nowcast's own forecast, which holds for the series with unsettled counts.
    """

    unsettled: Integers
    quantiles: Floats
    ahead: Floats

    def completed(self, panel: Panel) -> Panel:
        """The panel with each unsettled count at its median. Gaps stay gaps."""
        cases = panel.cases.copy()
        recent = cases[:, -self.quantiles.shape[1] :]
        recent[:] = np.where(np.isnan(recent), np.nan, self.quantiles[..., MEDIAN])
        return replace(panel, cases=cases, incomplete=0, revisions=None, estimates=None)

    def reported_under(self, share: float, panel: Panel) -> Flags:
        """Which of the panel's counts are thought to hold less than `share` of their cases."""
        periods = self.quantiles.shape[1]
        under = np.zeros(panel.cases.shape, bool)
        under[:, -periods:] = panel.cases[:, -periods:] < share * self.quantiles[..., MEDIAN]
        return under

    def over(self, counts: Floats, periods: Integers) -> Floats:
        """Quantiles for the panel's last `counts`: ours for each series' last `periods`, else the count."""
        quantiles = certain(counts)
        age = np.arange(min(counts.shape[1], self.quantiles.shape[1]))
        ours = (age < periods[:, None])[..., None]
        quantiles[:, -1 - age] = np.where(ours, self.quantiles[:, -1 - age], quantiles[:, -1 - age])
        return quantiles

    def widened(self, completed: Panel, forecast: Floats) -> Floats:
        """A forecast from the `completed` panel, with the doubt about its last count added in logs."""
        rows = np.flatnonzero((self.unsettled > 0) & ~np.isnan(completed.cases[:, -1]))
        last, logs = np.log1p(self.quantiles[rows, -1:]), np.log1p(forecast[rows])
        doubt, median = last - last[..., [MEDIAN]], logs[..., [MEDIAN]]
        # Counting noise in the cases still to come says nothing about later periods.
        noise = NORMAL_SCORES**2 * np.exp(-last[..., [MEDIAN]])
        lasting = np.nan_to_num(doubt**2 - noise).clip(0)
        offsets = np.sign(NORMAL_SCORES) * np.sqrt((logs - median) ** 2 + lasting)
        widened = forecast.copy()
        widened[rows] = from_logs(median + offsets)
        return widened


def readings(panel: Panel, incomplete: int | None, model: Model | None = None) -> list[Reading]:
    """The last is what we believe. Any others are what would be believed had counts not been marked as
    incomplete: every count as final, then as the data suggest. Each is left out if it adds nothing.
    """
    found = [
        Reading(np.zeros(len(panel.cases), int), certain(panel.cases[:, -1:]), certain(panel.cases[:, :0]))
    ]
    if incomplete == 0:
        return found
    nowcast = _nowcaster(model).nowcast(panel)
    counts = panel.cases[:, -nowcast.quantiles.shape[1] :]
    age = np.arange(counts.shape[1])[::-1]
    # Only the last period is estimated without a count to go on: an earlier gap may never be filled.
    known = np.where(age > 0, counts, np.nan_to_num(counts))
    doubt = np.maximum(nowcast.quantiles[..., UPPER] - known, known - nowcast.quantiles[..., LOWER])
    slight = np.maximum(TOLERANCE[panel.frequency] * age * known, age >= STRAGGLER_AGE[panel.frequency])
    lengths = ((doubt > slight) * (age + 1)).max(axis=1)
    suggested = (nowcast.late > LEAST_CHANCE) | bool(panel.incomplete)

    whole = Reading(lengths, nowcast.quantiles, nowcast.ahead)

    def reading(late: Flags) -> Reading:
        return replace(whole, unsettled=lengths * late, quantiles=whole.over(counts, lengths * late))

    for late in (suggested, suggested | bool(incomplete)):
        if ((each := reading(late)).unsettled != found[-1].unsettled).any():
            found.append(each)
    return found if incomplete or panel.incomplete else found[-1:]


def unsettled_periods(panel: Panel, incomplete: int | None) -> Integers:
    """How many final periods of each series are still being reported."""
    return shown_periods(panel, incomplete, readings(panel, incomplete)[-1])


def shown_periods(panel: Panel, incomplete: int | None, believed: Reading) -> Integers:
    """A number that the caller or the source gave stands, unless downloads show that more counts move."""
    marked = min(panel.incomplete if incomplete is None else incomplete, len(panel.dates))
    if not marked:
        return believed.unsettled
    return np.maximum(believed.unsettled * has_downloads(panel), marked)


def without_unsettled(panel: Panel, incomplete: int | None) -> Panel:
    """The panel with its unsettled counts as gaps, for a model to be fitted on."""
    hidden = np.arange(len(panel.dates))[::-1] < unsettled_periods(panel, incomplete)[:, None]
    return replace(panel, cases=np.where(hidden, np.nan, panel.cases), incomplete=0, revisions=None)


def certain(counts: Floats) -> Floats:
    return np.repeat(counts[..., None], len(LEVELS), axis=-1)


def _nowcaster(model: Model | None) -> Nowcaster:
    return (model.nowcaster if isinstance(model, Auto) else None) or _shipped()


@cache
def _shipped() -> Nowcaster:
    return Nowcaster(load_bundle(SHIPPED_BUNDLES / "auto").files[NOWCAST_FILE])
