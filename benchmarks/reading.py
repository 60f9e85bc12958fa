"""Reading files, beside the plain pandas that a user would write, which checks nothing.

    python -m benchmarks.reading

The files are simulated. Each reader runs in its own process, so that its peak memory is its own.
"""

import multiprocessing
import resource
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import polars as pl

from benchmarks.common import print_table, scratch_file
from breakbone_classifier.patients.register import read_register
from breakbone_classifier.patients.simulate import simulated_patients
from breakbone_forecaster.data.reading import read_panel
from breakbone_shared.arrays import ONE_DAY

PLACES = 5570
FIRST_SUNDAY = np.datetime64("2010-01-03")


def series_file(locations, weeks):
    place, week = np.divmod(np.arange(locations * weeks), weeks)
    cases = np.random.default_rng(0).negative_binomial(1, 0.05, len(week))
    rows = {"date": FIRST_SUNDAY + ONE_DAY * 7 * week, "location": 1_100_000 + place, "cases": cases}
    return pl.DataFrame(rows)


def downloads_file(weeks, downloads, revised):
    """The first download has every week, and each later one the last `revised`."""
    rows, first = series_file(PLACES, weeks), weeks - downloads
    week = (pl.col("date") - FIRST_SUNDAY.item()).dt.total_days() // 7
    return pl.concat(
        rows.filter(week.is_between(0 if last == first else last - revised + 1, last)).with_columns(
            pl.col("cases") * (last - week + 1).clip(upper_bound=revised) // revised,
            as_of=(FIRST_SUNDAY + ONE_DAY * 7 * (last + 1)).item(),
        )
        for last in range(first, weeks)
    )


def line_list_file(cases):
    random = np.random.default_rng(0)
    onset = FIRST_SUNDAY + ONE_DAY * random.integers(0, 730, cases)
    place = 1_100_000 + (PLACES * random.random(cases) ** 3).astype(int)
    report = onset + ONE_DAY * random.geometric(0.12, cases)
    return pl.DataFrame(
        {"onset_date": onset, "report_date": report, "location": place, "state": place // 250}
    )


def pandas_downloads(path):
    import pandas as pd

    rows = pd.read_csv(path, parse_dates=["date", "as_of"], dtype={"location": str})
    return rows.sort_values("as_of").groupby(["date", "location"]).cases.last().unstack()


def pandas_line_list(path):
    import pandas as pd

    rows = pd.read_csv(path, parse_dates=["onset_date", "report_date"], dtype={"location": str})
    weeks = [rows[name].dt.to_period("W-SAT") for name in ("onset_date", "report_date")]
    return rows.groupby([rows.location, *weeks]).size()


def patient_file(count):
    flags = pl.selectors.boolean()
    return simulated_patients(count).with_columns(flags.replace_strict({True: "yes", False: "no"}))


def pandas_panel(path):
    import pandas as pd

    rows = pd.read_csv(path, parse_dates=["date"], dtype={"location": str})
    return rows.pivot(index="date", columns="location", values="cases").asfreq("7D")


def pandas_patients(path):
    import pandas as pd

    return pd.read_csv(path, dtype={"id": str}, true_values=["yes"], false_values=["no"])


def measure(reader, path, repeats):
    """The least CPU milliseconds over all threads, and the process's peak megabytes."""
    seconds = []
    for _ in range(repeats):
        start = time.process_time()
        reader(path)
        seconds.append(time.process_time() - start)
    return 1000 * min(seconds), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000


def in_new_process(task, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(task, *arguments).result()


def write(path, make, size):
    make(*size).write_csv(path)


def main():
    jobs = {
        "1 location, 520 weeks": (series_file, (1, 520), read_panel, pandas_panel, 20),
        "26 locations, 780 weeks": (series_file, (26, 780), read_panel, pandas_panel, 10),
        "5,570 locations, 783 weeks": (series_file, (PLACES, 783), read_panel, pandas_panel, 1),
        "the same, in 52 downloads": (downloads_file, (783, 52, 10), read_panel, pandas_downloads, 1),
        "line list of 6 million": (line_list_file, (6_000_000,), read_panel, pandas_line_list, 1),
        "100,000 patients": (patient_file, (100_000,), read_register, pandas_patients, 3),
    }
    rows, path = [], scratch_file("reading.csv")
    for name, (make, size, ours, peer, repeats) in jobs.items():
        in_new_process(write, path, make, size)
        figures = [each for reader in (ours, peer) for each in in_new_process(measure, reader, path, repeats)]
        rows.append(
            dict(
                zip(
                    ["file", "CPU ms", "peak MB", "pandas CPU ms", "pandas peak MB"],
                    [name, *figures],
                    strict=True,
                )
            )
        )
    path.unlink()
    print_table(rows, digits=1)


if __name__ == "__main__":
    main()
