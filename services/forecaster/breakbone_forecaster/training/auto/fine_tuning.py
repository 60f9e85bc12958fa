"""Continuing a bundle's training on a health system's own panels."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from breakbone_forecaster.models.auto.history import CHANNELS
from breakbone_forecaster.models.auto.model import periods_used
from breakbone_forecaster.models.interface import Training
from breakbone_forecaster.series import reports
from breakbone_forecaster.training.auto import network, variations
from breakbone_forecaster.training.auto.examples import draw_examples
from breakbone_forecaster.training.auto.variations import Counts
from breakbone_shared.arrays import Floats
from breakbone_shared.bundle import Bundle
from breakbone_shared.errors import InputError

EPOCHS = 4
STEPS_PER_EPOCH = 50
LEARNING_RATE = 5e-4
FEWEST_REPORTS = 100
# Simulated epidemics among the examples keep the network from forgetting what these panels do not show.
SIMULATED_SHARE = 0.3
CARD = """# auto, fine-tuned

Bundle version {version} of `auto`, trained for {steps} further steps on {sources}.
Its skill has not been measured. Backtest it on periods after its training data, beside `auto`,
before relying on it. The card of the bundle that it came from follows.

---

{card}"""


def fit(training: Training) -> Bundle:
    base, options = training.base, training.options
    if base is None:
        raise InputError("auto is trained by fine-tuning, which needs a bundle to start from")
    if options.lookback or options.intervention:
        raise InputError("auto takes no lookback or intervention: they belong to the published models")
    panels = [periods_used(panel) for panel in training.panels.values()]
    sizes = np.array([reports(panel.cases).sum() for panel in panels])
    if sizes.sum() < FEWEST_REPORTS:
        raise InputError(
            f"fine-tuning needs {FEWEST_REPORTS} weekly or monthly reports, and the data has {sizes.sum()}; "
            "auto forecasts without it"
        )
    epochs, rng = options.epochs or EPOCHS, np.random.default_rng(options.seed)

    def draw_panel(rng: Generator) -> Counts:
        if rng.random() < SIMULATED_SHARE:
            return variations.some_locations(variations.simulated(rng), rng)
        panel = panels[rng.choice(len(panels), p=sizes / sizes.sum())]
        counts = variations.some_locations(Counts(panel.cases, panel.dates, panel.frequency), rng)
        return variations.with_gaps(variations.reshaped(counts, rng), rng)

    def rounds() -> Iterator[dict[str, Floats]]:
        for epoch in range(epochs):
            yield draw_examples(draw_panel, STEPS_PER_EPOCH * network.BATCH, rng)
            training.progress(epoch + 1, epochs)

    networks, steps = network.restore_networks(base.files), epochs * STEPS_PER_EPOCH
    network.fit(networks, rounds(), steps, LEARNING_RATE)
    card = CARD.format(
        version=base.manifest.version, steps=steps, sources=", ".join(training.panels), card=base.card
    )
    return training.bundle(network.bundle_files(networks), CHANNELS, base.manifest.settings, card)
