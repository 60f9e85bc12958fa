"""Saved forecasts, put in their places in a later history and scored against it."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from breakbone_forecaster.data.panel import Note, Panel
from breakbone_forecaster.evaluation.outcomes import KEYS, as_rows, beside_baseline, outcomes_of
from breakbone_forecaster.evaluation.replay import BASELINE, Truth, known_then, replay, settled_counts
from breakbone_forecaster.messages import say
from breakbone_forecaster.models.forecast import LEVELS
from breakbone_forecaster.pipeline.budget import Budget, prediction_seconds
from breakbone_forecaster.pipeline.hierarchy import hierarchy_of
from breakbone_forecaster.pipeline.options import ALL_DISEASES, TOTAL, HistoryOptions, RunOptions
from breakbone_forecaster.pipeline.prepare import LONGEST_HORIZON, choose_disease
from breakbone_shared.arrays import ONE_DAY, Dates, Integers
from breakbone_shared.errors import refusal
from breakbone_shared.tables.text import listed


@dataclass(frozen=True)
class Scoring:
    """As a backtest's. `origins` are periods of the history, and may lie before its start."""

    truth: Truth
    origins: Integers
    outcomes: pl.DataFrame
    nowcasts: pl.DataFrame
    notes: list[Note]


def score_saved(
    saved: pl.DataFrame, history: Panel, options: HistoryOptions, budget: Budget | None = None
) -> Scoring:
    saved, panel = _of_disease(saved, history, options.disease)
    saved = with_origins(saved, panel, "forecasts")
    has_totals = saved["location"].is_in(hierarchy_of(panel).names).any()
    asked = RunOptions(incomplete=options.incomplete, lang=options.lang, totals=has_totals)
    truth = settled_counts(panel, asked)
    placed = with_series(saved, truth.panel)
    latest = placed.drop_nulls("series").unique(["model", *KEYS], keep="last", maintain_order=True)
    rows = outcomes_of(latest, truth)
    if rows.is_empty():
        cause = say("nothing_to_score.places") if latest.is_empty() else say("nothing_to_score.unsettled")
        raise refusal("forecasts", cause)
    walk = _baseline(rows, panel, truth, asked, budget)
    ahead = beside_baseline(rows.filter(pl.col("horizon") > 0), walk)
    if BASELINE.name not in rows["model"]:
        same = walk.filter(pl.col("horizon") > 0).drop("reported").join(ahead, on=KEYS, how="semi")
        ahead = pl.concat([ahead, beside_baseline(same, same)], how="diagonal_relaxed")
    so_far = walk.filter(known_then(panel)[walk["origin"].to_numpy()]).select(*KEYS, "reported")
    nowcasts = rows.filter(pl.col("horizon") <= 0).join(so_far, on=KEYS, how="left", maintain_order="left")
    notes = list(panel.notes)
    if not known_then(panel)[walk["origin"].to_numpy()].all():
        notes.append(Note(say("baseline_hindsight")))
    if unknown := placed.filter(pl.col("series").is_null())["location"].unique().sort().to_list():
        notes.append(Note(say("unscored.places", count=len(unknown), names=listed(unknown))))
    if repeated := len(placed.drop_nulls("series")) - len(latest):
        notes.append(Note(say("unscored.repeated", count=repeated)))
    if waiting := len(latest) - len(rows):
        notes.append(Note(say("unscored.unsettled", count=waiting)))
    return Scoring(truth, np.unique(rows["origin"].to_numpy()), ahead, nowcasts, notes)


def with_origins(saved: pl.DataFrame, panel: Panel, field: str) -> pl.DataFrame:
    """Each row's `origin` among the panel's periods. A period may be dated by its first day or its last."""
    days = saved["date"].to_numpy()
    period, before, after = (_period_of(days + ONE_DAY * shift, panel) for shift in (0, -1, 1))
    placed = saved.with_columns(origin=period - saved["horizon"].to_numpy())
    # A table has no reference date, but each of its forecasts begins at horizon 1.
    begins = (pl.col("horizon") == 1).any().over("file", "origin")
    one_origin = pl.col("origin").n_unique().over("file", "reference_date") == 1
    steady = placed.select(
        pl.when(pl.col("reference_date").is_null()).then(begins).otherwise(one_origin).all()
    ).item()
    same_frequency = saved["frequency"].fill_null(str(panel.frequency)) == str(panel.frequency)
    within_reach = saved["horizon"] <= LONGEST_HORIZON[panel.frequency]
    if not (steady and (same_frequency & within_reach).all() and (before != after).all()):
        raise refusal(field, say("other_calendar", span=panel.frequency.span(1), date=panel.dates[-1].item()))
    return placed


def with_series(saved: pl.DataFrame, panel: Panel) -> pl.DataFrame:
    """Each row's `series` in the panel, or null."""
    names = pl.DataFrame({"location": panel.locations, "disease": [each.lower() for each in panel.diseases]})
    series = names.with_columns(series=pl.int_range(pl.len()))
    return saved.join(series, on=["location", "disease"], how="left", maintain_order="left")


def _period_of(days: Dates, panel: Panel) -> Integers:
    unit = "datetime64[M]" if panel.frequency == "month" else "datetime64[D]"
    since: Integers = (days.astype(unit) - panel.dates[0].astype(unit)).astype(int)
    return since // 7 if panel.frequency == "week" else since


def _of_disease(saved: pl.DataFrame, history: Panel, disease: str | None) -> tuple[pl.DataFrame, Panel]:
    summed = (saved["disease"].fill_null("") == TOTAL).all()
    panel = choose_disease(history, disease or (TOTAL if summed else None))
    held = sorted({each.lower() for each in panel.diseases})
    if len(held) > 1 and saved["disease"].has_nulls():
        raise refusal("disease", say("saved_without_disease", choices=", ".join(held)))
    saved = saved.with_columns(pl.col("disease").fill_null(held[0]))
    return (saved if disease in (None, ALL_DISEASES) else saved.filter(disease=held[0])), panel


def _baseline(
    rows: pl.DataFrame, panel: Panel, truth: Truth, options: RunOptions, budget: Budget | None
) -> pl.DataFrame:
    """From each of the rows' origins that the history reaches back to, and with final counts as final."""
    horizons = rows["horizon"].to_numpy()
    reach = {"horizon": max(1, horizons.max()), "nowcast": max(0, 1 - horizons.min()), "incomplete": None}
    options = options.model_copy(update=reach)
    origins = np.unique(rows["origin"].to_numpy().clip(0, len(panel.dates) - 1))
    if budget:
        values = len(origins) * len(panel.cases) * (options.horizon + options.nowcast) * len(LEVELS)
        budget.check("score", len(origins) * prediction_seconds(panel, BASELINE, options), values)
    return outcomes_of(as_rows(replay(BASELINE, panel, truth, origins, options)), truth)
