"""The forecast tasks on settled counts, and their scorer. Nothing of the product is imported.

A weekly panel is forecast 1-4 weeks ahead from its last 20 origins, 7 weeks apart; a monthly one 1-3 months
ahead from its last 12 origins, 5 months apart. Arrays are shaped (origin, location, horizon[, level]).
"""

import sys

import numpy as np
import pandas as pd

from benchmarks.common import data_file, scratch_file

PANELS = (
    "brazil_states_weekly",
    "nicaragua_weekly",
    "vietnam_monthly",
    "malaysia_monthly",
    "laos_monthly",
    "ecuador_monthly",
)
PEERS = ("autoarima", "chronos_raw", "chronos_log", "chronos_cross")
LEVELS = np.array([0.025, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.975])
LOW, MEDIAN, HIGH = 1, 4, 7
# Origins, periods between them, horizon, and the least history.
PLANS = {"7D": (20, 7, 4, 104), "MS": (12, 5, 3, 24)}


def series_file(panel):
    return data_file(f"series/{panel}.csv.gz")


def peer_file(panel, peer):
    return scratch_file(f"peers/{panel}.{peer}.npz")


def peer_result(panel, peer):
    if not peer_file(panel, peer).exists():
        sys.exit("The peers' forecasts are missing: run benchmarks.peers first, as its docstring says.")
    return np.load(peer_file(panel, peer))


def counts(path, disease="dengue"):
    """A row for every week or month and a column a location, NaN where there is no report."""
    rows = pd.read_csv(path, dtype={"location": str}, parse_dates=["date"])
    rows = rows.query("disease == @disease") if "disease" in rows else rows
    wide = rows.set_index(["date", "location"]).cases.astype(float).unstack()
    step = "MS" if wide.index.is_month_start.all() else "7D"
    calendar = pd.date_range(wide.index[0], wide.index[-1], freq=step, name="date")
    if len(wide.index.difference(calendar)):
        sys.exit(f"{path} has periods that are neither months nor 7 days apart.")
    return wide.reindex(calendar)


def task(wide):
    """The rows that are origins, and the horizon."""
    count, step, horizon, least = PLANS[wide.index.freqstr]
    return sorted(range(len(wide) - horizon - 1, least - 1, -step)[:count]), horizon


def random_walk(history, horizon):
    """The yardstick: the last report, moved in log(1 + cases) by the history's own steps, up or down."""
    logs = np.log1p(history.to_numpy())
    start = np.log1p(history.ffill().iloc[-1].to_numpy())
    quantiles = np.empty((len(start), horizon, len(LEVELS)))
    for ahead in range(1, horizon + 1):
        moves = logs[ahead:] - logs[:-ahead]
        quantiles[:, ahead - 1] = (start + np.nanquantile(np.vstack([moves, -moves]), LEVELS, axis=0)).T
    return np.maximum(np.expm1(quantiles), 0)


def wis(quantiles, truth):
    """The weighted interval score, as twice the mean quantile loss."""
    excess = quantiles - truth[..., None]
    return 2 * np.mean(excess * ((excess > 0) - LEVELS), axis=-1)


def error_ratio(ours, theirs):
    """Each location's summed error over the other's, where both are known; then the geometric mean."""
    shared = 0 * (ours + theirs)
    ratios = np.nansum(ours + shared, axis=(0, 2)) / np.nansum(theirs + shared, axis=(0, 2))
    return float(np.exp(np.mean(np.log(ratios))))


def covered(quantiles, truth):
    """Whether the 90% interval, in whole cases, holds the truth."""
    return (quantiles[..., LOW].round() <= truth) & (truth <= quantiles[..., HIGH].round())


def live_score(quantiles, truth, walk):
    """The last horizons are ahead, as many as the random `walk` has. Those before them are the nowcast."""
    now, ahead = np.s_[:, :, : -walk.shape[2]], np.s_[:, :, -walk.shape[2] :]
    inside, above = covered(quantiles, truth), truth > quantiles[..., HIGH].round()
    return {
        "nowcast, covered": inside[now].mean(),
        "nowcast, above": above[now].mean(),
        "relative WIS": error_ratio(wis(quantiles, truth)[ahead], wis(walk, truth[ahead])),
        "covered": inside[ahead].mean(),
        "above": above[ahead].mean(),
    }


def outcomes(wide):
    """What followed each origin; NaN where it is not scored, for want of a report then or at the origin."""
    (origins, horizon), cases = task(wide), wide.to_numpy()
    return np.stack([cases[at + 1 :][:horizon].T + 0 * cases[at, :, None] for at in origins])


def score(wide, quantiles):
    """Over the locations that average more than one case a period."""
    origins, horizon = task(wide)
    walk = np.stack([random_walk(wide.iloc[: at + 1], horizon) for at in origins])
    truth = outcomes(wide) + 0 * walk[..., 0]
    busy = np.nansum(truth - 1, axis=(0, 2)) > 0
    truth, walk, quantiles = truth[:, busy], walk[:, busy], quantiles[:, busy]
    scored = ~np.isnan(truth)
    if not (np.diff(quantiles[scored], prepend=0) >= 0).all():
        sys.exit("Some forecasts are missing, negative or out of order.")
    return {
        "relative_wis": round(error_ratio(wis(quantiles, truth), wis(walk, truth)), 3),
        "coverage_90": round(float(covered(quantiles, truth)[scored].mean()), 3),
    }


def arranged(rows, days, locations, horizons):
    """Hubverse quantile rows as an array; NaN where one is absent."""
    rows = rows.query("output_type == 'quantile'")
    keys = [
        pd.to_datetime(rows.reference_date),
        rows.location.astype(str),
        rows.horizon,
        rows.output_type_id.astype(float),
    ]
    wanted = pd.MultiIndex.from_product([days, locations, horizons, LEVELS])
    return rows.value.set_axis(keys).reindex(wanted).to_numpy(float).reshape(wanted.levshape)


def from_hubverse(wide, rows):
    origins, horizon = task(wide)
    return arranged(rows, wide.index[origins], wide.columns, range(1, horizon + 1))
