"""What a period with no row means, and counts that cannot be."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from breakbone_forecaster.data.gaps import carry_forward, last_report, reported_quantiles, reports
from breakbone_forecaster.data.panel import Panel
from breakbone_forecaster.data.reading.cells import day_numbers
from breakbone_forecaster.data.reading.options import Reading
from breakbone_forecaster.data.reading.rows import Rows
from breakbone_forecaster.messages import say
from breakbone_shared.arrays import ONE_DAY, Flags, Floats, Integers
from breakbone_shared.tables.text import listed

# A file that wrote its zeros down would have some beside this many ones.
ONES_WITHOUT_A_ZERO = 5
BUSY_PERIOD = 20
LONG_GAP = 12
SELDOM_LOW = 5
TOO_MANY_TO_VANISH = 100
OFTEN_ZERO = 0.4


def absent_is_zero(rows: Rows, absent: int, reading: Reading) -> bool:
    """`absent` is the number of places' periods that have no row."""
    if reading.options.missing:
        return reading.options.missing == "zero"
    if _lists_cases(rows, reading):
        return True
    # A zero that is alone in its period, where others have several rows, only marks an empty period.
    days = day_numbers(rows.days)
    shared = np.bincount(days)[days] > 1
    ones, has_zeros = int((rows.counts == 1).sum()), (rows.counts[shared | ~shared.any()] == 0).any()
    zero = reading.omits_zeros or (ones >= ONES_WITHOUT_A_ZERO and 4 * absent >= ones and not has_zeros)
    if absent and (zero or not has_zeros):
        reading.tell(say("absent_rows.zero" if zero else "absent_rows.gap", count=absent), doubt=True)
    return zero


def unreported(cases: Floats, has_row: Flags, rows: Rows, reading: Reading) -> Flags:
    """Where absent rows are zero by default, those that cannot be, such as a year whose file is missing."""
    if reading.options.missing:
        return np.zeros_like(has_row)
    totals = np.where(has_row.any(axis=0), np.nansum(cases, axis=0), np.nan)
    found = np.broadcast_to(_implausible(totals[None], ends=False), has_row.shape)
    if not reading.omits_zeros and not _lists_cases(rows, reading):
        found = found | _implausible(np.where(has_row, np.nan_to_num(cases), np.nan), ends=True)
    if found.any():
        reading.tell(say("absent_rows.unreported", count=int(found.sum())), doubt=True)
    return found


def _lists_cases(rows: Rows, reading: Reading) -> bool:
    return reading.line_list or (rows.known is not None and not rows.replaces)


def _implausible(counts: Floats, ends: bool) -> Flags:
    """Gaps between busy periods, and long gaps in a series that is seldom low. `ends` includes open ones."""
    periods = counts.shape[1]
    before, after = last_report(counts), periods - 1 - last_report(counts[:, ::-1])[:, ::-1]
    beside = np.fmin(carry_forward(counts), carry_forward(counts[:, ::-1])[:, ::-1])
    usual = reported_quantiles(counts, np.array([0.25]))
    long = after - before > LONG_GAP
    longest_within = np.where((before >= 0) & (after < periods), after - before, 0).max(axis=1, keepdims=True)
    # A place that has reported steadily since some day had not begun to before it.
    not_begun = (before < 0) & (after > 3 * longest_within) & (reports(counts)[:, None] > 2 * LONG_GAP)
    busy = (beside >= BUSY_PERIOD) | (long & ((usual >= SELDOM_LOW) | not_begun))
    found: Flags = np.isnan(counts) & busy & (ends | ((before >= 0) & (after < periods)))
    return found


def without_final_zeros(rows: Rows, series: Integers, places: Sequence[str], reading: Reading) -> Rows:
    """A table is often drawn up for the whole year, with zeros that each place fills in as it reports."""
    if rows.known is not None or reading.options.missing == "zero" or not (rows.counts == 0).any():
        return rows
    days, counts = day_numbers(rows.days), np.nan_to_num(rows.counts)
    is_wide = not rows.table.headers.get("cases", "?")
    unfilled = np.zeros(len(days), bool)
    # A place that often has no cases may well have none again. All places together have no such excuse.
    for group, often_zero in ((series, OFTEN_ZERO), (np.zeros_like(series), np.inf)):
        last, end = np.full((2, len(places)), -1)
        np.maximum.at(last, group, np.where(counts > 0, days, -1))
        np.maximum.at(end, group, days)
        vanished = np.bincount(group, counts * (days == last[group]), len(places)) >= TOO_MANY_TO_VANISH
        earlier = days <= last[group]
        zeros, written = (
            np.bincount(group, each, len(places)) for each in (earlier & (rows.counts == 0), earlier)
        )
        vanished &= zeros / written.clip(1) < often_zero
        to_december = (rows.days.min() + ONE_DAY * end).astype("datetime64[M]").astype(int) % 12 == 11
        unfilled |= (vanished & (to_december | is_wide))[group] & (days > last[group]) & (rows.counts == 0)
    if not unfilled.any():
        return rows
    names = listed([places[index] for index in np.unique(series[unfilled])])
    reading.tell(say("rows_skipped.unfilled", places=names), doubt=True)
    return replace(rows, counts=np.where(unfilled, np.nan, rows.counts))


def without_negatives(panel: Panel, reading: Reading) -> Panel:
    """A negative count corrects earlier ones, so its own period's count is unknown."""
    if panel.revisions:
        before = panel.revisions.before
        panel = replace(
            panel, revisions=replace(panel.revisions, before=np.where(before < 0, np.nan, before))
        )
    series, periods = np.nonzero(panel.cases < 0)
    if not len(series):
        return panel
    shown = [
        f"{panel.locations[row]}, {panel.dates[column]}"
        for row, column in zip(series[:3], periods, strict=False)
    ]
    reading.tell(say("negative_counts", count=len(series), examples=listed(shown)))
    return replace(panel, cases=np.where(panel.cases < 0, np.nan, panel.cases))
