"""One patient's probability as a function of how much of each finding the network is shown."""

from collections.abc import Callable, Sequence

import numpy as np

from breakbone_shared.arrays import Floats

# Takes shares shaped (rows, findings) and gives a probability a row. A share of 1 shows the finding and
# 0 leaves it at the baseline; those between lie on the straight line that joins the two inputs.
type Game = Callable[[Floats], Floats]


def largest_first(findings: Sequence[str], effects: Floats) -> dict[str, float]:
    order = (-np.abs(effects)).argsort(kind="stable")
    return dict(zip(map(findings.__getitem__, order.tolist()), effects[order].tolist(), strict=True))
