from dataclasses import replace

import numpy as np
import pytest

from breakbone_forecaster.data.simulate import simulated_panel
from breakbone_forecaster.models.forecast import LEVELS, MEDIAN
from breakbone_forecaster.pipeline.hierarchy import hierarchy_of
from breakbone_forecaster.pipeline.predict import predict_cases
from breakbone_forecaster.pipeline.totals import forecast_totals, joint_paths, reconciled
from tests.forecaster.pipeline.predictions import AUTO, panel_of, predicted

REGIONS = {"district": ("a", "a", "b", "b", "c", ""), "state": ("X", "X", "X", "X", "Y", "")}


def six_places(**fields):
    cases = simulated_panel(6).cases[:, :-4].copy()
    return panel_of(cases, **{"regions": REGIONS, **fields})


def forecast(panel, incomplete=0, season=range(0)):
    places = predict_cases(AUTO, panel, 4, incomplete)
    return places, forecast_totals(AUTO, places, incomplete, season)


def notes(totals):
    return {(note.location, note.code) for note in totals.prediction.notes}


def test_each_place_and_region_has_the_next_total_above_it():
    hierarchy = hierarchy_of(six_places())
    assert hierarchy.names == ("a", "b", "c", "X", "Y", "Total")
    assert hierarchy.levels == ("district",) * 3 + ("state", "state", "total")
    assert hierarchy.parents() == (
        ["a", "a", "b", "b", "c", "Total"],
        ["X", "X", "Y", "Total", "Total", None],
    )


@pytest.mark.parametrize("regions", [{}, REGIONS, {"east": tuple("aabbcc"), "north": tuple("XYXYXY")}])
@pytest.mark.parametrize("incomplete", [0, 2])
def test_every_path_adds_up_and_follows_the_quantiles(regions, incomplete):
    places, totals = forecast(six_places(regions=regions), incomplete)
    paths = joint_paths(places, 3000, totals)
    assert (paths == paths.round()).all()
    assert paths.min() >= 0
    for total, rows in zip(paths[6:], totals.hierarchy.members, strict=True):
        assert np.array_equal(total, paths[rows].sum(axis=0))
    stated = np.concatenate([places.forecast.quantiles, totals.prediction.forecast.quantiles])
    drawn = np.moveaxis(np.quantile(paths[:, -4:], LEVELS, axis=-1), 0, -1)
    assert drawn[..., 3:-3] == pytest.approx(stated[..., 3:-3], rel=0.3, abs=2)
    assert drawn[-1, :, 3:-3] == pytest.approx(stated[-1, :, 3:-3], rel=0.02)
    assert totals.sums.horizon[-1, MEDIAN] == pytest.approx(np.median(paths[-1, -4:].sum(axis=0)), rel=0.03)
    assert totals.prediction.unsettled.tolist() == [incomplete] * len(totals.hierarchy.names)


def test_a_total_follows_its_summed_counts_and_small_places_keep_their_fractions():
    panel = panel_of(np.ones((200, 3)))
    hierarchy, places = hierarchy_of(panel), predicted(panel, np.ones((200, 1)), 0.2)
    direct = predicted(panel.summed(hierarchy.names, hierarchy.members), [[280]], 0.2)
    totals = reconciled(places, hierarchy, direct, range(0))
    median = totals.prediction.forecast.quantiles[0, 0, MEDIAN]
    assert median == 280
    assert np.median(joint_paths(places, 500, totals)[-1]) == pytest.approx(median, rel=0.02)


def test_a_total_of_one_place_is_that_place():
    places, totals = forecast(six_places(), incomplete=1)
    assert np.array_equal(totals.prediction.forecast.quantiles[2], places.forecast.quantiles[4])
    assert np.array_equal(totals.prediction.nowcast[2], places.nowcast[4])


def test_a_place_that_stopped_reporting_does_not_pull_its_totals_down():
    levels = np.array([600, 100, 100, 100, 50, 50])[:, None]
    panel = panel_of(np.random.default_rng(0).poisson(levels, (6, 200)), regions=REGIONS)
    panel.cases[0, -2:] = np.nan
    totals = forecast(panel)[1]
    assert totals.prediction.forecast.quantiles[-1, 0, MEDIAN] == pytest.approx(levels.sum(), rel=0.1)
    assert ("Total", "total_estimates") in notes(totals)


def test_a_place_that_never_reported_is_left_out_with_a_note():
    panel = six_places()
    panel.cases[4] = np.nan
    places, totals = forecast(panel, season=range(4))
    paths = joint_paths(places, 7, totals)
    assert np.isnan(paths[:, -1, 0]).nonzero()[0].tolist() == [4, 8, 10]
    assert np.isnan(totals.sums.season.total[:, 0]).nonzero()[0].tolist() == [2, 4]
    assert np.array_equal(paths[-1], np.nansum(paths[:6], axis=0))
    assert {("Total", "total_leaves_out"), ("c", "total_leaves_out"), ("Total", "no_region")} <= notes(totals)


def test_counts_that_may_still_rise_never_lower_a_total():
    final, rising = (forecast(six_places(), marked)[1].prediction.forecast.quantiles for marked in (0, 2))
    assert (rising >= final).all()


def test_scaled_paths_stay_within_each_population():
    panel = panel_of([[100] * 3, [100] * 3], population=[2000, 10**6])
    hierarchy, places = hierarchy_of(panel), predicted(panel, [[200] * 8] * 2, 0.8)
    direct = predicted(panel.summed(hierarchy.names, hierarchy.members), [[4000] * 8], 0.8)
    paths = joint_paths(places, 200, reconciled(places, hierarchy, direct, range(0)))
    assert paths[0].sum(axis=0).max() <= 1000 < paths[1].sum(axis=0).max()


def test_a_place_named_as_the_whole_keeps_its_name():
    assert hierarchy_of(replace(panel_of([[1]]), locations=("Total",))).names == ("Total*",)


def test_a_country_beside_its_states_is_not_counted_twice():
    states = six_places().cases
    places, totals = forecast(panel_of([*states, states.sum(axis=0) + 1]))
    assert np.array_equal(totals.prediction.panel.cases[0], states.sum(axis=0))
    assert notes(totals) == {("Total", "already_a_sum")}
    paths = joint_paths(places, 5, totals)
    assert np.array_equal(paths[-1], paths[:6].sum(axis=0))
    assert totals.hierarchy.parents()[0][-2:] == ["Total", None]


def test_no_path_loses_cases_that_are_already_reported():
    places, totals = forecast(panel := six_places(), incomplete=2)
    for paths in (joint_paths(places, 500), joint_paths(places, 500, totals)):
        assert (paths[:6, :2] >= panel.cases[:, -2:, None]).all()
