"""Columns of dates. What one date leaves open, the whole column settles."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np
import polars as pl

from breakbone_shared.arrays import Dates, Integers
from breakbone_shared.errors import Fault, LimitError, refusal
from breakbone_shared.messages import say
from breakbone_shared.tables.date_labels import Label, parse_label
from breakbone_shared.tables.table import Table
from breakbone_shared.tables.text import distinct, is_unknown, quoted

DateOrder = Literal["day-first", "month-first"]

MAX_LABELS = 50_000
# A time of day makes every cell different. One with a zone stays, since it may change the day.
_LOCAL_TIME = r"[T ]\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[APap][Mm])?$"


def parse_dates(table: Table, column: str, order: DateOrder | None = None) -> tuple[Dates, Iterator[Fault]]:
    """Each row's day, or the first day of its month; NaT for unknown and invalid cells."""
    texts, codes = distinct_dates(table.cells[column])
    labels = [parse_label(text) for text in texts]
    labels = in_order(labels, order or evident_order(labels, texts, column))
    days = np.array([label and label.first_day() for label in labels], "datetime64[D]")
    wrong = (code for code in np.flatnonzero(np.isnat(days)).tolist() if not is_unknown(texts[code]))
    messages = {code: say("not_a_date", text=quoted(texts[code])) for code in wrong}
    return days[codes], table.faults(column, codes, messages)


def distinct_dates(column: pl.Series) -> tuple[list[str], Integers]:
    if column.head(100).str.contains(_LOCAL_TIME).any():
        column = column.str.replace(_LOCAL_TIME, "")
    texts, codes = distinct(column)
    if len(texts) > MAX_LABELS:
        raise LimitError(say("too_many_dates", limit=MAX_LABELS))
    return texts, codes


def evident_order(labels: Sequence[Label | None], texts: Sequence[str], column: str) -> DateOrder | None:
    """What dates such as 25/01/2024 prove; None if the order does not matter. It is never guessed."""
    unsettled = {
        text: label
        for text, label in zip(texts, labels, strict=True)
        if label and label.kind == "either" and label.day != label.number
    }
    day_first = [text for text, label in unsettled.items() if label.day > 12 >= label.number]
    month_first = [text for text, label in unsettled.items() if label.number > 12 >= label.day]
    if day_first and month_first:
        raise refusal(column, say("date_order.mixed", day=quoted(day_first[0]), month=quoted(month_first[0])))
    if unsettled and not day_first and not month_first:
        question = {"option": "date_order", "choices": ["day-first", "month-first"]}
        raise refusal(column, say("date_order.unknown", text=quoted(next(iter(unsettled)))), question)
    return "day-first" if day_first else "month-first" if month_first else None


def in_order(labels: list[Label | None], order: DateOrder | None) -> list[Label | None]:
    if order != "month-first":
        return labels
    return [
        label._replace(number=label.day, day=label.number) if label and label.kind == "either" else label
        for label in labels
    ]
