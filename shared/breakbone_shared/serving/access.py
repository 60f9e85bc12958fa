"""Who is calling. Every path needs a key, except the probes, the pages and the API's description."""

import hashlib
import re
import time
from collections.abc import Callable

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Receive, Scope, Send

from breakbone_shared.messages import Message, say
from breakbone_shared.serving.logs import clinic, log
from breakbone_shared.serving.settings import CLINIC_NAME, ServingSettings

PROBES = frozenset({"/livez", "/healthz", "/readyz", "/metrics"})
PUBLIC_PATHS = PROBES | {"/", "/docs", "/openapi.json", "/schema.json", "/favicon.ico"}
PUBLIC_FOLDERS = ("/static/", "/static_content/", "/docs/")
KEY_FILE_REFRESH_SECONDS = 1
UNNAMED = "unnamed"
# The padding at the end of a Base64 key does not make a name of it.
NAMED_KEY = re.compile(rf"({CLINIC_NAME})\s*=\s*([^=\s].*)")

# From a path and a bearer token that is no key: the caller's name, or None for a token of another kind.
type TokenCheck = Callable[[str, str], str | None]


def is_public(path: str) -> bool:
    return path in PUBLIC_PATHS or path.startswith(PUBLIC_FOLDERS)


def unauthorised(message: Message) -> HTTPException:
    return HTTPException(401, message, {"WWW-Authenticate": "Bearer"})


def _digest(key: str) -> bytes:
    # The time that it takes to look up a digest says nothing about the key behind it.
    return hashlib.sha256(key.strip().encode()).digest()


class Access:
    def __init__(self, app: ASGIApp, settings: ServingSettings, check_token: TokenCheck | None) -> None:
        self.app = app
        self.settings = settings
        self.check_token = check_token
        self.names: dict[bytes, str] = {}
        self.stale_at = 0.0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not is_public(scope["path"]):
            clinic.set(self._caller(scope))
        await self.app(scope, receive, send)

    def _caller(self, scope: Scope) -> str:
        if not self.settings.requires_keys:
            # Checked on each call, since `bentoml serve --host` chooses the address without asking us.
            if not self.settings.may_serve(scope["server"][0]):
                raise HTTPException(403, say("keys_needed"))
            return UNNAMED
        headers = Headers(scope=scope)
        scheme, _, token = headers.get("authorization", "").partition(" ")
        token = token.strip() if scheme.lower() == "bearer" else ""
        name = self._current_names().get(_digest(headers.get("x-api-key") or token))
        if name := name or (self.check_token and self.check_token(scope["path"], token)):
            return name
        raise unauthorised(say("wrong_key"))

    def _current_names(self) -> dict[bytes, str]:
        if time.monotonic() >= self.stale_at:
            entries = [key.get_secret_value() for key in self.settings.api_keys] + self._entries_in_file()
            self.names = {}
            for entry in filter(None, map(str.strip, entries)):
                name, key = named.groups() if (named := NAMED_KEY.fullmatch(entry)) else (UNNAMED, entry)
                self.names[_digest(key)] = name
            self.stale_at = time.monotonic() + KEY_FILE_REFRESH_SECONDS
        return self.names

    def _entries_in_file(self) -> list[str]:
        if not self.settings.api_keys_file:
            return []
        try:
            return self.settings.api_keys_file.read_text("utf-8-sig").replace(",", "\n").splitlines()
        except OSError, UnicodeError:
            log.error("BREAKBONE_API_KEYS_FILE cannot be read, so its keys are refused")
            return []
