"""A worker's life: not ready until its model answers, and refusing new work after SIGTERM."""

import asyncio
import os
import signal
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from fastapi import FastAPI

from breakbone_shared.errors import BreakboneError
from breakbone_shared.serving import metrics
from breakbone_shared.serving.logs import log

POLL_SECONDS = 0.05


class Lifecycle:
    def __init__(self, load: Callable[[], object], drain_seconds: float) -> None:
        self.load = load
        self.drain_seconds = drain_seconds
        self.unready_because: str | None = "The service is starting."
        self.open_requests = 0

    @asynccontextmanager
    async def lifespan(self, app: FastAPI) -> AsyncIterator[None]:
        self._start(app)
        tasks = [asyncio.create_task(metrics.sample_process())]
        if threading.current_thread() is threading.main_thread():
            tasks.append(asyncio.create_task(self._drain_on_sigterm()))
        yield
        for task in tasks:
            task.cancel()

    def _start(self, app: FastAPI) -> None:
        # A worker that cannot load stays up to say why; if it left, the supervisor would only restart it.
        try:
            app.state.core = self.load()
        except BreakboneError as error:
            self.unready_because = f"The model cannot be served: {error}"
            log.error(self.unready_because)
        except Exception:
            self.unready_because = "The model cannot be served; the log has the traceback."
            log.exception(self.unready_because)
        else:
            self.unready_because = None
            metrics.READY_WORKERS.set(1)
            log.info("ready")

    async def _drain_on_sigterm(self) -> None:
        """Delay the server's own shutdown, which would leave new callers waiting on an unread socket."""
        supervisor, terminated = os.getppid(), threading.Event()
        shut_down = signal.signal(signal.SIGTERM, lambda *_: terminated.set())
        # A worker whose supervisor was killed would otherwise hold the port for good.
        while not terminated.is_set() and os.getppid() == supervisor:
            await asyncio.sleep(POLL_SECONDS)
        self.unready_because = "The service is shutting down."
        metrics.READY_WORKERS.set(0)
        log.info("draining")
        await asyncio.sleep(self.drain_seconds)
        while self.open_requests:
            await asyncio.sleep(POLL_SECONDS)
        signal.signal(signal.SIGTERM, shut_down)
        signal.raise_signal(signal.SIGTERM)
