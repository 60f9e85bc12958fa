"""Many patients' results as one document: CSV with a row each, or the API's JSON."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal

import numpy as np
import orjson
import polars as pl
from pydantic import BaseModel, ConfigDict, Field

from breakbone_classifier.clinical.rule import LEVELS
from breakbone_classifier.clinical.rules import GROUPS, RULES
from breakbone_classifier.clinical.screening import SCREENED
from breakbone_classifier.explain.explanations import Explainer
from breakbone_classifier.messages import say
from breakbone_classifier.patients.matrix import NAMES, by_pattern
from breakbone_classifier.patients.register import Register, read_register
from breakbone_classifier.triage import Scores, Triage
from breakbone_shared.arrays import Flags
from breakbone_shared.errors import FAULTS_IN_MESSAGE, InputError
from breakbone_shared.messages import Message
from breakbone_shared.tables import Source, write_csv
from breakbone_shared.tables.dates import DateOrder
from breakbone_shared.tables.text import listed

Format = Literal["json", "csv"]
MEDIA_TYPES: dict[Format, str] = {"json": "application/json", "csv": "text/csv"}
# Wraps the loop over patients' positions, to show progress.
type Progress = Callable[[range], Iterable[int]]
MOST_LISTED = 50


class BatchOptions(BaseModel):
    """The same for the route, the command and the client."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    format: Format = "json"
    explain: bool = Field(True, description="Whether to work out SHAP values.")
    explainer: tuple[Explainer, ...] = Field((), description="Further explanations to add, in JSON only.")
    sheet: str | None = Field(None, description="Which sheet of a workbook to read.")
    sort: Literal["position", "urgency"] = Field("position", description="`urgency` puts the worst first.")
    date_order: DateOrder | None = Field(None, description="For dates such as 01/02/2024.")


@dataclass(frozen=True)
class BatchAnswer:
    """`notes` say what was done to the file, for a header or standard error. Each has a `count`."""

    content: bytes
    media_type: str
    notes: Sequence[Message]
    patients: int
    refused: int


def answer_batch(
    triage: Triage,
    source: Source,
    options: BatchOptions,
    max_patients: int | None = None,
    progress: Progress = iter,
) -> BatchAnswer:
    """From a file's bytes or path, a data frame or a list of objects, in the current language."""
    if options.format == "csv" and options.explainer:
        raise InputError(say("explainers_need_json"))
    register = read_register(
        source, sheet=options.sheet, date_order=options.date_order, max_patients=max_patients
    )
    notes, patients = list(_notes(register)), register.patients
    if options.format == "csv":
        content = write_csv(_frame(triage, register, options, progress))
    else:
        content = _json(triage, register, options, notes, progress)
    return BatchAnswer(
        content, MEDIA_TYPES[options.format], notes, len(patients), sum(map(bool, patients.faults))
    )


def _notes(register: Register) -> Iterator[Message]:
    table, patients = register.table, register.patients
    if ignored := _ignored(register):
        yield say("ignored_columns", count=len(ignored), columns=listed(ignored, MOST_LISTED))
    if unread := register.unread:
        yield say("unread_columns", count=len(unread), columns=listed(unread, MOST_LISTED))
    if rows := _skipped(register):
        yield say("skipped_rows", count=len(rows), rows=", ".join(map(str, rows[:MOST_LISTED])))
    if parts := table.sheet.left_out:
        yield say("parts_left_out", count=len(parts), parts=listed(parts, MOST_LISTED))
    yield from register.notes
    if refused := [faults for faults in patients.faults if faults]:
        first = islice((fault for faults in refused for fault in faults), FAULTS_IN_MESSAGE)
        yield say(
            "refused_patients", count=len(refused), patients=len(patients), causes="; ".join(map(str, first))
        )


def _ignored(register: Register) -> list[str]:
    return [header for name in register.kept if (header := register.table.headers[name])]


def _skipped(register: Register) -> list[int]:
    titles = [number for number, row in enumerate(register.table.sheet.above, 1) if any(row)]
    return [*titles, *register.table.skipped]


def _own_columns(register: Register, taken: Iterable[str] = ()) -> pl.DataFrame:
    """Under their own headers, unless a result has that name, or polars would take it for a pattern."""
    table, columns, reserved = register.table, {}, set(taken)
    for name in register.kept:
        if table.headers[name] or table.cells[name].count():
            header = table.headers[name] or name.rstrip(": ")
            while header in reserved or header in columns or header.startswith(("^", "*", "'")):
                header = f"input_{header}"
            columns[header] = table.cells[name].str.strip_chars()
    return pl.DataFrame(columns)


def _frame(triage: Triage, register: Register, options: BatchOptions, progress: Progress) -> pl.DataFrame:
    patients = register.patients
    scores = triage.score(patients)
    screening = scores.screening

    def texts(values: Iterable[object]) -> pl.Series:
        return pl.Series([None if each is None else str(each) for each in values], dtype=pl.String)

    frame = pl.DataFrame(
        {
            "position": np.arange(1, len(patients) + 1),
            "id": texts(patients.ids),
            "probability": pl.Series(scores.estimates.probability, nan_to_null=True),
            "urgency": texts(LEVELS).gather(screening.ranks),
            "reasons": _listed([rule.feature for rule in RULES], screening.matched),
            "screening_complete": screening.complete,
            "not_asked": _listed(SCREENED, screening.unasked),
            "evidence": pl.Series(triage.estimator.strengths(scores.estimates), dtype=pl.String),
            "error": texts(InputError.from_faults(faults) if faults else None for faults in patients.faults),
            **(_contributions(triage, scores, progress) if options.explain else {}),
            **{
                f"{scheme}_group": texts(GROUPS[level][scheme] for level in LEVELS).gather(screening.ranks)
                for scheme in GROUPS[LEVELS[0]]
            },
            "not_read": texts(", ".join(each) or None for each in patients.unread or [()] * len(patients)),
        }
    )
    frame = frame.hstack(_own_columns(register, frame.columns).get_columns())
    return frame[np.argsort(screening.ranks, kind="stable")] if options.sort == "urgency" else frame


def _contributions(triage: Triage, scores: Scores, progress: Progress) -> dict[str, pl.Series]:
    scored, given = ~np.isnan(scores.estimates.probability), ~np.isnan(scores.patients.values)
    contributions = np.full(given.shape, np.nan)
    for index in progress(range(len(scored))):
        if scored[index]:
            contributions[index] = triage.explanations.contributions(scores.estimates, index)
    contributions[~given] = np.nan
    columns = {f"shap_{NAMES[each]}": contributions[:, each] for each in np.flatnonzero(given.any(axis=0))}
    columns = {"base_value": np.where(scored, scores.estimates.prior, np.nan), **columns}
    return {name: pl.Series(column, nan_to_null=True) for name, column in columns.items()}


def _listed(names: Sequence[str], chosen: Flags) -> pl.Series:
    return pl.Series(
        by_pattern(names, chosen, lambda picked: " ".join(dict.fromkeys(picked)) or None), dtype=pl.String
    )


def _json(
    triage: Triage, register: Register, options: BatchOptions, notes: Sequence[Message], progress: Progress
) -> bytes:
    """Written a patient at a time, since the replies as objects take several times the memory."""
    patients, own = register.patients, _own_columns(register).to_dicts()
    replies = triage.replies(patients, explain=options.explain, explainers=options.explainer)
    results: list[tuple[int, int, bytes]] = []
    for index, reply in zip(progress(range(len(patients))), replies, strict=True):
        rank = LEVELS.index(reply["urgency"]["level"]) if options.sort == "urgency" else 0
        results.append((rank, index, b"\n" + orjson.dumps(reply)))
    results.sort()
    document: dict[str, Any] = {
        "ignored_columns": _ignored(register),
        "unread_columns": register.unread,
        "skipped_rows": _skipped(register),
        "notes": [{"message": note, "code": note.code, "parameters": note.parameters} for note in notes],
        "rows": [
            {"position": index + 1, "row": patients.rows[index], "columns": own[index] if own else {}}
            for _, index, _ in results
        ],
        "results": [orjson.Fragment(result) for _, _, result in results],
    }
    return orjson.dumps(document, option=orjson.OPT_APPEND_NEWLINE)
