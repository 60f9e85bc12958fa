from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from breakbone_forecaster.data.panel import Frequency
from breakbone_forecaster.data.simulate import simulated_panel
from breakbone_forecaster.evaluation.scores import weighted_interval_score
from breakbone_forecaster.models import registry
from breakbone_forecaster.models.auto.history import History
from breakbone_forecaster.models.auto.model import NETWORK_FILE, REPLAY_FILE
from breakbone_forecaster.models.auto.nowcaster import NOWCAST_FILE
from breakbone_forecaster.models.auto.recent_inputs import INPUT_SHAPES
from breakbone_forecaster.models.interface import FitOptions, Training
from breakbone_forecaster.training.auto import fine_tuning, nowcasting, reporting, variations
from breakbone_forecaster.training.auto.examples import gathered
from breakbone_forecaster.training.auto.network import build_network, bundle_files, restore_networks
from breakbone_shared.bundle import load_bundle
from breakbone_shared.errors import InputError
from breakbone_shared.inference import open_network
from breakbone_shared.training import keras

SHIPPED = load_bundle(registry.SHIPPED_BUNDLES / "auto")


def test_the_served_graph_is_the_keras_network():
    panel = simulated_panel()
    history = History(panel.cases, panel.dates, panel.frequency)
    inputs = history.windows(np.arange(4), np.array([3, 90, 200, 400]), np.array([1, 8, 60])).inputs
    served = open_network(SHIPPED.files[NETWORK_FILE]).run(["quantiles"], inputs)[0]
    trained = [network(list(inputs.values()))[0] for network in restore_networks(SHIPPED.files)]
    np.testing.assert_allclose(served, np.mean(trained, axis=0), atol=1e-4)
    replayed = open_network(SHIPPED.files[REPLAY_FILE]).run(["quantiles"], inputs)[0]
    np.testing.assert_allclose(replayed, trained[0], atol=1e-4)


def test_fine_tuning_improves_a_poor_network_on_later_periods():
    keras.utils.set_random_seed(0)
    untrained = replace(SHIPPED, files={**SHIPPED.files, **bundle_files([build_network()])})
    panel = simulated_panel(8, years=8)
    tuned = registry.fit(Training("auto", {"own": panel.first(300)}, 4, FitOptions(epochs=3), untrained))

    def error(bundle):
        model = registry.load(bundle)
        forecasts = {at: model.forecast(panel.first(at), 4).quantiles for at in range(300, 410, 10)}
        return sum(
            weighted_interval_score(each, panel.cases[:, at : at + 4]).sum() for at, each in forecasts.items()
        )

    assert error(tuned) < 0.9 * error(untrained)
    assert tuned.manifest.settings["weights_changed"]
    assert tuned.manifest.training_data[-1].until == panel.dates[299].item()
    assert tuned.manifest.scores == {}


def test_weights_that_do_worse_on_the_latest_periods_are_dropped(monkeypatch):
    monkeypatch.setattr(fine_tuning, "_tuned_files", lambda *_: bundle_files([build_network()]))
    tuned = registry.fit(Training("auto", {"own": simulated_panel()}, 4, base=SHIPPED))
    assert all(tuned.files[name] == SHIPPED.files[name] for name in (NETWORK_FILE, REPLAY_FILE, NOWCAST_FILE))
    assert tuned.manifest.settings["held_out_relative_wis"] > 1
    assert "weights are unchanged" in tuned.card


def test_fine_tuning_refuses_what_it_cannot_use():
    training = Training("auto", {"short": simulated_panel(1, years=0.3)}, 4, base=SHIPPED)
    with pytest.raises(InputError, match="needs a series of 24 weeks"):
        registry.fit(training)
    with pytest.raises(InputError, match="no lookback"):
        registry.fit(replace(training, options=FitOptions(lookback=4)))


def test_a_bundle_of_the_first_inputs_is_fine_tuned_on_those_inputs():
    released = load_bundle(Path(__file__).parents[2] / "released" / "bundles" / "auto")
    tuned = registry.fit(Training("auto", {"own": simulated_panel(2, 3)}, 4, FitOptions(epochs=1), released))
    assert registry.load(tuned).inputs == 1


@pytest.mark.parametrize("frequency", Frequency)
def test_simulated_reporting_delays_only_the_late_series(frequency):
    final, late = np.full((2, 100), 1000.0), np.array([True, False])
    rng = np.random.default_rng(0)
    runs = [reporting.downloads(final, 10, late, frequency, rng)[0][-1] for _ in range(20)]
    assert np.median(runs, axis=0)[0, -1] < 800 < np.median(runs, axis=0)[0, 0]
    assert (np.array(runs)[:, 1] == 1000).all()


def test_the_nowcast_s_examples_fit_the_shipped_network_and_it_has_learned_them():
    examples = gathered(nowcasting.examples(variations.simulated, np.random.default_rng(1)), 2000)
    inputs = {name: examples[name].astype(np.float32) for name in INPUT_SHAPES}
    [rise] = open_network(SHIPPED.files[NOWCAST_FILE]).run(["rise"], inputs)
    inside = (rise[..., 2] <= examples["outcome"]) & (examples["outcome"] <= rise[..., -3])
    for periods in (np.s_[:, :6], np.s_[:, 6:]):
        assert 0.82 < np.average(inside[periods], weights=examples["weight"][periods].astype(float)) < 0.97
