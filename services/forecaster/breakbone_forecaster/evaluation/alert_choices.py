"""What each choice of `watch_probability` would have caught in a backtest, and what it would have cost."""

from collections.abc import Sequence
from typing import Annotated, TypedDict

import numpy as np
import polars as pl
from pydantic import Field

from breakbone_forecaster.pipeline.alert_options import AlertOptions
from breakbone_forecaster.pipeline.alerts import A_MONTH, Alerts
from breakbone_shared.arrays import Floats

PROBABILITIES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)


class AlertChoice(TypedDict):
    rule: Annotated[
        str, Field(description="`forecast`; `priority` places only; or `latest_count` over threshold.")
    ]
    probability: Annotated[float | None, Field(description="The least chance that alerts.")]
    horizon: Annotated[int, Field(description="A month ahead, or as far as the backtest reaches.")]
    alerts_per_origin: Annotated[float, Field(description="Series with an alert at once, on average.")]
    most_alerts: int
    false_alerts_per_origin: float
    outbreaks: Annotated[int, Field(description="Periods whose count passed the threshold.")]
    sensitivity: float | None
    predictive_value: float | None
    excess_caught: Annotated[float | None, Field(description="The share of all cases above the threshold.")]
    new_outbreaks: Annotated[int, Field(description="Those of series within their threshold at the origin.")]
    new_sensitivity: float | None
    new_predictive_value: float | None


def alert_outcomes(alerts: Alerts, settled: Floats) -> pl.DataFrame:
    """One origin's alerts a month ahead. `settled` is the final counts of the same series and periods."""
    ahead = min(A_MONTH[alerts.panel.frequency], alerts.level.shape[1] - 1)
    columns = {
        "chance": np.nan_to_num(alerts.chance[:, ahead]),
        "priority": alerts.priority,
        "excess": (settled[:, ahead] - alerts.threshold[:, ahead]).clip(0),
        "outbreak": settled[:, ahead] > alerts.threshold[:, ahead],
        "new": settled[:, 0] <= alerts.threshold[:, 0],
        "latest_count": alerts.panel.cases[:, -1] > alerts.threshold[:, 0],
    }
    scored = ~np.isnan(settled[:, ahead] + alerts.threshold[:, ahead]) & ~alerts.silent
    return pl.DataFrame(columns).filter(scored).with_columns(horizon=ahead)


def alert_choices(origins: Sequence[pl.DataFrame], options: AlertOptions) -> list[AlertChoice]:
    """From each origin's `alert_outcomes`; the caller's own probabilities are among the choices."""
    outcomes = pl.concat(each.with_columns(origin=index) for index, each in enumerate(origins))
    if outcomes.is_empty():
        return []
    choices = sorted({*PROBABILITIES, *options.least_probabilities()})
    rows = [_choice(outcomes, pl.col("chance") >= least, "forecast", least) for least in choices]
    return rows + [_choice(outcomes, pl.col(rule), rule, None) for rule in ("priority", "latest_count")]


def _choice(outcomes: pl.DataFrame, alerted: pl.Expr, rule: str, probability: float | None) -> AlertChoice:
    outbreak, new, origins = pl.col("outbreak"), pl.col("new"), pl.col("origin").n_unique()
    scores = outcomes.select(
        rule=pl.lit(rule),
        probability=pl.lit(probability, pl.Float64),
        horizon=pl.col("horizon").first(),
        alerts_per_origin=alerted.sum() / origins,
        most_alerts=alerted.sum().over("origin").max(),
        false_alerts_per_origin=(alerted & ~outbreak).sum() / origins,
        outbreaks=outbreak.sum(),
        sensitivity=alerted.filter(outbreak).mean(),
        predictive_value=outbreak.filter(alerted).mean(),
        excess_caught=(pl.col("excess").filter(alerted).sum() / pl.col("excess").sum()).fill_nan(None),
        new_outbreaks=(outbreak & new).sum(),
        new_sensitivity=alerted.filter(outbreak & new).mean(),
        new_predictive_value=outbreak.filter(alerted & new).mean(),
    )
    return scores.with_columns(pl.col(pl.Float64).round(4)).row(0, named=True)  # type: ignore[return-value]
