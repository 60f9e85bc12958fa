"""An HTTP load generator for loopback, light enough to share two cores with the server."""

import asyncio
import itertools
import re
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np
import uvloop

NO_REPLY = 0
REPLY_TIMEOUT_SECONDS = 60
CONTENT_LENGTH = re.compile(rb"content-length: *(\d+)")


def http_request(path, body=None, content_type="application/json"):
    head = f"{'GET' if body is None else 'POST'} {path} HTTP/1.1\r\nHost: localhost\r\n"
    return f"{head}Content-Type: {content_type}\r\nContent-Length: {len(body or b'')}\r\n\r\n".encode() + (
        body or b""
    )


@dataclass
class Outcome:
    """`latencies` holds seconds by status; a broken or silent connection has status `NO_REPLY`."""

    seconds: float = 0.0
    latencies: dict = field(default_factory=lambda: defaultdict(list))
    with_retry_after: int = 0
    # Also by status: from sending to the reply, whenever the request was due.
    waits: dict = field(default_factory=lambda: defaultdict(list))

    @property
    def statuses(self):
        return Counter({status: len(values) for status, values in self.latencies.items()})

    @property
    def per_second(self):
        return self.statuses[200] / self.seconds

    def milliseconds(self, percentile, status=200):
        return 1000 * float(np.percentile(self.latencies[status], percentile))

    def median_wait_ms(self, status):
        return 1000 * float(np.median(self.waits[status])) if status in self.waits else None


async def _exchange(connection, request):
    reader, writer = connection
    writer.write(request)
    head = (await reader.readuntil(b"\r\n\r\n")).lower()
    await reader.readexactly(int(CONTENT_LENGTH.search(head)[1]))
    return head


async def _caller(port, schedule, outcome):
    connection = None
    for due, request in schedule:
        if (early := due - time.perf_counter()) > 0:
            await asyncio.sleep(early)
            due = time.perf_counter()
        sent = time.perf_counter()
        try:
            async with asyncio.timeout(REPLY_TIMEOUT_SECONDS):
                connection = connection or await asyncio.open_connection("127.0.0.1", port)
                head = await _exchange(connection, request)
        except OSError, asyncio.IncompleteReadError:
            head = b"http/1.1 000 connection: close"
        status, answered = int(head[9:12]), time.perf_counter()
        outcome.latencies[status].append(answered - due)
        outcome.waits[status].append(answered - sent)
        outcome.with_retry_after += b"retry-after:" in head
        if connection and b"connection: close" in head:
            connection[1].close()
            connection = None
    if connection:
        connection[1].close()


def drive(port, requests, *, seconds, connections=16, rate=None, total=None, stop=None):
    """Send `requests` in a cycle for `seconds`, until `total` are sent, or until the event `stop` is set.

    With a `rate` a second, a late request's latency counts from when it was due, so a stall is not hidden.
    """
    outcome, started = Outcome(), time.perf_counter()

    def schedule():
        for number, request in enumerate(itertools.islice(itertools.cycle(requests), total)):
            now = time.perf_counter()
            due = started + number / rate if rate else now
            if max(due, now) >= started + seconds or (stop and stop.is_set()):
                return
            yield due, request

    async def run(shared):
        await asyncio.gather(*(_caller(port, shared, outcome) for _ in range(connections)))

    uvloop.run(run(schedule()))
    outcome.seconds = time.perf_counter() - started
    return outcome
