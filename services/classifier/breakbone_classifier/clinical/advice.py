"""What to do next. Advice follows the level, age, day of illness, tests and weight, never the probability."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from math import isnan
from typing import Annotated, Any, TypedDict

from pydantic import Field

from breakbone_classifier.clinical.case import Case
from breakbone_classifier.clinical.queries import weight_is_odd
from breakbone_classifier.messages import say
from breakbone_shared.messages import language

LAST_DAY_FOR_ANTIGEN = 7
FIRST_DAY_FOR_IGM = 5
BREASTFED_UNDER = 2

# Within the limits of WHO's guidelines of 2009 and 2025, and of Brazil's manual of 2024.
PARACETAMOL_MG_PER_KG = 10
LARGEST_DOSE_MG = 1000
DOSED_FROM_AGE = 0.25
NORMAL_ENZYMES_TO = 40
# Oral fluids in mL/kg a day, from Brazil's manual. A child's rate goes by weight, up to each of these.
ADULT_FLUIDS_FROM_AGE = 13
ADULT_ML_PER_KG = 60
CHILD_ML_PER_KG = {10: 130, 20: 100, float("inf"): 80}

# A code, or a code and its parameters.
type Item = str | tuple[str, dict[str, int]]


class AdviceCode(TypedDict):
    code: str
    parameters: dict[str, Any]


class Advice(TypedDict):
    advice: list[str]
    advice_codes: Annotated[list[AdviceCode], Field(description="For each piece of `advice`, in order.")]


def advise(case: Case) -> Advice:
    lang = language.get()
    items = [(each, {}) if isinstance(each, str) else each for each in _items(case)]
    return {
        "advice": [_wording(lang, code, **parameters) for code, parameters in items],
        "advice_codes": [{"code": code, "parameters": parameters} for code, parameters in items],
    }


def daily_fluids_ml(age: float, weight: float) -> float:
    """A child just over a band's weight keeps that band's volume, so a heavier child never gets less."""
    if age >= ADULT_FLUIDS_FROM_AGE:
        return ADULT_ML_PER_KG * weight
    return max(rate * min(weight, heaviest) for heaviest, rate in CHILD_ML_PER_KG.items())


@lru_cache(maxsize=4096)
def _wording(_lang: str, code: str, **parameters: int) -> str:
    return say(f"advice.{code}", **parameters)


def _items(case: Case) -> Iterator[Item]:
    found, referred = case.findings, case.level in ("emergency", "urgent")
    yield case.verdict
    if case.unread:
        yield "correct_without_delay" if referred else "correct"
    if case.not_asked:
        yield "finish_without_delay" if referred else "finish_screening"
    if case.seems_well:
        yield "come_back_with_fever"
        return
    if referred:
        yield from ("fluids_in_hospital", "medicines_in_hospital")
    else:
        yield from _care_at_home(case)
    yield from ("no_nsaids", "critical_phase")
    if not referred:
        yield from ("review_daily", "come_back")
    yield from _dengue_tests(found)
    if found["malaria_test"] != 0:
        yield "treat_malaria" if found["malaria_test"] == 1 else "test_for_malaria"


def _care_at_home(case: Case) -> Iterator[Item]:
    found = case.findings
    age, weight = found["age"], found["weight_kg"]
    # Unknown is not absent: a figure needs a no to chronic illness, and nothing left unread.
    measurable = (
        case.level != "unscreened"
        and not (case.unread or isnan(weight) or weight_is_odd(age, weight))
        and age >= DOSED_FROM_AGE
        and found["comorbidity"] == 0
    )
    if found["comorbidity"] == 1:
        yield "fluids_by_clinician"
    elif measurable:
        volume = daily_fluids_ml(age, weight)
        yield "fluids_by_weight", {"ml": round(volume / 10) * 10, "ors_ml": round(volume / 30) * 10}
    else:
        yield "drink"
    if age < BREASTFED_UNDER:
        yield "breastfeed"
    if found["comorbidity"] == 1 or found["ast"] > NORMAL_ENZYMES_TO or found["alt"] > NORMAL_ENZYMES_TO:
        yield "paracetamol_by_clinician"
    elif measurable and found["jaundice"] == 0:
        dose = min(int(round(PARACETAMOL_MG_PER_KG * weight, 6)), LARGEST_DOSE_MG)
        yield "paracetamol_by_weight", {"mg": dose}
    else:
        yield "paracetamol"


def _dengue_tests(found: Mapping[str, float]) -> Iterator[Item]:
    day, results = found["illness_day"], (found["ns1"], found["pcr"], found["igm"])
    if 1 in results:
        yield "virus_found" if 1 in results[:2] else "igm_found"
        return
    if 0 not in results:
        yield "test_by_day" if isnan(day) else "test_early" if day <= LAST_DAY_FOR_ANTIGEN else "test_late"
    elif found["igm"] != 0 or not day >= FIRST_DAY_FOR_IGM:
        yield "test_igm_now" if day >= FIRST_DAY_FOR_IGM else "test_igm_later"
    yield "not_excluded"
