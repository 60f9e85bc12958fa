"""What a caller gives as a file, in the few forms that the services read."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import orjson
import polars as pl

from breakbone.client.frames import PandasFrame, from_pandas, is_pandas
from breakbone_shared.errors import InputError, refusal
from breakbone_shared.messages import say

type Document = Mapping[str, Any] | Path | str | bytes
type Native = pl.DataFrame | Path | str | bytes | Sequence[Mapping[str, Any]]
type Data = Native | PandasFrame
type Payload = pl.DataFrame | Path | bytes
# By the name of the multipart part that would carry them.
type Parts = Mapping[str, Sequence[Payload]]


def payload(data: object, field: str) -> Payload:
    if isinstance(data, pl.DataFrame | bytes):
        return data
    if isinstance(data, str | os.PathLike):
        return _readable(Path(data), field)
    if is_pandas(data):
        return from_pandas(data)
    if isinstance(data, Mapping) or _is_rows(data):
        return as_json(data)
    raise refusal(field, say("client.not_a_file", kind=type(data).__name__))


def payloads(data: object, field: str) -> list[Payload]:
    """One file, or a list of them."""
    several = isinstance(data, list | tuple) and data and (field == "forecasts" or not _is_rows(data))
    return [payload(each, field) for each in (data if several else [data])]  # type: ignore[attr-defined]


def as_json(document: object) -> bytes:
    def plain(value: object) -> object:
        return dict(value) if isinstance(value, Mapping) else str(value)

    try:
        return orjson.dumps(document, plain, orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS)
    except orjson.JSONEncodeError as error:
        raise InputError(say("client.not_json", detail=str(error))) from None


def _is_rows(data: object) -> bool:
    return isinstance(data, list | tuple) and bool(data) and isinstance(data[0], Mapping)


def _readable(path: Path, field: str) -> Path:
    try:
        path.open("rb").close()
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise refusal(field, say("client.unreadable", path=str(path)[:200], detail=cause)) from None
    return path
