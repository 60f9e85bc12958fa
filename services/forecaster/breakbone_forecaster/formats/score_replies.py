"""The shape of the JSON replies that score forecasts."""

import datetime
from typing import Annotated, TypedDict

from pydantic import Field

from breakbone_forecaster.data.panel import Frequency
from breakbone_forecaster.evaluation.alert_choices import AlertChoice
from breakbone_forecaster.formats.replies import AlertRule, NoteReply, Statement
from breakbone_forecaster.models.available import ModelDescription


class Scores(TypedDict):
    """A score is null where there is nothing to compute it from."""

    model: str
    disease: str
    forecasts: int
    wis: Annotated[float, Field(description="Weighted interval score, in cases. Lower is better.")]
    relative_wis: Annotated[
        float | None, Field(description="A mean over places. Below 1 beats the baseline.")
    ]
    baseline_wis: Annotated[float | None, Field(description="The baseline's, for the same periods.")]
    baseline_mae: float | None
    coverage_50: float
    coverage_90: float
    coverage_95: float
    outbreak_coverage_90: float | None
    mae: float
    rmse: float
    r2: float | None
    outbreaks: Annotated[int, Field(description="Forecast periods that exceeded their threshold.")]
    watch_sensitivity: Annotated[float | None, Field(description="Outbreaks with a watch or a warning.")]
    watch_predictive_value: Annotated[float | None, Field(description="Such alerts that came true.")]
    warning_sensitivity: float | None
    warning_predictive_value: float | None


class HorizonScores(Scores):
    horizon: int


class LocationScores(Scores):
    location: str


class NowcastScores(TypedDict):
    model: str
    disease: str
    nowcasts: int
    wis: float
    coverage_50: float
    coverage_90: float
    coverage_95: float
    mae: float
    reported_mae: Annotated[float | None, Field(description="The error of the count so far.")]


class NowcastHorizonScores(NowcastScores):
    horizon: int


class Verdict(Statement):
    """A model's `wis` against its `baseline_wis`, in words."""

    model: str
    disease: str


class ModelAlertChoice(AlertChoice):
    model: str


class ScoreReply(TypedDict):
    """Totals are scored in `by_location` alone."""

    frequency: Frequency
    origins: Annotated[list[datetime.date], Field(description="The last period that each forecast saw.")]
    notes: list[NoteReply]
    verdicts: list[Verdict]
    by_model: list[Scores]
    by_horizon: list[HorizonScores]
    by_location: list[LocationScores]
    nowcasts: list[NowcastScores]
    nowcasts_by_horizon: list[NowcastHorizonScores]


class BacktestReply(ScoreReply):
    models: list[ModelDescription]
    horizon: int
    origins_as_known: Annotated[int, Field(description="Origins that saw the counts as they stood then.")]
    alert_rule: AlertRule
    alert_choices: list[ModelAlertChoice]
