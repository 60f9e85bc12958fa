"""Each row's count and dates. A row that has none that can be used is set aside and told of, or refused."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from breakbone_forecaster.data.panel import Frequency
from breakbone_forecaster.data.reading.files import shown_rows
from breakbone_forecaster.data.reading.measures import read_counts
from breakbone_forecaster.data.reading.options import Reading, latest_today
from breakbone_forecaster.data.reading.periods import Periods, read_periods
from breakbone_forecaster.data.reading.resolutions import one_resolution
from breakbone_forecaster.messages import say
from breakbone_shared.arrays import ONE_DAY, Dates, Flags, Floats
from breakbone_shared.errors import Fault, refusal
from breakbone_shared.tables import Table
from breakbone_shared.tables.dates import parse_dates
from breakbone_shared.tables.limits import refuse
from breakbone_shared.tables.text import quoted

# A line list may have this share of impossible dates, or two, before it is refused.
TOLERATED_SHARE = 0.05
LONGEST_DELAY = np.timedelta64(365, "D")
LONGEST_SILENCE = np.timedelta64(400, "D")
BEFORE_FIRST_REPORT = np.timedelta64(28, "D")


@dataclass(frozen=True)
class Rows:
    """`days` begin the rows' periods, or end them if `at_end`. `known` is when each count became known.

    A count `replaces` earlier ones if it is from a download, and adds to them if it is a report.
    """

    table: Table
    counts: Floats
    days: Dates
    stated: Frequency | None
    at_end: bool
    known: Dates | None = None
    replaces: bool = False

    def keep(self, wanted: Flags) -> Self:
        if wanted.all():
            return self
        known = None if self.known is None else self.known[wanted]
        return replace(
            self,
            table=self.table.keep(wanted),
            counts=self.counts[wanted],
            days=self.days[wanted],
            known=known,
        )

    def faults(self, wrong: Flags, column: str, code: str) -> Iterator[Fault]:
        """Faults that quote the cell."""
        for index in np.flatnonzero(wrong).tolist():
            text = self.table.cells[column][index]
            message = say(f"bad_date.{code}", text=quoted(text)) if text else say("blank")
            yield Fault(message, column, int(self.table.rows[index]))


def read_rows(table: Table, reading: Reading) -> Rows:
    counts = read_counts(table, reading)
    counted = ~np.isnan(counts)
    periods = read_periods(table, counted & (counts != 0), reading)
    kept, stated = one_resolution(table, periods, counted, reading)
    rows = Rows(table, counts, periods.days[periods.codes], stated, periods.column == "end_date")
    kept &= _in_real_weeks(rows, periods, reading)
    if column := next((name for name in ("as_of", "report_date") if _is_filled(table, name)), None):
        known, _ = parse_dates(table, column, reading.options.date_order or periods.order)
        # One report date for a whole table of counts is the day that it was drawn up.
        drawn_up = not reading.line_list and np.fmin.reduce(known) == np.fmax.reduce(known)
        rows = replace(rows, known=known, replaces=column == "as_of" or drawn_up)
    if reading.line_list:
        rows = _possible_cases(rows.keep(kept), periods.column, column, reading)
    else:
        wrong = np.flatnonzero(kept & counted & np.isnat(rows.days))
        refuse(Fault(periods.complaint(periods.codes[i]), periods.column, int(table.rows[i])) for i in wrong)
        rows = _possible_counts(rows.keep(kept), periods.column, column, reading)
    if np.isnan(rows.counts).all():
        raise refusal("cases", say("no_counts.blank"))
    return _known_then(rows, reading)


def _is_filled(table: Table, name: str) -> bool:
    return name in table and 2 * table.cells[name].null_count() < len(table)


def _in_real_weeks(rows: Rows, periods: Periods, reading: Reading) -> Flags:
    """Some tables have a week 53 in every year."""
    missing = np.array([periods.is_missing_week(code) for code in range(len(periods.texts))], bool)[
        periods.codes
    ]
    if cases := np.nansum(rows.counts[missing]):
        where = shown_rows(rows.table.rows[missing & (rows.counts > 0)])
        reading.tell(say("rows_skipped.week_53", count=round(cases), rows=where), doubt=True)
    return ~missing


def _possible_counts(rows: Rows, column: str, stamp: str | None, reading: Reading) -> Rows:
    if (undated := np.isnat(rows.days)).any():
        reading.tell(
            say("rows_skipped.empty", count=int(undated.sum()), rows=shown_rows(rows.table.rows[undated]))
        )
        rows = rows.keep(~undated)
    future = rows.days > np.datetime64(latest_today()) + ONE_DAY * (6 if rows.at_end else 0)
    refuse(rows.faults(future & (rows.counts > 0), column, "future"))
    if (future & (rows.counts == 0)).any():
        reading.tell(say("rows_skipped.future_zeros"))
    if future.any():
        rows = replace(rows, counts=np.where(future, np.nan, rows.counts))
    if rows.known is None or stamp is None or np.isnan(rows.counts).all():
        return rows
    counted, undated = ~np.isnan(rows.counts), np.isnat(rows.known)
    refuse(rows.faults(counted & undated, stamp, "unreadable"))
    refuse(rows.faults(rows.known > np.datetime64(latest_today()), stamp, "future"))
    early = rows.known < rows.days - ONE_DAY * (31 if rows.at_end else 0)
    refuse(rows.faults(early & (rows.counts > 0), stamp, "early"))
    # A download may list periods that have not begun, and weather to come needs no date of report.
    counts = np.where(early, np.nan, rows.counts)
    return replace(rows, counts=counts, known=np.where(undated, np.nanmax(rows.known), rows.known))


def _possible_cases(rows: Rows, column: str, stamp: str | None, reading: Reading) -> Rows:
    today = np.datetime64(latest_today())
    wrong = np.isnat(rows.days) | (rows.days > today)
    if rows.known is not None:
        wrong |= (rows.known < rows.days) | (rows.known > today)
        if not rows.replaces:
            wrong |= rows.known - rows.days > LONGEST_DELAY
    wrong |= _strays(rows, ~wrong)
    if wrong.sum() > max(2, TOLERATED_SHARE * len(wrong)) or wrong.all():
        refuse(rows.faults(wrong, column, "case"))
    if wrong.any():
        message = say("rows_skipped.dates", count=int(wrong.sum()), rows=shown_rows(rows.table.rows[wrong]))
        reading.tell(message, doubt=bool(wrong.mean() > 0.01))
    rows = rows.keep(~wrong)
    if rows.known is None or not (undated := np.isnat(rows.known)).any():
        return rows
    if rows.replaces or undated.all():
        refuse(rows.faults(undated, stamp or column, "unreadable"))
    delay = np.timedelta64(int(np.median((rows.known - rows.days)[~undated].astype(int))), "D")
    guessed = np.maximum(rows.days, np.minimum(rows.days + delay, np.nanmax(rows.known)))
    reading.tell(say("report_dates_filled", count=int(undated.sum()), days=int(delay.astype(int))))
    return replace(rows, known=np.where(undated, guessed, rows.known))


def _strays(rows: Rows, valid: Flags) -> Flags:
    """The odd case dated far from the rest, or well before the list was kept, as by a mistyped year."""
    if not valid.any():
        return ~valid
    days = rows.days[valid]
    tally = np.bincount((days - days.min()).astype(int))
    seen, before = days.min() + np.flatnonzero(tally), tally[tally > 0].cumsum()[:-1]
    silences, few = np.diff(seen) > LONGEST_SILENCE, max(len(days) / 100, min(2, len(days) // 5))
    first = seen[1:][silences & (before <= few)].max(initial=seen[0])
    last = seen[:-1][silences & (len(days) - before <= few)].min(initial=seen[-1])
    if rows.known is not None and not rows.replaces:
        begun = np.fmin.reduce(rows.known[valid & (rows.days >= first)]) - BEFORE_FIRST_REPORT
        first = np.fmax(first, begun) if (days < begun).sum() <= len(days) / 100 else first
    strays: Flags = (rows.days < first) | (rows.days > last)
    return strays


def _known_then(rows: Rows, reading: Reading) -> Rows:
    """Without report dates, a period that had begun is kept here, and dropped later if it had not ended."""
    if reading.options.as_of is None:
        return rows
    known = rows.days if rows.known is None else rows.known
    kept = known <= np.datetime64(reading.options.as_of)
    if np.isnan(rows.counts[kept]).all():
        raise refusal("as_of", say("nothing_known", first=str(known.min())))
    if rows.known is None and not kept.all():
        reading.tell(say("as_of_unrevised"), doubt=True)
    return rows.keep(kept)
