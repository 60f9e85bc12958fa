"""`breakbone train forecaster`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from breakbone.commands.model_options import ModelCommand, gather
from breakbone.commands.source import INPUT_FILE

if TYPE_CHECKING:
    from breakbone_forecaster.models.available import NamedModel


@click.command(
    "forecaster",
    cls=ModelCommand,
    models=[
        "breakbone_forecaster.pipeline.options:SeriesOptions",
        "breakbone_forecaster.data.reading:ReadOptions",
        "breakbone_forecaster.models.interface:FitOptions",
    ],
)
@click.argument("files", nargs=-1, required=True, type=INPUT_FILE)
@click.option(
    "--output",
    required=True,
    type=click.Path(file_okay=False),
    help="The bundle's folder, or bentoml:NAME for the model store. The model is served by that name.",
)
@click.option(
    "--model", show_default="auto", help="The kind of model. `auto` starts from the shipped weights."
)
@click.option("--base", metavar="BUNDLE", help="Fine-tune this bundle.")
@click.option("--disease", show_default="all", help="Train on this disease alone, or on their `total`.")
@click.option(
    "--promote-if-better",
    is_flag=True,
    help="Hold out the last periods, and save the bundle only if it beats the current model on them.",
)
@click.option("--holdout", type=click.IntRange(1), show_default="half a year", help="Periods to hold out.")
def command(
    files: tuple[Path, ...],
    output: str,
    model: str | None,
    base: str | None,
    promote_if_better: bool,
    holdout: int | None,
    **given: Any,
) -> None:
    """Train or fine-tune a forecast model on case histories."""
    from breakbone_forecaster.data.reading import ReadOptions, read_panels
    from breakbone_forecaster.evaluation.promotion import challenge, current_model
    from breakbone_forecaster.models.interface import FitOptions
    from breakbone_forecaster.models.parallel import workers
    from breakbone_forecaster.pipeline.options import SeriesOptions
    from breakbone_forecaster.pipeline.prepare import prepare
    from breakbone_forecaster.pipeline.ready_model import check_fit_options, train
    from breakbone_shared.bundle import bundle_name, check_destination, save_bundle

    check_destination(output)
    if holdout and not promote_if_better:
        raise click.UsageError("--holdout applies only with --promote-if-better")
    question, fit, start = gather(SeriesOptions, given), gather(FitOptions, given), _start(model, base)
    check_fit_options([start], fit)
    panels = read_panels(files, gather(ReadOptions, given))
    # A bundle names its sources, and keeps their folders to itself unless two share a name.
    distinct = len({path.name for path in files}) == len(files)
    sources = {
        path.name if distinct else str(path): prepare(panel, question)
        for path, panel in zip(files, panels, strict=True)
    }
    with workers(show_progress=True):
        if promote_if_better:
            current = current_model(output, start)
            trial = challenge(start, current, sources, question, fit, holdout)
            trained = trial.candidate
            click.echo(
                f"Relative WIS on held-out periods: {trial.candidate_score:.3f} for the new model, "
                f"{trial.current_score:.3f} for the current one ({current.name})."
            )
            if not trial.promoted:
                click.echo("Kept the current model.")
                return
        else:
            trained = train(start, sources, question, fit)
    assert trained.bundle
    manifest = trained.bundle.manifest.model_copy(update={"name": bundle_name(output)})
    saved = save_bundle(output, replace(trained.bundle, manifest=manifest))
    click.echo(f"Saved {saved.model} version {saved.version} to {output}. Use it with --model {output}")
    if saved.settings.get("weights_changed") is False:
        click.echo("Fine-tuning did not help on the latest periods, so the weights are unchanged.", err=True)


def _start(model: str | None, base: str | None) -> NamedModel:
    from breakbone_forecaster.models.available import AvailableModels

    start = AvailableModels().choose_or_open(base or model or "auto")
    if base and model and start.kind != model:
        raise click.ClickException(f"--base is a bundle of {start.kind}, so --model cannot be {model}")
    return start
