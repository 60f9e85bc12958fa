"""`breakbone evaluate classifier`."""

from pathlib import Path

import click

from breakbone.commands.output import check_outputs, write_output
from breakbone.commands.train_classifier import labelled_file_options


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    show_default="FILE's name + -study.html, in this folder",
    help="The HTML report.",
)
@labelled_file_options
@click.option(
    "--inputs",
    type=click.Choice(["paper", "bedside", "all"]),
    default="all",
    help="Which of the file's findings to use: those among the paper's 22, all but the blood count, or all.",
)
@click.option("--folds", type=click.IntRange(2), default=5, help="Parts to split the patients into.")
@click.option("--repeats", type=click.IntRange(1, 100), default=3, help="Times to split them afresh.")
@click.option(
    "--seed", type=click.IntRange(0, 2**31 - 1), default=0, help="The same seed gives the same report."
)
def command(
    file: Path,
    output: Path | None,
    label: str,
    dengue_is: str | None,
    sheet: str | None,
    inputs: str,
    folds: int,
    repeats: int,
    seed: int,
) -> None:
    """Compare the 13 published dengue classifiers on patients whose diagnosis is known.

    Prints each model's scores as CSV and writes one HTML report. Needs the `study` extra.
    """
    from tqdm import tqdm

    from breakbone_classifier.study.sample import Sample
    from breakbone_classifier.training.cohort import read_cohort
    from breakbone_shared.tables import write_csv

    output = output or Path(f"{file.stem}-study.html")
    check_outputs(file, output)
    cohort = read_cohort(file, label, dengue_is, sheet)
    sample = Sample.of(cohort, inputs)
    for note in (f"{len(cohort):,} patients, {cohort.prevalence:.0%} with dengue", *cohort.notes):
        click.echo(f"{cohort.name}: {note}", err=True)
    # The libraries are slow to load, so mistakes in the file are reported first.
    from breakbone_classifier.study.report import render_report
    from breakbone_classifier.study.run import Design, run_study

    design = Design(folds, repeats, seed)
    with tqdm(total=design.steps, unit="step", disable=None, leave=False) as bar:
        study = run_study(cohort, sample, design, bar.update)
    write_output(render_report(study).encode(), output)
    write_output(write_csv(study.validation.table()), None)
    click.echo(f"Wrote {output}", err=True)
