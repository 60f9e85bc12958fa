"""Case counts on a regular calendar: the one input of every model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import groupby
from typing import Self

import numpy as np

from breakbone_forecaster.data.gaps import reported_mean
from breakbone_forecaster.data.revisions import Revisions
from breakbone_forecaster.messages import say
from breakbone_shared.arrays import Dates, Flags, Floats, Integers
from breakbone_shared.messages import Message

DAYS_PER_YEAR = 365.2425
# A total is a gap where the members that reported usually hold less than this share of its cases.
LEAST_REPORTED_SHARE = 0.9


class Frequency(StrEnum):
    DAY = "day"
    WEEK = "week"
    MONTH = "month"

    @property
    def periods_per_year(self) -> float:
        return {"day": DAYS_PER_YEAR, "week": DAYS_PER_YEAR / 7, "month": 12.0}[self]

    def span(self, periods: int) -> Message:
        return say(f"span.{self}", count=periods)

    def following(self, start: np.datetime64, count: int) -> Dates:
        """The first days of the `count` periods after the one that begins on `start`."""
        return self.shifted(start, np.arange(1, count + 1))

    def shifted(self, start: np.datetime64, periods: Integers) -> Dates:
        """The first day of each period that is so many after the one that begins on `start`."""
        unit, length = {"day": ("D", 1), "week": ("D", 7), "month": ("M", 1)}[self]
        return np.array(start.astype(f"M8[{unit}]") + (length * periods).astype(f"m8[{unit}]"), "M8[D]")


@dataclass(frozen=True, slots=True)
class Note:
    """Something that was done to the data or the forecast and that the reader should know.

    Without a location it concerns every series. A `doubt` is an assumption that could change the answer.
    """

    message: Message
    location: str | None = None
    disease: str | None = None
    doubt: bool = field(default=False, kw_only=True)

    @property
    def code(self) -> str:
        return self.message.code


@dataclass(frozen=True)
class Panel:
    """One row a series (a disease in a location), sorted by disease and location; one column a period.

    `dates` skips no period, and NaN is a period with no report. `cases`, `population` and each covariate
    are shaped (series, period); `coordinates` is (series, 2) in degrees, latitude first. `incomplete`
    is the number of final periods that the source itself marks as still being reported. `neighbours`
    is the caller's own list of each location's neighbours.

    `revisions` tells how `cases` stood earlier, and `estimates` is the source's own nowcast of them, NaN
    where it gives none. `future_covariates` go on from the last period. `regions` gives each series'
    region at each level, the smallest level first, or "" for none; no two places or regions share a name.
    `names` are for people to read, where the locations are codes. `choices` lists what the file held,
    read or not, under "columns", "sheet", "disease" and "country".
    """

    frequency: Frequency
    dates: Dates
    locations: tuple[str, ...]
    diseases: tuple[str, ...]
    cases: Floats
    population: Floats | None = None
    coordinates: Floats | None = None
    covariates: Mapping[str, Floats] = field(default_factory=dict)
    incomplete: int = 0
    notes: tuple[Note, ...] = ()
    neighbours: Mapping[str, Sequence[str]] | None = None
    revisions: Revisions | None = None
    estimates: Floats | None = None
    future_covariates: Mapping[str, Floats] = field(default_factory=dict)
    regions: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    names: tuple[str, ...] | None = None
    choices: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def first(self, periods: int) -> Self:
        """The first `periods` periods, with the counts that are known today."""
        if periods >= len(self.dates):
            return self
        return replace(
            self,
            dates=self.dates[:periods],
            cases=self.cases[:, :periods],
            population=None if self.population is None else self.population[:, :periods],
            covariates={name: values[:, :periods] for name, values in self.covariates.items()},
            incomplete=max(0, self.incomplete - (len(self.dates) - periods)),
            revisions=self.revisions and self.revisions.first(periods),
            estimates=None,
            future_covariates={},
        )

    def as_known(self, periods: int) -> Self:
        """The first `periods` periods as they stood in the last of them, or else at the first download."""
        if self.revisions is None or periods >= len(self.dates):
            return self.first(periods)
        cases, revisions = self.revisions.undone(self.cases, periods - 1)
        return replace(replace(self, revisions=None).first(periods), cases=cases, revisions=revisions)

    def by_delay(self, periods: int, delays: int) -> Floats:
        """The last `periods` counts as they stood 0, 1, ... periods later, shaped (series, period, delay).

        NaN where no download was made then, as in the future. Without revisions, only today's is known.
        """
        none = np.empty(0, dtype=int)
        today = Revisions(self.dates == self.dates[-1], none, none, none, np.empty(0))
        return (self.revisions or today).by_delay(self.cases, periods, delays)

    def select(self, series: Integers | Flags) -> Self:
        rows = np.flatnonzero(series) if np.asarray(series).dtype == bool else np.asarray(series, dtype=int)
        if len(rows) == len(self.cases) and np.array_equal(rows, np.arange(len(rows))):
            return self
        return replace(
            self,
            locations=tuple(self.locations[row] for row in rows),
            diseases=tuple(self.diseases[row] for row in rows),
            cases=self.cases[rows],
            population=None if self.population is None else self.population[rows],
            coordinates=None if self.coordinates is None else self.coordinates[rows],
            covariates={name: values[rows] for name, values in self.covariates.items()},
            revisions=self.revisions and self.revisions.select(rows, len(self.cases)),
            estimates=None if self.estimates is None else self.estimates[rows],
            future_covariates={name: values[rows] for name, values in self.future_covariates.items()},
            regions={level: tuple(names[row] for row in rows) for level, names in self.regions.items()},
            names=self.names and tuple(self.names[row] for row in rows),
        )

    def summed(self, names: Sequence[str], members: Sequence[Integers]) -> Panel:
        """A series for each name: the sum of its members' rows, which are of one disease."""
        usual = np.nan_to_num(reported_mean(self.cases)) + 1e-9

        def total(counts: Floats) -> Floats:
            shares = np.stack([usual[rows] @ ~np.isnan(counts[rows]) / usual[rows].sum() for rows in members])
            sums = np.stack([np.nansum(counts[rows], axis=0) for rows in members])
            return np.where(shares < LEAST_REPORTED_SHARE, np.nan, sums)

        people, estimates = self.population, self.estimates
        return Panel(
            self.frequency,
            self.dates,
            tuple(names),
            tuple(self.diseases[rows[0]] for rows in members),
            total(self.cases),
            population=None if people is None else np.stack([people[rows].sum(axis=0) for rows in members]),
            incomplete=self.incomplete,
            revisions=self.revisions and self.revisions.combined(self.cases, total),
            estimates=None if estimates is None else total(np.fmax(estimates, self.cases)),
        )

    def by_disease(self) -> list[Self]:
        rows = groupby(range(len(self.diseases)), self.diseases.__getitem__)
        return [self.select(np.array(list(each))) for _, each in rows]

    def future_dates(self, horizon: int) -> Dates:
        return self.frequency.following(self.dates[-1], horizon)

    def note(self, series: int, message: Message, *, doubt: bool = False) -> Note:
        return Note(message, self.locations[series], self.diseases[series], doubt=doubt)
