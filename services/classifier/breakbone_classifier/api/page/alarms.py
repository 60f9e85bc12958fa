"""The rule table as data, so that the page can raise an alarm while the service does not answer."""

from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from breakbone_classifier.clinical.measures import MEASURES
from breakbone_classifier.clinical.rule import LEVELS, Rule
from breakbone_classifier.clinical.rules import GROUPS, RULES
from breakbone_classifier.messages import say
from breakbone_classifier.patients.matrix import SEX_CODES
from breakbone_shared.schema.units import DIGITS


class _Formula(NDArrayOperatorsMixin):
    """Stands in for a finding, and records the arithmetic done on it as `[operation, *operands]`."""

    def __init__(self, tree: object) -> None:
        self.tree = tree

    def __array_ufunc__(self, ufunc: np.ufunc, _method: str, /, *operands: Any, **_: Any) -> _Formula:
        return _Formula([ufunc.__name__, *(getattr(each, "tree", each) for each in operands)])


def alarms() -> dict[str, object]:
    raised = {rule.level for rule in RULES}
    return {
        "rules": [_rule(rule) for rule in RULES],
        "levels": LEVELS,
        "alarms": {
            level: {"headline": say(f"headline.{level}"), "advice": say(f"advice.{level}"), "groups": groups}
            for level, groups in GROUPS.items()
            if level in raised
        },
        "codes": SEX_CODES,
        "digits": DIGITS,
    }


def _rule(rule: Rule) -> dict[str, object]:
    conditions = [
        (_formula(name), *np.nan_to_num([start, end]).tolist(), presumed)  # JSON has no infinity.
        for name, (start, end, presumed) in rule.conditions.items()
    ]
    return {
        "feature": rule.feature,
        "level": rule.level,
        "code": rule.code,
        "text": rule.text,
        "conditions": conditions,
    }


def _formula(name: str) -> object:
    finding: Any = _Formula
    worked_out: Any = MEASURES[name].of(finding, finding) if name in MEASURES else finding(name)
    return worked_out.tree
