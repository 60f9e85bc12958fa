"""Tasks on counts as they were known on the day, and their scorer. Nothing of the product is imported.

An origin is the latest week that had begun to be reported. Horizons -3 to 0 are its nowcast and 1 to 4 its
forecast, and both are scored against the counts once they had settled.
"""

import numpy as np
import pandas as pd

from benchmarks import tasks
from benchmarks.common import data_file

HORIZONS = np.arange(-3, 5)
NOW, AHEAD = HORIZONS <= 0, HORIZONS > 0
WEEK = pd.Timedelta(weeks=1)


def _rows(name):
    rows = pd.read_csv(data_file(f"live/{name}.csv.gz"))
    days = {column: pd.to_datetime(rows[column]) for column in rows.filter(regex="date$|as_of")}
    return rows.assign(**days, location=rows.get("location", "all"))


class LiveTask:
    """`known_on` gives each origin's last day of reports. Settings were chosen up to `tuned_until`."""

    def __init__(self, name, stamp, settled, known_on, tuned_until):
        self.name, self.stamp, self.rows = name, stamp, _rows(name)
        self.settled, self.tuned_until = settled.asfreq("7D"), pd.Timestamp(tuned_until)
        self.known_on = known_on[: settled.index[-5]]

    def history(self, origin):
        return self.rows[self.rows[self.stamp] <= self.known_on[origin]]

    def snapshot(self, origin):
        """What someone who keeps no earlier downloads has."""
        weeks = self.history(origin).sort_values(self.stamp).groupby(["date", "location"]).cases
        if self.stamp == "as_of":
            return weeks.last().reset_index()
        wide = weeks.sum().unstack()
        return (
            wide.reindex(pd.date_range(wide.index[0], origin, freq="7D", name="date"))
            .fillna(0)
            .stack()
            .rename("cases")
            .reset_index()
        )

    def score(self, rows, origins):
        """For hubverse `rows`, at some of the origins."""
        busy = self.settled[origins[0] : origins[-1]].mean() > 1
        wide = self.settled.loc[:, busy]
        truth = np.stack([wide.loc[origin + HORIZONS * WEEK].T for origin in origins])
        quantiles = tasks.arranged(rows, origins, wide.columns, HORIZONS)
        walk = np.stack([tasks.random_walk(wide[:origin], AHEAD.sum()) for origin in origins])
        ours, theirs = self.nowcast_errors(quantiles, truth, origins, wide.columns)
        over_peer = tasks.error_ratio(ours[..., NOW], theirs[..., NOW])
        return {"nowcast, over peer": over_peer} | tasks.live_score(quantiles, truth, walk)


class Brazil(LiveTask):
    """26 states in weekly downloads, from the ninth. The peer is InfoDengue's nowcast, by its error."""

    def __init__(self):
        downloads = pd.DatetimeIndex(_rows("brazil_states").as_of.unique()).sort_values()[8:]
        settled = _rows("brazil_states.settled").set_index(["date", "location"]).cases.unstack()
        super().__init__(
            "brazil_states", "as_of", settled, pd.Series(downloads, downloads - WEEK), "2024-08-24"
        )

    def nowcast_errors(self, quantiles, truth, origins, locations):
        peer = _rows("brazil_states.infodengue").set_index(["as_of", "location", "date"])["median"]
        cells = [
            (day + WEEK, place, day + h * WEEK) for day in origins for place in locations for h in HORIZONS
        ]
        theirs = peer.reindex(cells).to_numpy(float).reshape(truth.shape)
        return abs(quantiles[..., tasks.MEDIAN] - truth), abs(theirs - truth)


class PuertoRico(LiveTask):
    """Cases by week of onset and of report, from 1992. The peer is NobBS, by WIS, run every 23 weeks."""

    def __init__(self, step=23):
        origins = pd.date_range("1992-03-02", "2010-08-31", freq=step * WEEK)
        weeks = _rows("puerto_rico").groupby(["date", "location"]).cases.sum().unstack()
        super().__init__(
            "puerto_rico", "report_date", weeks.asfreq("7D", fill_value=0), origins.to_series(), "2000-12-31"
        )

    def nowcast_errors(self, quantiles, truth, origins, locations):
        theirs = tasks.arranged(_rows("puerto_rico.nobbs"), origins, locations, HORIZONS)
        return tasks.wis(quantiles, truth), tasks.wis(theirs, truth)
