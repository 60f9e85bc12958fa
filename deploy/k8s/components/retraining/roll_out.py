"""Roll the forecaster onto a bundle: its version in the pod template restarts the pods only if it is new."""

import json
import os
import ssl
import sys
from pathlib import Path

import httpx

ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")


def roll_out(deployment, version):
    server = httpx.URL(
        scheme="https",
        host=os.environ["KUBERNETES_SERVICE_HOST"],
        port=int(os.environ["KUBERNETES_SERVICE_PORT"]),
        path=f"/apis/apps/v1/namespaces/{(ACCOUNT / 'namespace').read_text()}/deployments/{deployment}",
    )
    httpx.patch(
        server,
        json={"spec": {"template": {"metadata": {"annotations": {"breakbone/bundle": version}}}}},
        headers={
            "Authorization": f"Bearer {(ACCOUNT / 'token').read_text()}",
            "Content-Type": "application/merge-patch+json",
        },
        verify=ssl.create_default_context(cafile=ACCOUNT / "ca.crt"),
        timeout=30,
    ).raise_for_status()
    print(f"{deployment} is set to bundle {version}")


if __name__ == "__main__":
    manifest = Path(sys.argv[2]) / "manifest.json"
    if manifest.exists():
        roll_out(sys.argv[1], json.loads(manifest.read_bytes())["version"])
    else:
        print("No bundle has been promoted yet")
