"""Nowcasts and forecasts from the counts known on the day, through the Python client.

python -m benchmarks.live_skill [--model BUNDLE]
"""

import argparse
import warnings
from functools import partial

import pandas as pd

from benchmarks.common import print_table
from benchmarks.line_list_tasks import line_lists
from benchmarks.live_tasks import WEEK, Brazil, PuertoRico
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


def with_hindsight(task, model):
    """What late reports cost: forecasts from the counts as they would later settle."""
    origins = task.known_on.index
    for name, hidden in {"every week settled": 0, "all but the last, which is hidden": 1}.items():
        histories = (
            task.settled[: at - hidden * WEEK].stack().rename("cases").reset_index() for at in origins
        )
        forecast = partial(local.forecast, model=model, horizon=4 + hidden, incomplete=0, format="hubverse")
        rows = pd.concat(
            forecast(history).assign(reference_date=at, horizon=lambda rows, by=hidden: rows.horizon - by)
            for at, history in zip(origins, histories, strict=True)
        )
        score = task.score(rows, origins)["relative WIS"]
        yield {"task": task.name, "origins": len(origins), "from": name, "relative WIS": score}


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
    weekly_tasks = Brazil(), PuertoRico(), PuertoRico(step=3)
    for replay in (weekly, with_hindsight):
        print_table([row for task in weekly_tasks for row in replay(task, model)])
    print_table([row for task in line_lists() for row in from_line_list(task, model)])
