"""The Keras network of Bhuiyan et al. 2025, with one compiled training loop that every fit reuses."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from breakbone_classifier.model import NETWORK_INPUT
from breakbone_classifier.patients import NAMES
from breakbone_shared.arrays import Floats
from breakbone_shared.training import export_network, keras, tf

HIDDEN_UNITS = (128, 128, 64, 32)
# Room for every finding, whichever a cohort records, so that the loop is compiled once.
WIDTH = 2 * len(NAMES)
# The penalty silences many units. Leaving them out of the export makes every explanation faster.
SILENT_WEIGHT = 1e-3
# Weights that decay towards zero end as subnormal numbers, which processors multiply very slowly.
NEGLIGIBLE_WEIGHT = 1e-9


@dataclass(frozen=True)
class Batches:
    """Some steps of training. The first axis is the step; `offsets` are log-odds known beforehand."""

    rows: Floats
    offsets: Floats
    dengue: Floats
    learning_rates: Floats


@dataclass(frozen=True)
class Network:
    """Trained weights. Its evidence is its output less its output when nothing is known."""

    weights: list[Floats]

    def __call__(self, rows: Floats) -> Floats:
        trainer = _trainer()
        trainer.network.set_weights(self.weights)
        return np.asarray(trainer.evidence(_padded(rows)))

    def to_onnx(self, width: int) -> bytes:
        layers = self._live_layers(width)

        def output(rows: Any) -> Any:
            for kernel, bias in layers[:-1]:
                rows = tf.nn.relu(tf.matmul(rows, kernel) + bias)
            return tf.reshape(tf.matmul(rows, layers[-1][0]), [-1])

        nothing_known = output(np.zeros((1, width), dtype=np.float32)).numpy()
        return export_network(lambda rows: output(rows) - nothing_known, {NETWORK_INPUT: (None, width)})

    def _live_layers(self, width: int) -> list[tuple[Floats, Floats]]:
        weights = [np.where(np.abs(each) < NEGLIGIBLE_WEIGHT, 0, each) for each in self.weights]
        layers, kept = [], np.arange(width)
        for kernel, bias, onward in zip(
            weights[0::2], weights[1::2], [*weights[2::2], np.ones((1, 1))], strict=True
        ):
            loudness = np.abs(onward).max(axis=1)
            live = np.flatnonzero(loudness >= min(SILENT_WEIGHT, loudness.max()))
            layers.append((kernel[np.ix_(kept, live)], bias[live]))
            kept = live
        return layers


def train_network(batches: Iterable[Batches], penalty: float, random: np.random.Generator) -> Network:
    """Adam on binary cross-entropy plus `penalty` times the squared weights."""
    trainer = _trainer()
    trainer.reset(random)
    for each in batches:
        trainer.steps(
            _padded(each.rows), each.offsets, each.dengue, each.learning_rates, tf.constant(penalty)
        )
    return Network(trainer.network.get_weights())


class _Trainer:
    def __init__(self) -> None:
        hidden = [keras.layers.Dense(units, activation="relu") for units in HIDDEN_UNITS]
        self.network = keras.Sequential([keras.Input((WIDTH,)), *hidden, keras.layers.Dense(1)])
        self.optimizer = keras.optimizers.Adam()
        self.optimizer.build(self.network.trainable_variables)
        self.steps = tf.function(self._steps, jit_compile=True)

    def evidence(self, rows: Any) -> Any:
        output = self.network(tf.pad(rows, [[0, 1], [0, 0]]))[:, 0]
        return output[:-1] - output[-1]

    def reset(self, random: np.random.Generator) -> None:
        for variable in self.optimizer.variables:
            variable.assign(np.zeros(variable.shape, variable.dtype))
        for layer in self.network.layers:
            glorot = np.sqrt(6 / sum(layer.kernel.shape))
            layer.set_weights([random.uniform(-glorot, glorot, layer.kernel.shape), np.zeros(layer.units)])

    def _steps(self, rows: Any, offsets: Any, dengue: Any, learning_rates: Any, penalty: Any) -> None:
        variables = self.network.trainable_variables
        for step in tf.range(len(learning_rates)):
            self.optimizer.learning_rate.assign(learning_rates[step])
            with tf.GradientTape() as tape:
                log_odds = offsets[step] + self.evidence(rows[step])
                loss = tf.reduce_mean(tf.nn.sigmoid_cross_entropy_with_logits(dengue[step], log_odds))
                loss += penalty * tf.add_n([tf.reduce_sum(layer.kernel**2) for layer in self.network.layers])
            self.optimizer.apply(tape.gradient(loss, variables), variables)


@cache
def _trainer() -> _Trainer:
    return _Trainer()


def _padded(rows: Floats) -> Floats:
    return np.pad(rows, [(0, 0)] * (rows.ndim - 1) + [(0, WIDTH - rows.shape[-1])])
