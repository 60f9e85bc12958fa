"""Season totals and peaks, forecast 67 weeks ahead from week 25 for weeks 41 to 40, against what happened."""

import numpy as np

from benchmarks.common import print_table
from benchmarks.tasks import series_file
from breakbone_forecaster.catalogue import Catalogue
from breakbone_forecaster.forecast import MEDIAN, interval
from breakbone_forecaster.options import ForecastOptions
from breakbone_forecaster.outlook import run_forecast
from breakbone_forecaster.paths import seasons
from breakbone_forecaster.prepare import choose_disease
from breakbone_forecaster.reading import read_panel

HORIZON = 67
LAST_WEEKS = ("2022-06-19", "2023-06-18", "2024-06-16")


def season_pairs(panel, last_week):
    """For each state, the quantiles and the truth of the total, the peak's size and its week."""
    seen = int(np.searchsorted(panel.dates, np.datetime64(last_week), side="right"))
    outlook = run_forecast(panel.first(seen), Catalogue().choose("auto"), ForecastOptions(horizon=HORIZON))
    drawn = seasons(outlook.panel, outlook.predictions[0].forecast.quantiles, outlook.season)
    for season, cases in zip(drawn, panel.cases[:, seen:][:, outlook.season], strict=True):
        truth = np.nansum(cases), np.nanmax(cases), outlook.season.start + np.nanargmax(cases)
        yield (season.total, season.peak_size, season.peak_period), truth


if __name__ == "__main__":
    states = choose_disease(read_panel(series_file("brazil_states_weekly")), "dengue")
    pairs = [pair for last_week in LAST_WEEKS for pair in season_pairs(states, last_week)]
    quantiles, truths = (np.array(side).swapaxes(0, 1) for side in zip(*pairs, strict=True))
    rows = []
    for name, forecast, truth in zip(("total", "peak size", "peak week"), quantiles, truths, strict=True):
        row = {"target": name}
        for width in (50, 90):
            lower, upper = interval(forecast, width)
            row[f"{width}% coverage"] = float(np.mean((lower <= truth) & (truth <= upper)))
        median = forecast[:, MEDIAN]
        factor, weeks = np.exp(np.median(np.abs(np.log(median / truth)))), np.median(np.abs(median - truth))
        rows.append(row | {"median error": f"{weeks:.0f} weeks" if name == "peak week" else f"x{factor:.1f}"})
    print_table(rows, digits=2)
