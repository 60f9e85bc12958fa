"""Where a command's table comes from: a file, or standard input for `-`."""

import sys
from pathlib import Path

import click

FILE_OR_STDIN = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)


def table_source(path: Path) -> bytes | Path:
    return sys.stdin.buffer.read() if str(path) == "-" else path
