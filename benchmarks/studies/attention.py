"""Attention LSTMs and their comparators: five Malaysian states, 2010-16, one month ahead."""

from functools import partial

import numpy as np
from scipy import stats
from tqdm import tqdm

from benchmarks.common import print_table
from benchmarks.studies.harness import Task, begin_study, between, real_panel

STATES = ("Johor", "Kelantan", "Melaka", "PulauPinang", "Selangor")
PAPER_RMSE = {
    "lstm": 4.15,
    "s-lstm": 4.13,
    "ta-lstm": 4.13,
    "sta-lstm": 3.67,
    "sa-lstm": 3.87,
    "ssa-lstm": 3.17,
    "svm": 4.59,
    "tree": 5.43,
    "mlp": 4.63,
}
LOOKBACKS = range(1, 7)
SEEDS = 5


def main():
    auto, cached = begin_study(__doc__)
    panel = between(real_panel("malaysia_monthly"), "2010-01-01", "2016-12-01")
    task = Task(panel.select(np.isin(panel.locations, STATES)), split="2014-12-01", horizon=1)

    def run(name, **options):
        """Shaped (look-back, seed, origin, series, horizon, level)."""
        fits = partial(task.by_seed, name, SEEDS, **options)
        return cached(("attention", name, *options.values()), lambda: [fits(lookback=n) for n in LOOKBACKS])

    for scale in ("count", "log"):
        results = {name: run(name, scale=scale) for name in tqdm(PAPER_RMSE, desc=scale, disable=None)}
        print(f"RMSE in cases by look-back, mean of {SEEDS} seeds, on the {scale} scale\n")
        print_table([model_row(task, name, results) for name in results], digits=2)
        for rival in ("lstm", "svm"):
            print(
                f"ssa-lstm's RMSE against {rival}'s: {difference(task, results['ssa-lstm'], results[rival])}"
            )
        print()
    others = {
        "ssa-lstm, log scale, cases alone": run("ssa-lstm", inputs="none"),
        "lstm, log scale, cases alone": run("lstm", inputs="none"),
        "baseline": task.baseline,
        "auto": task.quantiles(auto),
    }
    print_table(
        [
            {"model": name, "RMSE": f"{task.rmse(each).mean():.0f}", **task.scores(each)}
            for name, each in others.items()
        ],
        digits=2,
    )


def model_row(task, name, results):
    rmse = task.rmse(results[name])
    return {
        "model": name,
        **{str(lookback): f"{each.mean():.0f}" for lookback, each in zip(LOOKBACKS, rmse, strict=True)},
        "mean": f"{rmse.mean():.0f}",
        "over lstm": float(rmse.mean() / task.rmse(results["lstm"]).mean()),
        "in the paper": PAPER_RMSE[name] / PAPER_RMSE["lstm"],
        **task.scores(results[name]),
    }


def difference(task, ours, theirs):
    """With a 95% interval over seeds, which leaves out the chance in the test months themselves."""
    changes = task.rmse(ours).mean(axis=0) / task.rmse(theirs).mean(axis=0) - 1
    low, high = stats.ttest_1samp(changes, 0).confidence_interval()
    return f"{changes.mean():+.0%} ({low:+.0%} to {high:+.0%})"


if __name__ == "__main__":
    main()
