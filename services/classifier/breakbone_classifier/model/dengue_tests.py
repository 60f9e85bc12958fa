"""The evidence of test results, from each test's accuracy on that day of illness.

No network learns it: a cohort's diagnoses are usually made from these very tests.
"""

import numpy as np

from breakbone_classifier.patients.matrix import COLUMN
from breakbone_shared.arrays import Floats

DAY = "illness_day"
LABORATORY_TESTS = ("ns1", "igm", "pcr")
TESTS = (*LABORATORY_TESTS, "tourniquet_test")
TEST_COLUMNS = np.array([COLUMN[name] for name in TESTS])

# From each day of illness: the percentage who test positive with dengue, and with another fever.
# docs/reference/triage-model.md says which figures are published and which are our estimates.
# fmt: off
POSITIVE = {
    #       NS1      IgM      PCR        tourniquet
    0:    ((71, 5), (40, 7), (80, 9.3), (58, 29)),  # The day is unknown.
    1:    ((70, 1), (20, 7), (95, 11),  (58, 29)),
    4:    ((60, 3), (30, 7), (95, 11),  (58, 29)),
    5:    ((50, 3), (60, 7), (60, 6.9), (58, 29)),
    8:    ((16, 2), (70, 7), (25, 2.9), (58, 29)),
    13:   ((10, 2), (70, 7), (10, 1.2), (58, 29)),
}
# fmt: on
# The tests tend to agree. These odds ratios, with dengue and without, give the 79% and 11% in whom
# Haider et al. 2022 found NS1 or IgM positive. PCR is taken to follow NS1 as closely.
AGREEMENT = (2.15, 3.7)
UNKNOWN = 2


def evidence_of_tests(values: Floats) -> Floats:
    """The log likelihood ratio of each patient's results together, for a matrix like `Patients.values`."""
    results = np.fmin(values.take(TEST_COLUMNS, axis=1), UNKNOWN).dot(_PLACES).astype(int)
    band = _LATER_BANDS.searchsorted(np.fmax(values[:, COLUMN[DAY]], 0), "right")
    evidence: Floats = _EVIDENCE[band, results]
    return evidence


def _chances(first: float, second: float, odds_ratio: float) -> Floats:
    """Of each pair of results, negative then positive, given how often each test is positive (Plackett)."""
    total, excess = 1 + (first + second) * (odds_ratio - 1), odds_ratio - 1
    both = (total - np.sqrt(total**2 - 4 * odds_ratio * excess * first * second)) / (2 * excess)
    return np.array([[1 - first - second + both, second - both], [first - both, both]])


def _likelihoods(positive: Floats, odds_ratio: float) -> Floats:
    """An axis for each test: negative, positive, and unknown, which is the two together."""
    ns1, igm, pcr, tourniquet = positive
    with_igm, with_pcr = _chances(ns1, igm, odds_ratio), _chances(ns1, pcr, odds_ratio)
    of_ns1, of_tourniquet = np.array([1 - ns1, ns1]), np.array([1 - tourniquet, tourniquet])
    joint: Floats = np.einsum("ni,np,n,t->nipt", with_igm, with_pcr, 1 / of_ns1, of_tourniquet)
    for axis in range(len(TESTS)):
        joint = np.concatenate([joint, joint.sum(axis, keepdims=True)], axis)
    return np.asarray(joint / joint[(UNKNOWN,) * len(TESTS)])


def _evidence(percentages: Floats) -> Floats:
    dengue, other = map(_likelihoods, percentages.T / 100, AGREEMENT, strict=True)
    return np.asarray(np.log(dengue / other))


_LATER_BANDS = np.array(list(POSITIVE)[1:], dtype=float)
# A row for each band of days. The results, read as the digits of one number, give the column.
_EVIDENCE = np.array([_evidence(np.array(each)).ravel() for each in POSITIVE.values()])
_PLACES = (UNKNOWN + 1.0) ** np.arange(len(TESTS))[::-1]
