"""The calls in this process, over the services' own cores."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import orjson
from pydantic import BaseModel, ConfigDict, ValidationError

from breakbone.client.calls import Calls, Reply, Route
from breakbone.client.files import Parts, Payload
from breakbone_classifier.batches import BatchOptions, answer_batch
from breakbone_classifier.explain.explanations import Explainer
from breakbone_classifier.triage import Triage
from breakbone_forecaster import answers
from breakbone_forecaster.models.available import AvailableModels
from breakbone_forecaster.models.parallel import workers
from breakbone_forecaster.pipeline.options import Language, WorkerOptions
from breakbone_shared.errors import InputError, invalid, refusal
from breakbone_shared.messages import ENGLISH, say, speaking


class _Speech(BaseModel):
    lang: Language = ENGLISH


class _TriageOptions(_Speech):
    model_config = ConfigDict(extra="forbid")

    explainer: list[Explainer] = []


class Local(Calls):
    """No server, and no budget on the work. Each service's models load on first use."""

    def __init__(
        self,
        *,
        classifier_bundle: str | Path | None = None,
        pretest_probability: float | None = None,
        forecaster_bundles: Sequence[str | Path] = (),
    ) -> None:
        self.classifier_bundle = classifier_bundle
        self.pretest_probability = pretest_probability
        one = isinstance(forecaster_bundles, str | Path)
        self.forecaster_bundles = [forecaster_bundles] if one else forecaster_bundles or ()

    @cached_property
    def _triage(self) -> Triage:
        return Triage(self.classifier_bundle, self.pretest_probability)

    @cached_property
    def _models(self) -> AvailableModels:
        return AvailableModels(list(map(str, self.forecaster_bundles)))

    def _answer(self, route: Route, parts: Parts, options: Mapping[str, Any]) -> Reply:
        with speaking(_validated(_Speech, options).lang):
            try:
                if route == "triage":
                    return self._assess(parts["patient"][0], _validated(_TriageOptions, options))
                if route == "triage/batch":
                    return self._batch(parts["patients"][0], _without(options, {"lang"}))
                return self._of_forecaster(route, parts, options)
            except OSError as error:
                if error.filename is None:
                    raise
                raise InputError(
                    say("client.unreadable", path=error.filename, detail=error.strerror)
                ) from None

    def _batch(self, patients: Payload, options: Mapping[str, Any]) -> Reply:
        batch = answer_batch(self._triage, patients, _validated(BatchOptions, options))
        return Reply(batch.content, list(dict.fromkeys(note.code for note in batch.notes)))

    def _assess(self, body: Payload, options: _TriageOptions) -> Reply:
        patient = orjson.loads(body) if isinstance(body, bytes) else body
        if not isinstance(patient, dict):
            raise refusal("patient", say("client.not_a_patient"))
        return Reply(orjson.dumps(self._triage.assess(patient, explainers=options.explainer)))

    def _of_forecaster(self, route: str, parts: Parts, options: Mapping[str, Any]) -> Reply:
        call = answers.CALLS[route]
        query = _validated(call.query, _without(options, set(WorkerOptions.model_fields)))
        spread = _validated(WorkerOptions, options)
        files = [(part, answers.File.of(each)) for part, given in parts.items() for each in given]
        inputs = answers.Inputs.from_parts(files, call.parts)
        with workers(spread.jobs or (None if spread.dask else 1), spread.dask):
            answer = call.answer(inputs, query, self._models, None)
        return Reply(answer.content, list(answer.note_counts))


def _without(options: Mapping[str, Any], names: set[str]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name not in names}


def _validated[Options: BaseModel](model: type[Options], values: Mapping[str, Any]) -> Options:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise invalid(error.errors()) from None
