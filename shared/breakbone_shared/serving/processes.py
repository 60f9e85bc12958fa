"""Job processes: long work holds neither the worker's interpreter nor its memory, and can be stopped."""

import asyncio
import contextlib
import itertools
import os
import pickle
import signal
import socket
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import psutil

from breakbone_shared.errors import LimitError
from breakbone_shared.messages import say
from breakbone_shared.serving import job_process, metrics
from breakbone_shared.serving.settings import ServingSettings

MEMORY_POLL_SECONDS = 0.05
# A process that keeps more than this after a job is replaced, which gives its memory back.
IDLE_MIB = 512


class Processes:
    """As many as there are lanes at work, and one kept warm. Each makes its models with `load`.

    `load`, jobs and results are pickled, and pass only between a worker and its own children.
    """

    def __init__(self, load: Callable[[], object], settings: ServingSettings) -> None:
        self.setup = pickle.dumps((load, settings.job_seconds))
        self.most_mib = settings.max_job_mib
        self.numbers: set[int] = set()
        self.idle = [self._start()]

    async def run(self, work: Callable[..., Any], args: tuple[Any, ...]) -> Any:
        process = self._take()
        answer = asyncio.wrap_future(process.ask((work, args, [each.get() for each in job_process.CONTEXT])))
        try:
            while not (await asyncio.wait([answer], timeout=MEMORY_POLL_SECONDS))[0]:
                if process.mib() > self.most_mib:
                    raise LimitError(say("job_too_large", mib=self.most_mib))
        finally:
            if answer.done() and not answer.exception() and process.mib() <= IDLE_MIB:
                self.idle.append(process)
            else:
                answer.cancel()
                self._stop(process)
        result, error = answer.result()
        if error:
            raise error
        return result

    def _take(self) -> JobProcess:
        for process in [each for each in self.idle if not each.mib()]:
            self.idle.remove(process)
            self._stop(process)
        return self.idle.pop() if self.idle else self._start()

    def _start(self) -> JobProcess:
        number = next(each for each in itertools.count() if each not in self.numbers)
        self.numbers.add(number)
        return JobProcess(number, self.setup)

    def _stop(self, process: JobProcess) -> None:
        process.kill()
        self.numbers.remove(process.number)
        if not self.numbers:
            self.idle.append(self._start())


class JobProcess:
    """A thread does the talking, so that large bodies and replies never hold up the event loop."""

    def __init__(self, number: int, setup: bytes) -> None:
        self.number = number
        ours, theirs = socket.socketpair()
        # A successor takes over its metrics file, so that stopped jobs leave no files behind.
        series = f"job{number}_{os.getpid()}"
        # The supervisor signals every descendant, but a job must outlast the worker's draining.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM, signal.SIGINT})
        try:
            with ours, theirs:
                self.channel = ours.makefile("rwb")
                self.process = psutil.Popen(
                    [sys.executable, "-P", "-m", job_process.__name__, series],
                    stdin=theirs.fileno(),
                    # A native library's last words could quote its input.
                    stderr=subprocess.DEVNULL,
                    env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                )
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        metrics.PROCESSES.add(self.process)
        self.thread = ThreadPoolExecutor(1)
        self.thread.submit(self.channel.write, setup)
        self.thread.submit(self.channel.flush)

    def ask(self, job: object) -> Future[tuple[Any, Exception | None]]:
        return self.thread.submit(self._exchange, job)

    def _exchange(self, job: object) -> tuple[Any, Exception | None]:
        job_process.send(job, self.channel)
        outcome: tuple[Any, Exception | None] = pickle.load(self.channel)
        return outcome

    def mib(self) -> float:
        """Its resident memory, which is 0 once it has ended."""
        try:
            return self.process.memory_info().rss / 2**20
        except psutil.Error:
            return 0

    def kill(self) -> None:
        with contextlib.suppress(psutil.Error):
            self.process.kill()
        metrics.PROCESSES.discard(self.process)
        self.thread.submit(self.process.wait)
        self.thread.submit(self.channel.close)
        self.thread.shutdown(wait=False)
