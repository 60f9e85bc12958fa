"""Errors that a user can mend. The command prints them; the services answer them as problem+json."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

FAULTS_IN_MESSAGE = 5


@dataclass(frozen=True, slots=True)
class Fault:
    """One wrong value. `row` counts from 1, as the user sees it in their file or list."""

    message: str
    field: str | None = None
    row: int | None = None

    def __str__(self) -> str:
        place = ", ".join(part for part in (self.row and f"row {self.row}", self.field) if part)
        return f"{place}: {self.message}" if place else self.message


class BreakboneError(Exception):
    """The message may quote the user's input, so it goes back to them and never into a log."""


class InputError(BreakboneError, ValueError):
    """Input that cannot be used. `extra` becomes further members of the problem document."""

    def __init__(
        self, message: str, faults: Sequence[Fault] = (), extra: Mapping[str, object] | None = None
    ) -> None:
        super().__init__(message)
        self.faults = tuple(faults)
        self.extra = dict(extra or {})

    @classmethod
    def from_faults(cls, faults: Sequence[Fault], extra: Mapping[str, object] | None = None) -> Self:
        message = "; ".join(map(str, faults[:FAULTS_IN_MESSAGE]))
        if len(faults) > FAULTS_IN_MESSAGE:
            message += f"; and {len(faults) - FAULTS_IN_MESSAGE} more"
        return cls(message, faults, extra)


class LimitError(InputError):
    """Input, or the work it asks for, is past a stated limit."""


class BundleError(BreakboneError):
    """A model bundle is missing, damaged, of the wrong kind or from a later release."""


def refusal(field: str, message: str, extra: Mapping[str, object] | None = None) -> InputError:
    """The error for one wrong field."""
    return InputError.from_faults([Fault(message, field)], extra)
