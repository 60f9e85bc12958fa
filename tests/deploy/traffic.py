"""Requests for every route, taken from a service's own OpenAPI document."""

import subprocess
import sys
import tempfile

SERVICES = ("classifier", "forecaster")
CHECKS = (
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
)


def operations(spec):
    return [
        (method, path, operation)
        for path, item in spec["paths"].items()
        for method, operation in item.items()
    ]


def example_bodies(operation):
    """(media type, body) for each example."""
    for media_type, content in operation.get("requestBody", {}).get("content", {}).items():
        if "example" in content:
            yield media_type, content["example"]
        for example in content.get("examples", {}).values():
            yield media_type, example["value"]


def send(http, method, path, media_type=None, body=None, headers=None, **options):
    content = {"content" if isinstance(body, str | bytes) else "json": body}
    headers = ({"Content-Type": media_type} if media_type else {}) | (headers or {})
    return http.request(method, path, headers=headers, **content, **options)


def send_examples(http, **options):
    """The reply to each example, and to each route that takes no body."""
    return [
        send(http, method, path, media_type, body, **options)
        for method, path, operation in operations(http.get("/openapi.json").json())
        for media_type, body in (example_bodies(operation) if "requestBody" in operation else [(None, None)])
    ]


def run_schemathesis(server, phases, examples):
    """Generated requests, valid and not. It fails on a 5xx, or on a reply that is off its schema."""
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json"]
    options = [f"--checks={','.join(CHECKS)}", f"--phases={phases}", f"--max-examples={examples}", "--seed=1"]
    with tempfile.TemporaryDirectory() as folder:
        return subprocess.run([*command, *options, "--no-color"], cwd=folder, capture_output=True, text=True)
