"""What the latest counts will have become once every report is in."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from breakbone_forecaster.data.panel import Panel
from breakbone_forecaster.models.auto.delays import earlier_counts
from breakbone_forecaster.models.auto.groups import groups
from breakbone_forecaster.models.auto.recent import REACH, Recent
from breakbone_forecaster.models.forecast import LEVELS, from_logs
from breakbone_shared.arrays import Floats
from breakbone_shared.inference import open_network

NOWCAST_FILE = "nowcast.onnx"
# A count may end below where it stands only if earlier ones stood this far above their final values.
FALLING_SHARE = 1.01


@dataclass(frozen=True)
class Nowcast:
    """`quantiles`, shaped (series, period, level), end with the last period and suppose late reports.

    `late` is the chance that they are, which is 1 where earlier downloads measure the delay.
    A series with no report in these periods has NaN and 0.
    """

    quantiles: Floats
    late: Floats


class Nowcaster:
    def __init__(self, weights: bytes) -> None:
        self._network = open_network(weights)

    def nowcast(self, panel: Panel) -> Nowcast:
        series, periods = len(panel.cases), min(REACH[panel.frequency], len(panel.dates))
        quantiles = np.full((series, periods, len(LEVELS)), np.nan)
        late = np.zeros(series)
        live = np.flatnonzero(~np.isnan(panel.cases[:, -periods:]).all(axis=1))
        reporting = panel.select(live)
        for members in groups(reporting) if len(live) else ():
            group, rows = reporting.select(members), live[members]
            stood = earlier_counts(group)
            # A source's estimates rest on the same delays as the downloads, and add nothing to them.
            recent = Recent(group.cases, group.frequency, stood, group.estimates if stood is None else None)
            rise, odds = self._network.run(["rise", "odds"], recent.inputs(np.arange(periods)[None]))
            counts = recent.counts[:, :periods, None]
            least = np.where(recent.share[:, :periods, None] > FALLING_SHARE, 0, counts)
            quantiles[rows] = np.maximum(from_logs(np.log1p(counts) + rise).round(), least)[:, ::-1]
            late[rows] = expit(odds) if recent.stood is None else 1
        return Nowcast(quantiles, late)
