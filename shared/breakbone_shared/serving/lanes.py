"""Threads for work too long for the event loop, with a bounded queue."""

import asyncio
import contextvars
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import ParamSpec, TypeVar

from breakbone_shared.serving import metrics
from breakbone_shared.serving.admission import busy

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


class Lane:
    """One thread, with room for `jobs` running or waiting. Give small and long work a lane each."""

    def __init__(self, name: str, jobs: int) -> None:
        self.room = jobs
        self.thread = ThreadPoolExecutor(1, thread_name_prefix=name)
        self.gauge = metrics.LANE_JOBS.labels(name)
        metrics.LANE_LIMIT.labels(name).set(jobs)

    async def run(
        self, work: Callable[Parameters, Result], *args: Parameters.args, **kwargs: Parameters.kwargs
    ) -> Result:
        """The result of `work`; or at once a 503 with Retry-After, if the lane is full."""
        if not self.room:
            raise busy()
        self.room -= 1
        try:
            with self.gauge.track_inprogress():
                job = partial(contextvars.copy_context().run, partial(work, *args, **kwargs))
                return await asyncio.get_running_loop().run_in_executor(self.thread, job)
        finally:
            self.room += 1
