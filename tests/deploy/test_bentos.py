import os
import sys
from pathlib import Path

import pytest

from benchmarks.common import ROOT
from tests.deploy.programs import output_of, program
from tests.deploy.traffic import SERVICES, send_examples
from tests.servers import free_port, running


@pytest.mark.parametrize("service", SERVICES)
def test_a_built_bento_serves_from_its_own_files_and_requirements(service, tmp_path):
    env = {"BENTOML_HOME": str(tmp_path / "home"), "BENTOML_DO_NOT_TRACK": "true"}
    build = [
        sys.executable,
        "-m",
        "bentoml",
        "build",
        "-f",
        f"services/{service}/bentofile.yaml",
        "--version=test",
    ]
    output_of(*build, cwd=ROOT, env=os.environ | env)
    requirements = Path(env["BENTOML_HOME"], f"bentos/breakbone-{service}/test/env/python/requirements.txt")
    # The name is not ours on any package index.
    assert "breakbone" not in requirements.read_text()

    python, port = tmp_path / "clean/bin/python", free_port()
    output_of(program("uv"), "venv", f"--python={sys.executable}", python.parents[1])
    output_of(program("uv"), "pip", "install", f"--python={python}", f"--requirements={requirements}")
    serve = [python, "-m", "bentoml", "serve", f"breakbone-{service}:test", f"--port={port}"]
    with running(serve, port, env, cwd=tmp_path) as server:
        assert {reply.status_code for reply in send_examples(server.http)} == {200}
        assert server.http.get("/").is_success
        listening = {
            each.laddr.ip for each in server.workers()[0].net_connections() if each.status == "LISTEN"
        }
        assert listening == {"127.0.0.1"}
