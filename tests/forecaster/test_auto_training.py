from dataclasses import replace

import numpy as np
import pytest

from breakbone_forecaster.models import registry
from breakbone_forecaster.models.auto.history import History
from breakbone_forecaster.models.auto.model import NETWORK_FILE
from breakbone_forecaster.models.interface import FitOptions, Training
from breakbone_forecaster.scores import weighted_interval_score
from breakbone_forecaster.simulate import simulated_panel
from breakbone_shared.bundle import load_bundle
from breakbone_shared.errors import InputError
from breakbone_shared.inference import open_network

SHIPPED = load_bundle(registry.SHIPPED_BUNDLES / "auto")


def test_the_served_graph_is_the_keras_network():
    from breakbone_forecaster.training.auto.network import restore_networks

    panel = simulated_panel()
    history = History(panel.cases, panel.dates, panel.frequency)
    inputs = history.windows(np.arange(4), np.array([3, 90, 200, 400]), np.array([1, 8, 60])).inputs
    served = open_network(SHIPPED.files[NETWORK_FILE]).run(["quantiles"], inputs)[0]
    trained = [network(list(inputs.values()))[0] for network in restore_networks(SHIPPED.files)]
    np.testing.assert_allclose(served, np.mean(trained, axis=0), atol=1e-4)


def test_fine_tuning_learns_a_local_habit():
    panel = simulated_panel(12, years=6)
    panel.cases[:, ::2] *= 4
    training = Training("auto", {"fortnightly": panel.first(250)}, 4, FitOptions(epochs=2), SHIPPED)
    tuned = registry.fit(training)

    def error(bundle):
        model = registry.load(bundle)
        forecasts = (
            (origin, model.forecast(panel.first(origin), 4).quantiles) for origin in range(250, 305, 5)
        )
        return sum(weighted_interval_score(each, panel.cases[:, at : at + 4]).sum() for at, each in forecasts)

    assert error(tuned) < 0.9 * error(SHIPPED)
    assert tuned.manifest.training_data[-1].until == panel.dates[249].item()
    assert tuned.manifest.scores == {}


def test_fine_tuning_refuses_what_it_cannot_use():
    training = Training("auto", {"short": simulated_panel(1, years=1)}, 4, base=SHIPPED)
    with pytest.raises(InputError, match="needs 100 weekly or monthly reports"):
        registry.fit(training)
    with pytest.raises(InputError, match="no lookback"):
        registry.fit(replace(training, options=FitOptions(lookback=4)))
