"""Turning text columns into the types that their features declare."""

from collections.abc import Iterable, Mapping, Sequence

import polars as pl

from breakbone_shared.errors import Fault
from breakbone_shared.schema.feature import Feature
from breakbone_shared.tables.limits import MAX_FAULTS
from breakbone_shared.tables.numbers import parse_numbers
from breakbone_shared.tables.table import Table
from breakbone_shared.tables.text import distinct, is_unknown, quoted, words

_YES = "yes y true t 1 positive pos present si sim s oui ya verdadero verdadeiro vrai + ✓ ✔"
_NO = "no n false f 0 negative neg absent none nao non tidak falso faux"
_FLAGS = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)


def parse_features(table: Table, features: Sequence[Feature]) -> tuple[pl.DataFrame, list[Fault]]:
    """A column for each feature that the table has, null where unknown or invalid, and the faults by row.

    Flags are Boolean, numbers and integers Float64, and the rest String. Every faulty row has a fault, but
    once there are many, only its first.
    """
    columns, faults, faulty_rows = [], list[Fault](), set[int | None]()
    for feature in features:
        if feature.name in table:
            column, found = _parse(table, feature)
            columns.append(column.alias(feature.name))
            for fault in found:
                if len(faults) < MAX_FAULTS or fault.row not in faulty_rows:
                    faults.append(fault)
                    faulty_rows.add(fault.row)
    return pl.DataFrame(columns), sorted(faults, key=lambda fault: fault.row or 0)


def _parse(table: Table, feature: Feature) -> tuple[pl.Series, Iterable[Fault]]:
    if feature.kind in ("number", "integer"):
        numbers, faults = parse_numbers(table, feature)
        return pl.Series(numbers, nan_to_null=True), faults
    if feature.kind == "flag":
        return _look_up(table, feature, _FLAGS, pl.Boolean(), "yes or no")
    if feature.kind == "choice":
        spellings = {choice: choice for choice in feature.choices} | dict(feature.spellings)
        meanings = {words(spelling): choice for spelling, choice in spellings.items()}
        return _look_up(table, feature, meanings, pl.String(), " or ".join(feature.choices))
    return table.cells[feature.name].str.strip_chars().str.normalize("NFC").replace("", None), []


def _look_up(
    table: Table, feature: Feature, meanings: Mapping[str, object], dtype: pl.DataType, expected: str
) -> tuple[pl.Series, Iterable[Fault]]:
    texts, codes = distinct(table.cells[feature.name])
    values = [meanings.get(_spelling(text)) for text in texts]
    # Beside "+", a dash means no; elsewhere it means that nobody asked.
    if "+" in meanings and "+" in map(str.strip, texts):
        values = [False if text.strip() == "-" else value for text, value in zip(texts, values, strict=True)]
    messages = {
        code: f"{quoted(text)} is not {expected}; leave the cell blank if it is unknown"
        for code, text in enumerate(texts)
        if values[code] is None and not is_unknown(text)
    }
    return pl.Series(values, dtype=dtype).gather(codes), table.faults(feature.name, codes, messages)


def _spelling(text: str) -> str:
    text = text.strip()
    if text[:1] in "-<>?" or text.endswith("?"):
        return text
    return words(text).removesuffix(" 00").removesuffix(" 0") or text
