"""The FHIR and CDS Hooks routes of the triage service."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, Literal

from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import BaseModel, Field, ValidationError
from typing_extensions import TypedDict

from breakbone_classifier.integrations import examples
from breakbone_classifier.integrations.cards import Card, MissingPrefetchError, cards
from breakbone_classifier.integrations.prefetch import TEMPLATES
from breakbone_classifier.integrations.questionnaire import questionnaire
from breakbone_classifier.integrations.risk_assessment import risk_assessment
from breakbone_classifier.triage import Triage
from breakbone_shared.errors import Fault, InputError, LimitError
from breakbone_shared.serving.admission import SMALL_BODY_BYTES
from breakbone_shared.serving.bodies import json_response, parse_json
from breakbone_shared.serving.lanes import Lane
from breakbone_shared.serving.openapi import schema_reference

FHIR_JSON = "application/fhir+json"
SERVICE_ID = "dengue-triage"
MAX_RECORD_BYTES = 4 * 2**20
MAX_RECORD_ELEMENTS = 200_000
LARGE_RECORDS = Lane("records", 16)
QUESTIONNAIRE = questionnaire()

router = APIRouter()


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


SERVICE: HookService = {
    "hook": "patient-view",
    "id": SERVICE_ID,
    "title": "Breakbone dengue triage",
    "description": "Urgency and the probability of dengue, for a patient with fever or a warning sign.",
    "prefetch": TEMPLATES,
}


def _resource(kind: str) -> dict[str, Any]:
    """The schema itself is FHIR's."""
    properties = {"resourceType": {"const": kind}}
    return {
        "type": "object",
        "description": f"FHIR R4 {kind}",
        "properties": properties,
        "required": [*properties],
    }


def _gives(kind: str) -> dict[str, Any]:
    return {
        "response_class": Response,
        "responses": {200: {"content": {FHIR_JSON: {"schema": _resource(kind)}}}},
    }


def _takes(schema: dict[str, Any], example: object, *media_types: str) -> dict[str, Any]:
    content = {each: {"schema": schema, "example": example} for each in (*media_types, "application/json")}
    return {"requestBody": {"required": True, "content": content}}


@router.get(
    "/v1/fhir/Questionnaire", summary="The findings as a FHIR Questionnaire", **_gives("Questionnaire")
)
async def get_questionnaire() -> Response:
    return json_response(QUESTIONNAIRE, FHIR_JSON)


@router.post(
    "/v1/fhir/RiskAssessment",
    summary="Assess a FHIR QuestionnaireResponse",
    openapi_extra=_takes(_resource("QuestionnaireResponse"), examples.RESPONSE, FHIR_JSON),
    **_gives("RiskAssessment"),
)
async def assess_response(request: Request) -> Response:
    """An unanswered item is unknown. A refusal (422) still holds the `urgency` of the valid answers."""
    return json_response(await _answer(request, risk_assessment), FHIR_JSON)


@router.get("/cds-services", response_model=Discovery, summary="CDS Hooks discovery")
async def discover() -> Response:
    return json_response({"services": [SERVICE]})


@router.post(
    f"/cds-services/{SERVICE_ID}",
    response_model=Cards,
    responses={412: {"description": "The prefetch lacks the patient, or holds nothing else."}},
    openapi_extra=_takes(schema_reference(HookCall), examples.HOOK_CALL),
    summary="CDS Hooks urgency cards",
)
async def call_service(request: Request) -> Response:
    return json_response(await _answer(request, _cards))


def _cards(triage: Triage, body: object, now: datetime) -> Cards:
    try:
        call = HookCall.model_validate(body)
        return {"cards": cards(triage, call.prefetch or {}, call.context.patient_id, now)}
    except ValidationError as error:
        faults = [Fault(each["msg"], ".".join(map(str, each["loc"])) or None) for each in error.errors()]
        raise InputError.from_faults(faults) from None
    except MissingPrefetchError as error:
        raise HTTPException(412, str(error)) from None


async def _answer(request: Request, work: Callable[[Triage, object, datetime], object]) -> object:
    body = await request.body()
    if len(body) > MAX_RECORD_BYTES or body.count(b",") > MAX_RECORD_ELEMENTS:
        raise LimitError(
            f"One patient's record may have {MAX_RECORD_BYTES:,} bytes and {MAX_RECORD_ELEMENTS:,} elements."
        )

    def answer() -> object:
        return work(request.app.state.core, parse_json(body), datetime.now(UTC))

    return answer() if len(body) <= SMALL_BODY_BYTES else await LARGE_RECORDS.run(answer)
