"""The nowcasting network's inputs that come from earlier downloads."""

import numpy as np

from breakbone_forecaster.data.gaps import reported_mean, reported_quantiles
from breakbone_forecaster.models.auto.delays import DELAYS, ages
from breakbone_forecaster.models.auto.recent import REACH, Recent
from breakbone_shared.arrays import Floats

SHOWN_DELAYS = [0, 1, 2, 4, 8]
SHOWN_DOWNLOADS = 4


def reporting(recent: Recent) -> list[Floats]:
    """The usual shares, those of the last few downloads, and whether today's brought what it should."""
    series = len(recent.counts)
    usual = np.log(recent.shares[..., SHOWN_DELAYS]).transpose(1, 0, 2).reshape(series, -1)
    stood = np.full((series, 12, DELAYS[recent.frequency]), np.nan)
    if recent.stood is not None:
        stood[:, : recent.stood.shape[1]] = recent.stood[:, :12]
    expected = (recent.counts / recent.share)[:, ages(12, 3)] * recent.share[:, None, :3]
    departures = np.log((stood[..., :3] + 2) / (expected + 2))
    quartiles = reported_quantiles(departures.transpose(0, 2, 1), np.array([0.25, 0.5, 0.75]))
    before, steady = stood[:, 0, :-1], recent.shares[-1] ** 0.3 * recent.shares[2] ** 0.7
    end = before.shape[1]
    due = before * (steady[:, 1 : end + 1] / steady[:, :end] - 1)
    came = recent.past[:, 1 : end + 1] - before
    came, due = (
        np.add.reduceat(np.nan_to_num(each + 0 * came), [0, 1, 2, 5], axis=1) for each in (came, due)
    )
    surprise = np.arcsinh(came / 3) - np.arcsinh(due / 3)
    parts = [departures[:, :SHOWN_DOWNLOADS], quartiles[..., 1], np.diff(quartiles[..., ::2])]
    shown = [2 * np.nan_to_num(part).reshape(series, -1) for part in parts]
    missed = np.isnan(stood[:, :SHOWN_DOWNLOADS, 0]) - 1.0
    return [usual, *shown, surprise, recent.pooled(surprise), missed, recent.evidence]


def steadiness(recent: Recent) -> Floats:
    """How far the first shares stray from download to download, beside what chance alone would do."""
    if recent.stood is None:
        return np.zeros((len(recent.counts), 15))
    age = ages(recent.stood.shape[1], 3)
    expected = recent.past[:, age] * recent.shares[2][:, None, :3] + 2
    young = age.clip(max=recent.span - 1)
    departures = np.log((recent.stood[..., :3] + 2) / (expected / recent.share[:, young])).transpose(0, 2, 1)
    parts = (departures, np.diff(departures), expected.transpose(0, 2, 1) ** -0.5 + 0 * departures)
    sizes = np.log(np.hstack([reported_mean(np.abs(part)) for part in parts]) + 0.02) + 2
    columns: Floats = np.hstack([sizes, recent.pooled(sizes[:, :6])])
    return np.nan_to_num(columns)


def record(recent: Recent) -> Floats:
    """For each delay, how the counts of earlier downloads strayed from their usual share."""
    record = np.zeros((7, *recent.counts.shape))
    if recent.stood is None:
        return record
    stood = recent.stood[..., : REACH[recent.frequency]]
    age = ages(*stood.shape[1:])
    final = recent.past[:, age] / recent.share[:, age.clip(max=recent.span - 1)]
    departures = np.log((stood + 1) / (final * recent.shares[2][:, None, : stood.shape[2]] + 1))
    known = ~np.isnan(departures)
    departures = np.where(known, departures, 0)
    # Small counts stray by chance, so downloads with counts like today's say most.
    alike = np.exp(-np.abs(np.log1p(np.where(known, final, 0)) - recent.level[..., None])) * known + 1e-9

    def mean(values: Floats, weights: Floats) -> Floats:
        mean: Floats = (values * weights).sum(axis=1) / (weights.sum(axis=1) + 1e-3)
        return mean

    spread = np.log(mean(np.abs(departures), alike) + 0.01) / 2 + 1
    lasting = (departures[:, 1:] * departures[:, :-1]).clip(-0.1, 0.1).sum(axis=1)
    lasting /= (departures**2).clip(0, 0.1).sum(axis=1) + 0.01
    record[..., : stood.shape[2]] = [
        *(spread, recent.pooled(spread), lasting, recent.pooled(lasting)),
        *(mean(departures, alike), departures[:, 0], recent.pooled(departures[:, 0])),
    ]
    return record
