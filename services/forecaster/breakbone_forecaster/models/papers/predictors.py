"""Running each kind of learner from its saved arrays, on standardised windows."""

import io
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from breakbone_forecaster.models.papers.recipes import Architecture, Learner
from breakbone_shared.arrays import Floats
from breakbone_shared.inference import open_network

GRAPH = "network.onnx"
WEIGHTS = "weights.npz"
DROPOUT_DRAWS = 200
WINDOWS_AT_ONCE = 64

type Arrays = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Prediction:
    """`draws` is shaped (window, step, draw). A method that gives only a point has one draw."""

    draws: Floats
    attention: Floats | None = None


type Predictor = Callable[[Floats], Prediction]


def pack(arrays: Arrays) -> bytes:
    buffer = io.BytesIO()
    np.savez_compressed(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def unpack(content: bytes) -> Arrays:
    return dict(np.load(io.BytesIO(content), allow_pickle=False))


def open_predictor(
    learner: Learner, architecture: Architecture | None, files: Mapping[str, bytes], seed: int
) -> Predictor:
    arrays = unpack(files[WEIGHTS])
    if architecture:
        network = Network(files[GRAPH], architecture)
        if architecture.dropout_at_prediction:
            return lambda windows: network.sample(arrays, windows, seed)
        return lambda windows: network.predict(arrays, windows)
    return lambda windows: Prediction(FLAT_PREDICTORS[learner](arrays, flatten(windows)))


def flatten(windows: Floats) -> Floats:
    return windows.reshape(len(windows), -1)


def dropout_masks(
    architecture: Architecture, shape: tuple[int, ...], channels: int, random: np.random.Generator
) -> Floats:
    kept = random.random((*shape, channels + sum(architecture.units)), np.float32) >= architecture.dropout
    return kept / np.float32(1 - architecture.dropout)


class Network:
    """An exported graph. Its weights are inputs, so one export serves every fit of an architecture."""

    def __init__(self, graph: bytes, architecture: Architecture) -> None:
        self._session = open_network(graph)
        self._architecture = architecture

    def predict(self, weights: Arrays, windows: Floats) -> Prediction:
        masks = np.ones((len(windows), windows.shape[-1] + sum(self._architecture.units)), np.float32)
        points, *attention = self._session.run(None, {"windows": windows, "masks": masks, **weights})
        return Prediction(points[..., None], *attention)

    def sample(self, weights: Arrays, windows: Floats, seed: int) -> Prediction:
        """Every window meets the same masks, so its draws do not depend on what else is in the request."""
        random = np.random.default_rng(seed)
        masks = dropout_masks(self._architecture, (DROPOUT_DRAWS,), windows.shape[-1], random)
        parts = []
        for start in range(0, len(windows), WINDOWS_AT_ONCE):
            part = windows[start : start + WINDOWS_AT_ONCE]
            feed = {"windows": part.repeat(DROPOUT_DRAWS, axis=0), "masks": np.tile(masks, (len(part), 1))}
            parts.append(self._session.run(None, feed | weights)[0].reshape(len(part), DROPOUT_DRAWS, -1))
        return Prediction(np.concatenate(parts).transpose(0, 2, 1))


def radial_kernel(left: Floats, right: Floats) -> Floats:
    squared = (left**2).sum(axis=1)[:, None] - 2 * left @ right.T + (right**2).sum(axis=1)
    kernel: Floats = np.exp(-squared / left.shape[1])
    return kernel


def _svm(arrays: Arrays, rows: Floats) -> Floats:
    points: Floats = radial_kernel(rows, arrays["support"]) @ arrays["dual"] + arrays["intercept"]
    return points[..., None]


def _mlp(arrays: Arrays, rows: Floats) -> Floats:
    hidden = (rows @ arrays["hidden_kernel"] + arrays["hidden_bias"]).clip(0)
    points: Floats = hidden @ arrays["output_kernel"] + arrays["output_bias"]
    return points[..., None]


def _trees(arrays: Arrays, rows: Floats) -> Floats:
    """One draw a tree. `jumps` leads from a node to its two children, and is 0 at a leaf."""
    roots = np.cumsum(arrays["sizes"]) - arrays["sizes"]
    nodes = np.tile(roots, (len(rows), 1))
    while True:
        above = np.take_along_axis(rows, arrays["feature"][nodes], axis=1) > arrays["threshold"][nodes]
        jumps = arrays["jumps"][nodes, above.astype(int)]
        if not jumps.any():
            draws: Floats = arrays["outcomes"][arrays["outcome"][nodes]]
            return draws.transpose(0, 2, 1)
        nodes += jumps


FLAT_PREDICTORS = {"forest": _trees, "tree": _trees, "svm": _svm, "mlp": _mlp}
