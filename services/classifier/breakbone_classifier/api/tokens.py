"""The signed JWT with which an EHR calls CDS Hooks, checked against issuers and keys that the operator gave.

A token's `jku` is never followed: nothing that a caller names is fetched.
"""

import heapq
import time
from pathlib import Path
from typing import Any

import jwt
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from breakbone_classifier.messages import say
from breakbone_shared.errors import invalid, refusal
from breakbone_shared.serving.access import unauthorised
from breakbone_shared.serving.settings import CLINIC_NAME

SETTING = "BREAKBONE_CDS_ISSUERS_FILE"
# CDS Hooks forbids `none` and shared secrets.
ALGORITHMS = [f"{family}{bits}" for family in ("ES", "RS", "PS") for bits in (256, 384, 512)]
CLAIMS = ["iss", "aud", "exp", "iat", "jti"]
CLOCK_SKEW_SECONDS = 30
LONGEST_LIFE_SECONDS = 3600


class Issuer(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str = Field(pattern=f"^{CLINIC_NAME}$")
    iss: str
    keys: list[dict[str, Any]] = Field(min_length=1)
    tenants: list[str] | None = None


class Trust(BaseModel):
    """`base_url` is where EHRs reach the service. A request's own Host header would prove nothing."""

    model_config = ConfigDict(extra="forbid")

    base_url: str = Field(pattern="^https?://")
    issuers: list[Issuer]


class EhrTokens:
    def __init__(self) -> None:
        self.base_url = ""
        self.keys: dict[tuple[str, str], tuple[Issuer, Any]] = {}
        self.used: set[tuple[str, str]] = set()
        self.expiries: list[tuple[float, tuple[str, str]]] = []

    def trust(self, path: Path) -> None:
        try:
            trust = Trust.model_validate_json(path.read_bytes())
        except ValidationError as error:
            raise invalid(error.errors(), lambda place: f"{SETTING} {place}".strip()) from None
        self.base_url = trust.base_url.rstrip("/")
        for issuer in trust.issuers:
            for key in issuer.keys:
                try:
                    if key["kty"] not in ("EC", "RSA") or "d" in key:
                        raise KeyError
                    self.keys[issuer.iss, key["kid"]] = issuer, jwt.PyJWK(key).key
                except KeyError, TypeError, ValueError, jwt.PyJWTError:
                    raise refusal(SETTING, say("unusable_issuer_key", name=issuer.name)) from None

    def __call__(self, path: str, token: str) -> str | None:
        """The issuer's name. A token opens only the CDS Hooks path that it was made for, and only once."""
        if not (self.keys and path.startswith("/cds-services") and token.count(".") == 2):
            return None
        try:
            return self._verify(token, self.base_url + path).name
        except (jwt.PyJWTError, TypeError, ValueError, OverflowError, RecursionError) as error:
            raise unauthorised(say("wrong_token.invalid", reason=str(error))) from None

    def _verify(self, token: str, audience: str) -> Issuer:
        claimed = jwt.decode_complete(token, options={"verify_signature": False})
        signer = claimed["payload"].get("iss"), claimed["header"].get("kid")
        if signer not in self.keys:
            raise unauthorised(say("wrong_token.issuer"))
        issuer, public = self.keys[signer]
        key = jwt.Key.load(public, claimed["header"].get("alg"))
        claims = jwt.decode(
            token, key, ALGORITHMS, {"require": CLAIMS}, audience=audience, leeway=CLOCK_SKEW_SECONDS
        )
        if issuer.tenants is not None and claims.get("tenant") not in issuer.tenants:
            raise unauthorised(say("wrong_token.issuer"))
        self._use_once((issuer.iss, claims["jti"]), float(claims["exp"]) + CLOCK_SKEW_SECONDS)
        return issuer

    def _use_once(self, identity: tuple[str, str], expiry: float) -> None:
        now = time.time()
        while self.expiries and self.expiries[0][0] < now:
            self.used.remove(heapq.heappop(self.expiries)[1])
        if expiry > now + LONGEST_LIFE_SECONDS + 2 * CLOCK_SKEW_SECONDS:
            raise unauthorised(say("wrong_token.life", seconds=LONGEST_LIFE_SECONDS))
        if identity in self.used:
            raise unauthorised(say("wrong_token.used"))
        self.used.add(identity)
        heapq.heappush(self.expiries, (expiry, identity))
