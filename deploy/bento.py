"""A built Bento's entry point: `deploy.bento:classifier` or `deploy.bento:forecaster`."""

import os
import pkgutil
import sys
from pathlib import Path

SERVICES = ("classifier", "forecaster")
SOURCES = ("cli", "shared", *(f"services/{name}" for name in SERVICES))

# A Bento serves the code and bundles that it was built with, whatever else is installed.
sys.path[:0] = [str(Path(__file__).parents[1] / folder) for folder in SOURCES]
# `bentoml containerize` sets this, and the supervisor would then not replace a worker that died.
os.environ.pop("BENTOML_CONTAINERIZED", None)


def __getattr__(name):
    if name not in SERVICES:
        raise AttributeError(name)
    return pkgutil.resolve_name(f"breakbone_{name}.service:service")
