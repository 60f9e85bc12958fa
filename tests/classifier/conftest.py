import pytest

from breakbone_classifier.triage import Triage


@pytest.fixture(scope="session")
def triage():
    return Triage()
