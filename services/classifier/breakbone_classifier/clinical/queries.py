"""Answers that are allowed but unlikely, which whoever entered them should check."""

from bisect import bisect
from collections.abc import Iterator
from typing import Any, TypedDict

from breakbone_classifier.clinical.case import Case
from breakbone_classifier.messages import say
from breakbone_classifier.patients.matrix import SEX_CODES
from breakbone_shared.schema.patient import BY_NAME

# From each age, the weights in kg outside which a slip or pounds are likelier than the truth.
WEIGHTS = {0: (1.5, 14), 1: (5, 20), 2: (7, 35), 5: (10, 70), 10: (17, 130), 15: (25, 200)}
_AGES = tuple(WEIGHTS)


class Query(TypedDict):
    feature: str
    text: str
    code: str
    parameters: dict[str, Any]


def queries(case: Case) -> list[Query]:
    return [
        {
            "feature": name,
            "text": say(f"query.{code}", label=BY_NAME[name].label, **parameters),
            "code": code,
            "parameters": parameters,
        }
        for name, code, parameters in _doubts(case)
    ]


def weight_is_odd(age: float, weight: float) -> bool:
    if not age >= 0:
        return False
    lightest, heaviest = WEIGHTS[_AGES[bisect(_AGES, age) - 1]]
    return weight < lightest or weight > heaviest


def _doubts(case: Case) -> Iterator[tuple[str, str, dict[str, Any]]]:
    found = case.findings
    implausible = [BY_NAME[rule.feature] for rule in case.matched if rule.code == "implausible"]
    for feature in implausible:
        if feature.plausible and feature.name not in case.unread:
            low, high = feature.plausible
            yield feature.name, "implausible", {"low": low, "high": high, "unit": feature.unit}
    if found["pregnant"] == 1 and found["sex"] == SEX_CODES["male"]:
        yield "pregnant", "pregnant_male", {}
    if found["systolic_bp"] <= found["diastolic_bp"]:
        yield "systolic_bp", "pressures_swapped", {}
    if weight_is_odd(found["age"], found["weight_kg"]) and BY_NAME["weight_kg"] not in implausible:
        yield "weight_kg", "weight_for_age", {}
