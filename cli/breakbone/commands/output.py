"""Where a command's result goes."""

from pathlib import Path

import click

from breakbone_shared.files import write_atomically


def write_output(content: bytes, path: Path | None) -> None:
    """To standard output, or to a file that is replaced only once the whole result is written."""
    if path is None:
        click.echo(content, nl=False)
    elif path.exists() and not path.is_file():
        path.write_bytes(content)
    else:
        write_atomically(path.resolve(), content)
