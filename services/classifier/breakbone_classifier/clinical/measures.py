"""What the rules compare that is worked out from several findings."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from breakbone_shared.arrays import Floats

type Findings = Callable[[str], Floats]


class Measure(NamedTuple):
    """`of(up, down)` takes from `up` the findings that raise it, and from `down` those that lower it.

    That gives its bounds where only a finding's bounds are known. A reason names `feature`.
    """

    feature: str
    of: Callable[[Findings, Findings], Floats]


def _percent(count: Floats, earlier: Floats) -> Floats:
    return 100 * count / np.maximum(earlier, 1)


MEASURES = {
    "pulse_pressure": Measure("systolic_bp", lambda up, down: up("systolic_bp") - down("diastolic_bp")),
    "systolic_less_twice_age": Measure("systolic_bp", lambda up, down: up("systolic_bp") - 2 * down("age")),
    "haematocrit_rise_percent": Measure(
        "haematocrit",
        lambda up, down: (
            _percent(up("haematocrit"), np.fmin(down("previous_haematocrit"), down("baseline_haematocrit")))
            - 100
        ),
    ),
    "haematocrit_fall_percent": Measure(
        "haematocrit",
        lambda up, down: (
            100
            - _percent(down("haematocrit"), np.fmax(up("previous_haematocrit"), up("baseline_haematocrit")))
        ),
    ),
    "points_since_previous": Measure(
        "haematocrit", lambda up, down: up("haematocrit") - down("previous_haematocrit")
    ),
    "points_before_that": Measure(
        "haematocrit", lambda up, down: up("previous_haematocrit") - down("baseline_haematocrit")
    ),
    "platelet_fall_percent": Measure(
        "platelets", lambda up, down: 100 - _percent(down("platelets"), up("previous_platelets"))
    ),
}
