"""CDS Hooks cards for the patient whose record is open."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from textwrap import shorten
from typing import Literal, TypedDict

from breakbone_classifier.clinical.rule import Level
from breakbone_classifier.ehr.cds_hooks.chart import Chart, read_chart
from breakbone_classifier.ehr.cds_hooks.facts import UNREAD_CONDITION, Fact, facts_in
from breakbone_classifier.ehr.cds_hooks.prefetch import read_prefetch
from breakbone_classifier.ehr.fhir.elements import UNDATED, find
from breakbone_classifier.ehr.wording import labels, markdown, percent, what_moved_it
from breakbone_classifier.messages import say
from breakbone_classifier.replies import Assessment, Refusal
from breakbone_classifier.triage import Triage
from breakbone_shared.errors import InputError
from breakbone_shared.schema.patient import BY_NAME

Indicator = Literal["info", "warning", "critical"]

INDICATORS: dict[Level, Indicator] = {
    "emergency": "critical",
    "urgent": "warning",
    "review": "warning",
    "unscreened": "info",
    "routine": "info",
}
LONGEST_SUMMARY = 139


class Source(TypedDict):
    label: str


class Card(TypedDict):
    summary: str
    indicator: Indicator
    detail: str
    source: Source


class MissingPrefetchError(InputError):
    """Too little was sent to say that nothing is wrong."""


def cards(
    triage: Triage, prefetch: Mapping[str, object], patient_id: str, now: datetime, *, sound: bool = True
) -> list[Card]:
    """No card, unless the record suggests a febrile illness or a warning sign, or may be hiding one.

    A body that is not `sound` is going to be refused, and never gives home care.
    """
    sent = read_prefetch(prefetch, patient_id)
    if True in find(sent.patient, "deceasedBoolean") or find(sent.patient, "deceasedDateTime"):
        return []
    chart = read_chart(fact for resource in sent.resources for fact in facts_in(resource, now))
    if not (chart.suspected or chart.alarming):
        if sent.missing:
            raise MissingPrefetchError(say("prefetch_missing", keys=", ".join(sent.missing)))
        return _gaps_card(chart, sent.gaps)
    gaps = sent.gaps | {say("card_gap.not_sent", keys=", ".join(sent.missing))} if sent.missing else sent.gaps
    answers = chart.answers
    if gaps or not sound:
        answers.unread.append("prefetch")
    return [_urgency_card(next(triage.replies(answers.patient())), chart), *_gaps_card(chart, gaps)]


def _urgency_card(reply: Assessment | Refusal, chart: Chart) -> Card:
    urgency = reply["urgency"]
    reasons = urgency["details"]
    sections = {
        "why": _bullets(_dated(each["text"], chart.facts.get(each["feature"])) for each in reasons),
        "groups": say("card_groups", **urgency["groups"]) if urgency["groups"]["who"] else "",
        "unread": say("card_unread_condition") if UNREAD_CONDITION in chart.facts else "",
        "queries": _bullets(query["text"] for query in urgency["queries"]),
        "advice": _bullets(reply["advice"]),
        "not_asked": markdown(labels(urgency["not_asked"])),
        "outdated": markdown(labels(chart.outdated)),
        "probability": markdown(_probability(reply) if chart.suspected else say("card_probability.no_fever")),
    }
    detail = [f"**{say(f'card_heading.{name}')}**\n\n{body}" for name, body in sections.items() if body]
    listed = "; ".join(each["text"] for each in reasons)
    summary = say("card_summary", headline=urgency["headline"], reasons=listed)
    return _card(summary, INDICATORS[urgency["level"]], "\n\n".join([*detail, say("ehr_disclaimer")]))


def _probability(reply: Assessment | Refusal) -> str:
    if "errors" in reply:
        return say("card_probability.unread")
    summary = reply["evidence"]["summary"]
    if reply["probability"] is None:
        return summary
    return say(
        "card_probability", percent=percent(reply["probability"]), moves=what_moved_it(reply), summary=summary
    )


def _gaps_card(chart: Chart, gaps: Iterable[str]) -> list[Card]:
    faults = [
        say("card_fault", label=BY_NAME[name].label, problem=problem) if name in BY_NAME else problem
        for name, problem in chart.problems.items()
    ]
    lines = [*faults, *sorted(gaps)]
    return [_card(say("card_summary.gaps"), "warning", _bullets(lines))] if lines else []


def _card(summary: str, indicator: Indicator, detail: str) -> Card:
    return {
        "summary": shorten(summary, LONGEST_SUMMARY, placeholder=" …"),
        "indicator": indicator,
        "detail": detail,
        "source": {"label": say("card_source")},
    }


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {markdown(line)}" for line in lines)


def _dated(reason: str, fact: Fact | None) -> str:
    if fact and fact.age == UNDATED:
        return say("card_reason.undated", reason=reason)
    days = fact.age.most.days if fact else 0
    return say("card_reason", reason=reason, count=days) if days else reason
