"""All that differs between the versions of the networks' inputs, so that a saved bundle keeps its answers."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Version:
    has_nowcast: bool
    removes_calendar: bool
    # Without a limit, a new epidemic's growth passes for noise and intervals reach from nothing to tenfold.
    largest_scale: float
    replayed_windows: int
    # CPU time against the latest version's, which replays fewer windows on one network.
    relative_cost: float
    # What the pretrained last layer is worth against a panel's own record, in months of one series.
    layer_belief: float
    # A country's months miss their intervals together. A longer lower tail holds more, at little cost in WIS.
    monthly_lower_tail: float


# By a manifest's `settings.inputs`, where none means 1.
VERSIONS = {
    1: Version(
        has_nowcast=False,
        removes_calendar=False,
        largest_scale=math.inf,
        replayed_windows=1600,
        relative_cost=2,
        layer_belief=50,
        monthly_lower_tail=1,
    ),
    2: Version(
        has_nowcast=True,
        removes_calendar=True,
        largest_scale=1.6,
        replayed_windows=600,
        relative_cost=1,
        layer_belief=150,
        monthly_lower_tail=1.2,
    ),
}
INPUTS = max(VERSIONS)
