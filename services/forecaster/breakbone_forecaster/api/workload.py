"""Where forecasts are made: small ones on a thread, and the rest in a job process that can be stopped."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from starlette.requests import Request
from starlette.responses import Response

from breakbone_forecaster.answers import Answer, Budget, Inputs, OverBudget
from breakbone_forecaster.api import metrics
from breakbone_forecaster.api.settings import LONG_JOBS, ForecasterSettings
from breakbone_forecaster.api.uploads import Upload
from breakbone_forecaster.data.simulate import simulated_panel
from breakbone_forecaster.messages import say
from breakbone_forecaster.models.available import AvailableModels, NamedModel
from breakbone_forecaster.models.forecast import MEDIAN
from breakbone_forecaster.models.known_answer import check_known_answer
from breakbone_shared.errors import BundleError
from breakbone_shared.serving.bodies import NotedResponse, size_as_text
from breakbone_shared.serving.lanes import Lane, Thread
from breakbone_shared.serving.logs import log
from breakbone_shared.serving.metrics import announce_model
from breakbone_shared.serving.processes import Processes

type Call = Callable[[Inputs, Any, AvailableModels, Budget], Answer]
type Reply = tuple[bytes, str, Mapping[str, int]]

SMALL_TEXT_BYTES = 512 * 1024
SMALL_WORK_SECONDS = 0.3


class Workload:
    def __init__(self, bundles: Sequence[str], settings: ForecasterSettings) -> None:
        self.models = AvailableModels(bundles)
        self.budget = Budget(settings.max_work_seconds, settings.max_forecast_values)
        for choice in self.models.choices.values():
            if not choice.needs_fitting:
                _check(choice)
        processes = Processes(partial(copy, self.models), settings)
        self.small: Lane[AvailableModels] = Lane("small", 32, Thread(self.models), settings.job_seconds)
        self.long: Lane[AvailableModels] = Lane("long", LONG_JOBS, processes, settings.job_seconds)

    async def answer(self, request: Request, call: Call, files: Upload | Inputs, query: object) -> Response:
        reply = None
        if _size(files) <= SMALL_TEXT_BYTES:
            reply = await self.small.run(request, _answer_if_small, call, files, query, self.budget)
        return NotedResponse(*reply or await self.long.run(request, _answer, call, files, query, self.budget))


def _answer(
    models: AvailableModels, call: Call, files: Upload | Inputs, query: object, budget: Budget
) -> Reply:
    answer = call(_inputs(files), query, models, budget)
    metrics.count(answer)
    return answer.content, answer.media_type, answer.note_counts


def _answer_if_small(
    models: AvailableModels, call: Call, files: Upload | Inputs, query: object, budget: Budget
) -> Reply | None:
    inputs = _inputs(files)
    if _size(inputs) > SMALL_TEXT_BYTES:
        return None
    try:
        return _answer(
            models, call, inputs, query, replace(budget, seconds=min(budget.seconds, SMALL_WORK_SECONDS))
        )
    except OverBudget:
        return None


def _size(files: Upload | Inputs) -> int:
    if isinstance(files, Upload):
        return size_as_text(files.body)
    every_file = [*files.history, *files.forecasts, files.places, files.previous, files.map]
    return sum(size_as_text(file.content) for file in every_file if file and isinstance(file.content, bytes))


def _inputs(files: Upload | Inputs) -> Inputs:
    return files.inputs() if isinstance(files, Upload) else files


def _check(choice: NamedModel) -> None:
    """Every model is opened now, so that a bad bundle stops the start and no request waits for an import."""
    model = choice.as_trained
    if not choice.bundle:
        return
    if not check_known_answer(choice.name, choice.bundle, model):
        log.warning("%s has no known answer to check; train it again to give it one", choice.name)
        if choice.kind == "auto":
            _check_steady_series(choice)
    announce_model(choice.bundle.manifest.model_copy(update={"name": choice.name}))


def _check_steady_series(choice: NamedModel) -> None:
    """Whatever it was trained on, a working `auto` expects about 100 cases after years of 100 a week."""
    panel = simulated_panel(locations=1, years=3)
    steady = replace(panel, cases=np.full_like(panel.cases, 100))
    if not 50 < choice.as_trained.forecast(steady, 1).quantiles[0, 0, MEDIAN] < 200:
        raise BundleError(say("wrong_steady_answer", name=choice.name))
