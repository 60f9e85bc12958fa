"""What all published methods share, tried on the quick ones, and the scikit-learn learners' arrays."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from breakbone_forecaster.data.panel import Frequency
from breakbone_forecaster.data.simulate import simulated_panel
from breakbone_forecaster.models import registry
from breakbone_forecaster.models.forecast import LEVELS, MEDIAN
from breakbone_forecaster.models.interface import FitOptions, Training
from breakbone_forecaster.models.papers.layout import Layout
from breakbone_forecaster.models.papers.predictors import FLAT_PREDICTORS, flatten
from breakbone_forecaster.training.papers.classical import LEARNERS
from breakbone_forecaster.training.papers.examples import collect_examples, split_by_time
from breakbone_forecaster.training.papers.job import Job
from breakbone_shared.arrays import ONE_DAY
from breakbone_shared.bundle import save_bundle
from breakbone_shared.errors import InputError

PANEL = simulated_panel(6, years=8)
SPLIT = 300


def fit(name, panel=None, horizon=4, base=None, **options):
    panels = {"simulated": panel or PANEL.first(SPLIT)}
    return registry.fit(Training(name, panels, horizon, FitOptions(**options), base))


def codes(forecast):
    return {note.code for note in forecast.notes}


@pytest.fixture(scope="module")
def bundles():
    return {name: fit(name) for name in ("svm", "mlp", "quantile-forest")}


@pytest.fixture(scope="module")
def svm(bundles):
    return registry.load(bundles["svm"])


@pytest.fixture(scope="module")
def examples():
    return collect_examples([PANEL.first(80)], Layout(Frequency.WEEK, 3, 2, "log", (), ("rt",)))


@pytest.mark.parametrize("name", ["svm", "mlp", "quantile-forest"])
def test_later_forecasts_beat_the_latest_count_and_cover_within_and_past_the_trained_horizon(bundles, name):
    model, origins = registry.load(bundles[name]), range(SPLIT, 400, 2)
    quantiles = np.stack([model.forecast(PANEL.first(origin), 12).quantiles for origin in origins])
    truth = np.stack([PANEL.cases[:, origin : origin + 12] for origin in origins])
    latest = PANEL.cases[:, np.array(origins) - 1].T[..., None]
    assert np.abs(quantiles[..., MEDIAN] - truth)[..., :4].mean() < np.abs(latest - truth)[..., :4].mean()
    low, high = np.moveaxis(quantiles[..., np.isin(LEVELS, (0.05, 0.95))], -1, 0)
    inside = (low <= truth) & (truth <= high)
    assert 0.85 < inside[..., :4].mean() < 0.96
    assert 0.82 < inside[..., 4:].mean() < 0.97


@pytest.mark.parametrize(
    ("learner", "value", "oracle"),
    [("svm", 1, SVR(gamma="auto")), ("tree", 4, DecisionTreeRegressor(max_depth=4, random_state=0))],
)
def test_saved_arrays_predict_as_scikit_learn_does(examples, learner, value, oracle):
    examples = replace(examples, targets=examples.targets[:, :1])
    job, rows = Job(Training(learner, {}, 1), *[examples] * 3), flatten(examples.windows)
    ours = FLAT_PREDICTORS[learner](LEARNERS[learner][0](job, examples, value), rows)
    np.testing.assert_allclose(
        ours.ravel(), oracle.fit(rows, examples.targets[:, 0]).predict(rows), atol=5e-3
    )


def test_nothing_learned_lies_past_a_held_out_origin(examples):
    earlier, later = split_by_time(examples)
    assert (earlier.origins + 14 * ONE_DAY).max() == later.origins.min()
    assert len(later) / len(examples) == pytest.approx(0.2, abs=0.02)


def test_a_new_disease_is_learned_from_its_outbreak_and_not_only_from_the_zeros_before(examples):
    arrival = np.unique(examples.origins)[-15]
    earlier, later = split_by_time(replace(examples, latest=examples.latest * (examples.origins >= arrival)))
    assert np.count_nonzero(earlier.latest) > np.count_nonzero(later.latest) > 0


def test_a_final_gap_is_forecast_across(svm):
    cases = PANEL.cases.copy()
    cases[:, -3:] = np.nan
    across = svm.forecast(replace(PANEL, cases=cases), 2)
    np.testing.assert_allclose(across.quantiles, svm.forecast(PANEL.first(-3), 5).quantiles[:, 3:])
    assert codes(across) == {"beyond_trained_horizon"}


def test_a_request_without_a_trained_input_is_refused_by_name(svm):
    with pytest.raises(InputError) as refusal:
        svm.forecast(replace(PANEL, covariates={}, population=None), 4)
    assert {fault.field for fault in refusal.value.faults} == {"temperature", "rainfall", "population"}
    with pytest.raises(InputError, match="by week, and these are by month"):
        svm.forecast(simulated_panel(frequency=Frequency.MONTH), 4)


def test_an_input_unknown_for_one_series_or_in_other_units_is_named(svm):
    temperature = PANEL.covariates["temperature"].copy()
    temperature[0], temperature[1] = np.nan, temperature[1] + 273
    panel = replace(PANEL, covariates={**PANEL.covariates, "temperature": temperature})
    forecast = svm.forecast(panel, 4)
    assert [(note.code, note.location) for note in forecast.notes if "temperature" in note.message] == [
        ("input_missing", PANEL.locations[0]),
        ("input_unfamiliar", PANEL.locations[1]),
    ]
    np.testing.assert_allclose(forecast.quantiles[2:], svm.forecast(PANEL, 4).quantiles[2:])
    alone = svm.forecast(panel.select(np.array([0])), 4)
    np.testing.assert_allclose(alone.quantiles, forecast.quantiles[:1], rtol=1e-5)


def test_inputs_choose_what_a_request_must_have():
    flag = np.zeros_like(PANEL.cases)
    flag[:, 100:150] = 1
    panel = replace(PANEL, covariates={**PANEL.covariates, "lockdown": flag})
    bundle = fit("tree", panel, inputs="rainfall, rt", intervention="lockdown")
    assert bundle.manifest.features == ["cases", "lockdown", "rainfall"]
    assert "rt" in registry.load(bundle).forecast(replace(panel, population=None), 1).details


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"inputs": "wind"}, "wind: not in the data; choose from coordinates"),
        ({"intervention": "rainfall"}, "column rainfall of 0 and 1"),
        ({"panel": PANEL.first(3)}, "too little history"),
    ],
)
def test_what_cannot_be_trained_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        fit("tree", **options)


@pytest.mark.parametrize("frequency", Frequency)
@pytest.mark.parametrize("scale", ["log", "count"])
def test_bare_counts_with_gaps_and_zeros_are_forecast_a_year_ahead(frequency, scale):
    panel = simulated_panel(3, 60 / frequency.periods_per_year, frequency)
    cases = np.where(np.random.default_rng(0).random(panel.cases.shape) < 0.2, np.nan, panel.cases)
    cases[0] = 0
    panel = replace(panel, cases=cases, covariates={}, population=None, coordinates=None)
    year = round(frequency.periods_per_year)
    quantiles = registry.load(fit("svm", panel, year, scale=scale)).forecast(panel, year).quantiles
    assert np.isfinite(quantiles).all()
    assert (quantiles[1:, 0, MEDIAN] > np.nanmin(cases[1:], axis=1) / 2).all()
    assert (quantiles[1:, 0, MEDIAN] < np.nanmax(cases[1:], axis=1)).all()


def test_fine_tuning_a_forest_moves_it_towards_the_new_disease(bundles):
    growing = np.tile(20 * 1.25 ** (np.arange(SPLIT) % 25), (6, 1)).round()
    zika = replace(PANEL.first(SPLIT), cases=growing, diseases=("zika",) * 6)
    base = bundles["quantile-forest"]
    before, after = (
        registry.load(bundle).forecast(zika.first(260), 4)
        for bundle in (base, fit("quantile-forest", zika, base=base))
    )
    errors = [np.abs(each.quantiles[..., MEDIAN] - growing[:, 260:264]).mean() for each in (before, after)]
    assert errors[1] < errors[0] / 2
    assert (codes(before), codes(after)) == ({"transferred"}, set())
    with pytest.raises(InputError, match="lookback: fine-tuning keeps"):
        fit("quantile-forest", zika, base=base, lookback=9)
    with pytest.raises(InputError, match="svm cannot be fine-tuned"):
        fit("svm", zika, base=bundles["svm"])


def test_a_saved_bundle_is_served_without_the_training_libraries(bundles, tmp_path):
    save_bundle(tmp_path, bundles["quantile-forest"])
    script = """
import sys
sys.modules.update(sklearn=None, tensorflow=None, keras=None)
from breakbone_forecaster.models.registry import load
from breakbone_forecaster.data.simulate import simulated_panel
from breakbone_shared.bundle import load_bundle
print(load(load_bundle(sys.argv[1])).forecast(simulated_panel(6, 8), 4).quantiles.sum())
"""
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path])
    expected = registry.load(bundles["quantile-forest"]).forecast(PANEL, 4).quantiles.sum()
    assert float(printed) == pytest.approx(expected)
