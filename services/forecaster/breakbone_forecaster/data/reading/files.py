"""One table from several files and sheets, which are parts of a history or downloads of it."""

import datetime
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from breakbone_forecaster.data.reading.cells import column_headed, with_column
from breakbone_forecaster.data.reading.options import Reading
from breakbone_forecaster.messages import say
from breakbone_shared.arrays import Flags, Integers
from breakbone_shared.errors import Fault, InputError
from breakbone_shared.tables import Source, Table
from breakbone_shared.tables.date_labels import parse_label
from breakbone_shared.tables.text import quoted

type Sources = Source | Sequence[Source | tuple[Source, str]]

# Stacked rows are numbered part * stride + row, so that a fault can be traced to both.
_PART_STRIDE = 10**9
_DAY_IN_NAME = re.compile(r"(?<!\d)((?:19|20)\d\d)[-_.]?(\d\d)[-_.]?(\d\d)(?!\d)")
_DAY_IN_TITLE = re.compile(
    r"\b(?:as of|downloaded|extracted|updated)\b\D{0,6}(\d{4}-\d\d-\d\d)", re.IGNORECASE
)
_IDENTITY = ("location", "disease", "date", "end_date", "year", "week", "month", "day", "report_date")


class File(NamedTuple):
    source: Source
    name: str


@dataclass(frozen=True)
class Part:
    """A sheet's rows, the words that name it in an error, and the day it was downloaded if that is known."""

    table: Table
    name: str
    day: datetime.date | None = None


def files_in(sources: Sources) -> list[File]:
    if not isinstance(sources, Sequence) or isinstance(sources, bytes) or not sources:
        return [File(sources, "")]  # type: ignore[arg-type]
    if isinstance(sources[0], Mapping):
        return [File(sources, "")]  # type: ignore[arg-type]
    pairs = [each if isinstance(each, tuple) else (each, "") for each in sources]
    return [
        File(source, name or (source.name if isinstance(source, Path) else f"#{number}"))
        for number, (source, name) in enumerate(pairs, 1)
    ]


@contextmanager
def naming(name: str) -> Iterator[None]:
    """An error raised within this says which file it is about."""
    try:
        yield
    except InputError as error:
        if not name:
            raise
        raise type(error)(say("in_file", name=name, error=error.message), error.faults, error.extra) from None


def day_of_download(file: File, table: Table) -> datetime.date | None:
    """From its `as_of` column, its name, its title, or the last run of InfoDengue's model."""
    stamps = table.cells["as_of"].unique() if "as_of" in table else None
    if stamps is not None:
        return _day(stamps[0] or "") if len(stamps) == 1 else None
    named = ["-".join(parts) for parts in _DAY_IN_NAME.findall(file.name)]
    titled = _DAY_IN_TITLE.findall(" ".join(cell for row in table.sheet.above for cell in row if cell))
    runs = column_headed(table, "versao_modelo")
    latest = [str(table.cells[runs].max())] if runs else []
    return next(
        (day for found in (named, titled, latest) if len(found) == 1 and (day := _day(found[0]))), None
    )


def _day(text: str) -> datetime.date | None:
    label = parse_label(text)
    return label.first_day() if label and label.kind == "day" else None


def read_parts(files: list[File], read: Callable[[File], list[Part]], reading: Reading) -> list[Part]:
    """Files that repeat one another's periods are downloads, and come back in order, with `as_of`."""
    if len(files) == 1:
        return read(files[0])
    files = sorted(files, key=lambda file: _DAY_IN_NAME.findall(file.name))
    wholes, repeated = _read_changes(files, read, reading)
    days = [parts[0].day for parts in wholes]
    if repeated and all(days) and days != sorted(days):  # type: ignore[type-var]
        order = sorted(range(len(files)), key=lambda index: str(days[index]))
        wholes, _ = _read_changes([files[index] for index in order], read, reading)
    parts = [part for parts in wholes for part in parts]
    if not repeated or all("as_of" in part.table for part in parts):
        reading.tell(say("files_joined", count=len(files)))
        return parts
    if undated := [part.name for part in parts if part.day is None and "as_of" not in part.table]:
        raise InputError(say("undated_download", name=quoted(undated[0])))
    if len(set(days)) == 1 and reading.line_list:
        raise InputError(say("undated_download", name=quoted(parts[0].name)))
    reading.tell(
        say("files_joined.downloads", count=len(files), first=str(parts[0].day), last=str(parts[-1].day))
    )
    return [
        part
        if "as_of" in part.table
        else replace(part, table=with_column(part.table, "as_of", pl.lit(str(part.day))))
        for part in parts
    ]


def _read_changes(
    files: list[File], read: Callable[[File], list[Part]], reading: Reading
) -> tuple[list[list[Part]], bool]:
    """Rows that the download before had too are dropped at once, so that a year of them fits in memory."""
    wholes, repeated = list[list[Part]](), False
    seen, before = pl.Series(dtype=pl.UInt64), pl.Series(dtype=pl.UInt64)
    for file in files:
        with naming(file.name):
            parts = read(file)
        if not repeated:
            keys = pl.concat([_identities(part.table) for part in parts]).unique()
            shared = keys.is_in(seen.implode()).sum()
            # Yearly line lists share a few onset dates, and yearly tables the week of New Year.
            repeated, seen = 2 * shared > min(len(keys), len(seen)) > 0, seen.append(keys)
        part, last = parts[0], wholes[-1][0].day if wholes else None
        rows = part.table.cells.drop("as_of", strict=False).hash_rows()
        if last and part.day and last < part.day and repeated and len(parts) == 1 and not reading.line_list:
            changed = ~rows.is_in(before.implode()).to_numpy()
            changed[-1] = True
            parts = [replace(part, table=_compact(part.table, changed))]
        before = rows
        wholes.append(parts)
    return wholes, repeated


def _identities(table: Table) -> pl.Series:
    return table.cells[[name for name in _IDENTITY if name in table]].hash_rows()


def _compact(table: Table, kept: Flags) -> Table:
    """With nothing left that holds on to the whole file's text."""
    table = table.keep(kept)
    cells = pl.read_ipc(table.cells.write_ipc(None, compat_level=pl.CompatLevel.oldest()).getvalue())
    return replace(table, cells=cells, sheet=replace(table.sheet, cells=pl.DataFrame()))


def stack(parts: Sequence[Part]) -> Table:
    tables = [part.table for part in parts]
    if len(tables) == 1:
        return tables[0]
    return replace(
        tables[0],
        cells=pl.concat([table.cells for table in tables], how="diagonal", rechunk=False),
        rows=np.concatenate([table.rows.astype(int) + n * _PART_STRIDE for n, table in enumerate(tables)]),
        headers={name: text for table in (*tables, *tables[::-1]) for name, text in table.headers.items()},
        others=tuple(dict.fromkeys(name for table in tables for name in table.others)),
    )


def shown_rows(rows: Integers) -> str:
    """The first few, as the user sees them in their own sheets."""
    shown = list(dict.fromkeys((rows[:10_000] % _PART_STRIDE).tolist()))
    return ", ".join(map(str, shown[:5])) + ("…" if len(shown) > 5 else "")


def naming_parts(error: InputError, names: Sequence[str]) -> InputError:
    faults = []
    for fault in error.faults:
        part, row = divmod(fault.row or 0, _PART_STRIDE)
        message = say("in_part", error=fault.message, name=quoted(names[part]))
        faults.append(Fault(message, fault.field, row) if row else fault)
    return error.from_faults(faults, error.extra) if faults else error
