"""CSV and its relatives."""

import csv
import io
from collections import Counter
from itertools import islice

import polars as pl

from breakbone_shared.errors import Fault, InputError
from breakbone_shared.tables.headers import HEAD_ROWS, Vocabulary
from breakbone_shared.tables.limits import Limits, refuse
from breakbone_shared.tables.sheet import Sheet

SEPARATORS = ",;\t|"
HEAD_CHARACTERS = 500_000


def read_delimited(text: str, vocabulary: Vocabulary, limits: Limits) -> Sheet:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    try:
        separator, head, header = _layout(text, vocabulary)
        width = len(head[header])
        limits.check_shape(text.count("\n"), width)
        cells = _cells(text, separator, width + 1)[header + 1 :]
    except (csv.Error, pl.exceptions.PolarsError) as error:
        raise InputError(
            'The file cannot be split into cells. Look for a quotation mark (") that is never closed.'
        ) from error
    # A spare column catches rows that an unquoted separator has shifted.
    shifted = (cells.to_series(width).str.strip_chars() != "").arg_true()
    message = f"has more cells than the header's {width}; put quotes around values that hold {separator!r}"
    refuse(Fault(message, row=header + 2 + index) for index in shifted)
    return Sheet(
        head[header],
        cells[:, :width],
        first_row=header + 2,
        above=tuple(map(tuple, head[:header])),
        decimal="," if separator == ";" else None,
        typed_by_hand=True,
    )


def _layout(text: str, vocabulary: Vocabulary) -> tuple[str, list[list[str]], int]:
    """The separator under which the header names most features, or else the rows are most even."""
    start = "\n".join(text[:HEAD_CHARACTERS].split("\n", HEAD_ROWS)[:HEAD_ROWS])
    candidates = []
    for separator in [each for each in SEPARATORS if each in start] or ",":
        reader = csv.reader(io.StringIO(start), delimiter=separator, skipinitialspace=True)
        head = list(islice(reader, HEAD_ROWS)) or [[]]
        header, named = vocabulary.find_header(head)
        width = len(head[header])
        evenness = Counter(map(len, head))[width] if width > 1 else 0
        candidates.append(((named, evenness, width), (separator, head, header)))
    return max(candidates, key=lambda candidate: candidate[0])[1]


def _cells(text: str, separator: str, width: int) -> pl.DataFrame:
    text = text.replace(f'{separator} "', f'{separator}"') if '"' in text else text
    # Where no cell opens with a quotation mark, any that occur are plain text.
    has_quotes = '"' in text and (text.startswith('"') or '\n"' in text or f'{separator}"' in text)
    return pl.read_csv(
        text.encode(),
        has_header=False,
        separator=separator,
        quote_char='"' if has_quotes else None,
        schema={str(position): pl.String for position in range(width)},
        missing_columns="insert",
        extra_columns="ignore",
        truncate_ragged_lines=True,
    )
