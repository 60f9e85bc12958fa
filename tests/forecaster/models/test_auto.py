from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import lfilter

from breakbone_forecaster.data.panel import Frequency, Panel
from breakbone_forecaster.data.simulate import simulated_panel
from breakbone_forecaster.evaluation.scores import weighted_interval_score
from breakbone_forecaster.models import registry
from breakbone_forecaster.models.auto.adaptation import Opinions, member_weights, refit_last_layer
from breakbone_forecaster.models.auto.history import History
from breakbone_forecaster.models.auto.members import FixedArima
from breakbone_forecaster.models.auto.versions import INPUTS
from breakbone_forecaster.models.baseline import Baseline
from breakbone_forecaster.models.forecast import LEVELS, MEDIAN, NORMAL_SCORES
from breakbone_shared.bundle import load_bundle
from breakbone_shared.errors import BundleError

LOWER, UPPER = 2, -3


@pytest.fixture(scope="module")
def auto():
    return registry.load(load_bundle(registry.SHIPPED_BUNDLES / "auto"))


def panel_of(cases, frequency=Frequency.WEEK):
    cases = np.array(cases, float)
    dates = frequency.following(np.datetime64("2010-03-01"), cases.shape[1])
    return Panel(frequency, dates, tuple(map(str, range(len(cases)))), ("dengue",) * len(cases), cases)


def history_of(panel):
    return History(panel.cases, panel.dates, panel.frequency)


@pytest.mark.parametrize("frequency", [Frequency.WEEK, Frequency.MONTH])
@pytest.mark.parametrize("origin", [0, 5, 11, 51, 52, 60, 110])
def test_a_training_window_is_what_serving_would_see_at_that_origin(frequency, origin):
    panel = simulated_panel(5, 12, frequency)
    panel.cases[np.random.default_rng(0).random(panel.cases.shape) < 0.1] = np.nan
    panel.cases[0, :55] = np.nan
    asked = np.arange(5), np.full(5, origin), np.arange(1, 71)
    whole, cut = (history_of(each).windows(*asked) for each in (panel, panel.first(origin + 1)))
    for name, values in whole.inputs.items():
        np.testing.assert_allclose(values, cut.inputs[name], atol=1e-4, err_msg=name)
    np.testing.assert_allclose(whole.importance, cut.importance, atol=1e-4)


@pytest.mark.parametrize(
    ("frequency", "horizon"),
    [(Frequency.DAY, 28), (Frequency.WEEK, 8), (Frequency.WEEK, 67), (Frequency.MONTH, 6)],
)
def test_it_beats_the_baseline_with_honest_intervals(auto, frequency, horizon):
    ours, theirs, covered = 0, 0, []
    for seed in range(10):
        panel = simulated_panel(6, 7, frequency, seed=seed)
        origin = len(panel.dates) - horizon - round(seed * frequency.periods_per_year / 10)
        known, truth = panel.first(origin), panel.cases[:, origin : origin + horizon]
        quantiles = auto.forecast(known, horizon).quantiles
        ours += weighted_interval_score(quantiles, truth).sum()
        theirs += weighted_interval_score(Baseline().forecast(known, horizon).quantiles, truth).sum()
        covered.append((quantiles[..., LOWER] <= truth) & (truth <= quantiles[..., UPPER]))
    assert ours < 0.85 * theirs
    assert 0.82 < np.mean(covered) < 0.97


def test_a_longer_horizon_leaves_the_near_forecasts_alone(auto):
    panel = simulated_panel()
    np.testing.assert_allclose(
        auto.forecast(panel, 67).quantiles[:, :4], auto.forecast(panel, 4).quantiles, atol=1
    )


def test_a_rise_in_the_other_locations_raises_a_silent_one(auto):
    panel = simulated_panel(12, seed=3)
    panel.cases[0, -4:] = np.nan
    surge = panel.cases.copy()
    surge[1:, -4:] *= [1.5, 2, 3, 4]
    calm, raised = (
        auto.forecast(replace(panel, cases=each), 1).quantiles[0, 0, MEDIAN] for each in (panel.cases, surge)
    )
    assert raised > 1.3 * calm


def test_a_final_gap_widens_the_interval(auto):
    panel = simulated_panel(1)
    gapped = replace(panel, cases=np.where(np.arange(len(panel.dates))[::-1] < 8, np.nan, panel.cases))
    fresh, stale = (np.log1p(auto.forecast(each, 1).quantiles[0, 0]) for each in (panel, gapped))
    assert stale[UPPER] - stale[LOWER] > 1.3 * (fresh[UPPER] - fresh[LOWER])


def test_days_keep_their_weekly_rhythm(auto):
    rhythm = np.array([60, 50, 50, 50, 40, 10, 0])
    cases = np.random.default_rng(0).poisson(rhythm[np.arange(403) % 7])[None].astype(float)
    cases[0, -2:] = np.nan
    medians = auto.forecast(panel_of(cases, Frequency.DAY), 7).quantiles[0, :, MEDIAN]
    np.testing.assert_allclose(medians, np.roll(rhythm, -403), rtol=0.2, atol=1)


def test_too_short_and_long_silent_series_fall_back_by_name(auto):
    cases = np.full((3, 200), 30.0)
    cases[0, :-3] = cases[1, 100:] = np.nan
    forecast = auto.forecast(panel_of(cases), 2)
    assert forecast.fallbacks == {0: "baseline", 1: "baseline"}
    assert [(note.code, note.location) for note in forecast.notes] == [("fallback", "0"), ("fallback", "1")]
    assert sum(forecast.details["weights"][2].values()) == pytest.approx(1)


@pytest.mark.parametrize("frequency", list(Frequency))
@pytest.mark.parametrize("length", [28, 1500])
def test_steady_series_of_any_size_stay_where_they_are(auto, frequency, length):
    levels = np.array([0, 3, 500, 2e6])
    quantiles = auto.forecast(panel_of(levels[:, None] + np.zeros(length), frequency), 3).quantiles
    np.testing.assert_allclose(quantiles[:, 0, MEDIAN], levels, rtol=0.25, atol=0.5)


def test_each_location_of_a_large_panel_gets_its_own_forecast(auto):
    rng = np.random.default_rng(0)
    levels = rng.permutation(np.geomspace(50, 50_000, 200))
    panel = replace(panel_of(rng.poisson(levels[:, None], (200, 60))), coordinates=rng.normal(size=(200, 2)))
    np.testing.assert_allclose(auto.forecast(panel, 4).quantiles[:, 3, MEDIAN], levels, rtol=0.3)


def test_the_arima_member_recovers_a_known_process():
    errors = lfilter([1], [1, -0.6], np.random.default_rng(0).normal(0, 0.5, (1, 1000)))
    errors[0, -1] = 2
    season = 6 + np.sin(2 * np.pi * np.arange(1008) / Frequency.WEEK.periods_per_year)
    member = FixedArima(history_of(panel_of(np.expm1(season[:1000] + errors))))
    medians = member.medians(np.array([0]), np.array([999]), np.arange(1, 9)[None])
    np.testing.assert_allclose(medians[0], season[1000:] + 2 * 0.6 ** np.arange(1, 9), atol=0.2)


def test_adaptation_learns_bias_width_and_the_better_member():
    rng = np.random.default_rng(0)
    logs, evidence = rng.normal(6.1, 0.4, 4000), np.ones(4000)
    quantiles = np.broadcast_to(6 + 0.3 * NORMAL_SCORES, (4000, len(LEVELS)))
    past = Opinions(
        quantiles, rng.normal(size=(4000, 8)), np.column_stack([6 * evidence, logs, 3 * evidence])
    )
    assert member_weights(past, np.expm1(logs), evidence, 1).argmax() == 1
    assert member_weights(past, np.expm1(logs), 0 * evidence, 1).argmax() == 0
    shift, widening = refit_last_layer(past, np.array([1, 0, 0]), np.expm1(logs), evidence, 1, past, 50)
    assert shift.mean() == pytest.approx(0.1, abs=0.03)
    assert 0.3 * np.exp(widening.mean()) == pytest.approx(0.4, abs=0.03)


def test_the_shipped_bundle_saw_nothing_that_it_is_scored_on():
    manifest = load_bundle(registry.SHIPPED_BUNDLES / "auto").manifest
    first_origins = {"brazil": "2022-06-19", "rio": "2022-06-19", "nicaragua": "2020-03-16"}
    first_origins |= {"vietnam": "2006-02-01", "malaysia": "2012-08-01", "laos": "", "ecuador": ""}
    assert manifest.training_data
    for data in manifest.training_data:
        assert str(data.until) <= first_origins.get(data.source.split("_")[0], "9999")


def test_the_shipped_bundle_saw_nothing_of_puerto_rico():
    manifest = load_bundle(registry.SHIPPED_BUNDLES / "auto").manifest
    [cities] = (data for data in manifest.training_data if data.source.startswith("san_juan"))
    assert cities.rows <= 13 * 52, "more weeks than Iquitos has"


def test_inputs_of_a_later_version_are_refused():
    bundle = load_bundle(registry.SHIPPED_BUNDLES / "auto")
    later = bundle.manifest.model_copy(update={"settings": {"inputs": INPUTS + 1}})
    with pytest.raises(BundleError, match="upgrade"):
        registry.load(replace(bundle, manifest=later))


def test_tomorrow_is_near_today_in_a_young_epidemic(auto):
    days = np.r_[np.zeros(28), np.geomspace(5, 3500, 26)]
    cases = np.random.default_rng(0).poisson(days)[None]
    tomorrow = auto.forecast(panel_of(cases, Frequency.DAY), 1).quantiles[0, 0]
    assert 3500 / 4 < tomorrow[1] < 3500 < tomorrow[-2] < 3500 * 4
