import numpy as np
import pytest

from breakbone_forecaster.data.panel import Frequency, Panel
from breakbone_forecaster.data.simulate import simulated_panel
from breakbone_forecaster.models.auto.calendar import without_calendar
from breakbone_forecaster.models.available import AvailableModels
from breakbone_forecaster.models.forecast import MEDIAN
from breakbone_shared.arrays import ONE_DAY, ONE_MONTH

PALM_SUNDAYS = np.array(
    ["2019-04-14", "2020-04-05", "2021-03-28", "2022-04-10", "2023-04-02", "2024-03-24"], "M8[D]"
)
MONTHS = np.arange("2010-01", "2021-01", dtype="M8[M]")
SATURDAYS = np.busday_count(MONTHS.astype("M8[D]"), (MONTHS + ONE_MONTH).astype("M8[D]"), weekmask="Sat")


def counts(means):
    return np.random.default_rng(0).poisson(means, (12, len(means))).astype(float)


def coming_months(means):
    factors = without_calendar(counts(means[:-12]), MONTHS[:-12].astype("M8[D]"), Frequency.MONTH, 12)[1]
    return factors[SATURDAYS[-12:] == 5].mean() / factors[SATURDAYS[-12:] == 4].mean()


def test_holy_week_s_dip_is_forecast_although_it_moves_from_year_to_year():
    dates = np.arange(np.datetime64("2018-01-07"), np.datetime64("2024-03-18"), 7 * ONE_DAY)
    cases = counts(np.where(np.isin(dates, PALM_SUNDAYS), 300, 500))
    panel = Panel(Frequency.WEEK, dates, tuple("abcdefghijkl"), ("dengue",) * 12, cases)
    medians = AvailableModels().choose("auto").model.forecast(panel, 3).quantiles[..., MEDIAN].mean(axis=0)
    np.testing.assert_allclose(medians, [300, 500, 500], rtol=0.15)


def test_months_that_are_built_from_weeks_are_larger_when_they_have_five():
    assert coming_months(100 * SATURDAYS) == pytest.approx(5 / 4, abs=0.06)


def test_the_effect_fades_once_months_are_counted_by_their_days():
    assert coming_months(np.where(np.arange(len(MONTHS)) < 72, 100 * SATURDAYS, 435)) < 1.07


@pytest.mark.parametrize("frequency", [Frequency.WEEK, Frequency.MONTH])
def test_an_epidemic_s_season_is_not_taken_for_the_calendar(frequency):
    panel = simulated_panel(12, 8, frequency)
    panel.cases[:, 20:24] = np.nan
    cases, factors = without_calendar(panel.cases, panel.dates, frequency, 60)
    assert np.abs(np.log(factors)).mean() < 0.04
    np.testing.assert_array_equal(np.isnan(cases), np.isnan(panel.cases))
