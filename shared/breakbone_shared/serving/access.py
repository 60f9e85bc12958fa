"""API keys. Every path needs one, except the probes and the static pages."""

import hashlib
import hmac
import time

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from breakbone_shared.serving.logs import log
from breakbone_shared.serving.observation import PROBES
from breakbone_shared.serving.problems import problem
from breakbone_shared.serving.settings import KEYS_NEEDED, ServingSettings

PUBLIC_PATHS = PROBES | {"/", "/docs", "/openapi.json", "/favicon.ico"}
PUBLIC_FOLDERS = ("/static/", "/docs/")
KEY_FILE_REFRESH_SECONDS = 1


def is_public(path: str) -> bool:
    return path in PUBLIC_PATHS or path.startswith(PUBLIC_FOLDERS)


def _digest(key: str) -> bytes:
    # Digests are all one length, so a comparison does not reveal a key's.
    return hashlib.sha256(key.strip().encode()).digest()


class Access:
    def __init__(self, app: ASGIApp, settings: ServingSettings) -> None:
        self.app = app
        self.settings = settings
        self.digests: list[bytes] = []
        self.stale_at = 0.0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        guarded = scope["type"] == "http" and not is_public(scope["path"])
        await ((guarded and self._refusal(scope)) or self.app)(scope, receive, send)

    def _refusal(self, scope: Scope) -> Response | None:
        if not self.settings.requires_keys:
            # Checked on each call, since `bentoml serve --host` chooses the address without asking us.
            return None if self.settings.may_serve(scope["server"][0]) else problem(403, KEYS_NEEDED)
        headers = Headers(scope=scope)
        scheme, _, token = headers.get("authorization", "").partition(" ")
        offered = _digest(headers.get("x-api-key") or (token if scheme.lower() == "bearer" else ""))
        if sum(hmac.compare_digest(offered, digest) for digest in self._current_digests()):
            return None
        detail = "Send a valid API key as `Authorization: Bearer KEY` or `X-API-Key: KEY`."
        return problem(401, detail, headers={"WWW-Authenticate": "Bearer"})

    def _current_digests(self) -> list[bytes]:
        if time.monotonic() >= self.stale_at:
            keys = [key.get_secret_value() for key in self.settings.api_keys] + self._keys_in_file()
            self.digests = [_digest(key) for key in keys if key.strip()]
            self.stale_at = time.monotonic() + KEY_FILE_REFRESH_SECONDS
        return self.digests

    def _keys_in_file(self) -> list[str]:
        if not self.settings.api_keys_file:
            return []
        try:
            return self.settings.api_keys_file.read_text("utf-8-sig").replace(",", "\n").splitlines()
        except (OSError, UnicodeError):
            log.error("BREAKBONE_API_KEYS_FILE cannot be read, so its keys are refused")
            return []
