"""The shape of every reply: plain dictionaries at run time, schemas in OpenAPI."""

from typing import Annotated, Any, TypedDict

from pydantic import Field

from breakbone_classifier.clinical.advice import Advice
from breakbone_classifier.clinical.interview import NextQuestion, NextStep
from breakbone_classifier.clinical.urgency import Urgency
from breakbone_classifier.explain.explanations import Explanation
from breakbone_classifier.model.estimator import ModelDescription, ModelName
from breakbone_classifier.model.reliability import Evidence
from breakbone_shared.errors import FaultDocument


class Assessment(Advice):
    id: str | int | None
    probability: Annotated[float | None, Field(description="Of dengue. Null if there has been no fever.")]
    urgency: Urgency
    explanation: Explanation | None
    evidence: Evidence
    next_question: NextQuestion | None
    next_questions: Annotated[
        list[NextQuestion], Field(description="What to ask together. Empty at the end.")
    ]
    next_step: NextStep | None
    model: ModelName


class Refusal(Advice):
    """A batch row with a wrong value. It still has the urgency of its valid values."""

    id: str | int | None
    row: Annotated[int | None, Field(description="Counted from 1; a file's header is its row 1.")]
    error: str
    errors: list[FaultDocument]
    probability: None
    urgency: Urgency


class BatchNote(TypedDict):
    message: str
    code: str
    parameters: dict[str, Any]


class BatchRow(TypedDict):
    position: int
    row: int
    columns: Annotated[dict[str, str | None], Field(description="The caller's own columns.")]


class BatchReply(TypedDict):
    """One result for each patient, in order."""

    ignored_columns: list[str]
    skipped_rows: Annotated[list[int], Field(description="A file's rows of units, totals or notes.")]
    unread_columns: Annotated[list[str], Field(description="Those ignored columns that may hold findings.")]
    notes: list[BatchNote]
    rows: Annotated[list[BatchRow], Field(description="One for each result, in the same order.")]
    results: list[Assessment | Refusal]


class ModelList(TypedDict):
    models: list[ModelDescription]
