"""Rebuild the shipped bundle: python -m breakbone_forecaster.training.auto.pretrain SERIES_FOLDER"""

from collections.abc import Callable
from datetime import date, datetime
from pathlib import Path

import click
import numpy as np
from joblib import Parallel, delayed
from numpy.random import Generator
from tqdm import trange

from breakbone_forecaster.data.gaps import reports
from breakbone_forecaster.data.panel import Frequency, Panel
from breakbone_forecaster.data.reading import read_panel
from breakbone_forecaster.models.auto.history import CHANNELS
from breakbone_forecaster.models.auto.model import Auto
from breakbone_forecaster.models.auto.nowcaster import NOWCAST_FILE
from breakbone_forecaster.models.auto.versions import INPUTS
from breakbone_forecaster.models.known_answer import with_known_answer
from breakbone_forecaster.models.registry import SHIPPED_BUNDLES
from breakbone_forecaster.training.auto import network, nowcasting, variations
from breakbone_forecaster.training.auto.examples import draw_examples, gathered
from breakbone_forecaster.training.auto.sources import SOURCES, Source
from breakbone_forecaster.training.auto.variations import Counts
from breakbone_shared.arrays import Floats
from breakbone_shared.bundle import MODEL_CARD, Bundle, Manifest, TrainingData, save_bundle
from breakbone_shared.training import keras

SEED = 0
NETWORKS = 4
ROUNDS = 10
STEPS_PER_ROUND = 800
LEARNING_RATE = 6e-3
NOWCAST_NETWORKS = 2
NOWCAST_PARTS, PART_SIZE = 25, 200_000
NOWCAST_ROUNDS = 30
NOWCAST_LEARNING_RATE = 4e-3
# The shares of panels that are simulated, and that are turned from weeks to months or back.
FORECAST_MIX, NOWCAST_MIX = (0.6, 0.33), (0.35, 0.2)
RESHAPED_SIMULATIONS = 0.3
DENGUE_PREFERENCE = 6
SHIPPED = SHIPPED_BUNDLES / "auto"


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--output", type=click.Path(path_type=Path), default=SHIPPED)
@click.option("--until", type=click.DateTime(["%Y-%m-%d"]), help="Leave out all periods that start later.")
def pretrain(folder: Path, output: Path, until: datetime | None) -> None:
    """Pretrain `auto` on the real panels in FOLDER and on simulated epidemics."""
    panels = read_sources(folder, until.date() if until else date.max)
    saved = save_bundle(output, bundle_of(nowcasting_files(panels) | forecasting_files(panels), panels))
    click.echo(f"Saved version {saved.version} to {output}")


def bundle_of(files: dict[str, bytes], panels: dict[Source, Panel]) -> Bundle:
    seen = [
        TrainingData(
            source=source.name,
            rows=int(reports(panel.cases).sum()),
            until=panel.dates[-1].item(),
            credit=source.credit,
        )
        for source, panel in panels.items()
    ]
    manifest = Manifest(
        kind="forecaster",
        model="auto",
        name="auto",
        seed=SEED,
        features=list(CHANNELS),
        training_data=seen,
        settings={"inputs": INPUTS},
    )
    bundle = Bundle(manifest, files, (SHIPPED / MODEL_CARD).read_text(encoding="utf-8"))
    return with_known_answer(bundle, Auto(bundle))


def nowcasting_files(panels: dict[Source, Panel]) -> dict[str, bytes]:
    """Its examples are slow to make, so every core makes some, and one set serves every round."""
    jobs = (delayed(_nowcast_examples)(panels, part) for part in trange(NOWCAST_PARTS, disable=None))
    examples = gathered(Parallel(-1, return_as="generator")(jobs), NOWCAST_PARTS * PART_SIZE)
    keras.utils.set_random_seed(SEED)
    networks = [nowcasting.build_network() for _ in range(NOWCAST_NETWORKS)]
    rates = network.learning_rates(NOWCAST_LEARNING_RATE, NOWCAST_ROUNDS, STEPS_PER_ROUND)
    network.fit(networks, nowcasting.loss, [examples] * NOWCAST_ROUNDS, rates, nowcasting.optimizer)
    return {NOWCAST_FILE: nowcasting.export(networks)}


def _nowcast_examples(panels: dict[Source, Panel], part: int) -> dict[str, Floats]:
    draw, rng = panel_drawer(panels, *NOWCAST_MIX), np.random.default_rng([SEED, part])
    return gathered(nowcasting.examples(draw, rng), PART_SIZE)


def forecasting_files(panels: dict[Source, Panel]) -> dict[str, bytes]:
    keras.utils.set_random_seed(SEED)
    networks, rng = [network.build_network() for _ in range(NETWORKS)], np.random.default_rng(SEED)
    draw, size = panel_drawer(panels, *FORECAST_MIX), STEPS_PER_ROUND * network.BATCH
    rounds = (draw_examples(draw, size, rng, INPUTS) for _ in trange(ROUNDS, disable=None))
    rates = network.learning_rates(LEARNING_RATE, ROUNDS, STEPS_PER_ROUND)
    network.fit(networks, network.forecast_loss, rounds, rates)
    return network.bundle_files(networks)


def read_sources(folder: Path, until: date) -> dict[Source, Panel]:
    panels = {source: _read(folder, source, until) for source in SOURCES}
    return {source: panel for source, panel in panels.items() if len(panel.dates) >= 12}


def _read(folder: Path, source: Source, until: date) -> Panel:
    panel = read_panel(folder / f"{source.name}.csv.gz")
    panel = panel.select(np.array(panel.locations) != source.without)
    return panel.first(int(np.sum(panel.dates <= np.datetime64(min(source.until, until)))))


def panel_drawer(
    panels: dict[Source, Panel], simulated_share: float, converted_share: float
) -> Callable[[Generator], Counts]:
    real, shares = [], []
    for source, panel in panels.items():
        parts = panel.by_disease()
        preference = np.array([DENGUE_PREFERENCE if part.diseases[0] == "dengue" else 1 for part in parts])
        real += [Counts(part.cases, part.dates, part.frequency) for part in parts]
        shares += list(source.share * preference / preference.sum())
    chances = np.array(shares) / sum(shares)

    def draw(rng: Generator) -> Counts:
        simulated = rng.random() < simulated_share
        counts = variations.simulated(rng) if simulated else real[rng.choice(len(real), p=chances)]
        counts = variations.some_locations(counts, rng)
        if rng.random() < converted_share:
            convert = variations.as_months if counts.frequency is Frequency.WEEK else variations.as_weeks
            counts = convert(counts, rng)
        if not simulated or rng.random() < RESHAPED_SIMULATIONS:
            counts = variations.reshaped(counts, rng)
        return variations.with_gaps(counts, rng)

    return draw


if __name__ == "__main__":
    pretrain()
