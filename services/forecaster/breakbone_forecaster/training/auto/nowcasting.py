"""The nowcasting network, and its examples: real and simulated epidemics cut by simulated reporting."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from breakbone_forecaster.data.panel import Frequency
from breakbone_forecaster.models.auto.delays import DELAYS, DOWNLOADS, ages
from breakbone_forecaster.models.auto.recent import AHEAD, REACH, Recent
from breakbone_forecaster.models.auto.recent_inputs import GUESSES_AHEAD, INPUT_SHAPES, inputs
from breakbone_forecaster.models.forecast import MEDIAN
from breakbone_forecaster.training.auto import reporting, variations
from breakbone_forecaster.training.auto.network import pinball, quantile_head
from breakbone_forecaster.training.auto.variations import Counts
from breakbone_shared.arrays import Flags, Floats, Integers
from breakbone_shared.training import export_network, keras, tf

DAILY_SHARE = 0.15
MONTHS_KEPT = 0.3
PROCESSES_PER_PANEL = 8
WITH_DOWNLOADS = 0.3
ORIGINS_PER_PROCESS = 4
# How often a snapshot's counts are final: the network's prior, before it has seen their shape.
SETTLED_SNAPSHOTS = {"day": 0.5, "week": 0.55, "month": 0.7}
# A snapshot counts as unsettled when less than this share of its last period is in.
UNSETTLED_BELOW = 0.75
# Weights on a target's guesses before any training: the one that leans on earlier periods leads.
FIRST_MIXTURE = np.array([0, 0, 0, 0, 0, 0, 0, 0.8, 0], np.float32)
# One target is drawn between each pair of ages.
TARGET_AGES = {"day": [0, 1, 3, 7, 14, 28], "week": [0, 1, 2, 3, 4, 9], "month": [0, 1, 2, 3, 4, 7]}
HORIZONS = {"day": [1, 4, 8, 15], "week": [1, 2, 3, 5], "month": [1, 2, 3, 4]}
# Errors ahead are the larger, and must not crowd out the nowcast's.
WEIGHTS_AHEAD = np.array([0.5, 0.4, 0.4, 0.25])
# How often some places have sent nothing yet for the last period or two, or have missed the download.
WITH_SILENT_PLACES = 0.15


def build_network() -> Any:
    """If reports are late, quantiles of how far each target's log count will rise, and of how far those
    ahead will lie above the last one; and the log odds that reports are late.
    """
    layers, ops = keras.layers, keras.ops
    summary, targets, ahead = (keras.Input(shape[1:]) for shape in INPUT_SHAPES.values())
    trunk = layers.Dense(160, "silu")(summary)
    trunk += layers.Dense(160, "silu")(trunk)
    hidden = ops.silu(ops.expand_dims(layers.Dense(80)(trunk), 1) + layers.Dense(80)(targets))
    hidden = layers.Dense(64, "silu")(hidden)
    # Old counts hardly move, so the answer is a mixture of the guesses plus a part that can be made tiny.
    mixture = layers.Dense(len(FIRST_MIXTURE), kernel_initializer="zeros")(hidden) + FIRST_MIXTURE
    guess = ops.sum(mixture * targets[..., : len(FIRST_MIXTURE)], axis=-1, keepdims=True)
    rise = guess + ops.sigmoid(layers.Dense(1)(hidden) - 0.7) * quantile_head(hidden, targets)
    # The future starts from the estimate of the last period, knowing how rough that is.
    now = ops.stop_gradient(rise[:, :1, MEDIAN : MEDIAN + 1])
    leads = ops.concatenate([ahead[..., :GUESSES_AHEAD] - now, ahead[..., GUESSES_AHEAD:]], axis=-1)
    present = layers.Dense(96, "silu")(
        ops.concatenate([trunk, hidden[:, 0], rise[:, 0] - now[:, 0]], axis=-1)
    )
    outlook = ops.silu(ops.expand_dims(layers.Dense(64)(present), 1) + layers.Dense(64)(leads))
    later = now + quantile_head(layers.Dense(48, "silu")(outlook), leads)
    odds = layers.Dense(1)(layers.Dense(32, "silu")(trunk))[:, 0]
    return keras.Model([summary, targets, ahead], [ops.concatenate([rise, later], axis=1), odds])


def loss(network: Any, outcome: Any, weight: Any, late: Any, unknown: Any, **given: Any) -> Any:
    quantiles, odds = network([given[name] for name in INPUT_SHAPES])
    mistaken = tf.nn.sigmoid_cross_entropy_with_logits(late, odds)
    return pinball(quantiles, outcome, weight) + 0.03 * tf.reduce_mean(unknown * mistaken)


def optimizer() -> Any:
    return keras.optimizers.Muon(weight_decay=0.2, adam_weight_decay=0, global_clipnorm=1.0)


def export(networks: list[Any]) -> bytes:
    def together(summary: Any, targets: Any, ahead: Any) -> dict[str, Any]:
        replies = zip(*(network([summary, targets, ahead]) for network in networks), strict=True)
        rise, odds = (tf.add_n(list(each)) / len(networks) for each in replies)
        return {"rise": rise, "odds": odds}

    return export_network(together, INPUT_SHAPES)


def examples(draw_panel: Callable[[Generator], Counts], rng: Generator) -> Iterator[dict[str, Floats]]:
    while True:
        counts = draw_panel(rng)
        if counts.frequency is Frequency.MONTH and rng.random() > MONTHS_KEPT:
            continue
        if counts.frequency is Frequency.WEEK and rng.random() < DAILY_SHARE:
            counts = variations.as_days(counts, rng)
        ahead = AHEAD[counts.frequency]
        padded = np.pad(counts.cases, ((0, 0), (0, ahead)), constant_values=np.nan)
        # Choosing origins by their final counts would teach the network that low counts always rise.
        ends = 1 + np.flatnonzero(~np.isnan(counts.cases).all(axis=0))
        for end in rng.choice(ends, PROCESSES_PER_PANEL if len(ends) else 0):
            length = int(np.exp(rng.uniform(1, 4.5))) if rng.random() < 0.15 else end
            rows = rng.permutation(len(counts.cases))[: rng.choice([1, 6, 32], p=[0.5, 0.2, 0.3])]
            yield from _reported(padded[rows, max(0, end - length) : end + ahead], counts.frequency, rng)


def _reported(cases: Floats, frequency: Frequency, rng: Generator) -> Iterator[dict[str, Floats]]:
    """Examples from one way of reporting `cases`, at the last few downloads or in one snapshot.

    The last `AHEAD` periods are still to come.
    """
    delays, most, ahead = DELAYS[frequency], DOWNLOADS[frequency], AHEAD[frequency]
    kept = min(most, int(np.exp(rng.uniform(0, 5.8)))) if rng.random() < WITH_DOWNLOADS else 0
    origins = range(0, 3 * ORIGINS_PER_PROCESS if kept else 1, 3)
    count = origins[-1] + max(kept + 1, 3)
    late = np.full(len(cases), rng.random() > (0.06 if kept else SETTLED_SNAPSHOTS[frequency]))
    if rng.random() < 0.1:  # A few places differ from the rest.
        late ^= rng.random(len(cases)) < rng.uniform(0, 0.25)
    width = count + delays
    whole = np.pad(cases, ((0, 0), (max(0, width + ahead - cases.shape[1]), 0)), constant_values=np.nan)
    cases = whole[:, :-ahead]
    known, shares = reporting.downloads(cases[:, -width:], count, late, frequency, rng)
    cadence = int(rng.choice([1, 2, 4, 7], p=[0.88, 0.04, 0.04, 0.04]))
    for back in origins:
        today = count - 1 - back
        final = cases[:, : cases.shape[1] - back]
        now = np.hstack([cases[:, :-width], known[today, :, : width - back]])
        if rng.random() < WITH_SILENT_PLACES:
            silent, stale = rng.random(len(now)) < rng.uniform(0.1, 0.7), int(rng.random() < 0.5)
            now[silent, back - width :] = known[today - stale, silent, : width - back]
            now[silent, -rng.choice([1, 1, 2]) :] = np.nan
        stood = None
        if kept:
            ago = 1 + np.arange(kept)
            stood = known[today - ago[:, None], :, width - 1 - back - ages(kept, delays)].transpose(2, 0, 1)
            stood[:, (ago % min(cadence, kept) > 0) | (rng.random(kept) < 0.03 * (kept > 7))] = np.nan
        estimates = reporting.estimates(now, final, rng) if not kept and rng.random() < 0.2 else None
        recent = Recent(now, frequency, stood, estimates)
        truth = whole[:, : whole.shape[1] - back]
        yield _example(recent, truth, late | bool(kept), shares[today] < UNSETTLED_BELOW, rng)


def _example(recent: Recent, final: Floats, taught: Flags, late: Flags, rng: Generator) -> dict[str, Floats]:
    def drawn(edges: list[int]) -> Integers:
        return rng.integers(edges[:-1], edges[1:], (len(final), len(edges) - 1))

    reach, ahead = REACH[recent.frequency], AHEAD[recent.frequency]
    targets = drawn([*TARGET_AGES[recent.frequency], reach])
    horizons = drawn([*HORIZONS[recent.frequency], ahead + 1])
    rows, all_ages = np.arange(len(final))[:, None], np.hstack([targets, -horizons])
    truth = final[rows, -1 - ahead - all_ages]
    # Counts are spread over their rounding interval, so rounded quantiles are those of the counts.
    logs = np.log1p(np.nan_to_num(truth) + rng.uniform(-0.5, 0.5, truth.shape))
    stake = np.exp(0.5 * np.nan_to_num(recent.level - recent.typical[:, None])).clip(0.4, 3) * np.minimum(
        1, 0.1 + recent.level / 2
    )
    # A panel's places share one way of reporting, so each says less than a place on its own.
    worth = (len(final) / 12) ** -0.35
    shares = np.r_[np.ones(targets.shape[1]), WEIGHTS_AHEAD]
    example = inputs(recent, targets, horizons) | {
        "outcome": logs - recent.logs[rows, all_ages.clip(0)],
        "weight": worth * stake * taught[:, None] * ~np.isnan(truth) * shares,
        "late": late * 1.0,
        "unknown": np.full(len(final), worth * (recent.stood is None)),
    }
    return {name: values[recent.seen[:, :reach].any(axis=1)] for name, values in example.items()}
