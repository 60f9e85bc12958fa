"""Numbers as people write them: 1,234.5, 1.234,5, 1 234,5 or 38.5 °C."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import chain

import numpy as np
import polars as pl

from breakbone_shared.arrays import Floats
from breakbone_shared.errors import Fault
from breakbone_shared.schema.feature import Feature
from breakbone_shared.tables.headers import unit_fits
from breakbone_shared.tables.sheet import Mark
from breakbone_shared.tables.table import Table
from breakbone_shared.tables.text import distinct, is_unknown, quoted

EVIDENCE_CELLS = 100_000
_EITHER_WAY = r"^\s*[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}(\s*[^0-9.,eE\s].*|\s*)$"
_WITH_UNIT = re.compile(r"([-+]?[0-9.,' ]*[0-9](?:[eE][-+]?[0-9]+)?) ?([^0-9.,].*)?")
_MARKS: dict[Mark, str] = {".": ",", ",": "."}
_WRITTEN_WITH = {
    mark: rf"^\s*[-+]?([0-9]*|[1-9][0-9]{{0,2}}([{other}' \xa0\u202f][0-9]{{3}})+"
    rf"|[1-9][0-9]?(,[0-9]{{2}})+,[0-9]{{3}})([{mark}][0-9]+)?([eE][-+]?[0-9]+)?\s*$"
    for mark, other in _MARKS.items()
}


def parse_numbers(table: Table, feature: Feature, *, counts: bool = False) -> tuple[Floats, Iterator[Fault]]:
    """The feature's column, with NaN for unknown and invalid cells. `counts` are expected to be whole."""
    column = table.cells[feature.name]
    numbers = column.cast(pl.Float64, strict=False).to_numpy(writable=True)
    doubtful = ~np.isfinite(numbers) & column.is_not_null().to_numpy()
    mark = table.decimal
    if doubtful.any() or column.str.contains(".", literal=True).any():
        either_way = column.str.contains(_EITHER_WAY).fill_null(False).to_numpy()
        if mark is None and either_way.any():
            mark = _decimal_mark(table, column, whole=counts or feature.kind == "integer")
        if mark != ".":
            doubtful |= either_way
    faults: Iterator[Fault] = iter(())
    if doubtful.any():
        texts, codes = distinct(column.filter(doubtful))
        read = [_number(text, mark, feature) for text in texts]
        numbers[doubtful] = np.array([np.nan if isinstance(each, str) else each for each in read])[codes]
        if messages := {code: each for code, each in enumerate(read) if isinstance(each, str)}:
            faults = table.keep(doubtful).faults(feature.name, codes, messages)
    return numbers, chain(faults, _blank_out_of_range(numbers, feature, table))


def _number(text: str, mark: Mark | None, feature: Feature) -> float | str:
    """The number, or what is wrong with the text."""
    parts = _WITH_UNIT.fullmatch(unicodedata.normalize("NFKC", text[:80]).replace("\u2212", "-").strip())
    if parts is None or len(text) > 80:
        return np.nan if is_unknown(text) else f"{quoted(text)} is not a number"
    if parts[2] and not (feature.unit and unit_fits(feature, parts[2])):
        return f"must be {feature.expected}, not {quoted(text)}"
    readings = {
        each: float(re.sub(f"[{other}' ]", "", parts[1]).replace(",", "."))
        for each, other in _MARKS.items()
        if re.match(_WRITTEN_WITH[each], parts[1])
    }
    values = {readings[mark]} if mark in readings else set(readings.values())
    if len(values) > 1:
        return (
            f"{quoted(text)} could be {min(values):g} or {max(values):g}; write it without a thousands mark"
        )
    return values.pop() if values and np.isfinite(list(values)).all() else f"{quoted(text)} is not a number"


def _decimal_mark(table: Table, column: pl.Series, whole: bool) -> Mark | None:
    """What settles 1.234 and 1,234: the column's other values, the other columns, or the kind of file."""
    if mark := _evident_mark(column.head(200)) or _evident_mark(column):
        return mark
    if whole and column.str.contains(",", literal=True).any():
        return "."
    sample = table.cells.head(max(1, EVIDENCE_CELLS // table.cells.width))
    if mark := _evident_mark(pl.concat(sample.get_columns())):
        return mark
    if whole:
        return "." if column.str.contains(r"^\s*[0-9]{4,}\s*$").any() else table.sheet.decimal
    return None if column.str.contains(",", literal=True).any() else "."


def _evident_mark(texts: pl.Series) -> Mark | None:
    texts = texts.unique()
    point, comma = (texts.str.contains(_WRITTEN_WITH[mark]) for mark in _MARKS)
    only_point, only_comma = (point & ~comma).any(), (comma & ~point).any()
    return None if only_point == only_comma else "." if only_point else ","


def _blank_out_of_range(numbers: Floats, feature: Feature, table: Table) -> Iterator[Fault]:
    low = -np.inf if feature.minimum is None else feature.minimum
    high = np.inf if feature.maximum is None else feature.maximum
    wrong = (numbers < low) | (numbers > high)
    if feature.kind == "integer":
        wrong |= numbers % 1 > 0
    found, expected = zip(numbers[wrong], table.rows[wrong], strict=True), feature.expected
    numbers[wrong] = np.nan
    return (
        Fault(
            f"{value:.12g} is negative" if value < 0 == low else f"must be {expected}, not {value:.12g}",
            feature.name,
            int(row),
        )
        for value, row in found
    )
