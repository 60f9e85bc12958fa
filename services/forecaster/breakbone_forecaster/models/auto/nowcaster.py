"""What the latest counts will have become once every report is in, and where they are heading."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from breakbone_forecaster.data.panel import Panel
from breakbone_forecaster.models.auto.delays import earlier_counts
from breakbone_forecaster.models.auto.groups import groups
from breakbone_forecaster.models.auto.recent import AHEAD, REACH, Recent
from breakbone_forecaster.models.auto.recent_inputs import inputs
from breakbone_forecaster.models.forecast import LEVELS, from_logs
from breakbone_shared.arrays import Floats
from breakbone_shared.inference import open_network

NOWCAST_FILE = "nowcast.onnx"
# A count may end below where it stands only if earlier ones stood this far above their final values.
FALLING_SHARE = 1.01


@dataclass(frozen=True)
class Nowcast:
    """`quantiles`, shaped (series, period, level), end with the last period and suppose late reports.

    `ahead` goes on from there. `late` is the chance that reports are late, which is 1 where earlier
    downloads measure the delay.
    A series with no report in these periods has NaN and 0.
    """

    quantiles: Floats
    ahead: Floats
    late: Floats


class Nowcaster:
    def __init__(self, weights: bytes) -> None:
        self._network = open_network(weights)

    def nowcast(self, panel: Panel) -> Nowcast:
        series, periods = len(panel.cases), min(REACH[panel.frequency], len(panel.dates))
        ages, horizons = np.arange(periods), 1 + np.arange(AHEAD[panel.frequency])
        quantiles, ahead = (np.full((series, len(each), len(LEVELS)), np.nan) for each in (ages, horizons))
        late = np.zeros(series)
        live = np.flatnonzero(~np.isnan(panel.cases[:, -periods:]).all(axis=1))
        reporting = panel.select(live)
        for members in groups(reporting) if len(live) else ():
            group, rows = reporting.select(members), live[members]
            stood = earlier_counts(group)
            # A source's estimates rest on the same delays as the downloads, and add nothing to them.
            recent = Recent(group.cases, group.frequency, stood, group.estimates if stood is None else None)
            rise, odds = self._network.run(["rise", "odds"], inputs(recent, ages[None], horizons[None]))
            counts = recent.counts[:, :periods, None]
            least = np.where(recent.share[:, :periods, None] > FALLING_SHARE, 0, counts)
            quantiles[rows] = np.maximum(from_logs(np.log1p(counts) + rise[:, ages]).round(), least)[:, ::-1]
            ahead[rows] = from_logs(np.log1p(counts[:, :1]) + rise[:, periods:])
            late[rows] = expit(odds) if recent.stood is None else 1
        return Nowcast(quantiles, ahead, late)
