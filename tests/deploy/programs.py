"""The system programs that `.ci/system-tools` installs."""

import os
import shutil
import subprocess

import pytest

from benchmarks.common import ROOT

SEARCH_PATH = os.pathsep.join(
    map(str, [ROOT / ".tools/system/bin", ROOT / ".tools/bin", os.environ["PATH"], "/usr/sbin"])
)


def unavailable(reason):
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


def program(name):
    return shutil.which(name, path=SEARCH_PATH) or unavailable(f"{name} is absent: run .ci/system-tools")


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == 0, f"{command[-1]} ended with {done.returncode}:\n{done.stdout}{done.stderr}"
    return done.stdout
