"""Scores as tables for a terminal."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import click

from breakbone.commands.histories import print_notes

if TYPE_CHECKING:
    from breakbone_forecaster.answers import Answer

KEYS = ("disease", "location", "horizon", "model", "rule")
ACCURACY = {
    "forecasts": "forecasts",
    "wis": "WIS",
    "relative_wis": "relative WIS",
    "coverage_50": "50% coverage",
    "coverage_90": "90% coverage",
    "mae": "MAE",
    "rmse": "RMSE",
    "r2": "R²",
}
NOWCASTS = {
    "nowcasts": "nowcasts",
    "wis": "WIS",
    "coverage_90": "90% coverage",
    "mae": "MAE",
    "reported_mae": "MAE of the count so far",
}
ALERTS = {
    "outbreaks": "outbreak periods",
    "watch_sensitivity": "watch: sensitivity",
    "watch_predictive_value": "watch: predictive value",
    "warning_sensitivity": "warning: sensitivity",
    "warning_predictive_value": "warning: predictive value",
}
CHOICES = {
    "probability": "probability",
    "alerts_per_origin": "alerts at once",
    "false_alerts_per_origin": "false",
    "sensitivity": "sensitivity",
    "predictive_value": "predictive value",
    "new_sensitivity": "new: sensitivity",
    "new_predictive_value": "new: predictive value",
}
MOST_ROWS = 200

json_option = click.option("--json", "as_json", is_flag=True, help="Print the scores as JSON, not as tables.")


def print_scores(answer: Answer, as_json: bool) -> None:
    from breakbone_forecaster.formats import to_json

    click.echo(to_json(answer.scores) if as_json else _report(answer.scores or {}))
    print_notes(answer.notes)


def _report(reply: Mapping[str, Any]) -> str:
    origins = reply["origins"]
    period = (
        f"{len(origins)} origins, {origins[0]} to {origins[-1]}" if origins[1:] else f"1 origin, {origins[0]}"
    )
    tables = {
        "By location": (reply["by_location"], ACCURACY),
        "By horizon": (reply["by_horizon"], ACCURACY),
        "Nowcasts": (reply["nowcasts_by_horizon"], NOWCASTS),
        "What each --watch-probability catches and costs": (reply.get("alert_choices"), CHOICES),
        "Alerts": ([row for row in reply["by_model"] if row["outbreaks"]], ALERTS),
        f"Overall, from {period}": (reply["by_model"], ACCURACY),
    }
    shown = [f"{title}\n{_table(rows, scores)}\n" for title, (rows, scores) in tables.items() if rows]
    several = len({each["disease"] for each in reply["verdicts"]}) > 1
    verdicts = [f"{each['disease']}: " * several + each["message"] for each in reply["verdicts"]]
    return "\n".join(
        [*shown, *verdicts, "Relative WIS counts every place alike; below 1 beats the baseline."]
    )


def _table(rows: list[Any], scores: dict[str, str]) -> str:
    if len(rows) > MOST_ROWS:
        return f"{len(rows):,} rows: see --json."
    keys = [key for key in KEYS if key in rows[0]]
    lines = [[*keys, *scores.values()], *([_cell(row[name]) for name in (*keys, *scores)] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    align = [str.ljust] * len(keys) + [str.rjust] * len(scores)
    return "\n".join(
        "  ".join(pad(cell, width) for pad, cell, width in zip(align, line, widths, strict=True))
        for line in lines
    )


def _cell(value: object) -> str:
    return "-" if value is None else f"{value:,.3f}" if isinstance(value, float) else str(value)
