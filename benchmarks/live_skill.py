"""Nowcasts and forecasts from the counts known on the day, through the Python client.

python -m benchmarks.live_skill [--model BUNDLE]
"""

import argparse
import warnings
from functools import partial

import pandas as pd

from benchmarks.common import print_table
from benchmarks.line_list_tasks import line_lists
from benchmarks.live_tasks import Brazil, PuertoRico
from breakbone import Local

local = Local()


def weekly(task, model):
    """Origins that settings were chosen on, the later ones, and all."""
    origins = task.known_on.index
    tuned = origins <= task.tuned_until
    for name, known in {"downloads or report dates": task.history, "one snapshot": task.snapshot}.items():
        rows = pd.concat(
            local.forecast(known(origin), model=model, nowcast=4, format="hubverse", **cut)
            for origin, day in task.known_on.items()
            for cut in [{"as_of": day.date()} if known == task.history else {}]
        )
        for span, chosen in {"all": origins, "tuned on": origins[tuned], "later": origins[~tuned]}.items():
            yield {"task": task.name, "from": name, "origins": f"{span}, {len(chosen)}"} | task.score(
                rows, chosen
            )


def from_line_list(task, model):
    forecast = partial(
        local.forecast, model=model, horizon=task.horizon, nowcast=task.recent, format="hubverse"
    )
    ways = {
        "the line list": lambda at: forecast(task.cases, as_of=task.last_day(at).date(), period=task.period),
        "settled counts": lambda at: forecast(
            task.settled[:at].stack().rename("cases").reset_index(), incomplete=0
        ),
    }
    for name, way in ways.items():
        rows = pd.concat(map(way, task.origins))
        yield {"task": task.name, "origins": len(task.origins), "from": name} | task.score(rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="auto")
    model = parser.parse_args().model
    warnings.simplefilter("ignore")
    print_table([row for task in (Brazil(), PuertoRico(), PuertoRico(step=3)) for row in weekly(task, model)])
    print_table([row for task in line_lists() for row in from_line_list(task, model)])
