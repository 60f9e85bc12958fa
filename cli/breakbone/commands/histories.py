"""What the commands on case histories share."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from breakbone.commands.output import check_outputs
from breakbone.commands.source import FILE_OR_STDIN, INPUT_FILE, table_source

if TYPE_CHECKING:
    from breakbone_forecaster.answers import Inputs
    from breakbone_forecaster.data.panel import Note, Panel
    from breakbone_forecaster.models.available import AvailableModels

WORKER_OPTIONS = "breakbone_forecaster.pipeline.options:WorkerOptions"
NOTES_OF_A_KIND = 5


history_argument = click.argument("history_files", nargs=-1, required=True, type=FILE_OR_STDIN)
places_option = click.option(
    "--places", type=INPUT_FILE, help="A table of places: names, regions, population and coordinates."
)


def read_inputs(outputs: Sequence[Path | None], **parts: Iterable[Path | None]) -> Inputs:
    """The files of each part, once it is sure that no output would overwrite one."""
    from breakbone_forecaster.answers import File, Inputs

    paths = [(part, path) for part, given in parts.items() for path in given if path]
    check_outputs([path for _, path in paths], *outputs)
    return Inputs.from_parts([(part, File.of(table_source(path))) for part, path in paths], parts)


def read_history(path: Path, given: dict[str, Any]) -> Panel:
    from breakbone.commands.model_options import gather
    from breakbone_forecaster.data.reading import ReadOptions, read_panel

    return read_panel(table_source(path), gather(ReadOptions, given))


def local_models() -> AvailableModels:
    """The same names that the service would know."""
    from breakbone_forecaster.api.settings import ForecasterSettings
    from breakbone_forecaster.models.available import AvailableModels

    return AvailableModels(ForecasterSettings.from_environment().forecaster_bundles)


def print_notes(notes: Iterable[Note]) -> None:
    """Those that could change the answer come last, where they are seen."""
    from breakbone_forecaster.messages import say

    by_code = defaultdict(list)
    for note in sorted(notes, key=lambda note: note.doubt):
        by_code[note.code].append(note)
    for code, alike in by_code.items():
        for note in alike[:NOTES_OF_A_KIND]:
            place = f"{note.location} ({note.disease}): " if note.location else ""
            click.echo(say("printed_note", text=place + note.message), err=True)
        if len(alike) > NOTES_OF_A_KIND:
            more = len(alike) - NOTES_OF_A_KIND
            click.echo(say("printed_note.more", count=more, code=code), err=True)
