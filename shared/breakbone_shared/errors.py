"""Errors that a user can mend. The command prints them; the services answer them as problem+json."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypedDict

from breakbone_shared.messages import Message, say

FAULTS_IN_MESSAGE = 5


class FaultDocument(TypedDict):
    """One wrong value. `code` and `parameters` are for programs; `row` counts from 1."""

    message: str
    code: str
    parameters: dict[str, Any]
    field: str | None
    row: int | None


@dataclass(frozen=True, slots=True)
class Fault:
    """One wrong value. `row` counts from 1, as the user sees it in their file or list."""

    message: Message
    field: str | None = None
    row: int | None = None

    def __str__(self) -> str:
        place = ", ".join(part for part in (self.row and say("faults.row", row=self.row), self.field) if part)
        return f"{place}: {self.message}" if place else self.message

    def document(self) -> FaultDocument:
        return {
            "message": self.message,
            "code": self.message.code,
            "parameters": dict(self.message.parameters),
            "field": self.field,
            "row": self.row,
        }

    @classmethod
    def from_document(cls, document: FaultDocument) -> Self:
        message = Message(document["message"], document["code"], document["parameters"])
        return cls(message, document["field"], document["row"])


class BreakboneError(Exception):
    """The message may quote the user's input, so it goes back to them and never into a log."""


class InputError(BreakboneError, ValueError):
    """Input that cannot be used. `extra` becomes further members of the problem document."""

    def __init__(
        self, message: Message, faults: Sequence[Fault] = (), extra: Mapping[str, object] | None = None
    ) -> None:
        super().__init__(message)
        self.message = message
        self.faults = tuple(faults)
        self.extra = dict(extra or {})

    @classmethod
    def from_faults(cls, faults: Sequence[Fault], extra: Mapping[str, object] | None = None) -> Self:
        listed, more = "; ".join(map(str, faults[:FAULTS_IN_MESSAGE])), len(faults) - FAULTS_IN_MESSAGE
        text = say("faults.more", listed=listed, count=more) if more > 0 else listed
        return cls(Message(text, "faults", {"count": len(faults)}), faults, extra)


class LimitError(InputError):
    """Input, or the work it asks for, is past a stated limit."""


class BundleError(BreakboneError):
    """A model bundle is missing, damaged, of the wrong kind or from a later release."""


def refusal(field: str, message: Message, extra: Mapping[str, object] | None = None) -> InputError:
    """The error for one wrong field."""
    return InputError.from_faults([Fault(message, field)], extra)


def invalid(errors: Iterable[Mapping[str, Any]], name: Callable[[str], str] = str) -> InputError:
    """The error for pydantic's `errors()`. `name` turns a dotted path into what the user calls the field."""
    return InputError.from_faults(
        [
            Fault(say("invalid", detail=each["msg"]), name(".".join(map(str, each["loc"]))) or None)
            for each in errors
        ]
    )
