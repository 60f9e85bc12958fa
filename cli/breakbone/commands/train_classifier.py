"""`breakbone train classifier`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from breakbone.commands.source import INPUT_FILE

if TYPE_CHECKING:
    from breakbone_classifier.training.cohort import Cohort


def labelled_file_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """The options of `read_cohort`."""
    for option in (
        click.option("--sheet", help="Which sheet of a workbook to read."),
        click.option(
            "--dengue-is",
            metavar="VALUE",
            help="The label that means dengue. Needed for 0/1 labels, which run either way.",
        ),
        click.option("--label", default="dengue", help="The column that holds the diagnosis."),
    ):
        function = option(function)
    return function


def describe_cohort(cohort: Cohort) -> None:
    click.echo(f"{cohort.name}: {len(cohort):,} patients, {cohort.prevalence:.0%} with dengue", err=True)
    for note in cohort.notes:
        click.echo(f"  {note}", err=True)


@click.command()
@click.argument("files", nargs=-1, required=True, type=INPUT_FILE)
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(file_okay=False),
    help="The bundle's folder, or `bentoml:NAME` for BentoML's model store.",
)
@labelled_file_options
@click.option(
    "--base", metavar="BUNDLE", default="default", help="The bundle to build on; `none` starts from scratch."
)
@click.option(
    "--model", type=click.Choice(["network"]), default="network", expose_value=False, help="What to train."
)
@click.option("--seed", type=click.IntRange(0), default=0, help="The same seed gives the same weights.")
def command(
    files: tuple[Path, ...],
    output: str,
    label: str,
    dengue_is: str | None,
    sheet: str | None,
    base: str,
    seed: int,
) -> None:
    """Train a triage model on patients whose diagnosis is known.

    Give one file for each clinic. Prints a comparison with the default model on patients held back: the
    latest quarter if there is a date or month column, otherwise each quarter in turn.
    """
    from breakbone_classifier.model.network import open_bundle
    from breakbone_classifier.training.cohort import read_cohort
    from breakbone_shared.bundle import MODEL_CARD, bundle_name, check_destination, locate, save_bundle

    check_destination(output)
    cohorts = [read_cohort(path, label, dengue_is, sheet) for path in files]
    base_bundle = None if base.lower() == "none" else open_bundle(base)
    for cohort in cohorts:
        describe_cohort(cohort)
    # TensorFlow is slow to load, so mistakes in the files are reported first.
    from breakbone_classifier.training.clinic import train_for_clinic

    trained = train_for_clinic(cohorts, bundle_name(output), base_bundle, seed)
    manifest = save_bundle(output, trained.bundle)
    click.echo(trained.comparison)
    click.echo(f"Saved version {manifest.version}; see {locate(output) / MODEL_CARD}", err=True)
