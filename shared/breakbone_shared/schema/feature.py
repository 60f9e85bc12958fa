"""What a feature declaration holds."""

from typing import Literal

from pydantic import BaseModel, ConfigDict


class Feature(BaseModel):
    """One input. Validation, OpenAPI, forms, file headers, FHIR and model inputs all derive from it."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    kind: Literal["flag", "number", "integer", "choice", "text", "date"]
    label: str
    question: str = ""
    group: str = ""
    unit: str | None = None
    minimum: float | None = None
    maximum: float | None = None
    choices: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    snomed: tuple[str, ...] = ()
