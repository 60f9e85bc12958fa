"""What the findings have to do with dengue and with each other, before any model. Unknowns are left out."""

from dataclasses import dataclass
from itertools import compress, pairwise

import numpy as np
import polars as pl
from scipy import stats

from breakbone_classifier.study.sample import Sample
from breakbone_shared.arrays import Flags, Floats

AGE_EDGES = (0, 5, 10, 15, 20, 30, 40, 50, 60, 70, np.inf)
FEWEST_EXPECTED = 5


@dataclass(frozen=True)
class Association:
    """`typical` is the share with a yes, or a number's median, in each group of patients.

    `p` is corrected for the number of findings tested, by Benjamini and Hochberg's method.
    """

    label: str
    binary: bool
    known: int
    typical: dict[str, float]
    chi_square: float
    sparse: bool
    p: float


def associations(sample: Sample, male: Floats) -> list[Association]:
    """One for each finding, the most significant first."""
    dengue = sample.dengue
    groups = {"all": dengue | ~dengue, "dengue": dengue, "other": ~dengue}
    groups |= {"female": male == 0, "male": male == 1}
    columns = list(zip(sample.labels, sample.values.T, sample.binary.tolist(), strict=True))
    tests = [_chi_square(column, dengue, binary) for _, column, binary in columns]
    corrected = stats.false_discovery_control([p for _, _, p in tests])
    found = [
        Association(
            label,
            binary,
            int(np.isfinite(column).sum()),
            {group: _typical(column[members], binary) for group, members in groups.items()},
            chi_square,
            sparse,
            p,
        )
        for (label, column, binary), (chi_square, sparse, _), p in zip(columns, tests, corrected, strict=True)
    ]
    return sorted(found, key=lambda each: (each.p, -each.chi_square))


def _typical(values: Floats, binary: bool) -> float:
    known = values[~np.isnan(values)]
    return float((np.mean if binary else np.median)(known)) if len(known) else np.nan


def _chi_square(column: Floats, dengue: Flags, binary: bool) -> tuple[float, bool, float]:
    """Pearson's statistic, whether a cell expects too few patients for it, and p. Numbers go in quartiles."""
    known = ~np.isnan(column)
    values = column[known]
    levels = values if binary else np.searchsorted(np.quantile(values, [0.25, 0.5, 0.75]), values)
    test = stats.chi2_contingency(stats.contingency.crosstab(levels, dengue[known]).count, correction=False)
    return test.statistic, test.expected_freq.min() < FEWEST_EXPECTED, test.pvalue


def age_bands(age: Floats, dengue: Flags) -> dict[str, tuple[int, int]]:
    """The patients with and without dengue in each band that has any."""
    bands = {
        f"{low}-{high - 1}" if high < np.inf else f"{low}+": dengue[(age >= low) & (age < high)]
        for low, high in pairwise(AGE_EDGES)
    }
    return {band: (int(each.sum()), int((~each).sum())) for band, each in bands.items() if len(each)}


def cooccurrence(sample: Sample) -> tuple[list[str], Floats]:
    """The symptoms, and for each pair the share who have both, among dengue patients asked about both."""
    symptoms = sample.binary & (np.array(sample.names) != "sex")
    values = sample.values[sample.dengue][:, symptoms]
    present, asked = np.nan_to_num(values), np.isfinite(values).astype(float)
    both_asked = asked.T @ asked
    return list(compress(sample.labels, symptoms)), present.T @ present / np.where(
        both_asked, both_asked, np.nan
    )


def correlation(sample: Sample) -> tuple[list[str], Floats]:
    """Pearson's, between dengue and the findings, each pair on the patients known for both."""
    labels = ["Dengue", *sample.labels]
    frame = pl.from_numpy(np.column_stack([sample.dengue, sample.values]), labels, orient="row").fill_nan(
        None
    )
    rows = [frame.select(pl.corr(first, second).alias(second) for second in labels) for first in labels]
    return labels, pl.concat(rows).to_numpy()
