"""What the calendar alone does to reports: holidays, and months made of four weeks or of five."""

import numpy as np
from dateutil.easter import easter

from breakbone_forecaster.data.panel import DAYS_PER_YEAR, Frequency
from breakbone_shared.arrays import ONE_MONTH, Dates, Floats

# The size of each effect in logs, before a panel's own record is read. Weeks count from Easter: Carnival and
# Holy Week, each also a week early, since some systems date a week by the one before.
EASTER_WEEKS = {-8: 0.08, -7: 0.08, -2: 0.15, -1: 0.15, 0: 0.1, 1: 0.07}
WEEKS_OF_YEAR = np.array([0.15, *[0.03] * 48, 0.15, 0.15, 0.15])
WEEKDAY, SEASON = 0.2, 0.3
# Each refit lets the effects that stand out grow, and shrinks the rest. The sizes above keep this much say.
REFITS, BELIEF = 6, 0.6
# Easter comes once a year, so it is learned slowly. A ministry may stop building months from weeks any day.
HALF_LIFE_YEARS = {"week": 8, "month": 2}


def without_calendar(
    cases: Floats, dates: Dates, frequency: Frequency, horizon: int
) -> tuple[Floats, Floats]:
    """The counts as if every period were alike, and the factors that put that back for `horizon` more."""
    factors = _factors(cases, np.r_[dates, frequency.following(dates[-1], horizon)], frequency)
    return cases / factors[: len(dates)], factors[len(dates) :]


def _factors(cases: Floats, dates: Dates, frequency: Frequency) -> Floats:
    """A sparse ridge regression. One factor a period serves all the series."""
    periods = cases.shape[1]
    columns, sizes, effects = _months(dates) if frequency is Frequency.MONTH else _weeks(dates)
    bends, weights = _shared_bends(cases)
    weights *= np.exp2(
        (np.arange(len(bends)) - len(bends)) / frequency.periods_per_year / HALF_LIFE_YEARS[frequency]
    )
    design = np.diff(columns[:periods], 2, axis=0)
    products, pulls = (design.T * weights) @ design, (design.T * weights) @ bends
    variances, found = sizes**2, np.zeros(len(sizes))
    for _ in range(REFITS):
        # Neighbouring bends share their counts, so each says half as much as it seems to.
        noise = 2 * (weights @ (bends - design @ found) ** 2 + 0.2) / (weights.sum() + 1)
        doubt = np.linalg.inv(products / noise + np.diag(1 / variances))
        found = doubt @ pulls / noise
        variances = (BELIEF * sizes**2 + found**2 + doubt.diagonal()) / (BELIEF + 1)
    factors: Floats = np.exp(columns[:, :effects] @ found[:effects])
    return factors


def _shared_bends(cases: Floats) -> tuple[Floats, Floats]:
    """The places' mean second difference in logs, which an epidemic hardly moves, and how sure each is."""
    steps, pairs = np.diff(np.log1p(cases)).clip(-1.5, 1.5), cases[:, 1:] + cases[:, :-1]
    seen = ~np.isnan(steps)
    precision = np.where(seen, pairs / (0.1 * pairs + 4), 0)
    total = precision.sum(axis=0)
    shared = np.where(seen, precision * steps, 0).sum(axis=0) / (total + 1e-9)
    least = np.minimum(total[1:], total[:-1])
    return np.diff(shared), least / (least + 20)


def _weeks(dates: Dates) -> tuple[Floats, Floats, int]:
    years = dates.astype("datetime64[Y]")
    distinct, which = np.unique(years, return_inverse=True)
    easters = np.array([easter(year.year) for year in distinct.tolist()], "datetime64[D]")
    from_easter = ((dates - easters[which]).astype(int) + 3) // 7
    week, share = np.divmod((dates - years).astype(int) / DAYS_PER_YEAR * len(WEEKS_OF_YEAR), 1)
    one = np.eye(len(WEEKS_OF_YEAR))
    of_year = (1 - share[:, None]) * one[week.astype(int)] + share[:, None] * np.roll(one, 1, 1)[
        week.astype(int)
    ]
    columns = np.hstack([from_easter[:, None] == list(EASTER_WEEKS), of_year])
    return columns, np.r_[list(EASTER_WEEKS.values()), WEEKS_OF_YEAR], columns.shape[1]


def _months(dates: Dates) -> tuple[Floats, Floats, int]:
    """How many of each weekday a month has. The season is fitted beside them, but left in the counts."""
    months = dates.astype("datetime64[M]")
    days = (months + ONE_MONTH - dates).astype(int)[:, None]
    weekdays = 4 + ((np.arange(7) - dates.astype(int)[:, None]) % 7 < days - 28)
    columns = np.hstack([np.log(7 * weekdays / days), np.eye(12)[months.astype(int) % 12]])
    return columns, np.repeat([WEEKDAY, SEASON], [7, 12]), 7
