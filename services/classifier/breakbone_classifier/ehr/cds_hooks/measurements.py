"""Which of a record's measurements stand. The urgency rules decide what is grave: no limit is set here."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from itertools import compress
from typing import Any

from breakbone_classifier.clinical.matching import match
from breakbone_classifier.clinical.rule import LEVELS, Rule
from breakbone_classifier.clinical.rules import RULES
from breakbone_classifier.ehr.cds_hooks.facts import Fact
from breakbone_classifier.ehr.fhir.elements import Age
from breakbone_classifier.ehr.fhir.questionnaire import QUESTIONS
from breakbone_classifier.patients.records import from_records
from breakbone_classifier.patients.visits import rose_twice

type Facts = dict[str, Fact]
type Series = Mapping[str, Sequence[Fact]]

MEASUREMENT_LASTS = timedelta(hours=48)
PRESSURES_APART = timedelta(hours=1)
# What other measurements are judged against. These last for the whole illness.
CONTEXT = ("age", "sex", "previous_haematocrit", "previous_platelets", "baseline_haematocrit")


def standing_measurements(measured: Series, signs: Facts) -> Facts:
    """The latest of each, if it is fresh or meets a rule. Of several at one time, the gravest."""
    context = {name: latest(measured[name])[0] for name in CONTEXT if name in measured}
    context |= _earlier_counts(measured, context)
    partners = _diastolic_partners(measured)
    options = [
        _with_diastolic(fact, partners)
        for name, facts in measured.items()
        if name not in (*CONTEXT, "diastolic_bp")
        for fact in latest(facts)
    ]
    ranked = [
        (
            _rank([rule for rule in rules if rule.feature in option]),
            min(fact.age for fact in option.values()),
            option,
        )
        for option, rules in zip(options, _matches(context, options), strict=True)
    ]
    standing: Facts = {}
    for rank, age, option in sorted(ranked, key=lambda each: each[:2]):
        if standing.keys().isdisjoint(option) and (rank < len(LEVELS) or age.most <= MEASUREMENT_LASTS):
            standing |= option
    standing |= context
    if len(ages := [{"age": fact} for fact in latest(measured.get("age", ()))]) > 1:
        ranks = [_rank(rules) for rules in _matches(signs | standing, ages)]
        standing |= ages[ranks.index(min(ranks))]
    return standing


def latest(facts: Sequence[Fact]) -> list[Fact]:
    """Those that no other certainly follows."""
    newest = min((fact.age.most for fact in facts), default=timedelta(0))
    return [fact for fact in facts if fact.age.least < newest or fact.age.most == newest]


def record_of(facts: Mapping[str, Fact]) -> dict[str, Any]:
    return {name: fact.value for name, fact in facts.items() if name in QUESTIONS}


def _matches(known: Facts, options: Sequence[Facts]) -> list[list[Rule]]:
    """The rules that match with each option added to what is known."""
    patients = from_records(record_of(known | option) for option in options)
    return [list(compress(RULES, row)) for row in match(patients).tolist()]


def _rank(rules: Sequence[Rule]) -> int:
    return LEVELS.index(rules[0].level) if rules else len(LEVELS)


def _diastolic_partners(measured: Series) -> dict[int | None, Fact]:
    """The latest diastolic pressures by their source; under None, the highest of them."""
    pressures = sorted(latest(measured.get("diastolic_bp", ())), key=_number)
    return {source: fact for fact in pressures for source in (fact.source, None)}


def _with_diastolic(fact: Fact, partners: Mapping[int | None, Fact]) -> Facts:
    """Pressures make a pair if they share a resource, or were sent apart but taken together."""
    partner = partners.get(fact.source, partners.get(None)) if fact.name == "systolic_bp" else None
    if partner and _together(fact.age, partner.age):
        return {fact.name: fact, partner.name: partner}
    return {fact.name: fact}


def _together(one: Age, other: Age) -> bool:
    return max(one.least, other.least) - PRESSURES_APART <= min(one.most, other.most)


def _earlier_counts(measured: Series, stated: Facts) -> Facts:
    haematocrits, platelets = (
        _before_latest(measured.get(name, ())) for name in ("haematocrit", "platelets")
    )
    found = {"previous_platelets": platelets[0]} if platelets else {}
    if haematocrits:
        found["previous_haematocrit"] = haematocrits[0]
        found["baseline_haematocrit"] = stated.get("baseline_haematocrit", haematocrits[-1])
        now = max(latest(measured["haematocrit"]), key=_number)
        if len(haematocrits) > 1 and rose_twice(*map(_number, (haematocrits[1], haematocrits[0], now))):
            found["haematocrit_rising"] = replace(now, value=True)
    return {name: replace(fact, name=name) for name, fact in found.items()}


def _before_latest(facts: Sequence[Fact]) -> list[Fact]:
    """The newest first."""
    last = set(map(id, latest(facts)))
    return sorted(
        (fact for fact in facts if id(fact) not in last), key=lambda fact: (fact.age, _number(fact))
    )


def _number(fact: Fact) -> float:
    return float(fact.value or 0)
