"""The spatial-attention LSTM, and how the networks of `auto` are trained."""

import io
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np

from breakbone_forecaster.models.auto.history import INPUT_SHAPES, STEPS
from breakbone_forecaster.models.auto.model import NETWORK_FILE, REPLAY_FILE
from breakbone_forecaster.models.forecast import LEVELS, MEDIAN
from breakbone_shared.arrays import Floats
from breakbone_shared.training import TrainingLoop, export_network, keras, tf

WEIGHTS_FILE = "weights.npz"
BATCH = 512
# The tails count for more, because alerts and intervals are read there.
LEVEL_WEIGHTS = np.where(np.abs(LEVELS - 0.5) > 0.35, 1.5, 1.0) / len(LEVELS)


def build_network() -> Any:
    """Windows in; quantiles for each target and the last hidden layer out."""
    layers, ops = keras.layers, keras.ops
    recent, state, targets = (keras.Input(shape[1:]) for shape in INPUT_SHAPES.values())
    size = recent.shape[-1]
    # Spatial attention: a softmax over a patch's inputs, which include the other locations' curves.
    scores = layers.Dense(size, kernel_initializer="zeros")(recent)
    scores += layers.RepeatVector(STEPS)(layers.Dense(size, kernel_initializer="zeros")(state))
    memory = layers.LSTM(32, unroll=True)(recent * ops.softmax(scores) * (size / 2))
    latest = layers.Flatten()(recent[:, -2:])
    summary = layers.Dense(128, "silu")(ops.concatenate([memory, latest, state], axis=-1))
    summary += layers.Dense(128, "silu")(summary)
    hidden = ops.silu(ops.expand_dims(layers.Dense(64)(summary), 1) + layers.Dense(64)(targets))
    hidden = layers.Dense(48, "silu")(hidden)
    return keras.Model([recent, state, targets], [quantile_head(hidden, targets), hidden])


def quantile_head(hidden: Any, targets: Any) -> Any:
    """A median that weighs each target's own inputs, and quantiles around it."""
    layers, ops = keras.layers, keras.ops
    gates = layers.Dense(targets.shape[-1], kernel_initializer="zeros")(hidden)
    median = layers.Dense(1)(hidden) + ops.sum(gates * targets, axis=-1, keepdims=True)
    gaps = ops.softplus(layers.Dense(len(LEVELS) - 1)(hidden) - 1.5)
    # Sums of positive gaps outwards from the median, so quantiles cannot cross.
    gap, level = np.indices((len(LEVELS) - 1, len(LEVELS)))
    outwards = (gap < level).astype(np.float32) - (gap < MEDIAN)
    return median + ops.matmul(gaps, outwards)


def pinball(quantiles: Any, outcome: Any, weight: Any) -> Any:
    levels, error = LEVELS.astype(np.float32), outcome[..., None] - quantiles
    losses = tf.maximum(levels * error, (levels - 1) * error) * LEVEL_WEIGHTS.astype(np.float32)
    return tf.reduce_mean(weight * tf.reduce_sum(losses, axis=-1))


def forecast_loss(network: Any, recent: Any, state: Any, targets: Any, outcome: Any, weight: Any) -> Any:
    return pinball(network([recent, state, targets])[0], outcome, weight)


def forecast_optimizer() -> Any:
    return keras.optimizers.AdamW(weight_decay=0.15, global_clipnorm=1.0)


def fit(
    networks: list[Any],
    loss: Callable[..., Any],
    rounds: Iterable[Mapping[str, Floats]],
    rates: Floats,
    optimizer: Callable[[], Any] = forecast_optimizer,
) -> None:
    """Train each network on its own shuffle of every round of examples. `rates` is shaped (round, step)."""
    loops = [TrainingLoop(each, optimizer(), partial(loss, each)) for each in networks]
    shuffler = np.random.default_rng(0)
    for examples, round_rates in zip(rounds, rates.astype(np.float32), strict=True):
        for loop in loops:
            rows = shuffler.choice(len(examples["weight"]), (len(round_rates), BATCH), replace=False)
            loop.run(
                {name: values[rows].astype(np.float32) for name, values in examples.items()}, round_rates
            )


def learning_rates(peak: float, rounds: int, steps: int) -> Floats:
    """A short warm-up, then a steady decline."""
    done = np.linspace(0, 1, rounds * steps).reshape(rounds, steps)
    rates: Floats = peak * np.minimum(0.05 + 30 * done, 1.01 - done)
    return rates


def bundle_files(networks: list[Any]) -> dict[str, bytes]:
    """ONNX graphs to serve, and the same weights as arrays to fine-tune, stacked over the networks."""
    arrays = io.BytesIO()
    layers = zip(*(network.get_weights() for network in networks), strict=True)
    np.savez(arrays, *(np.stack(layer) for layer in layers))
    graphs = {NETWORK_FILE: _export(networks), REPLAY_FILE: _export(networks[:1])}
    return graphs | {WEIGHTS_FILE: arrays.getvalue()}


def restore_networks(files: Mapping[str, bytes]) -> list[Any]:
    networks = []
    for weights in zip(*np.load(io.BytesIO(files[WEIGHTS_FILE])).values(), strict=True):
        networks.append(build_network())
        networks[-1].set_weights(weights)
    return networks


def _export(networks: list[Any]) -> bytes:
    """The networks' mean quantiles, and the first one's last hidden layer."""

    def together(recent: Any, state: Any, targets: Any) -> dict[str, Any]:
        replies = [network([recent, state, targets]) for network in networks]
        return {
            "quantiles": tf.add_n([reply[0] for reply in replies]) / len(replies),
            "hidden": replies[0][1],
        }

    return export_network(together, INPUT_SHAPES)
