"""Line lists replayed by day, week and month. No setting was chosen on these, and no product code is used."""

import numpy as np
import pandas as pd

from benchmarks import tasks
from benchmarks.common import data_file

# pandas' name for the period, then how many are nowcast and how many forecast.
PLANS = {"day": ("D", 7, 14), "week": ("W-SAT", 4, 4), "month": ("M", 2, 3)}


class LineList:
    """`cases` has a row a case. Each origin is a period, and is forecast from on its last day."""

    def __init__(self, name, cases, period, first, last, step=1):
        self.name, self.cases, self.period = f"{name}, by {period}", cases, period
        self.unit, self.recent, self.horizon = PLANS[period]
        self.origins = pd.period_range(first, last, freq=self.unit)[::step].start_time
        self.settled = self._counts(cases)

    def last_day(self, origin):
        return origin.to_period(self.unit).end_time

    def score(self, rows):
        """The nowcast's absolute error is over that of the counts as they stood."""
        horizons = np.arange(1 - self.recent, self.horizon + 1)

        def around(counts, origin):
            return counts.iloc[counts.index.get_loc(origin) + horizons].T

        truth = np.stack([around(self.settled, at) for at in self.origins])
        known = (self.cases[self.cases.report_date <= self.last_day(at)] for at in self.origins)
        stood = np.stack(
            [around(self._counts(each), at) for each, at in zip(known, self.origins, strict=True)]
        )
        walk = np.stack([tasks.random_walk(self.settled[:at], self.horizon) for at in self.origins])
        quantiles = tasks.arranged(rows, self.origins, self.settled.columns, horizons)
        ours, theirs = (
            abs(each - truth)[..., horizons <= 0].sum() for each in (quantiles[..., tasks.MEDIAN], stood)
        )
        return {"nowcast, over counts": ours / theirs} | tasks.live_score(quantiles, truth, walk)

    def _counts(self, cases):
        calendar = pd.period_range(*self.cases.onset_date.agg(["min", "max"]), freq=self.unit)
        wide = pd.crosstab(cases.onset_date.dt.to_period(self.unit), cases.location)
        wide = wide.reindex(index=calendar, columns=np.unique(self.cases.location), fill_value=0)
        return wide.set_axis(calendar.start_time.rename("date")).rename_axis(columns="location")


def line_lists():
    """The weights saw nothing of Brazil after June 2022, and each origin has had time to settle."""
    days = ["onset_date", "report_date"]
    recife = pd.read_csv(data_file("live/recife_line_list.csv.gz"), dtype=str)
    recife = recife[recife.onset_date.between("2021", recife.report_date) & (recife.report_date < "2025")]
    recife = recife[days].apply(pd.to_datetime).assign(location=recife.district)
    weeks = pd.read_csv(data_file("live/puerto_rico.csv.gz"), parse_dates=["date", "report_date"])
    island = weeks.loc[weeks.index.repeat(weeks.cases)].rename(columns={"date": "onset_date"})[days]
    span = "2022-07-01", "2023-09-30"
    return [
        LineList("Recife", recife.assign(location="all"), "day", *span, step=10),
        LineList("Recife's districts", recife.dropna(), "week", *span, step=2),
        LineList("Recife's districts", recife.dropna(), "month", *span),
        LineList("Puerto Rico", island.assign(location="all"), "month", "2001-01", "2010-07"),
    ]
