import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.servers import serving

settings.register_profile("quick", max_examples=50, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def real_data():
    folder = Path(os.environ.get("BREAKBONE_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("real data is absent: set BREAKBONE_DATA")
    return folder


@pytest.fixture(scope="session")
def classifier_server():
    with serving("classifier") as server:
        yield server


@pytest.fixture(scope="session")
def forecaster_server():
    with serving("forecaster") as server:
        yield server
