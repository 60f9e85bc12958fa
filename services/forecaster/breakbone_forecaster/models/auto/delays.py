"""What earlier downloads say of how complete a count is at each delay.

Arrays run backwards in time: age 0 is the last period, and download 0 is the one before today's.
"""

from dataclasses import dataclass

import numpy as np

from breakbone_forecaster.data.panel import Panel
from breakbone_shared.arrays import Flags, Floats, Integers

DELAYS = {"day": 84, "week": 40, "month": 12}
DOWNLOADS = {"day": 56, "week": 52, "month": 24}
# In downloads: one estimate follows a change at once, and another hardly notices a glitch.
HALF_LIVES = np.array([1.2, 5.0, 40.0])
# The cases that a place needs before its own record counts for as much as that of all places.
POOLING = 10.0
LEAST_SHARE, MOST_SHARE = 0.004, 2.0


@dataclass(frozen=True)
class Shares:
    """The share of the final count that is in, shaped (half-life, series, delay); `pooled` has one series.

    `evidence` is how many cases each of `own` rests on.
    """

    own: Floats
    pooled: Floats
    evidence: Floats


def has_downloads(panel: Panel) -> bool:
    """Whether the panel says how its counts stood at some recent earlier time."""
    return panel.revisions is not None and bool(
        panel.revisions.made[-DOWNLOADS[panel.frequency] - 1 : -1].any()
    )


def earlier_counts(panel: Panel) -> Floats | None:
    """Counts shaped (series, download, delay), NaN where there was no download; None from one snapshot."""
    downloads, delays = DOWNLOADS[panel.frequency], DELAYS[panel.frequency]
    if not has_downloads(panel):
        return None
    stood = panel.by_delay(downloads + delays, delays)[:, -1 - ages(downloads, delays), np.arange(delays)]
    stood[_glitches(stood, backwards(panel.cases, downloads + delays))] = np.nan
    return stood


def _glitches(stood: Floats, now: Floats) -> Flags:
    """The downloads of a series that lost cases, or repeated them, which both earlier and later ones deny."""
    then, before, later = stood[:, :-1, 1:], stood[:, 1:, :-1], now[:, ages(*stood.shape[1:])[:-1, 1:]]
    unknown = 0 * (then + before + later)
    then, before, later = (
        np.nansum((each + unknown)[..., :8], axis=-1) + 20 for each in (then, before, later)
    )
    glitches = (then < 0.8 * np.minimum(before, later)) | (then > 1.5 * np.maximum(before, later))
    return np.pad(glitches, ((0, 0), (0, 1)))


def without_losses(now: Floats, stood: Floats) -> Floats:
    """Where today's download lost much of what the last one held, it counts as never made.

    A last count far below those of the latest downloads, at the same age, counts as not yet sent.
    """
    before = last_download(stood, now.shape[1])
    held, kept = (np.nansum((each + 0 * (now + before))[:, :9], axis=1) + 20 for each in (before, now))
    restored = np.fmax(now, before)
    restored[:, 0] = np.nan
    now = np.where((kept < 0.6 * held)[:, None], restored, now)
    now[now[:, 0] + 1 < 0.1 * np.fmin.reduce(stood[:, :3, 0], axis=1), 0] = np.nan
    return now


def last_download(stood: Floats, length: int) -> Floats:
    """The counts of the download before today's, by today's ages; NaN where it had none."""
    by_age = np.full((len(stood), length), np.nan)
    by_age[:, 1 : stood.shape[2] + 1] = stood[:, 0]
    return by_age


def backwards(values: Floats, length: int) -> Floats:
    """The last `length` periods by age, NaN before the first."""
    by_age = np.full((len(values), length), np.nan)
    by_age[:, : values.shape[1]] = values[:, : -length - 1 : -1]
    return by_age


def ages(downloads: int, delays: int) -> Integers:
    """How old today is the period that had each delay in each download."""
    return 1 + np.arange(downloads)[:, None] + np.arange(delays)


def reported_shares(stood: Floats, now: Floats) -> Shares:
    """Each count as it `stood` over what it is expected to become, working down from the longest delay.

    Comparing with today's count, not the next download's, keeps a glitch or a skipped download from
    touching the others. `now` is shaped (series, age).
    """
    later = now[:, ages(*stood.shape[1:])]
    known = ~np.isnan(stood + later)
    # A download that counted its cases twice must not outweigh the rest.
    then, later = np.where(known, np.minimum(stood, 1.6 * later + 3), 0), np.where(known, later, 0)
    since_latest = np.arange(stood.shape[1]) - known.any(axis=(0, 2)).argmax()
    weights = np.exp2(-since_latest.clip(0) / HALF_LIVES[:, None])
    # Large places say more than small ones, but no one place speaks for all.
    say = 1 / np.sqrt(1 + later[..., 0].mean(axis=1) / 20)
    all_then, all_later = (np.tensordot(say, counts, 1)[None] for counts in (then, later))
    pooled, _ = _work_down(all_then, all_later, weights, np.ones((len(HALF_LIVES), 1, stood.shape[2])), 1.0)
    usual = np.sqrt(pooled * pooled[-1])
    steps = usual / np.concatenate([usual[..., 1:], np.ones_like(usual[..., :1])], axis=-1)
    own, evidence = _work_down(then, later, weights, steps, POOLING)
    return Shares(own, pooled, evidence)


def _work_down(
    then: Floats, later: Floats, weights: Floats, steps: Floats, belief: float
) -> tuple[Floats, Floats]:
    """`steps` is each delay's share over the next one's, as believed with the weight of `belief` cases."""
    series, downloads, delays = then.shape
    reported = weights @ then
    weighted = later.transpose(2, 0, 1)[:, None] * weights[:, None]
    shares = np.ones((len(weights), series, downloads + delays))
    evidence = np.empty((len(weights), series, delays))
    for delay in reversed(range(delays)):
        older = shares[..., delay + 1 : delay + 1 + downloads]
        evidence[..., delay] = expected = (weighted[delay] / older).sum(axis=-1)
        share = (reported[..., delay].T + belief * steps[..., delay] * older[..., 0]) / (expected + belief)
        shares[..., delay] = np.minimum(np.maximum(share, LEAST_SHARE), MOST_SHARE)
    return shares[..., :delays], evidence
