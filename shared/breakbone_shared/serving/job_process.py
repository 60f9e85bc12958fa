"""The inside of a job process: it makes its models, then answers the jobs that arrive on standard input."""

import math
import os
import pickle
import signal
import socket
import sys
from contextvars import ContextVar
from io import BufferedIOBase
from typing import Any

from prometheus_client import values
from starlette.exceptions import HTTPException

from breakbone_shared.errors import InputError
from breakbone_shared.messages import language
from breakbone_shared.serving.logs import clinic, configure_logging, log, request_id

# What a job takes with it from its request.
CONTEXT: tuple[ContextVar[Any], ...] = (language, clinic, request_id)
# Single calls come first where the two share a core.
NICENESS = 5


def send(content: object, channel: BufferedIOBase) -> None:
    pickle.dump(content, channel, pickle.HIGHEST_PROTOCOL)
    channel.flush()


def _answer_one(core: object, seconds: float, channel: BufferedIOBase) -> None:
    work, args, context = pickle.load(channel)
    for variable, value in zip(CONTEXT, context, strict=True):
        variable.set(value)
    # The worker keeps the deadline. This ends a job whose worker has been killed.
    signal.alarm(math.ceil(seconds) + 1)
    outcome: tuple[object, Exception | None]
    try:
        outcome = work(core, *args), None
    except (InputError, HTTPException) as error:
        outcome = None, error
    except BaseException:
        log.exception("unhandled error")
        outcome = None, HTTPException(500)
    signal.alarm(0)
    send(outcome, channel)


def main(series: str) -> None:
    os.nice(NICENESS)
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        values.ValueClass = values.MultiProcessValue(lambda: series)  # type: ignore[no-untyped-call]
    channel = socket.socket(fileno=0).makefile("rwb")
    configure_logging("info")
    try:
        load, seconds = pickle.load(channel)
        core = load()
        while True:
            _answer_one(core, seconds, channel)
    except EOFError, ConnectionError:
        pass
    except Exception:
        log.exception("a job process failed")


if __name__ == "__main__":
    main(sys.argv[1])
