"""`breakbone evaluate classifier`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from breakbone.commands.output import OUTPUT_FILE, check_outputs, write_output
from breakbone.commands.source import INPUT_FILE
from breakbone.commands.train_classifier import describe_cohort, labelled_file_options

if TYPE_CHECKING:
    from breakbone_classifier.training.cohort import Cohort

STUDY_OPTIONS = ("inputs", "folds", "repeats", "seed")


@click.command()
@click.argument("file", type=INPUT_FILE)
@click.option("--bundle", metavar="BUNDLE", help="Score this model: `default`, a folder or `bentoml:NAME`.")
@click.option(
    "--pretest-probability",
    type=float,
    envvar="BREAKBONE_PRETEST_PROBABILITY",
    help="With --bundle: the prior that you serve it with, if not the bundle's own.",
)
@click.option(
    "-o",
    "--output",
    type=OUTPUT_FILE,
    help="The study's HTML report, by default FILE's name + -study.html; or the CSV of a bundle's scores.",
)
@labelled_file_options
@click.option(
    "--inputs",
    type=click.Choice(["paper", "bedside", "all"]),
    default="all",
    help="The study's findings: those among the 22 of Bhuiyan et al., all but the laboratory's, or all.",
)
@click.option("--folds", type=click.IntRange(2), default=5, help="Parts to split the patients into.")
@click.option("--repeats", type=click.IntRange(1, 100), default=3, help="Times to split them afresh.")
@click.option(
    "--seed", type=click.IntRange(0, 2**31 - 1), default=0, help="The same seed gives the same report."
)
@click.pass_context
def command(
    context: click.Context,
    file: Path,
    bundle: str | None,
    pretest_probability: float | None,
    output: Path | None,
    label: str,
    dengue_is: str | None,
    sheet: str | None,
    inputs: str,
    folds: int,
    repeats: int,
    seed: int,
) -> None:
    """Score a triage model, or the 13 published classifiers, on patients whose diagnosis is known.

    With --bundle, prints that model's discrimination and calibration as CSV, and the pretest probability to
    set. Without it, repeats the study of Bhuiyan et al. 2025: prints each classifier's scores as CSV and
    writes one HTML report. The study needs the `study` extra.
    """
    from breakbone_classifier.training.cohort import read_cohort

    for name in STUDY_OPTIONS if bundle else ("pretest_probability",):
        if context.get_parameter_source(name) is ParameterSource.COMMANDLINE:
            rule = "cannot go with" if bundle else "needs"
            raise click.UsageError(f"--{name.replace('_', '-')} {rule} --bundle")
    if bundle:
        check_outputs(file, output)
        _score_bundle(read_cohort(file, label, dengue_is, sheet), bundle, pretest_probability, output)
        return
    from breakbone_classifier.study.sample import Sample
    from breakbone_shared.tables import write_csv

    output = output or Path(f"{file.stem}-study.html")
    check_outputs(file, output)
    cohort = read_cohort(file, label, dengue_is, sheet)
    sample = Sample.of(cohort, inputs)
    describe_cohort(cohort)
    # The libraries are slow to load, so mistakes in the file are reported first.
    from tqdm import tqdm

    from breakbone_classifier.study.report import render_report
    from breakbone_classifier.study.run import Design, run_study

    design = Design(folds, repeats, seed)
    with tqdm(total=design.steps, unit="step", disable=None, leave=False) as bar:
        study = run_study(cohort, sample, design, bar.update)
    write_output(render_report(study).encode(), output)
    write_output(write_csv(study.validation.table()), None)
    click.echo(f"Wrote {output}", err=True)


def _score_bundle(cohort: Cohort, bundle: str, prior: float | None, output: Path | None) -> None:
    from breakbone_classifier.model.estimator import Estimator
    from breakbone_classifier.training.bundle_check import check_bundle
    from breakbone_shared.tables import write_csv

    check = check_bundle(Estimator(bundle, prior), cohort)
    describe_cohort(cohort)
    write_output(write_csv(check.scores), output)
    click.echo("\n".join(check.notes), err=True)
