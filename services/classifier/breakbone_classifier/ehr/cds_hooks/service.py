"""The CDS Hooks service: what it announces, and its answer to a call."""

from datetime import datetime
from typing import Any, Literal, TypedDict

from pydantic import BaseModel, Field, ValidationError

from breakbone_classifier.ehr.cds_hooks.cards import Card, cards
from breakbone_classifier.ehr.cds_hooks.prefetch import TEMPLATES
from breakbone_classifier.ehr.fhir.elements import repeated_key
from breakbone_classifier.messages import say
from breakbone_classifier.triage import Triage
from breakbone_shared.errors import InputError, invalid

SERVICE_ID = "dengue-triage"


class HookContext(BaseModel):
    patient_id: str = Field(alias="patientId", min_length=1)


class HookCall(BaseModel):
    """`fhirServer` and `fhirAuthorization` are ignored: the service works from `prefetch` alone."""

    hook: Literal["patient-view"]
    hook_instance: str = Field(alias="hookInstance")
    context: HookContext
    prefetch: dict[str, Any] | None = None


class HookService(TypedDict):
    hook: str
    id: str
    title: str
    description: str
    prefetch: dict[str, str]


class Discovery(TypedDict):
    services: list[HookService]


class Cards(TypedDict):
    cards: list[Card]


def discovery() -> Discovery:
    service: HookService = {
        "hook": "patient-view",
        "id": SERVICE_ID,
        "title": say("card_source"),
        "description": say("card_service"),
        "prefetch": TEMPLATES,
    }
    return {"services": [service]}


def answer_call(triage: Triage, body: object, now: datetime) -> Cards:
    try:
        call = HookCall.model_validate(body)
    except ValidationError as error:
        raise invalid(error.errors()) from None
    faults = repeated_key(body)
    reply: Cards = {
        "cards": cards(triage, call.prefetch or {}, call.context.patient_id, now, sound=not faults)
    }
    if faults:
        raise InputError.from_faults(faults, reply)
    return reply
