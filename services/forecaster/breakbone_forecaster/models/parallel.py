"""Spreading independent fits over cores or a Dask cluster, and showing progress, where asked to."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import Context, ContextVar
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any

from joblib import Parallel, delayed, parallel_config
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from breakbone_forecaster.messages import say
from breakbone_shared.errors import BreakboneError

# Shorter work is done before new processes would have started.
WORTH_PROCESSES_SECONDS = 4.0


@dataclass(frozen=True)
class _Workers:
    jobs: int = 1
    least_seconds: float = WORTH_PROCESSES_SECONDS
    show_progress: bool = False


_WORKERS = ContextVar("workers", default=_Workers())  # noqa: B039 (it is frozen)


@contextmanager
def workers(jobs: int | None = None, dask: str | None = None, show_progress: bool = False) -> Iterator[None]:
    """Within this, `spread` uses `jobs` processes, or the Dask scheduler at an address.

    With neither, it uses every core for work that is long enough to gain by it.
    """
    with ExitStack() as stack:
        if dask:
            stack.enter_context(_dask_client(dask))
            stack.enter_context(parallel_config(backend="dask"))
        least_seconds = 0 if jobs or dask else WORTH_PROCESSES_SECONDS
        stack.callback(_WORKERS.reset, _WORKERS.set(_Workers(jobs or -1, least_seconds, show_progress)))
        yield


def spread[Result](
    work: Callable[..., Result], tasks: Sequence[tuple[Any, ...]], seconds: float, label: str
) -> list[Result]:
    """`work(*task)` for each task, in order. `seconds` is the estimated cost of them all."""
    if len(tasks) == 1:
        return [work(*tasks[0])]
    chosen = _WORKERS.get()
    if chosen.jobs == 1 or seconds < chosen.least_seconds:
        # In an empty context, as in a worker, so that work within the work is not spread again.
        results = (Context().run(work, *task) for task in tasks)
    else:
        results = Parallel(chosen.jobs, return_as="generator")(delayed(work)(*task) for task in tasks)
    return list(tqdm(results, label, total=len(tasks), disable=None) if chosen.show_progress else results)


def in_threads[Task, Result](work: Callable[[Task], Result], tasks: Sequence[Task]) -> list[Result]:
    """For work on small matrices that is mostly outside Python, where BLAS's own threads only spin."""
    with _thread_pools().limit(limits=1):
        if len(tasks) == 1:
            return [work(tasks[0])]
        return list(Parallel(_WORKERS.get().jobs, backend="threading")(map(delayed(work), tasks)))


@cache
def _thread_pools() -> ThreadpoolController:
    """Finding them takes milliseconds."""
    return ThreadpoolController()


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """A callback that takes the steps done and the steps in all."""
    with tqdm(desc=label, disable=None if _WORKERS.get().show_progress else True) as bar:

        def report(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield report


def _dask_client(address: str) -> Any:
    try:
        distributed = import_module("distributed")
    except ModuleNotFoundError as error:
        raise BreakboneError(say("dask.missing")) from error
    try:
        return distributed.Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise BreakboneError(say("dask.silent", address=address, cause=str(error))) from error
