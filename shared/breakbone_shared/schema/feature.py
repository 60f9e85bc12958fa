"""What a feature declaration holds."""

from typing import Literal

from pydantic import BaseModel, ConfigDict


class Feature(BaseModel):
    """One input. Validation, OpenAPI, forms, file headers, FHIR and model inputs all derive from it.

    `spellings` pairs other ways that files write a choice with that choice. `implies` names the flag that
    a yes to this one makes a yes too. `unit_hint` says how to convert from the unit most often sent instead.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    kind: Literal["flag", "number", "integer", "choice", "text", "date"]
    label: str
    question: str = ""
    group: str = ""
    unit: str | None = None
    unit_hint: str | None = None
    minimum: float | None = None
    maximum: float | None = None
    choices: tuple[str, ...] = ()
    spellings: tuple[tuple[str, str], ...] = ()
    aliases: tuple[str, ...] = ()
    snomed: tuple[str, ...] = ()
    implies: str | None = None

    @property
    def expected(self) -> str:
        """What a valid value is, worded to follow "must be"."""
        if self.kind == "choice":
            return " or ".join(self.choices)
        text = {
            "flag": "true or false (1 or 0)",
            "number": "a number",
            "integer": "a whole number",
            "text": "text",
            "date": "a date",
        }[self.kind]
        if self.minimum is not None:
            text += f" from {self.minimum:g}"
        if self.maximum is not None:
            text += f" to {self.maximum:g}"
        if self.unit:
            text += f", in {self.unit}"
        return f"{text} ({self.unit_hint})" if self.unit_hint else text
