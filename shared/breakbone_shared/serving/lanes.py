"""Queues for work too long for the event loop: bounded, with a deadline, and only for callers who wait."""

import asyncio
import contextvars
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Protocol

from starlette.exceptions import HTTPException
from starlette.requests import Request

from breakbone_shared.errors import LimitError
from breakbone_shared.messages import say
from breakbone_shared.serving import metrics
from breakbone_shared.serving.problems import CALLER_GONE, busy


class Runner(Protocol):
    async def run(self, work: Callable[..., Any], args: tuple[Any, ...]) -> Any:
        """The result of `work(core, *args)`, where `core` is this runner's models."""


class Thread:
    """For work that is known to be short, since a thread cannot be stopped."""

    def __init__(self, core: object) -> None:
        self.core = core
        self.executor = ThreadPoolExecutor(1)

    async def run(self, work: Callable[..., Any], args: tuple[Any, ...]) -> Any:
        context = contextvars.copy_context()
        return await asyncio.wrap_future(self.executor.submit(context.run, work, self.core, *args))


class Lane[Core]:
    """One job at a time, with room for `jobs` running or waiting. Give small and long work a lane each."""

    def __init__(self, name: str, jobs: int, runner: Runner, seconds: float) -> None:
        self.name, self.room, self.runner, self.seconds = name, jobs, runner, seconds
        self.turn = asyncio.Lock()
        self.gauge = metrics.LANE_JOBS.labels(name)
        metrics.LANE_LIMIT.labels(name).set(jobs)

    async def run[*Arguments, Result](
        self,
        request: Request,
        work: Callable[[Core, *Arguments], Result],
        *args: *Arguments,
    ) -> Result:
        """`work(core, ...)`; or at once a 503 if the lane is full. The deadline counts the wait too."""
        if not self.room:
            raise busy()
        self.room -= 1
        self.gauge.inc()
        begun: list[float] = []
        job = asyncio.create_task(self._in_turn(work, args, begun))
        gone = asyncio.create_task(_disconnection(request))
        try:
            await asyncio.wait((job, gone), timeout=self.seconds, return_when=asyncio.FIRST_COMPLETED)
            if job.done():
                result: Result = job.result()
                return result
            if gone.done():
                raise HTTPException(CALLER_GONE, say("caller_gone"))
            if begun and time.monotonic() - begun[0] > self.seconds / 2:
                raise LimitError(say("job_too_long", seconds=self.seconds))
            raise busy()
        finally:
            job.cancel()
            gone.cancel()
            del job  # Its error's traceback holds this frame.
            self.room += 1
            self.gauge.dec()

    async def _in_turn(self, work: Callable[..., Any], args: tuple[Any, ...], begun: list[float]) -> Any:
        async with self.turn:
            begun.append(time.monotonic())
            return await self.runner.run(work, args)


async def _disconnection(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
