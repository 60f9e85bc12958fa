"""A file's data rows under feature names. Every other row is accounted for, or the file is refused."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from breakbone_shared.arrays import Flags, Integers
from breakbone_shared.errors import Fault
from breakbone_shared.messages import Message
from breakbone_shared.schema.feature import Feature
from breakbone_shared.tables.formats import read_sheets
from breakbone_shared.tables.headers import Keep, Vocabulary, tidy_header
from breakbone_shared.tables.limits import LOCAL, UPLOAD, Limits, refuse
from breakbone_shared.tables.margins import Body, find_body
from breakbone_shared.tables.records import from_records
from breakbone_shared.tables.sheet import Mark, Sheet
from breakbone_shared.tables.structured import from_frame
from breakbone_shared.tables.workbook import several_sheets

type Source = bytes | Path | pl.DataFrame | Sequence[Mapping[str, object]]


@dataclass(frozen=True)
class Table:
    """Text columns. Those that hold a feature bear its name; `headers` gives each one's header as written.

    `rows` numbers the rows as the user sees them, and `skipped` those under the header that held text but no
    data. `units` has each column's cell in a row of units or codes.
    """

    cells: pl.DataFrame
    rows: Integers
    headers: Mapping[str, str]
    others: tuple[str, ...]
    sheet: Sheet
    skipped: tuple[int, ...] = ()
    decimal: Mark | None = None
    units: Mapping[str, str] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.rows)

    def __contains__(self, name: str) -> bool:
        return name in self.headers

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

    def faults(self, column: str, codes: Integers, messages: Mapping[int, Message]) -> Iterator[Fault]:
        """A fault for each row whose code has a message."""
        wrong = np.flatnonzero(np.isin(codes, list(messages))) if messages else ()
        return (Fault(messages[codes[index]], column, int(self.rows[index])) for index in wrong)


def limits_for(source: Source) -> Limits:
    return LOCAL if isinstance(source, Path | pl.DataFrame) else UPLOAD


def read_tables(
    source: Source,
    features: Sequence[Feature] | Vocabulary,
    *,
    sheet: str | None = None,
    columns: Mapping[str, str] | None = None,
    keep: Keep | None = None,
) -> list[Table]:
    """One table for each sheet that holds data. `columns` gives the headers of some features."""
    vocabulary = features if isinstance(features, Vocabulary) else Vocabulary(features, columns, keep)
    return [_table(each, vocabulary, limits_for(source)) for each in _sheets(source, sheet, vocabulary)]


def read_table(
    source: Source, features: Sequence[Feature] | Vocabulary, *, sheet: str | None = None
) -> Table:
    tables = read_tables(source, features, sheet=sheet)
    if len(tables) > 1:
        raise several_sheets([table.sheet.name for table in tables])
    return tables[0]


def _sheets(source: Source, sheet: str | None, vocabulary: Vocabulary) -> list[Sheet]:
    limits = limits_for(source)
    if isinstance(source, Path):
        limits.check_size(source.stat().st_size)
        return read_sheets(source.read_bytes(), sheet, vocabulary, limits)
    if isinstance(source, bytes):
        return read_sheets(source, sheet, vocabulary, limits)
    return [from_frame(source, limits) if isinstance(source, pl.DataFrame) else from_records(source, limits)]


def _table(sheet: Sheet, vocabulary: Vocabulary, limits: Limits) -> Table:
    limits.check_texts(sheet.cells)
    if not vocabulary.of_people:
        refuse(sheet.faults)
    if sheet.typed_by_hand and sheet.headers:
        body = find_body(sheet, vocabulary)
    else:
        body = Body(sheet.headers, np.ones(sheet.cells.height, dtype=bool))
    headers = list(map(tidy_header, body.headers))
    names = vocabulary.name_columns(headers)
    return Table(
        cells=sheet.cells.rename(dict(zip(sheet.cells.columns, names, strict=True))),
        rows=np.arange(sheet.cells.height, dtype=np.int32) + sheet.first_row,
        headers=dict(zip(names, headers, strict=True)),
        others=tuple(name for name in names if name not in vocabulary.features),
        sheet=sheet,
        skipped=tuple(sheet.first_row + index for index in body.skipped),
        units={name: unit for name, unit in zip(names, body.units, strict=False) if unit},
    ).keep(body.data)
