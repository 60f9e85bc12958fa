"""What every file format is read into."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import polars as pl

Mark: TypeAlias = Literal[".", ","]


@dataclass(frozen=True)
class Sheet:
    """Text cells under their headers. `first_row` is the number that the user sees on the first of them.

    `decimal` is the decimal mark that the format suggests, and `above` the rows before the header.
    """

    headers: list[str]
    cells: pl.DataFrame
    first_row: int = 1
    name: str = ""
    above: tuple[tuple[str | None, ...], ...] = ()
    decimal: Mark | None = "."
    typed_by_hand: bool = False
