"""Which API requests get worked on: bounded in size, upload time, memory and number."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from breakbone_shared.serving import metrics
from breakbone_shared.serving.access import is_public
from breakbone_shared.serving.lifecycle import Lifecycle
from breakbone_shared.serving.problems import RETRY_SOON, problem
from breakbone_shared.serving.settings import ServingSettings

# Bodies up to this size are outside the shared memory budget, so that uploads cannot starve them.
SMALL_BODY_BYTES = 64 * 1024
FULL_BODIES_IN_MEMORY = 4
STARTS_PER_TURN = 4
# uvloop accepts one connection a turn. Idle turns let a crowd in, which a probe would otherwise wait behind.
IDLE_TURNS_WHEN_CROWDED = 24
# Without this pause, callers that retry at once would leave the worker no time for anything but refusing.
REFUSAL_PAUSE_SECONDS = 0.1


def busy() -> HTTPException:
    return HTTPException(503, "The service is at capacity. Try again shortly.", RETRY_SOON)


class Admission:
    def __init__(self, app: ASGIApp, settings: ServingSettings, lifecycle: Lifecycle) -> None:
        self.app = app
        self.settings = settings
        self.lifecycle = lifecycle
        self.in_flight = 0
        self.bytes_held = 0
        self.turnstile = asyncio.Semaphore(STARTS_PER_TURN)
        self.at_capacity = problem(503, busy().detail, headers=RETRY_SOON)
        metrics.IN_FLIGHT_LIMIT.set(settings.max_concurrent_requests)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or is_public(scope["path"]):
            await self.app(scope, receive, send)
            return
        if self._is_full():
            # Before the body, and already rendered: under overload, refusing is most of a worker's work.
            await asyncio.sleep(REFUSAL_PAUSE_SECONDS)
            await self.at_capacity(scope, receive, send)
            return
        try:
            with self._opened() as chunks:
                await self._read_body(scope, receive, chunks)
                await self._work(scope, _replay(chunks, receive), send)
        except HTTPException as error:
            await problem(error.status_code, error.detail, headers=error.headers)(scope, receive, send)

    def _is_full(self) -> bool:
        return self.in_flight >= self.settings.max_concurrent_requests

    def _idle_turns(self) -> int:
        return IDLE_TURNS_WHEN_CROWDED if 2 * self.in_flight > self.settings.max_concurrent_requests else 0

    @contextmanager
    def _opened(self) -> Iterator[list[bytes]]:
        if self.lifecycle.unready_because:
            raise HTTPException(503, self.lifecycle.unready_because, RETRY_SOON | {"Connection": "close"})
        chunks: list[bytes] = []
        self.lifecycle.open_requests += 1
        try:
            yield chunks
        finally:
            self.lifecycle.open_requests -= 1
            self.bytes_held -= sum(map(len, chunks))

    async def _read_body(self, scope: Scope, receive: Receive, chunks: list[bytes]) -> None:
        """Take the whole body before any work slot, so that a slow sender holds none."""
        self._check_size(int(dict(scope["headers"]).get(b"content-length", 0)))
        size, more, timeout = 0, True, self.settings.body_timeout_seconds
        try:
            async with asyncio.timeout(timeout):
                while more:
                    message = await receive()
                    if message["type"] == "http.disconnect":
                        raise HTTPException(400, "The connection closed before the body ended.")
                    chunks.append(message.get("body", b""))
                    size += len(chunks[-1])
                    self.bytes_held += len(chunks[-1])
                    self._check_size(size)
                    more = message.get("more_body", False)
        except TimeoutError:
            detail = f"The body did not arrive within {timeout:g} s (BREAKBONE_BODY_TIMEOUT_SECONDS)."
            raise HTTPException(408, detail, {"Connection": "close"}) from None

    def _check_size(self, size: int) -> None:
        limit = self.settings.max_body_bytes
        if size > limit:
            detail = (
                f"The body is over {limit:,} bytes (BREAKBONE_MAX_BODY_BYTES). "
                "Split it, or give the file to the `breakbone` command."
            )
            raise HTTPException(413, detail)
        if size > SMALL_BODY_BYTES and self.bytes_held > FULL_BODIES_IN_MEMORY * limit:
            raise busy()

    async def _work(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self._is_full():
            raise busy()
        self.in_flight += 1
        metrics.IN_FLIGHT.set(self.in_flight)
        try:
            # Few requests start on each turn of the event loop. The queue then forms here, where it is
            # counted, and probes and new connections never wait behind it.
            async with self.turnstile:
                for _ in range(1 + self._idle_turns()):
                    await asyncio.sleep(0)
            await self.app(scope, receive, send)
        finally:
            self.in_flight -= 1
            metrics.IN_FLIGHT.set(self.in_flight)


def _replay(chunks: list[bytes], receive: Receive) -> Receive:
    chunks[:] = [b"".join(chunks)]
    unread: list[Message] = [{"type": "http.request", "body": chunks[0]}]

    async def replayed() -> Message:
        return unread.pop() if unread else await receive()

    return replayed
