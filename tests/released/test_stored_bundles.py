"""Bundles of format 1 still open and give the answers that release 0.1.0 gave with them.

That release trained each on simulated data and wrote the expected files. Never write either again.
"""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from breakbone import Local
from breakbone_forecaster.data.reading import read_panel
from breakbone_forecaster.models.available import AvailableModels, open_bundle
from breakbone_forecaster.models.forecast import LEVELS

HERE = Path(__file__).parent
HISTORY = HERE / "simulated_history.csv"
FORECASTS = pl.read_csv(HERE / "expected_forecasts.csv")
STORED_LEVELS = ["0.025", "0.25", "0.5", "0.75", "0.975"]
FORECASTERS = sorted({folder.name for folder in (HERE / "bundles").iterdir()} - {"triage"})
# Whole cases can round the other way on another processor.
TOLERANCES = {"auto": {"abs": 1}, "arima": {"rel": 0.01}}


def expected(bundle, levels):
    values = FORECASTS.filter(bundle=bundle).select(levels).to_numpy()
    return pytest.approx(values, **TOLERANCES.get(bundle, {"rel": 1e-3, "abs": 0.01}))


def served(bundle, levels):
    reply = Local().forecast_reply(HISTORY, model=str(HERE / "bundles" / bundle), incomplete=0)
    periods = [period for series in reply["forecasts"] for period in series["periods"]]
    return np.array([[period["quantiles"][level] for level in levels] for period in periods])


@pytest.mark.parametrize("bundle", FORECASTERS)
def test_a_stored_forecaster_gives_its_quantiles(bundle):
    model = open_bundle(str(HERE / "bundles" / bundle)).as_trained
    quantiles = model.forecast(read_panel(HISTORY), 4).quantiles
    stored = np.isin(LEVELS, list(map(float, STORED_LEVELS)))
    assert quantiles.reshape(-1, len(LEVELS))[:, stored] == expected(bundle, STORED_LEVELS)


@pytest.mark.parametrize("bundle", FORECASTERS)
def test_a_stored_forecaster_is_served_with_its_medians(bundle):
    assert served(bundle, ["0.5"]) == expected(bundle, ["0.5"])


def test_a_stored_auto_is_budgeted_for_its_longer_replays():
    stored, panel = open_bundle(str(HERE / "bundles" / "auto")).model, read_panel(HISTORY)
    assert stored.cost(panel, 4) > AvailableModels().choose("auto").model.cost(panel, 4)


def test_a_stored_auto_is_served_with_its_intervals():
    assert served("auto", STORED_LEVELS) == expected("auto", STORED_LEVELS)


@pytest.mark.parametrize("case", json.loads((HERE / "expected_triage.json").read_text()))
def test_a_stored_classifier_of_two_stages_gives_its_answers(case):
    reply = Local(classifier_bundle=HERE / "bundles" / "triage").triage(case["patient"])
    assert reply["probability"] == pytest.approx(case["probability"], abs=1e-4)
    assert reply["explanation"]["contributions"] == pytest.approx(case["contributions"], abs=0.005)
