"""CPU time of `auto`: against Chronos-2 (run benchmarks.peers first), and from one series to all Brazil.

`auto` is timed from CSV bytes to a hubverse reply, and Chronos-2 from an array to an array.
"""

import resource
import time
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.common import print_table
from benchmarks.tasks import PANELS, load_referee, peer_result, series_file
from breakbone_forecaster.catalogue import Catalogue
from breakbone_forecaster.formats import render
from breakbone_forecaster.options import ForecastOptions
from breakbone_forecaster.outlook import run_forecast
from breakbone_forecaster.reading import read_panel

referee = load_referee()
auto = Catalogue().choose("auto")


def cpu_seconds(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def answer(body, horizon):
    return render(run_forecast(read_panel(body), auto, ForecastOptions(horizon=horizon, format="hubverse")))


def against_chronos(panel):
    wide = referee.counts(series_file(panel))
    origins, horizon = referee.task(wide)
    bodies = [
        wide.iloc[: origin + 1].stack().rename("cases").to_csv(float_format="%d").encode()
        for origin in origins
    ]
    answer(bodies[0], horizon)
    ours = np.mean([cpu_seconds(answer, body, horizon) for body in bodies]) / wide.shape[1]
    theirs = min(float(peer_result(panel, peer)["seconds"]) for peer in ("chronos_raw", "chronos_log"))
    return {
        "panel": panel,
        "locations": wide.shape[1],
        "auto, ms a series": 1000 * ours,
        "Chronos-2, ms a series": 1000 * theirs,
        "times cheaper": theirs / ours,
    }


def at_size(cities, locations, years):
    """The model alone, on real cities repeated to the size asked for."""
    weeks = round(years * cities.frequency.periods_per_year)
    panel = cities.select(np.arange(locations) % len(cities.cases))
    cases = panel.cases[:, np.arange(-weeks, 0) % len(cities.dates)]
    panel = replace(panel, cases=cases, dates=cities.frequency.following(cities.dates[0], weeks))
    seconds = cpu_seconds(auto.model.forecast, panel, 4)
    return {
        "locations": locations,
        "years": years,
        "seconds": seconds,
        "its own estimate": auto.model.cost(panel, 4),
        "peak MB so far": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
    }


if __name__ == "__main__":
    with threadpool_limits(1):
        print_table([against_chronos(panel) for panel in PANELS], digits=1)
        cities = read_panel(series_file("brazil_cities_weekly"))
        print_table([at_size(cities, *size) for size in ((1, 10), (26, 10), (557, 15), (5570, 15))])
