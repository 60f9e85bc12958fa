"""AutoARIMA and Chronos-2 on the settled tasks, on one thread. Run from the peers' own environment:

    pip install torch chronos-forecasting statsforecast==2.1.1
    python -m benchmarks.peers [autoarima] [chronos_raw] [chronos_log] [chronos_cross]

Each result is kept in output/peers/PANEL.PEER.npz. Its `quantiles`, shaped (origin, location, horizon,
level), are computed once. Its `seconds`, the CPU time a series at the middle origin, are measured every run.
"""

import sys
import time
import warnings
from functools import cache, partial

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import tasks
from benchmarks.tasks import PANELS, peer_file, series_file


def autoarima(history, horizon):
    """On log counts, with two Fourier pairs for the season. Gaps are interpolated within the history."""
    from statsforecast.models import AutoARIMA

    year = 12 if history.index.freqstr == "MS" else 365.25 / 7
    angles = 2 * np.pi * np.arange(len(history) + horizon)[:, None] * [1, 2] / year
    fourier = np.c_[np.sin(angles), np.cos(angles)]
    columns = ["lo-95", "lo-90", "lo-80", "lo-50", "mean", "hi-50", "hi-80", "hi-90", "hi-95"]
    logs = np.log1p(history).interpolate(limit_direction="both").fillna(0).to_numpy().T
    quantiles = np.empty((len(logs), horizon, len(columns)))
    for row, series in enumerate(logs):
        if np.ptp(series) == 0:
            quantiles[row] = series[-1]
            continue
        reply = AutoARIMA().forecast(
            series, horizon, X=fourier[:-horizon], X_future=fourier[-horizon:], level=[50, 80, 90, 95]
        )
        quantiles[row] = np.column_stack([reply[column] for column in columns])
    return np.expm1(quantiles)


@cache
def chronos_pipeline():
    import torch
    from chronos import Chronos2Pipeline

    torch.set_num_threads(1)
    return Chronos2Pipeline.from_pretrained("amazon/chronos-2", device_map="cpu")


def chronos(history, horizon, logs, cross_learning=False):
    values = (np.log1p(history) if logs else history).to_numpy(np.float32).T
    replies, _ = chronos_pipeline().predict_quantiles(
        list(values.copy()),
        prediction_length=horizon,
        quantile_levels=tasks.LEVELS.tolist(),
        cross_learning=cross_learning,
    )
    quantiles = np.stack([reply[0].numpy() for reply in replies])
    return np.expm1(quantiles) if logs else quantiles


FORECASTERS = {
    "autoarima": autoarima,
    "chronos_raw": partial(chronos, logs=False),
    "chronos_log": partial(chronos, logs=True),
    "chronos_cross": partial(chronos, logs=True, cross_learning=True),
}


def run(panel, peer):
    wide = tasks.counts(series_file(panel))
    path = peer_file(panel, peer)
    origins, horizon = tasks.task(wide)
    histories, forecast = [wide.iloc[: origin + 1] for origin in origins], FORECASTERS[peer]
    if path.exists():
        quantiles = np.load(path)["quantiles"]
    else:
        quantiles = np.sort(np.stack([forecast(history, horizon) for history in histories]).clip(0))
    forecast(histories[0].iloc[:, :1], horizon)  # Loads the model before the clock starts.
    start = time.process_time()
    forecast(histories[len(histories) // 2], horizon)
    seconds = (time.process_time() - start) / wide.shape[1]
    np.savez(path, quantiles=quantiles, seconds=seconds)
    print(panel, peer, tasks.score(wide, quantiles), f"{seconds * 1000:.0f} ms", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        for peer in sys.argv[1:] or FORECASTERS:
            for panel in PANELS:
                run(panel, peer)
