"""Where a command's result goes."""

from pathlib import Path

import click

from breakbone_shared.files import write_atomically


def check_outputs(source: Path, *outputs: Path | None) -> None:
    """Before the work, so that none is lost to a typing mistake, and nor is the input."""
    for path in filter(None, outputs):
        if not path.parent.is_dir():
            raise click.ClickException(f"cannot write {path}: there is no folder {path.parent}")
        if path.is_file() and source.is_file() and path.samefile(source):
            raise click.ClickException(
                f"{path} would overwrite the input: choose another name for the result"
            )


def write_output(content: bytes, path: Path | None) -> None:
    """To standard output, or to a file that is replaced only once the whole result is written."""
    if path is None:
        click.echo(content, nl=False)
    elif path.exists() and not path.is_file():
        path.write_bytes(content)
    else:
        write_atomically(path.resolve(), content)
