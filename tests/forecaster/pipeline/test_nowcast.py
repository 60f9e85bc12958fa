from dataclasses import replace

import numpy as np
import pytest

from breakbone_forecaster.data.panel import Frequency, Panel
from breakbone_forecaster.data.revisions import Revisions
from breakbone_forecaster.data.simulate import simulated_panel
from breakbone_forecaster.evaluation.scores import weighted_interval_score
from breakbone_forecaster.models.auto.delays import earlier_counts, reported_shares
from breakbone_forecaster.models.auto.nowcaster import Nowcast
from breakbone_forecaster.models.available import AvailableModels
from breakbone_forecaster.models.forecast import LEVELS, MEDIAN, interval
from breakbone_forecaster.pipeline.hedge import hedged
from breakbone_forecaster.pipeline.nowcast import Reading, certain, without_unsettled
from breakbone_forecaster.pipeline.predict import predict_cases

MODELS = AvailableModels()
AUTO, BASELINE = (MODELS.choose(name).model for name in ("auto", "baseline"))
SLOW = [0.15, 0.5, 0.7, 0.8, 0.9, 0.95]


def panel_of(cases, frequency=Frequency.WEEK):
    cases = np.array(cases, float)
    dates = frequency.following(np.datetime64("2010-03-01"), cases.shape[1])
    names = tuple(f"{row:03}" for row in range(len(cases)))
    return Panel(frequency, dates, names, ("dengue",) * len(cases), cases)


def steady(level=400, places=1, periods=160, frequency=Frequency.WEEK):
    return panel_of(np.random.default_rng(0).poisson(level, (places, periods)), frequency)


def downloaded(panel, shares=SLOW, downloads=20, edit=lambda ago, counts: counts):
    """The panel in its last `downloads` downloads. `shares` are by delay, for all series or a row each."""
    periods, shares = len(panel.dates), np.atleast_2d(shares)
    shares = np.pad(shares, ((0, 0), (0, periods)), constant_values=1)

    def known(at):
        counts = (panel.cases[:, : at + 1] * shares[:, at::-1]).round()
        return edit(periods - 1 - at, counts)

    log = []
    for at in range(periods - downloads + 1, periods):
        series, period = np.nonzero(known(at - 1) != known(at)[:, :-1])
        log.append((np.full(len(series), at), series, period, known(at - 1)[series, period]))
    columns = map(np.concatenate, zip(*log, strict=True))
    revisions = Revisions(np.arange(periods) >= periods - downloads, *columns) if log else None
    return replace(panel, cases=known(periods - 1), revisions=revisions)


def last_medians(panel, periods=4, **options):
    return predict_cases(AUTO, panel, 1, recent=periods, **options).nowcast[:, -periods:, MEDIAN]


def test_shares_are_recovered_from_downloads_even_a_month_apart():
    panel = downloaded(steady(10_000), downloads=30)
    stood, now = earlier_counts(panel), panel.cases[:, ::-1]
    np.testing.assert_allclose(reported_shares(stood, now).own[:, 0, :6], [SLOW] * 3, rtol=0.01)
    stood[:, np.arange(stood.shape[1]) != 3] = np.nan
    np.testing.assert_allclose(reported_shares(stood, now).own[:, 0, :6], [SLOW] * 3, rtol=0.01)


@pytest.mark.parametrize(
    ("frequency", "shares"),
    [(Frequency.WEEK, SLOW), (Frequency.MONTH, [0.5, 0.9]), (Frequency.DAY, np.linspace(0.1, 1, 10))],
)
def test_partial_counts_are_completed_from_downloads(frequency, shares):
    final = steady(frequency=frequency, places=3)
    made = predict_cases(AUTO, downloaded(final, shares), 4, recent=4)
    np.testing.assert_allclose(made.nowcast[:, -4:, MEDIAN], final.cases[:, -4:], rtol=0.2)
    np.testing.assert_allclose(made.reported[:, -1], shares[0], rtol=0.2)
    np.testing.assert_allclose(made.forecast.quantiles[..., MEDIAN], 400, rtol=0.25)
    assert {note.code for note in made.notes} == {"incomplete"}


def test_each_place_has_its_own_delay():
    final = steady(2000, places=3)
    panel = downloaded(final, [[0.1, 0.4, 0.7], [0.6, 0.9, 1], [0.3, 0.6, 0.9]])
    np.testing.assert_allclose(last_medians(panel), final.cases[:, -4:], rtol=0.15)


def test_a_place_with_few_cases_borrows_the_others_delay():
    final = steady(2000, places=3)
    final.cases[0] = 0
    panel = downloaded(final)
    np.testing.assert_allclose(
        reported_shares(earlier_counts(panel), panel.cases[:, ::-1]).own[1, 0, :6], SLOW, rtol=0.02
    )


def test_a_delay_that_changed_is_followed():
    final = steady(2000, places=4)
    slow, fast = (downloaded(final, shares, 40) for shares in ([0.1, 0.4, 0.7], [0.5, 0.85, 0.95]))
    changed = downloaded(final, [1], 40, lambda ago, _: (fast if ago < 6 else slow).as_known(160 - ago).cases)
    np.testing.assert_allclose(last_medians(changed), final.cases[:, -4:], rtol=0.2)


@pytest.mark.parametrize("ago", [1, 3])
@pytest.mark.parametrize("factor", [0, 2])
def test_a_download_that_lost_or_doubled_its_cases_is_survived(ago, factor):
    final = steady(2000, places=4)
    panel = downloaded(final, edit=lambda when, counts: counts * (factor if when == ago else 1))
    np.testing.assert_allclose(last_medians(panel), final.cases[:, -4:], rtol=0.3)


def test_the_nowcast_s_own_forecast_counts_for_less_and_less():
    panel = steady(2000)
    plain = np.full((1, 12, len(LEVELS)), 2000.0)
    readings = (Reading(np.ones(1), certain(panel.cases[:, -1:]), plain[:, :10] * each) for each in (1, 2))
    same, pulled = (hedged(plain, panel, panel, each, None)[0, :, MEDIAN] for each in readings)
    pull = pulled / same
    assert 2 > pull[0] > pull[7] > pull[9] > 1
    np.testing.assert_allclose(pull[10:], 1)


@pytest.mark.parametrize("level", [200, 50_000])
@pytest.mark.parametrize("mishap", ["no row", "a zero", "one case", "missed", "lost"])
def test_a_place_whose_latest_reports_went_astray_is_not_taken_for_calm(level, mishap):
    panel = downloaded(steady(level, places=4))
    missed = np.r_[panel.as_known(159).cases[0], np.nan]
    panel.cases[0] = {
        "no row": np.r_[panel.cases[0, :-1], np.nan],
        "a zero": np.r_[panel.cases[0, :-1], 0],
        "one case": np.r_[panel.cases[0, :-1], 1],
        "missed": missed,
        "lost": np.r_[missed[:-8], panel.cases[0, -8:] // 10],
    }[mishap]
    made = predict_cases(AUTO, panel, 4, recent=4)
    assert (np.abs(np.log(made.nowcast[0, -4:, MEDIAN] / level)) < np.log(2)).all()
    assert (np.abs(np.log(made.forecast.quantiles[0, :, MEDIAN] / level)) < np.log(2)).all()


def test_counts_that_are_usually_revised_down_are_expected_to_fall():
    panel = downloaded(steady(2000, places=4), [0.8, 1.25, 1.2, 1.1, 1.05])
    assert (last_medians(panel)[:, -2] < 0.93 * panel.cases[:, -2]).all()


def test_the_forecast_follows_counts_that_will_be_revised_down():
    panel = downloaded(steady(2000, places=4), [1.4, 1.3, 1.2, 1.1])
    believed, as_final = (predict_cases(AUTO, panel, 1, each).forecast.quantiles for each in (None, 0))
    assert believed[..., MEDIAN].sum() < 0.95 * as_final[..., MEDIAN].sum()


def test_a_settled_place_is_not_hedged_for_its_neighbours_delay():
    panel = downloaded(steady(2000, places=2))
    plain = np.full((2, 1, len(LEVELS)), 2000.0)
    reading = Reading(np.array([2, 0]), certain(panel.cases[:, -2:] * [[2, 7], [1, 1]]), plain)
    moved = hedged(plain, panel, reading.completed(panel), reading, lambda _: plain / 2)
    assert (moved[1] == 2000).all()
    assert 1000 < moved[0, 0, MEDIAN] < moved[0, 0, -1] < 2000


def test_one_snapshot_is_enough_and_its_counts_are_a_lower_bound():
    final = simulated_panel(12, seed=2)
    final = replace(final, cases=final.cases * 10)
    panel = replace(downloaded(final), revisions=None)
    made = predict_cases(AUTO, panel, 4)
    assert {note.code for note in made.notes} == {"late_reports"}
    assert (made.nowcast >= panel.cases[:, -made.nowcast.shape[1] :, None]).all()
    assert abs(np.log(made.nowcast[:, -1, MEDIAN].sum() / final.cases[:, -1].sum())) < np.log(1.5)
    assert np.isnan(without_unsettled(panel, None).cases[:, -2:]).all()


def test_a_source_s_estimates_are_evidence_and_not_truth():
    panel = replace(downloaded(steady()), revisions=None, incomplete=4)
    last = np.arange(160) >= 156
    low, high = (
        last_medians(replace(panel, estimates=np.where(last, at, panel.cases))) for at in (400, 1200)
    )
    assert low[0, -1] < high[0, -1] < 1100


def test_settled_counts_come_to_no_harm():
    errors = np.zeros(2)
    for seed in range(12):
        panel = simulated_panel(6, 6, seed=seed)
        known, truth = panel.first(250 + 4 * seed), panel.cases[:, 250 + 4 * seed :][:, :4]
        forecasts = (predict_cases(AUTO, known, 4, each).forecast for each in (None, 0))
        errors += [weighted_interval_score(each.quantiles, truth).sum() for each in forecasts]
    assert errors[0] < 1.03 * errors[1]


def test_the_chance_of_one_straggler_does_not_keep_old_counts_unsettled(monkeypatch):
    panel = steady(3)
    quantiles = certain(panel.cases[:, -26:]) + (LEVELS > 0.9)
    monkeypatch.setattr(AUTO.nowcaster, "nowcast", lambda _: Nowcast(quantiles, quantiles, np.ones(1)))
    assert predict_cases(AUTO, panel, 1).unsettled.tolist() == [4]


def test_incomplete_0_takes_every_count_as_final():
    panel = downloaded(steady(places=2))
    made = predict_cases(AUTO, panel, 4, incomplete=0, recent=3)
    assert not made.unsettled.any()
    assert not made.notes
    assert (made.nowcast == panel.cases[:, -3:, None]).all()
    np.testing.assert_array_equal(made.forecast.quantiles, AUTO.forecast(panel, 4).quantiles)


@pytest.mark.parametrize("seed", range(12))
def test_saying_that_counts_may_rise_never_makes_the_outlook_calmer(seed):
    rng = np.random.default_rng(seed)
    panel = simulated_panel(4, rng.choice([0.4, 3]), list(Frequency)[seed % 3], seed=seed)
    panel.cases[:, -3:] = (panel.cases[:, -3:] * rng.choice([0, 0.2, 1, 1, 3], (4, 3))).round()
    panel = downloaded(panel, [0.6, 1.2], 3) if seed % 4 == 0 else panel
    model = BASELINE if seed % 5 == 0 else AUTO
    final, unsaid, *marked = (predict_cases(model, panel, 4, each, recent=3) for each in (0, None, 1, 2, 5))
    for before in (final, unsaid):
        assert (np.diff([each.forecast.quantiles for each in (before, *marked)], axis=0) >= 0).all()
    assert (np.diff([each.nowcast[:, -3:] for each in (final, *marked)], axis=0) >= 0).all()


def test_a_marked_rise_is_evidence_of_a_rise():
    panel = panel_of([[*steady(24).cases[0], 24, 24, 32, 39]])
    final, marked = (predict_cases(AUTO, panel, 1, each) for each in (0, 2))
    assert marked.unsettled.tolist() == [2]
    assert final.forecast.quantiles[0, 0, MEDIAN] <= marked.forecast.quantiles[0, 0, MEDIAN] < 80


def test_another_model_starts_from_the_same_nowcast_and_carries_its_doubt():
    panel = replace(downloaded(steady()), revisions=None)
    ours, theirs = (predict_cases(model, panel, 1) for model in (AUTO, BASELINE))
    np.testing.assert_array_equal(ours.nowcast, theirs.nowcast)
    assert theirs.forecast.quantiles[0, 0, MEDIAN] == pytest.approx(ours.nowcast[0, -1, MEDIAN], abs=0.5)
    widths = [
        np.diff(interval(each, 90), axis=0)
        for each in (theirs.forecast.quantiles, BASELINE.forecast(steady(), 1).quantiles)
    ]
    assert widths[0] > 1.3 * widths[1]


@pytest.mark.parametrize("model", [AUTO, BASELINE])
def test_no_quantile_passes_what_the_population_allows(model):
    panel = panel_of([[*np.zeros(100), 1, 4, 20, 90, 300]])
    free = predict_cases(model, panel, 26, 1)
    bound = predict_cases(model, replace(panel, population=np.full(panel.cases.shape, 1000.0)), 26, 1)
    assert free.forecast.quantiles.max() > 1000 - 415 >= bound.forecast.quantiles.max()
    assert bound.nowcast.max() <= 1000 - 115


def test_a_place_with_no_cases_yet_is_not_safe_beside_an_epidemic():
    calm = steady(20, places=5)
    calm.cases[0] = 0
    epidemic = replace(calm, cases=(calm.cases * np.r_[np.ones(155), 2, 4, 8, 14, 22]).round())
    quiet, exposed = (predict_cases(AUTO, each, 4).forecast for each in (calm, epidemic))
    assert quiet.fallbacks == exposed.fallbacks == {0: "no-cases"}
    assert interval(quiet.quantiles[0], 90)[1].max() == 0
    assert interval(exposed.quantiles[0], 90)[1].min() > 0
