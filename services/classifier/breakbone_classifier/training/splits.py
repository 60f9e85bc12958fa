"""Ways to hold patients back. Each gives pairs of cohorts to train on and cohorts to test on."""

from collections.abc import Callable, Sequence

import numpy as np

from breakbone_classifier.training.cohort import Cohort

type Split = tuple[list[Cohort], list[Cohort]]
type Splitter = Callable[[Sequence[Cohort]], list[Split]]

FOLDS = 4
FEWEST_LATER = 8


def each_cohort_left_out(cohorts: Sequence[Cohort]) -> list[Split]:
    return [([other for other in cohorts if other is not cohort], [cohort]) for cohort in cohorts]


def cross_validation(cohorts: Sequence[Cohort]) -> list[Split]:
    """Folds with equal shares of dengue, whatever the order of each file."""
    splits: list[Split] = [([], []) for _ in range(FOLDS)]
    for cohort in cohorts:
        order = np.lexsort((np.random.default_rng(0).random(len(cohort)), cohort.dengue))
        folds = np.argsort(order) % FOLDS
        for fold, (training, testing) in enumerate(splits):
            training.append(cohort[folds != fold])
            testing.append(cohort[folds == fold])
    return splits


def later_patients(cohorts: Sequence[Cohort]) -> list[Split]:
    """Tests once on the last quarter of each cohort that has dates, and cross-validates the others."""
    timed = [earlier_and_later(cohort) for cohort in cohorts if splits_by_time(cohort)]
    untimed = [cohort for cohort in cohorts if not splits_by_time(cohort)]
    splits = cross_validation(untimed) if untimed else [([], [])]
    for training, _ in splits:
        training.extend(earlier for earlier, _ in timed)
    splits[0][1].extend(later for _, later in timed)
    return splits


def earlier_and_later(cohort: Cohort) -> tuple[Cohort, Cohort]:
    later = np.arange(len(cohort)) >= len(cohort) * (1 - 1 / FOLDS)
    return cohort[~later], cohort[later]


def splits_by_time(cohort: Cohort) -> bool:
    return bool(cohort.until) and all(
        part.rarer_outcome >= FEWEST_LATER for part in earlier_and_later(cohort)
    )
