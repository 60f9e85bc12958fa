"""A Breakbone app as a BentoML service: BentoML builds it, supervises its workers and runs its lifespan."""

import atexit
import gc
import pkgutil
import shutil
import sys
import tempfile
from typing import Any

import bentoml
from _bentoml_impl.server import serve_http
from bentoml._internal.configuration.containers import BentoMLContainer
from starlette.types import ASGIApp, Receive, Scope, Send

from breakbone_shared.serving.logs import configure_logging, log
from breakbone_shared.serving.settings import ServingSettings

WORKER_ENVIRONMENT = {
    # Workers give the parallelism; BLAS threads on top of them would only contend.
    "OPENBLAS_NUM_THREADS": "1",
    # Otherwise each thread keeps its own high-water mark of freed memory.
    "MALLOC_ARENA_MAX": "2",
    # Left to adapt, glibc would keep the buffers of the largest request for good.
    "MALLOC_MMAP_THRESHOLD_": str(2**20),
    "MALLOC_TRIM_THRESHOLD_": str(2**22),
}
# While a lane's thread computes, the event loop waits this long for the interpreter after each system call.
SWITCH_INTERVAL_SECONDS = 0.0002
# Longer than the 60 s for which proxies reuse a connection, so that it never closes under a request.
KEEP_ALIVE_SECONDS = 75


class KitService(bentoml.Service[Any]):  # type: ignore[misc]
    def to_asgi(self, is_main: bool = True) -> ASGIApp:
        """Send HTTP straight to the app, past BentoML's own pages, logs, metrics and error formats."""
        configure_logging(ServingSettings.from_environment().log_level)
        app: ASGIApp = pkgutil.resolve_name(self.inner.app_factory)()
        self.mount_asgi_app(app)
        lifespan = super().to_asgi(is_main)
        sys.setswitchinterval(SWITCH_INTERVAL_SECONDS)
        # Imported modules live for good; scanning them would pause requests at each full collection.
        gc.freeze()

        async def dispatch(scope: Scope, receive: Receive, send: Send) -> None:
            await (lifespan if scope["type"] == "lifespan" else app)(scope, receive, send)

        return dispatch


def kit_service(name: str, description: str, app_factory: str) -> bentoml.Service[Any]:
    """`app_factory` is `module:function`: named, not imported, so that the supervisor stays small."""
    if bentoml.server_context.worker_index is None:
        # BentoML's default is one folder for all services, which each of them wipes as it starts.
        metrics_folder = tempfile.mkdtemp(prefix="breakbone-metrics-")
        atexit.register(shutil.rmtree, metrics_folder, ignore_errors=True)
        BentoMLContainer.prometheus_multiproc_dir.set(metrics_folder)
    service: bentoml.Service[Any] = bentoml.service(
        name=name,
        description=description,
        service_class=KitService,
        workers=ServingSettings.from_environment().workers,
        http={"host": "127.0.0.1"},
        metrics={"enabled": False},
        envs=[{"name": variable, "value": value} for variable, value in WORKER_ENVIRONMENT.items()],
    )(type("Worker", (), {"app_factory": app_factory}))
    return service


def serve(service_path: str, host: str, port: int) -> None:
    """Supervise the workers of the service at `module:attribute` until SIGTERM or SIGINT."""
    configure_logging(ServingSettings.from_environment().log_level)
    pkgutil.resolve_name(service_path).inject_config()
    address = f"[{host}]" if ":" in host else host
    log.info("serving %s at http://%s:%d", service_path.partition(".")[0], address, port)
    serve_http(service_path, host=host, port=port, timeout_keep_alive=KEEP_ALIVE_SECONDS)
