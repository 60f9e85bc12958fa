"""Laying rows out as series by periods."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from breakbone_forecaster.data.reading.calendar import Calendar
from breakbone_forecaster.data.reading.cells import day_numbers, groups
from breakbone_forecaster.data.reading.downloads import Entries, from_downloads, from_reports
from breakbone_forecaster.data.reading.levels import country_column
from breakbone_forecaster.data.reading.options import Reading, latest_today, offer
from breakbone_forecaster.data.reading.places import Series
from breakbone_forecaster.data.reading.rows import Rows
from breakbone_forecaster.data.reading.zeros import absent_is_zero, unreported
from breakbone_forecaster.data.revisions import Revisions
from breakbone_forecaster.messages import say
from breakbone_shared.arrays import ONE_DAY, Dates, Flags, Floats, Integers
from breakbone_shared.errors import LimitError
from breakbone_shared.tables.text import distinct


@dataclass(frozen=True)
class Grid:
    """`dates` end with the last period that has counts; the calendar may go on, with weather to come."""

    rows: Rows
    series: Series
    calendar: Calendar
    dates: Dates

    def check_size(self, columns: int, reading: Reading) -> None:
        """Gaps take room too, so a small file of scattered rows can ask for a huge panel."""
        count, periods = len(self.series.locations), max(len(self.dates), len(self.calendar.dates))
        if count * periods * columns > reading.limits.cells:
            span, name = self.calendar.frequency.span(periods), country_column(self.rows.table)
            countries = distinct(self.rows.table.cells[name])[0] if name else []
            sizes = {"series": count, "span": span, "columns": columns, "limit": reading.limits.cells}
            if len(countries) > 1:
                raise LimitError(
                    say("huge_panel.countries", **sizes), extra=offer("country", filter(None, countries))
                )
            raise LimitError(say("huge_panel", **sizes))

    def counts(self, read: Flags, strata: list[str], reading: Reading) -> tuple[Floats, Revisions | None]:
        """The sum of the rows to `read` in each cell, as it stands and as it stood."""
        rows, shape = self.rows, (len(self.series.locations), len(self.dates))
        read = read & (self.calendar.positions < shape[1])
        cells = (self.series.positions * np.int32(shape[1]) + self.calendar.positions)[read]
        counts, has_row = rows.counts[read], np.zeros(shape, bool)
        has_row.reshape(-1)[cells] = True
        zero = absent_is_zero(rows, int(has_row.size - has_row.sum()), reading)
        if reading.options.missing == "zero" or (reading.omits_zeros and zero):
            column = "cases" if "cases" in rows.table else "cumulative_cases"
            counts = np.where(
                rows.table.cells[column].is_null().to_numpy()[read] & np.isnan(counts), 0, counts
            )
        cases, revisions = np.full(shape, 0 if zero else np.nan, float), None
        if rows.known is None:
            cases[has_row] = np.bincount(cells, counts, cases.size).reshape(shape)[has_row]
        elif not rows.replaces:
            entries = Entries(cells, counts, rows.known[read])
            revisions = from_reports(cases, entries, last_report(rows, reading), self.dates)
        else:
            entries, summed = (
                Entries(cells, counts, rows.known[read]),
                reading.line_list or self.calendar.binned or bool(strata),
            )
            entries = self._changes(entries, read, strata, reading) if summed else entries
            revisions = from_downloads(cases, entries, self.dates, self.calendar.frequency, summed)
        if zero:
            cases[unreported(cases, has_row, rows, reading)] = np.nan
        elif self.calendar.binned and not reading.line_list:
            cases[~self._has_every_day(cells, read)] = np.nan
        return cases, revisions

    def _has_every_day(self, cells: Integers, read: Flags) -> Flags:
        days = self.rows.days[read]
        _, firsts = groups(cells, day_numbers(days))
        reported = np.bincount(cells[firsts], minlength=len(self.series.locations) * len(self.dates))
        lengths = np.diff(np.r_[self.dates, self.calendar.frequency.following(self.dates[-1], 1)]).astype(int)
        whole: Flags = reported.reshape(-1, len(self.dates)) == lengths
        return whole

    def _changes(self, entries: Entries, read: Flags, strata: list[str], reading: Reading) -> Entries:
        """Downloads whose rows must be added up, as what each adds to the one before."""
        cells, counts, known = entries
        days = self.rows.days[read]
        if reading.line_list:
            # Each download lists every case again, from its own first day on.
            which, examples = groups(day_numbers(known))
            starts = [days[which == each].min() for each in range(1, len(examples))]
            again = days >= np.array([*starts, None], "datetime64[D]")[which]
            return Entries(
                np.r_[cells, cells[again]],
                np.r_[counts, -counts[again]],
                np.r_[known, known[examples][which[again] + 1]],
            )
        codes = (distinct(self.rows.table.cells[name])[1][read] for name in strata)
        part, _ = groups(cells, day_numbers(days), *codes)
        frame = pl.DataFrame({"part": part, "count": np.nan_to_num(counts), "known": known})
        earlier = frame.select(pl.col("count").shift(fill_value=0).over("part", order_by="known")).to_series()
        return Entries(cells, counts - earlier.to_numpy(), known)

    def spread(self, values: Floats, read: Flags, summed: bool, add: bool) -> Floats | None:
        """Over the whole calendar; the latest download's value stands. None if summed rows disagree."""
        grid = np.full((len(self.series.locations), max(len(self.dates), len(self.calendar.dates))), np.nan)
        given = np.flatnonzero(read & ~np.isnan(values))
        if self.rows.known is not None:
            given = given[np.argsort(self.rows.known[given], kind="stable")]
        at = self.series.positions[given], self.calendar.positions[given]
        grid[at] = values[given]
        if not summed or self.rows.known is not None or (grid[at] == values[given]).all():
            return grid
        if not add or self.calendar.binned:
            return None
        grid[at] = 0
        np.add.at(grid, at, values[given])
        return grid


def last_report(rows: Rows, reading: Reading) -> np.datetime64:
    """The day up to which a history's reports or cases are in."""
    if as_of := reading.options.as_of:
        return np.datetime64(min(as_of, latest_today()))
    last: np.datetime64 = (rows.days if rows.known is None else rows.known).max()
    return last


def history_dates(rows: Rows, calendar: Calendar, reading: Reading) -> Dates:
    """Up to the period of the last report, or else the last with a count, if it had ended by `as_of`."""
    frequency, dates = calendar.frequency, calendar.dates
    if rows.known is not None and not rows.replaces:
        until = last_report(rows, reading)
        more = int((until - dates[-1]).astype(int) * frequency.periods_per_year / 365) + 2
        dates = np.concatenate([dates, frequency.following(dates[-1], more)])
        return dates[: max(1, int(np.searchsorted(dates, until, "right")))]
    counted = ~np.isnan(rows.counts)
    dates = dates[: calendar.positions[counted].max() + 1]
    ends = np.r_[dates[1:], frequency.following(dates[-1], 1)] - ONE_DAY
    if rows.known is None and not reading.line_list and (reading.options.as_of or calendar.binned):
        until = last_report(rows, reading) if reading.options.as_of else rows.days[counted].max()
        dates = dates[: max(1, int((ends <= until).sum()))]
    if blank := len(calendar.dates) - len(dates):
        reading.tell(say("rows_skipped.end", span=frequency.span(blank)))
    return dates
