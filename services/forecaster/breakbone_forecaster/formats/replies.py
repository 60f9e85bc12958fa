"""The shape of a forecast's JSON reply. OpenAPI and the type checker both read it from here."""

import datetime
from typing import Annotated, Any, Literal, TypedDict

from pydantic import Field

from breakbone_forecaster.data.panel import Frequency
from breakbone_forecaster.evaluation.changes import AlertChange
from breakbone_forecaster.models.available import ModelDescription
from breakbone_forecaster.pipeline.alerts import Level, Signal
from breakbone_forecaster.pipeline.options import Dating

Quantiles = Annotated[dict[str, float], Field(description="By level, from `0.01` to `0.99`.")]


class ModelList(TypedDict):
    models: list[ModelDescription]


class Coded(TypedDict):
    """What a program reads in place of the text."""

    code: str
    parameters: dict[str, Any]


class Statement(Coded):
    message: str


class NoteReply(Statement):
    """Something that was done to the data or the forecast."""

    doubt: Annotated[bool, Field(description="It is an assumption that could change the answer.")]


class Range(TypedDict):
    lower: float
    median: float
    upper: float


class Alert(Coded):
    level: Level
    probability: Annotated[float | None, Field(description="Of more cases than `threshold`.")]
    threshold: float | None
    signal: Annotated[Signal, Field(description="What the level rests on.")]
    reason: str


class Estimate(TypedDict):
    median: float
    quantiles: Quantiles
    incidence: Annotated[Range | None, Field(description="Per 100,000 people, with its 90% interval.")]


class Period(Estimate):
    date: datetime.date
    horizon: int
    channel: Annotated[Range | None, Field(description="The endemic channel: usual counts for the date.")]
    alert: Alert


class RecentPeriod(Estimate):
    """The estimate is of the count once every report is in."""

    date: datetime.date
    horizon: Annotated[int, Field(description="0 for the current period, and less for those before it.")]
    reported: Annotated[float | None, Field(description="The count so far.")]
    share_reported: float | None
    settled: bool
    channel: Annotated[Range | None, Field(description="For the current period alone, as is `alert`.")]
    alert: Alert | None


class HorizonTotal(Estimate):
    """The cases of all the forecast's periods together."""

    start: datetime.date
    end: datetime.date


class PastPeriod(TypedDict):
    date: datetime.date
    cases: float | None
    incomplete: bool
    channel: Range | None


class SeasonReply(TypedDict):
    """Quantiles of a season's total and peak, from sample paths."""

    start: datetime.date
    end: datetime.date
    total: Quantiles
    peak_size: Quantiles
    peak_date: dict[str, datetime.date]


class PreviousPeriod(TypedDict):
    date: datetime.date
    horizon: int
    forecast: Annotated[Range, Field(description="The earlier forecast, with its 90% interval.")]
    cases: Annotated[float, Field(description="The count, or the nowcast's median until it is settled.")]
    settled: bool
    within_90: bool


class SeriesChange(TypedDict):
    alert: Annotated[AlertChange | None, Field(description="Null where neither forecast has an alert.")]
    previous_alert: Level | None
    periods: list[PreviousPeriod]


class Coordinates(TypedDict):
    latitude: float
    longitude: float


class SeriesKey(TypedDict):
    location: str
    disease: str


class SeriesForecast(SeriesKey):
    name: Annotated[str, Field(description="For people to read, where `location` is a code.")]
    kind: Annotated[Literal["place", "region", "whole"], Field(description="The last two need `totals`.")]
    region_level: Annotated[str | None, Field(description="For a region, the column that names it.")]
    parent: Annotated[str | None, Field(description="The smallest total that it counts towards.")]
    regions: Annotated[dict[str, str], Field(description="A place's regions, by the column of each.")]
    coordinates: Coordinates | None
    population: float | None
    model: Annotated[str, Field(description="The model that made this forecast; see `fallback`.")]
    fallback: Annotated[bool, Field(description="The model asked for could not forecast this series.")]
    last_report: datetime.date | None
    age_days: Annotated[int | None, Field(description="Days since the last reported period ended.")]
    incomplete: Annotated[int, Field(description="Final periods treated as still being reported.")]
    alert: Annotated[Level, Field(description="The highest level ahead, or of an unsettled current period.")]
    alert_reason: Statement
    excess: Annotated[float | None, Field(description="Cases expected above the threshold, in all periods.")]
    rank: Annotated[int | None, Field(description="By `excess`, among a disease's places with an alert.")]
    priority: Annotated[bool, Field(description="Its rank is within `capacity`.")]
    notes: list[NoteReply]
    details: Annotated[dict[str, Any], Field(description="The model's own: weights, orders, attention.")]
    current: Annotated[RecentPeriod | None, Field(description="The reference period, settled or not.")]
    nowcast: Annotated[list[RecentPeriod], Field(description="Each unsettled period, the oldest first.")]
    periods: Annotated[list[Period], Field(description="Empty for a series with no report.")]
    horizon_total: HorizonTotal | None
    season: SeasonReply | None
    history: list[PastPeriod]
    change: Annotated[SeriesChange | None, Field(description="Since `previous`.")]


class DataAge(TypedDict):
    last_report: datetime.date
    age_days: Annotated[int, Field(description="Days since the last reported period ended.")]
    stale: bool


class AlertRule(TypedDict):
    method: str
    description: str
    min_cases: int
    high_incidence: float
    growth: bool
    threshold: int | None
    capacity: int
    levels: Annotated[dict[str, float], Field(description="The least probability of each, for a month.")]
    later_levels: Annotated[dict[str, float], Field(description="The same, further ahead.")]


class ChangesReply(TypedDict):
    """Since `previous`. It lists and counts places, and leaves the totals out."""

    reference_date: Annotated[datetime.date, Field(description="The earlier forecast's.")]
    summary: list[Statement]
    alerts: Annotated[dict[AlertChange, list[SeriesKey]], Field(description="`unknown`: cannot be judged.")]
    compared: Annotated[int, Field(description="Its forecasts whose periods have a count or a nowcast.")]
    within_90: int
    settled: int


class ForecastReply(TypedDict):
    model: ModelDescription
    frequency: Frequency
    reference_date: Annotated[datetime.date, Field(description="The last period of the history.")]
    dates: Annotated[Dating, Field(description="Which day of a period dates it.")]
    horizon: int
    data: DataAge
    alert_rule: AlertRule
    notes: Annotated[list[NoteReply], Field(description="Those that concern every series.")]
    changes: ChangesReply | None
    forecasts: Annotated[list[SeriesForecast], Field(description="A disease's places, then its totals.")]
