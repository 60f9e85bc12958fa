"""How large a table may be. Compressed files are measured by what they expand to."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from breakbone_shared.errors import Fault, InputError, LimitError

MAX_COLUMNS = 16_384
MAX_SHEETS = 200
MAX_FAULTS = 1_000


@dataclass(frozen=True, slots=True)
class Limits:
    size: int
    cells: int
    advice: str

    def check_size(self, size: int) -> None:
        if size > self.size:
            raise LimitError(f"The file holds more than {self.size // 10**6:,} MB of data. {self.advice}")

    def check_shape(self, rows: int, columns: int) -> None:
        if columns > MAX_COLUMNS:
            raise LimitError(f"The table has {columns:,} columns; the limit is {MAX_COLUMNS:,}.")
        if rows * columns > self.cells:
            raise LimitError(
                f"The table spans {rows:,} rows and {columns:,} columns; the limit is {self.cells:,} cells. "
                + self.advice
            )


UPLOAD = Limits(64 * 10**6, 8 * 10**6, "Split it, or give the file to the `breakbone` command.")
LOCAL = Limits(1_000 * 10**6, 100 * 10**6, "Split it.")


def refuse(faults: Iterable[Fault]) -> None:
    """Raise the first faults, if there are any. Given a generator, the rest are never made."""
    if first := list(islice(faults, MAX_FAULTS)):
        raise InputError.from_faults(first)
