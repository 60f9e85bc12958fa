"""The shape of every reply: plain dictionaries at run time, schemas in OpenAPI."""

from typing import Annotated, Any, Literal, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from breakbone_classifier.explainers import IntegratedGradients, Lime
from breakbone_classifier.rules import Level

Tier = Literal["none", "symptoms", "bedside", "wbc", "platelets", "blood_count"]
PretestSource = Literal["request", "deployment", "bundle"]
Strength = Literal["none", "weak", "moderate", "good"]


class Reason(TypedDict):
    """A rule that matched."""

    feature: str
    level: Level
    text: str
    source: str


class Urgency(TypedDict):
    """Set by rules alone. `reasons` and `not_asked` hold feature names, gravest first."""

    level: Level
    reasons: list[str]
    details: list[Reason]
    screening_complete: bool
    not_asked: list[str]


class Explanation(TypedDict):
    """SHAP values of the findings given. With `base_value`, the prior, they add up to the probability."""

    base_value: float
    contributions: dict[str, float]
    lime: NotRequired[Lime]
    integrated_gradients: NotRequired[IntegratedGradients]


class Performance(TypedDict):
    """AUROC on patients who did not train the model: the mean of the cohorts, the lowest and the highest."""

    auroc: float
    lowest: float
    highest: float
    tested_on: str


class Evidence(TypedDict):
    """What the probability rests on, and how far to trust it."""

    summary: str
    tier: Annotated[Tier, Field(description="The richest kind of input that was used.")]
    strength: Strength
    performance: Performance | None
    used: list[str]
    not_learned: Annotated[list[str], Field(description="Given, but the model has no data on them.")]
    out_of_range: Annotated[list[str], Field(description="Read as the nearest value common in training.")]
    pretest_source: PretestSource


class Question(TypedDict):
    feature: str
    question: str
    reason: Literal["screening", "informative"]
    without_laboratory: Annotated[
        str | None, Field(description="The best bedside question, when the best of all needs a blood count.")
    ]


class ModelName(TypedDict):
    name: str
    version: str


class Assessment(TypedDict):
    id: str | int | None
    probability: Annotated[float | None, Field(description="Of dengue. Null if there has been no fever.")]
    urgency: Urgency
    explanation: Explanation | None
    evidence: Evidence
    next_question: Question | None
    advice: list[str]
    model: ModelName


class RowFault(TypedDict):
    message: str
    field: str | None
    row: int | None


class Refusal(TypedDict):
    """A batch row with a wrong value. It still has the urgency of its valid values."""

    id: str | int | None
    row: Annotated[int | None, Field(description="Counted from 1; a file's header is its row 1.")]
    error: str
    errors: list[RowFault]
    probability: None
    urgency: Urgency
    advice: list[str]


class BatchReply(TypedDict):
    """One result for each patient, in order."""

    ignored_columns: list[str]
    skipped_rows: Annotated[list[int], Field(description="A file's rows of units, totals or notes.")]
    results: list[Assessment | Refusal]


class ModelDescription(ModelName):
    model: str
    learned: list[str]
    not_learned: list[str]
    pretest_probability: float
    performance: dict[Tier, Performance]
    training_data: list[dict[str, Any]]
    card: Annotated[str, Field(description="The model card, in Markdown.")]


class ModelList(TypedDict):
    models: list[ModelDescription]
