"""All of Brazil through the command: 5,570 locations and 15 years of weeks, and a tenth of that.

The panel is the 1,082 real municipalities, repeated with each copy's counts drawn again around the real ones.
Each copy has its town's population, and counts towards one of 27 states.
Further arguments go to the command: python -m benchmarks.national --totals --horizon 67 --format hubverse
"""

import os
import subprocess
import sys
import time

import numpy as np

from benchmarks.common import data_file, print_table, scratch_file

LOCATIONS, WEEKS, STATES = 5570, 783, 27


def national_file(locations):
    return scratch_file(f"national/{locations}.csv")


def build(locations):
    import polars as pl

    from benchmarks.replays import dengue
    from breakbone_forecaster.data.panel import Panel
    from breakbone_forecaster.data.simulate import history_table

    real = dengue(data_file("series/brazil_cities_weekly.csv.gz"), "brazil_cities")
    rows = np.linspace(0, len(real.cases) - 1, locations).round().astype(int)
    # The real series are a year short, so their first year is used twice.
    means = np.hstack([real.cases[rows, : WEEKS - len(real.dates)], real.cases[rows]])
    cases = np.where(np.isnan(means), np.nan, np.random.default_rng(0).poisson(np.nan_to_num(means)))
    names = tuple(f"{real.locations[row]}-{copy:04}" for copy, row in enumerate(rows))
    dates = real.frequency.shifted(real.dates[-1], np.arange(1 - WEEKS, 1))
    panel = Panel(real.frequency, dates, names, ("dengue",) * locations, cases)
    history_table(panel).drop("disease").write_csv(national_file(locations))
    states = [f"State {copy * STATES // locations + 1}" for copy in range(locations)]
    places = pl.DataFrame({"location": names, "region": states, "population": real.population[rows, -1]})
    places.write_csv(national_file(f"{locations}.places"))


def measure(locations, arguments):
    path, places = national_file(locations), national_file(f"{locations}.places")
    if not places.exists():
        # In its own process: a child's peak memory starts from its parent's.
        code = f"from benchmarks.national import build; build({locations})"
        subprocess.run([sys.executable, "-c", code], check=True)
    output = scratch_file("national/forecast")
    command = [
        sys.executable,
        "-m",
        "breakbone",
        "forecast",
        path,
        "--places",
        places,
        "--output",
        output,
        *arguments,
    ]
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command, stderr=subprocess.DEVNULL).pid, 0)
    assert status == 0, command
    return {
        "locations": locations,
        "input MB": path.stat().st_size / 1e6,
        "seconds": time.perf_counter() - start,
        "CPU seconds": usage.ru_utime + usage.ru_stime,
        "peak MB": usage.ru_maxrss / 1000,
    }


if __name__ == "__main__":
    data_file("series")
    print_table([measure(locations, sys.argv[1:]) for locations in (LOCATIONS // 10, LOCATIONS)], digits=1)
