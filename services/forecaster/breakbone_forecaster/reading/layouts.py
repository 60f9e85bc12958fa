"""Rearranging a table into one row for each place and period."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from breakbone_forecaster.panel import Note
from breakbone_forecaster.reading.labels import parse_label
from breakbone_forecaster.reading.periods import PERIOD_COLUMNS
from breakbone_shared.errors import Fault, InputError
from breakbone_shared.schema.series import WEATHER
from breakbone_shared.tables import Table
from breakbone_shared.tables.limits import Limits
from breakbone_shared.tables.text import is_total, is_unknown, key, listed

_KEYS = (*PERIOD_COLUMNS, "year", "location", "disease")
_YEAR = re.compile(r"(19|20)\d\d(\.0)?\*?")
_COUNT = r"^\s*([0-9]+|[0-9]{1,3}([., \xa0\u202f][0-9]{3})+)([.,]0+)?\s*$"


def to_long(table: Table, limits: Limits, notes: list[Note]) -> Table:
    table = _with_period_column(table)
    if "cases" not in table and "cumulative_cases" not in table:
        table = _from_wide(table, limits, notes)
    if not any(name in table for name in PERIOD_COLUMNS):
        raise _missing(table, "date", "no column holds dates, weeks or months")
    return _fill_merged_cells(table, notes)


def renamed(table: Table, old: str, new: str) -> Table:
    return replace(
        table,
        cells=table.cells.rename({old: new}),
        headers={new if name == old else name: header for name, header in table.headers.items()},
        others=tuple(name for name in table.others if name != old),
    )


def only_columns(table: Table, names: Sequence[str]) -> Table:
    headers = {name: header for name, header in table.headers.items() if name in names}
    others = tuple(name for name in table.others if name in headers)
    return replace(table, cells=table.cells[list(headers)], headers=headers, others=others)


def _with_period_column(table: Table) -> Table:
    """SE and pe name weeks and periods only in the absence of dates: they are also Brazilian states."""
    if any(name in table for name in PERIOD_COLUMNS):
        return table
    for name in table.others:
        if feature := {"se": "week", "pe": "date"}.get(key(table.headers[name])):
            return renamed(table, name, feature)
    first = table.cells.columns[0]
    label = parse_label(table.cells[first][0] or "")
    is_date = label and label.year and not table.cells[first][0].strip().isdecimal()
    return renamed(table, first, "date") if first in table.others and is_date else table


def _from_wide(table: Table, limits: Limits, notes: list[Note]) -> Table:
    others = [name for name in table.others if table.headers[name] and not is_total(table.headers[name])]
    periods = [name for name in others if parse_label(table.headers[name])]
    years = [name for name in others if _YEAR.fullmatch(table.headers[name])]
    dated = any(name in table for name in PERIOD_COLUMNS)
    if years and ("week" in table or "month" in table) and "year" not in table:
        axis, spread = "year", years
    elif periods and not dated:
        axis, spread = "date", periods
        table = _with_location_column(table, periods)
    elif dated and "location" not in table and (places := _columns_of_counts(table, others)):
        axis, spread = "location", places
    elif not dated:
        raise _missing(table, "date", "no column holds dates, weeks or months")
    else:
        raise _missing(table, "cases", "no column holds case counts")
    message = (
        f"The columns {listed([table.headers[name] for name in spread], 4)} were read as cases by {axis}."
    )
    notes.append(Note("wide_table", message))
    if left := [table.headers[name] for name in others if name not in set(spread) and name in table]:
        notes.append(Note("columns_ignored", f"These columns were not read: {listed(left)}."))
    return _unpivot(table, axis, spread, limits)


def _with_location_column(table: Table, periods: list[str]) -> Table:
    """Beside a column for each period, a first column with any other header names the place."""
    first = table.cells.columns[0]
    unnamed = "location" not in table and first in table.others and first not in periods
    return renamed(table, first, "location") if unnamed else table


def _columns_of_counts(table: Table, names: list[str]) -> list[str]:
    """The columns that hold mostly whole numbers; none if any holds fractions, as weather would."""
    counts = []
    for name in names:
        texts = table.cells[name].drop_nulls().unique()
        odd = [text for text in texts.filter(~texts.str.contains(_COUNT)) if not is_unknown(text)]
        if 2 * len(odd) < len(texts):
            counts.append(name)
        elif any(re.fullmatch(r"-?\d+[.,]\d+", text) for text in odd):
            return []
    return counts


def _unpivot(table: Table, axis: str, spread: list[str], limits: Limits) -> Table:
    kept = [name for name in _KEYS if name in table]
    if axis == "date":
        kept += [name for name in ("population", "latitude", "longitude") if name in table]
    elif axis == "location":
        kept += [feature.name for feature in WEATHER if feature.name in table]
    limits.check_shape(len(table), len(spread) * max(1, len(kept) // 2))
    rows = np.tile(np.arange(len(table)), len(spread))
    labels = pl.Series(axis, [table.headers[name] for name in spread])
    columns = [table.cells[name].gather(rows) for name in kept]
    columns.append(labels.gather(np.repeat(np.arange(len(spread)), len(table))))
    columns.append(pl.concat([table.cells[name] for name in spread], rechunk=True).alias("cases"))
    headers = {column.name: table.headers.get(column.name, column.name) for column in columns}
    return replace(table, cells=pl.DataFrame(columns), rows=table.rows[rows], headers=headers, others=())


def _fill_merged_cells(table: Table, notes: list[Note]) -> Table:
    """Spreadsheets often name a place or a year once, at the top of its block of rows."""
    for name in ("location", "disease", "year"):
        if name not in table or not table.sheet.typed_by_hand:
            continue
        column = table.cells[name]
        if 2 * column.null_count() > len(column) and column[0] is not None:
            table = replace(table, cells=table.cells.with_columns(column.forward_fill()))
            notes.append(Note("cells_filled", f"Each blank {name} was read as the one above it."))
    return table


def _missing(table: Table, feature: str, problem: str) -> InputError:
    headers = [header for header in table.headers.values() if header]
    message = f"{problem}; head one `{feature}`, or give `{feature}_column` as one of {listed(headers)}"
    return InputError.from_faults([Fault(message, feature)], {"columns": headers[:200]})
