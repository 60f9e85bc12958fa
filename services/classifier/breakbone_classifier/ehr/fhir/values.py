"""The `value[x]` of an answer or an Observation, as a finding's value."""

from breakbone_classifier.ehr.fhir.elements import UnreadableError, codes, find, text
from breakbone_classifier.ehr.fhir.terminology import ANSWERS
from breakbone_classifier.messages import say
from breakbone_shared.schema.feature import Feature
from breakbone_shared.schema.units import NUDGES, conversion

type Value = bool | float | str

NEITHER_SEX = ("other", "unknown")


def has_value(holder: object) -> bool:
    """FHIR lets an answer hold only further items, or an extension that says why it is absent."""
    if not isinstance(holder, dict):
        return True
    return any(name.startswith("value") and value is not None for name, value in holder.items())


def read_value(holder: object, feature: Feature) -> Value | None:
    """None if it says that the value is unknown."""
    if feature.kind == "flag":
        return _flag(holder)
    if feature.kind == "choice":
        code = text(holder, "valueCoding.code", "valueString")
        if code not in (*feature.choices, *NEITHER_SEX):
            raise UnreadableError(say("fhir_choice", expected=feature.expected))
        return code if code in feature.choices else None
    quantities = [_quantity(each, feature) for each in find(holder, "valueQuantity")]
    value = _number([*quantities, *plain_values(holder)])
    if not (feature.minimum or 0) <= value <= (feature.maximum or value):
        raise UnreadableError(say("finding_wrong", expected=feature.expected), value)
    return value


def plain_values(holder: object) -> list[object]:
    """Those that come with no unit."""
    return [each for kind in ("Decimal", "Integer", "String") for each in find(holder, f"value{kind}")]


def _quantity(quantity: object, feature: Feature) -> float:
    value = _number(find(quantity, "value"))
    unit = feature.unit and conversion(text(quantity, "code", "unit"), feature.unit)
    if not unit:
        raise UnreadableError(say("fhir_unit", expected=feature.expected), value)
    return unit.convert(value) + NUDGES.get(text(quantity, "comparator"), 0)


def _number(found: list[object]) -> float:
    value = found[0] if len(found) == 1 else found
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise UnreadableError(say("fhir_number"), value)
    return value


def _flag(holder: object) -> bool | None:
    codings = codes(holder, "valueCoding") + codes(holder, "valueCodeableConcept.coding")
    answers = [ANSWERS[coding] for coding in codings if coding in ANSWERS]
    answers += [value for value in find(holder, "valueBoolean") if isinstance(value, bool)]
    if answers:
        return True if True in answers else answers[0]
    raise UnreadableError(say("fhir_flag"), find(holder, "valueBoolean") + find(holder, "valueString"))
