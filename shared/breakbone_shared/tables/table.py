"""A file's data rows under feature names, without the titles, tags, totals and notes around them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self, TypeAlias

import numpy as np
import polars as pl

from breakbone_shared.arrays import Flags, Integers
from breakbone_shared.errors import Fault, InputError
from breakbone_shared.schema.feature import Feature
from breakbone_shared.tables.formats import read_sheets
from breakbone_shared.tables.headers import Vocabulary, is_unit
from breakbone_shared.tables.limits import LOCAL, MAX_FAULTS, UPLOAD, Limits
from breakbone_shared.tables.sheet import Mark, Sheet
from breakbone_shared.tables.structured import from_frame, from_records
from breakbone_shared.tables.text import is_total, key, listed, tidy

Source: TypeAlias = bytes | Path | pl.DataFrame | Sequence[Mapping[str, object]]

FOOT_ROWS = 60
_FOOTNOTE = re.compile(
    r"\s*(\*|# |```|(?P<word>sources?|notes?|notas?|fonte|fuente|sumber)\s*:)", re.IGNORECASE
)


@dataclass(frozen=True)
class Table:
    """Text columns. Those that hold a feature bear its name; `headers` gives each one's header as written.

    `rows` numbers the rows as the user sees them, and `skipped` those that held text but no data.
    """

    cells: pl.DataFrame
    rows: Integers
    headers: Mapping[str, str]
    others: tuple[str, ...]
    sheet: Sheet
    skipped: tuple[int, ...] = ()
    decimal: Mark | None = None

    def __len__(self) -> int:
        return len(self.rows)

    def __contains__(self, name: str) -> bool:
        return name in self.headers

    @property
    def unmapped(self) -> list[str]:
        """The headers that name no feature."""
        return [self.headers[name] for name in self.others if self.headers[name]]

    def keep(self, wanted: Flags) -> Self:
        return (
            self if wanted.all() else replace(self, cells=self.cells.filter(wanted), rows=self.rows[wanted])
        )

    def renamed(self, old: str, feature: str) -> Self:
        return replace(
            self,
            cells=self.cells.rename({old: feature}),
            headers={feature if name == old else name: header for name, header in self.headers.items()},
            others=tuple(name for name in self.others if name != old),
        )

    def faults(self, column: str, codes: Integers, messages: Mapping[int, str]) -> Iterator[Fault]:
        """A fault for each row whose code has a message."""
        wrong = np.flatnonzero(np.isin(codes, list(messages))) if messages else ()
        return (Fault(messages[codes[index]], column, int(self.rows[index])) for index in wrong)


def limits_for(source: Source) -> Limits:
    return LOCAL if isinstance(source, Path | pl.DataFrame) else UPLOAD


def read_tables(
    source: Source,
    features: Sequence[Feature],
    *,
    sheet: str | None = None,
    columns: Mapping[str, str] | None = None,
) -> list[Table]:
    """One table for each sheet that looks like data. `columns` gives the headers of some features."""
    vocabulary = Vocabulary(features, columns or {})
    sheets = _sheets(source, sheet, vocabulary)
    if len(sheets) > 1:
        named = [vocabulary.find_header([each.headers])[1] if each.cells.height else 0 for each in sheets]
        sheets = [each for each, count in zip(sheets, named, strict=True) if 2 * count >= max(named)]
    if not sheets:
        raise InputError("The workbook is empty.")
    return [_table(each, vocabulary) for each in sheets]


def read_table(source: Source, features: Sequence[Feature], *, sheet: str | None = None) -> Table:
    return only(read_tables(source, features, sheet=sheet))


def only(tables: Sequence[Table]) -> Table:
    if len(tables) > 1:
        names = [table.sheet.name for table in tables]
        fault = Fault(f"several sheets hold data; choose one of {listed(names)}", "sheet")
        raise InputError.from_faults([fault], {"sheets": names})
    return tables[0]


def _sheets(source: Source, sheet: str | None, vocabulary: Vocabulary) -> list[Sheet]:
    limits = limits_for(source)
    if isinstance(source, Path):
        limits.check_size(source.stat().st_size)
        return read_sheets(source.read_bytes(), sheet, vocabulary, limits)
    if isinstance(source, bytes):
        return read_sheets(source, sheet, vocabulary, limits)
    return [from_frame(source) if isinstance(source, pl.DataFrame) else from_records(source, limits)]


def _table(sheet: Sheet, vocabulary: Vocabulary) -> Table:
    headers = [tidy(header) for header in sheet.headers]
    names = vocabulary.name_columns(headers)
    table = Table(
        cells=sheet.cells.rename(dict(zip(sheet.cells.columns, names, strict=True))),
        rows=np.arange(sheet.cells.height, dtype=np.int32) + sheet.first_row,
        headers=dict(zip(names, headers, strict=True)),
        others=tuple(name for name in names if name not in vocabulary.features),
        sheet=sheet,
    )
    if not sheet.typed_by_hand or not names:
        return table
    table = table.keep(_filled(table.cells))
    data = np.ones(len(table), dtype=bool)
    data[: _subheaders(table, vocabulary)] = False
    data[len(table) - _footer(table) :] = False
    data[_repeated_headers(table)] = False
    return replace(table.keep(data), skipped=tuple(table.rows[~data].tolist()))


def _filled(cells: pl.DataFrame) -> Flags:
    filled = np.zeros(cells.height, dtype=bool)
    for column in cells:
        filled |= (column.str.strip_chars() != "").fill_null(False).to_numpy()
        if filled.all():
            break
    return filled


def _subheaders(table: Table, vocabulary: Vocabulary) -> int:
    """How many rows under the header hold HXL tags or units."""
    count = 0
    for row in table.cells.head(2).iter_rows(named=True):
        cells = {name: cell for name, cell in row.items() if cell and not cell.isspace()}
        tags = len(cells) > 1 and all(re.match(r"\s*#[a-z]", cell) for cell in cells.values())
        if not tags and not all(is_unit(cell, vocabulary.features.get(name)) for name, cell in cells.items()):
            break
        count += 1
    return count


def _footer(table: Table) -> int:
    """How many rows at the end are totals and footnotes."""
    tail = table.cells.tail(FOOT_ROWS).rows()
    rows = [[cell for cell in row if cell and not cell.isspace()] or [""] for row in tail]
    end = len(rows)
    for index in reversed(range(len(rows))):
        is_note = _FOOTNOTE.match(rows[index][0])
        if len(rows[index]) > 1 and not (is_note and is_note["word"]):
            break
        if is_note:
            end = index
    totals = next((count for count, row in enumerate(reversed(rows[:end])) if not is_total(row[0])), 0)
    return len(rows) - end + totals


def _repeated_headers(table: Table) -> Integers:
    """Files that were joined end to end repeat their header."""
    name = next((name for name, header in table.headers.items() if header and name not in table.others), None)
    if name is None:
        return np.empty(0, dtype=int)
    header = list(map(key, table.headers.values()))
    suspects = (table.cells[name] == table.headers[name]).arg_true().head(MAX_FAULTS)
    return np.array(
        [i for i in suspects if [key(cell or "") for cell in table.cells.row(i)] == header], dtype=int
    )
