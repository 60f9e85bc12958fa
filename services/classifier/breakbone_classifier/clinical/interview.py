"""What to ask next: who the patient is, then three checklists, then measurements and tests."""

from functools import cache
from math import isnan
from typing import Annotated, Literal, NamedTuple, TypedDict

from pydantic import Field

from breakbone_classifier.clinical.advice import FIRST_DAY_FOR_IGM, LAST_DAY_FOR_ANTIGEN
from breakbone_classifier.clinical.case import Case
from breakbone_classifier.clinical.screening import AWAITED, SIGNS
from breakbone_classifier.messages import say
from breakbone_shared.messages import language
from breakbone_shared.schema.patient import BY_NAME

Purpose = Literal["screening", "informative"]


class NextQuestion(TypedDict):
    feature: str
    question: str
    reason: Purpose
    without_laboratory: Annotated[
        str | None, Field(description="The best bedside question, when the best of all needs a blood count.")
    ]
    label: str
    kind: Annotated[str, Field(description="`flag` (yes or no), `choice`, `number` or `integer`.")]
    unit: str | None
    required: Annotated[bool, Field(description="Whether `routine` waits for it.")]


class NextStep(TypedDict):
    """How to show `next_questions`."""

    code: str
    title: str
    checklist: Annotated[bool, Field(description='Show it with a "none of these" that answers no to each.')]


class Step(NamedTuple):
    code: str
    features: tuple[str, ...]
    checklist: bool = False

    def shown(self) -> NextStep:
        return {"code": self.code, "title": _title(self.code, language.get()), "checklist": self.checklist}


def _checklist(code: str, level: str) -> Step:
    return Step(code, tuple(name for name in SIGNS if SIGNS[name] == level), checklist=True)


STEPS = (
    Step("patient", ("age", "fever", "sex", "illness_day")),
    _checklist("emergency_signs", "emergency"),
    _checklist("warning_signs", "urgent"),
    _checklist("risk_factors", "review"),
    Step(
        "measurements",
        ("temperature_c", "pulse", "systolic_bp", "diastolic_bp", "respiratory_rate", "spo2", "weight_kg"),
    ),
    Step("tests", ("platelets", "wbc", "haematocrit", "ns1", "igm", "tourniquet_test", "malaria_test")),
)
PATIENT, EMERGENCY_SIGNS, *_, MEASUREMENTS, TESTS = STEPS
DISTRESS = "respiratory_distress"


def next_round(case: Case) -> tuple[NextStep | None, list[NextQuestion]]:
    """The first step that has anything left to ask, and those questions."""
    # Only distress tells whether a breathless patient is an emergency, so that cannot wait.
    if case.findings["shortness_of_breath"] == 1 and DISTRESS in (signs := _open(EMERGENCY_SIGNS, case)):
        return EMERGENCY_SIGNS.shown(), [ask(name, "screening") for name in dict.fromkeys((DISTRESS, *signs))]
    for step in STEPS:
        names = _open(step, case)
        # Sex and the day of illness never hold up the danger signs: they can go with the measurements.
        if step is PATIENT and not {"age", "fever"}.intersection(names):
            continue
        if step is MEASUREMENTS:
            names += _open(PATIENT, case)
        if names:
            return step.shown(), [
                ask(name, "informative" if step is TESTS else "screening") for name in names
            ]
    return None, []


def ask(feature: str, reason: Purpose, otherwise: str | None = None) -> NextQuestion:
    return _question(feature, reason, otherwise, language.get()).copy()


def _open(step: Step, case: Case) -> list[str]:
    found = case.findings
    if step.checklist:
        names = [name for name in case.not_asked if name in step.features]
    else:
        names = [name for name in step.features if isnan(found[name]) and _is_worth_asking(name, step, case)]
    return [name for name in names if name not in case.cannot_answer]


def _is_worth_asking(name: str, step: Step, case: Case) -> bool:
    if step is not TESTS:
        return True
    day = case.findings["illness_day"]
    untimely = {"ns1": day > LAST_DAY_FOR_ANTIGEN, "igm": day < FIRST_DAY_FOR_IGM}
    return not (untimely.get(name) or case.seems_well)


@cache
def _question(name: str, reason: Purpose, otherwise: str | None, _lang: str) -> NextQuestion:
    feature = BY_NAME[name]
    return {
        "feature": name,
        "question": feature.question,
        "reason": reason,
        "without_laboratory": otherwise,
        "label": feature.label,
        "kind": feature.kind,
        "unit": feature.unit_label,
        "required": name in AWAITED,
    }


@cache
def _title(code: str, _lang: str) -> str:
    return say(f"step.{code}")
