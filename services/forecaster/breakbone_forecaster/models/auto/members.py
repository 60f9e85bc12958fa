"""The network's companions. Each gives a median, in logs, for the same windows and horizons."""

import numpy as np

from breakbone_forecaster.models.auto.history import History
from breakbone_shared.arrays import Flags, Floats, Integers

ORDER = 4
# Reports' worth of belief in a slowly fading random walk with no season, which short series fall back on.
PRIOR_STRENGTH = 6.0
PRIOR_MEMORY = (0.7, 0.2, 0.0, 0.0)
ANOMALY_YEARS = 0.4


class FixedArima:
    """ARIMA(4,0,0) around a mean and two Fourier pairs, by least squares for all series at once."""

    def __init__(self, history: History) -> None:
        self._year = history.year
        cycle = self._cycle(np.arange(history.logs.shape[1]))
        design = np.broadcast_to(cycle, (len(history.logs), *cycle.shape))
        penalty = np.r_[1e-6, np.full(4, 4 * history.year / (1 + (len(cycle) / history.year) ** 2))]
        self._season = _ridge(design, history.logs, history.seen, penalty)
        errors = np.where(history.started, history.logs - self._season @ cycle.T, 0)
        padded = np.pad(errors, ((0, 0), (ORDER - 1, 0)), mode="edge")
        self._lags = np.lib.stride_tricks.sliding_window_view(padded, ORDER, axis=1)[..., ::-1]
        surprise = errors[:, 1:] - self._lags[:, :-1] @ PRIOR_MEMORY
        penalty = np.full(ORDER, PRIOR_STRENGTH / 4)
        memory = PRIOR_MEMORY + _ridge(self._lags[:, :-1], surprise, history.seen[:, 1:], penalty)
        self._step = np.tile(np.eye(ORDER, k=-1), (len(memory), 1, 1))
        self._step[:, 0] = memory
        # An explosive fit is damped until it is stationary.
        radius = np.abs(np.linalg.eigvals(self._step)).max(axis=1, keepdims=True)
        self._step[:, 0] /= np.maximum(radius / 0.99, 1) ** np.arange(1, ORDER + 1)

    def medians(self, series: Integers, origins: Integers, horizons: Integers) -> Floats:
        responses = [self._step[:, :1]]
        for _ in range(horizons.max() - 1):
            responses.append(responses[-1] @ self._step)
        response = np.concatenate(responses, axis=1)[series[:, None], horizons - 1]
        cycle = self._cycle(np.arange(origins.max() + horizons.max() + 1))
        season = (self._season @ cycle.T)[series[:, None], origins[:, None] + horizons]
        medians: Floats = season + np.einsum("whl,wl->wh", response, self._lags[series, origins])
        return medians

    def _cycle(self, columns: Integers) -> Floats:
        angles = 2 * np.pi * columns[:, None] * [1, 2] / self._year
        return np.column_stack([np.ones(len(columns)), np.sin(angles), np.cos(angles)])


def seasonal_medians(history: History, series: Integers, origins: Integers, horizons: Integers) -> Floats:
    """The usual level for the time of year, plus today's departure from it, fading."""
    rows, now = series[:, None], origins[:, None]
    columns = history.season_column(now, horizons)
    departure = history.logs[rows, now] - history.season[rows, now]
    medians = history.season[rows, columns] + departure * np.exp(-horizons / history.year / ANOMALY_YEARS)
    known = (history.seasons_seen[rows, now] > 0) & (history.seasons_seen[rows, columns] > 0)
    return np.where(known, medians, history.logs[rows, now])


def _ridge(design: Floats, outcome: Floats, used: Flags, penalty: Floats) -> Floats:
    weighted = (design * used[..., None]).transpose(0, 2, 1)
    return np.linalg.solve(weighted @ design + np.diag(penalty), weighted @ outcome[..., None])[..., 0]
