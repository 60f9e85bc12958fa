"""Telling a file's format from its content, since uploads have no name and names mislead."""

import gzip
import io
import re
import zlib

from bs4.dammit import UnicodeDammit

from breakbone_shared.errors import InputError
from breakbone_shared.tables.delimited import read_delimited
from breakbone_shared.tables.headers import Vocabulary
from breakbone_shared.tables.limits import Limits
from breakbone_shared.tables.sheet import Sheet
from breakbone_shared.tables.structured import read_json, read_parquet
from breakbone_shared.tables.workbook import read_workbook

_JSON = re.compile(r'\s*(```.*\s*|//.*\s*)?(\{|\[\s*[\[{\]"\d])')
_NOT_A_TABLE = re.compile(r"\s*(%PDF|<[!?a-zA-Z])|[^\n]{0,200}?[\x00-\x08]")


def read_sheets(content: bytes, sheet: str | None, vocabulary: Vocabulary, limits: Limits) -> list[Sheet]:
    if content.startswith(b"\x1f\x8b"):
        content = _gunzip(content, limits)
    limits.check_size(len(content))
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return read_workbook(content, sheet, vocabulary, limits)
    if content.startswith(b"PAR1"):
        return [read_parquet(content, limits)]
    text = content and UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup
    del content
    if not text or text.isspace():
        raise InputError("The file is empty.")
    if _NOT_A_TABLE.match(text):
        raise InputError("The file is not a table. Save it as CSV (UTF-8), xlsx, Parquet or JSON.")
    return [read_json(text, limits) if _JSON.match(text) else read_delimited(text, vocabulary, limits)]


def _gunzip(content: bytes, limits: Limits) -> bytes:
    try:
        with gzip.open(io.BytesIO(content)) as file:
            return file.read(limits.size + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError("The gzip file is damaged or cut short.") from error
