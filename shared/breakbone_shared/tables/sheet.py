"""What every file format is read into."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import polars as pl

from breakbone_shared.errors import Fault

Mark = Literal[".", ","]
type Row = Sequence[str | None]


@dataclass(frozen=True)
class Sheet:
    """Text cells under their headers. `first_row` is the number that the user sees on the first of them.

    `above` holds the rows before the header, and `left_out` names the file's other parts: sheets, members of
    an archive, or keys beside a JSON list. `dropped` has the headers of columns that were not wanted.

    `decimal` is the mark that the format suggests. `short_rows` numbers the people with too few cells. JSON
    keeps its `records` for their types, and has `faults` for rows that are not objects or that repeat a key.
    """

    headers: list[str]
    cells: pl.DataFrame
    first_row: int = 1
    name: str = ""
    above: tuple[tuple[str | None, ...], ...] = ()
    decimal: Mark | None = "."
    typed_by_hand: bool = False
    separator: str | None = None
    left_out: tuple[str, ...] = ()
    dropped: tuple[str, ...] = ()
    short_rows: Sequence[int] = ()
    records: Sequence[Mapping[str, object]] | None = None
    faults: Sequence[Fault] = ()
