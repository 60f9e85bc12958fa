"""Reading FHIR JSON element by element, so that one malformed part never costs the rest."""

import re
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from breakbone_shared.errors import Fault
from breakbone_shared.json_text import LONGEST_KEY_SHOWN, Repeated
from breakbone_shared.messages import Message, say

type Resource = dict[str, Any]

# A date has no time zone, and the earliest zone is 14 hours ahead of UTC.
CLOCK_SLACK = timedelta(hours=14)
# Each shortened form of a date, what completes it, and the longest time that it covers.
_SHORT_DATES = (
    (re.compile(r"\d{4}"), "-01-01", timedelta(days=366)),
    (re.compile(r"\d{4}-\d\d"), "-01", timedelta(days=31)),
    (re.compile(r"\d{4}-\d\d-\d\d"), "", timedelta(days=1)),
)


class UnreadableError(ValueError):
    """A value cannot be used. The message never quotes it. `refused` is the value, which may still alarm."""

    def __init__(self, message: Message, refused: object = None) -> None:
        super().__init__(message)
        self.message, self.refused = message, refused


class Age(NamedTuple):
    """How long ago something was. A date without a time, or a year alone, leaves a range."""

    least: timedelta
    most: timedelta


UNDATED = Age(timedelta(0), timedelta.max)


def find(element: object, path: str) -> list[Any]:
    """Everything at a dotted path, with lists flattened as in FHIRPath, and every value of a repeated key."""
    found = list(element) if isinstance(element, Repeated) else [element]
    for name in path.split("."):
        parents, found = found, []
        for parent in parents:
            if isinstance(parent, dict) and (child := parent.get(name)) is not None:
                for each in child if isinstance(child, Repeated) else (child,):
                    found += each if isinstance(each, list) else [each]
    return found


def repeated_key(document: object) -> list[Fault]:
    """A fault for the first key that an object in the document repeats, if any does."""
    elements = [document]
    for element in elements:
        if isinstance(element, list):
            elements += element
        elif isinstance(element, dict):
            for name, child in element.items():
                if isinstance(child, Repeated):
                    return [Fault(say("repeated_key"), name[:LONGEST_KEY_SHOWN])]
            elements += element.values()
    return []


def text(element: object, *paths: str) -> str:
    """The first text at any of the paths, or an empty one."""
    for path in paths:
        for each in find(element, path):
            if isinstance(each, str) and (stripped := each.strip()):
                return stripped
    return ""


def codes(element: object, path: str) -> list[tuple[str, str]]:
    """The system and code of each Coding at the path."""
    return [(text(coding, "system"), text(coding, "code")) for coding in find(element, path)]


def age_of(element: object, now: datetime, *paths: str) -> Age:
    """From the first of the paths that holds a date. One that is wrong or in the future is no date."""
    written, length = text(element, *paths), timedelta(0)
    for pattern, completion, covered in _SHORT_DATES:
        if pattern.fullmatch(written):
            written, length = written + completion, covered
            break
    try:
        start = datetime.fromisoformat(written)
    except ValueError:
        return UNDATED
    most = now - start.replace(tzinfo=start.tzinfo or UTC)
    if most < -CLOCK_SLACK:
        return UNDATED
    return Age(max(most - length, timedelta(0)), max(most, timedelta(0)))
