"""An EHR's JWT on the CDS Hooks routes."""

import json
import time
import uuid

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from breakbone_classifier.api.tokens import EhrTokens
from breakbone_shared.errors import InputError
from tests.deploy.traffic import example_bodies
from tests.servers import serving

BASE, ISSUER, HOOK = "https://triage.example.org", "https://ehr.example.org", "/cds-services/dengue-triage"
KEYS = {"ES384": ec.generate_private_key(ec.SECP384R1()), "RS384": rsa.generate_private_key(65537, 2048)}


def jwk(algorithm, key):
    return jwt.get_algorithm_by_name(algorithm).to_jwk(key, as_dict=True) | {"kid": algorithm}


def issuers_file(folder, keys):
    issuer = {"name": "general-hospital", "iss": ISSUER, "tenants": ["ward"], "keys": keys}
    (folder / "issuers.json").write_text(json.dumps({"base_url": BASE, "issuers": [issuer]}))
    return folder / "issuers.json"


def token(path="/cds-services", algorithm="ES384", key=None, kid=None, **changes):
    now = int(time.time())
    claims = {"iss": ISSUER, "aud": BASE + path, "iat": now, "exp": now + 300, "jti": uuid.uuid4().hex}
    claims = {name: value for name, value in (claims | {"tenant": "ward"} | changes).items() if value}
    key = key or KEYS.get(algorithm)
    signed = jwt.encode(claims, key and jwt.Key.load(key, algorithm), algorithm, {"kid": kid or algorithm})
    return {"Authorization": f"Bearer {signed}"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    keys = [jwk(algorithm, key.public_key()) for algorithm, key in KEYS.items()]
    path = issuers_file(tmp_path_factory.mktemp("issuers"), keys)
    with serving("classifier", {"BREAKBONE_CDS_ISSUERS_FILE": str(path)}) as server:
        yield server


@pytest.mark.parametrize("algorithm", KEYS)
def test_a_signed_call_is_answered_once_and_counted_under_its_issuer(server, algorithm):
    [(_, call), *_] = example_bodies(server.http.get("/openapi.json").json()["paths"][HOOK]["post"])
    headers = token(HOOK, algorithm)
    assert server.http.post(HOOK, json=call, headers=headers).json()["cards"]
    assert "used before" in server.http.post(HOOK, json=call, headers=headers).json()["detail"]
    assert server.http.get("/cds-services", headers=token(algorithm=algorithm)).status_code == 200
    assert server.metric("breakbone_http_requests_total", clinic="general-hospital", route=HOOK) >= 1
    assert headers["Authorization"][-20:] not in server.log()


@pytest.mark.parametrize(
    "changes",
    [
        {"path": HOOK},
        {"aud": "https://elsewhere.example.org/cds-services"},
        {"iss": "https://elsewhere.example.org"},
        {"tenant": "another"},
        {"exp": 1},
        {"exp": 2**40},
        {"iat": 2**40},
        *({claim: None} for claim in ("aud", "exp", "iat", "jti", "tenant")),
        {"jti": ["a list"]},
        {"kid": "unknown"},
        {"kid": "RS384"},
        {"key": ec.generate_private_key(ec.SECP384R1())},
        {"algorithm": "none", "kid": "ES384"},
        {"algorithm": "HS256", "kid": "ES384", "key": "a shared secret of thirty-two bytes"},
    ],
    ids=lambda changes: "-".join(changes),
)
def test_a_wrong_token_is_refused(server, changes):
    reply = server.http.get("/cds-services", headers=token(**changes))
    assert (reply.status_code, reply.json()["code"]) == (401, "wrong_token")


def test_a_token_opens_nothing_else_and_a_call_without_one_is_refused(server):
    assert server.http.get("/v1/models", headers=token("/v1/models")).status_code == 401
    for headers in ({}, {"Authorization": "Bearer a.b.c"}):
        assert server.http.get("/cds-services", headers=headers).status_code == 401


@pytest.mark.parametrize("key", [jwk("ES384", KEYS["ES384"]), {"kty": "oct", "k": "eA", "kid": "a"}, {}])
def test_only_public_keys_can_be_configured(key, tmp_path):
    with pytest.raises(InputError, match="public EC or RSA key"):
        EhrTokens().trust(issuers_file(tmp_path, [key]))
