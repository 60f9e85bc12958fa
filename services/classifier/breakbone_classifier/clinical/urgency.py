"""One patient's urgency, worded."""

from functools import cache
from typing import Annotated, Any, TypedDict

from pydantic import Field

from breakbone_classifier.clinical.case import Case
from breakbone_classifier.clinical.queries import Query, queries
from breakbone_classifier.clinical.rule import Level, Rule
from breakbone_classifier.clinical.rules import GROUPS
from breakbone_classifier.messages import say
from breakbone_shared.messages import Message, language


class Reason(TypedDict):
    """A rule that matched."""

    feature: str
    level: Level
    text: str
    source: str
    code: str
    parameters: dict[str, Any]


class Urgency(TypedDict):
    """Set by rules alone. `reasons` and `not_asked` hold feature names, gravest first."""

    level: Level
    headline: str
    groups: Annotated[
        dict[str, str | None],
        Field(
            description="By WHO's 2009 guideline (`who`) and Brazil's manual (`brazil`). Null if unscreened."
        ),
    ]
    reasons: list[str]
    details: list[Reason]
    screening_complete: bool
    not_asked: list[str]
    unread: Annotated[list[str], Field(description="Fields or columns that were refused or not understood.")]
    queries: Annotated[list[Query], Field(description="Answers that were used, but are unlikely.")]


def urgency(case: Case) -> Urgency:
    lang, gravest = language.get(), dict[str, Rule]()
    for rule in case.matched:
        gravest.setdefault(rule.feature, rule)
    return {
        "level": case.level,
        "headline": _headline("unread" if case.unread and case.level == "unscreened" else case.verdict, lang),
        "groups": GROUPS[case.level].copy(),
        "reasons": list(gravest),
        "details": [_reason(rule, lang) for rule in gravest.values()],
        "screening_complete": case.complete,
        "not_asked": case.not_asked,
        "unread": case.unread,
        "queries": queries(case),
    }


def _reason(rule: Rule, lang: str) -> Reason:
    text, source = _wording(rule, lang)
    return {
        "feature": rule.feature,
        "level": rule.level,
        "text": text,
        "source": source,
        "code": rule.code,
        "parameters": dict(text.parameters),
    }


@cache
def _wording(rule: Rule, _lang: str) -> tuple[Message, Message]:
    return rule.text, say(f"source.{rule.source}")


@cache
def _headline(code: str, _lang: str) -> Message:
    return say(f"headline.{code}")
