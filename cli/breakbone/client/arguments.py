"""The services' options as keyword arguments, for type checkers and editors."""

import datetime
from collections.abc import Sequence
from typing import Literal, TypedDict


class HistoryArguments(TypedDict, total=False):
    cumulative: bool
    sheet: str
    date_column: str
    location_column: str
    cases_column: str
    date_order: Literal["day-first", "month-first"]
    week_system: Literal["cdc", "iso", "saturday"]
    year: int
    decimal: Literal["point", "comma"]
    dash: Literal["zero", "gap"]

    horizon: int
    disease: str
    incomplete: int
    neighbours: list[str]
    channel: Literal["quartile", "mean-2sd"]
    min_cases: int
    train_disease: str
    fine_tune: bool


class ForecastArguments(HistoryArguments, total=False):
    model: str
    history: int
    samples: int
    season_start: datetime.date


class BacktestArguments(HistoryArguments, total=False):
    model: str | Sequence[str]
    origins: int
    step: int
