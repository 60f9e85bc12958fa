"""The FastAPI application that a service adds its routes to."""

from collections.abc import Callable, Sequence

from fastapi import APIRouter, FastAPI, Response
from fastapi.middleware.cors import CORSMiddleware
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import BaseModel

from breakbone_shared import __version__
from breakbone_shared.serving import metrics, openapi
from breakbone_shared.serving.access import PUBLIC_PATHS, Access
from breakbone_shared.serving.admission import Admission
from breakbone_shared.serving.bodies import json_response
from breakbone_shared.serving.lifecycle import Lifecycle
from breakbone_shared.serving.observation import Observation
from breakbone_shared.serving.problems import RETRY_SOON, answer_errors_as_problems, problem
from breakbone_shared.serving.settings import ServingSettings


def create_service_app(
    *,
    title: str,
    description: str,
    settings: ServingSettings,
    load: Callable[[], object],
    routers: Sequence[APIRouter],
    body_models: Sequence[type[BaseModel]] = (),
) -> FastAPI:
    """An app with probes, metrics, docs, keys, limits and problem+json errors around `routers`.

    `load` opens the models, checks a prediction against its known answer, and returns what routes then
    find at `request.app.state.core`. If it raises, the service never becomes ready and says why.
    Routes are `async`; work over a millisecond or two belongs in a `Lane`.
    """
    lifecycle = Lifecycle(load, settings.drain_seconds)
    app = FastAPI(
        title=title,
        description=description,
        version=__version__,
        lifespan=lifecycle.lifespan,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        # FastAPI would hand request values and exception messages to any OpenTelemetry exporter.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.settings = settings
    for router in (*routers, _probes(lifecycle)):
        app.include_router(router)
    answer_errors_as_problems(app)
    openapi.describe(app, body_models, settings.requires_keys)
    openapi.add_viewer(app)
    # The last added is the first that a request meets.
    app.add_middleware(Admission, settings=settings, lifecycle=lifecycle)
    app.add_middleware(Access, settings=settings)
    if settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.cors_origins,
            allow_methods=["GET", "POST"],
            allow_headers=["Authorization", "Content-Type", "X-API-Key", "X-Request-ID"],
            expose_headers=["Retry-After", "X-Request-ID"],
        )
    app.add_middleware(Observation, known_paths=lambda: PUBLIC_PATHS | app.openapi()["paths"].keys())
    return app


def _probes(lifecycle: Lifecycle) -> APIRouter:
    router = APIRouter(include_in_schema=False)

    @router.get("/livez")
    async def live() -> Response:
        return json_response({"status": "alive"})

    @router.get("/readyz")
    async def ready() -> Response:
        if lifecycle.unready_because:
            return problem(503, lifecycle.unready_because, headers=RETRY_SOON)
        return json_response({"status": "ready"})

    @router.get("/metrics")
    def scrape() -> Response:
        return Response(metrics.exposition(), media_type=CONTENT_TYPE_LATEST)

    return router
