"""The calls over HTTP."""

import io
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import httpx

from breakbone.client.calls import Calls, Reply, Route
from breakbone.client.files import Parts, Payload
from breakbone_shared.errors import BreakboneError, Fault, InputError, LimitError, refusal
from breakbone_shared.messages import Message, say
from breakbone_shared.tables.structured import readable

LONGEST_WAIT_SECONDS = 30
_BUSY = (429, 502, 503)
_LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
_PROBLEM_MEMBERS = ("type", "title", "status", "detail", "code", "parameters", "errors")


class ServiceError(BreakboneError):
    """The service could not be reached (`status` is None), refused the key, or stayed busy."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Client(Calls):
    """Running services. They keep no state, so any call that finds one busy or restarting is tried again."""

    def __init__(
        self,
        triage_url: str = "http://127.0.0.1:3000",
        forecast_url: str = "http://127.0.0.1:3001",
        *,
        api_key: str | None = None,
        timeout: float = 120,
        retries: int = 3,
    ) -> None:
        self.triage_url, self.forecast_url, self.retries = triage_url, forecast_url, retries
        if (key := (api_key or "").strip()) and not (key.isascii() and key.isprintable()):
            raise refusal("api_key", say("client.key"))
        self._http = httpx.Client(
            headers={"Authorization": f"Bearer {key}"} if key else None,
            timeout=timeout,
            # Patients sent to this machine must not go by way of the environment's proxy.
            mounts={f"all://{host}": None for host in _LOOPBACK},
        )

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _answer(self, route: Route, parts: Parts, options: Mapping[str, Any]) -> Reply:
        base = self.triage_url if route.startswith("triage") else self.forecast_url
        url, body = f"{base.rstrip('/')}/v1/{route}", _body(route, parts)
        try:
            response = self._send(self._http.build_request("POST", url, params=options, **body))
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise ServiceError(say("client.no_answer", url=base, detail=str(error).rstrip("."))) from error
        if not response.is_success:
            raise _error_of(response)
        counts = response.headers.get("Breakbone-Notes", "").split(", ")
        return Reply(response.content, [count.partition("=")[0] for count in counts if count])

    def _send(self, request: httpx.Request) -> httpx.Response:
        for attempt in range(self.retries):
            wait = 0.25 * 2**attempt
            try:
                response = self._http.send(request)
            except httpx.NetworkError, httpx.RemoteProtocolError:
                pass
            else:
                asked = response.headers.get("Retry-After", "")
                wait = int(asked) if asked.isdecimal() else wait
                if response.status_code not in _BUSY or wait > LONGEST_WAIT_SECONDS:
                    return response
            time.sleep(min(wait, LONGEST_WAIT_SECONDS))
        return self._http.send(request)


def _body(route: Route, parts: Parts) -> dict[str, Any]:
    """One file is the whole body, and several are multipart."""
    files = [(name, each) for name, given in parts.items() for each in given]
    if len(files) > 1:
        return {"files": [(name, (_file_name(each) or name, _content(each))) for name, each in files]}
    media_type = "application/json" if route == "triage" else "application/octet-stream"
    return {"content": _content(files[0][1]), "headers": {"Content-Type": media_type}}


def _file_name(file: Payload) -> str:
    return file.name.encode(errors="replace").decode() if isinstance(file, Path) else ""


def _content(body: Payload) -> bytes:
    if isinstance(body, Path | bytes):
        return body.read_bytes() if isinstance(body, Path) else body
    buffer = io.BytesIO()
    readable(body).write_parquet(buffer)
    return buffer.getvalue()


def _error_of(response: httpx.Response) -> BreakboneError:
    status = response.status_code
    if "problem+json" not in response.headers.get("Content-Type", ""):
        return ServiceError(
            say("client.answered", host=response.url.host, status=status, reason=response.reason_phrase),
            status,
        )
    problem = response.json()
    if status not in (413, 422):
        key = {401: "key", 404: "url"}.get(status, "other")
        return ServiceError(say(f"client.refused.{key}", status=status, detail=problem["detail"]), status)
    faults = [Fault.from_document(each) for each in problem["errors"]]
    extra = {name: value for name, value in problem.items() if name not in _PROBLEM_MEMBERS}
    detail = Message(problem["detail"], problem.get("code", "faults"), problem.get("parameters", {}))
    return (LimitError if status == 413 else InputError)(detail, faults, extra)
