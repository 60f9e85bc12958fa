"""Sources whose columns already have names: JSON, Parquet and data frames."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl
from pydantic_core import from_json

from breakbone_shared.errors import Fault, InputError, LimitError
from breakbone_shared.tables.limits import Limits
from breakbone_shared.tables.sheet import Sheet
from breakbone_shared.tables.text import quoted

_DHIS2_DIMENSIONS = {"dx": "disease", "pe": "period", "ou": "location"}


def read_parquet(content: bytes, limits: Limits) -> Sheet:
    try:
        scan = pl.scan_parquet(io.BytesIO(content))
        limits.check_shape(scan.select(pl.len()).collect().item(), len(scan.collect_schema()))
        sheet = from_frame(scan.select(~pl.selectors.nested()).collect())
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError("The Parquet file is damaged. Export it again.") from error
    limits.check_size(sum(int(column.str.len_bytes().cast(pl.Int64).sum()) for column in sheet.cells))
    return sheet


def readable(frame: pl.DataFrame) -> pl.DataFrame:
    """Without the columns that have no form as text."""
    kinds = pl.selectors
    return frame.select(~(kinds.nested() | kinds.binary() | kinds.duration() | kinds.object()))


def from_frame(frame: pl.DataFrame) -> Sheet:
    cells = readable(frame).cast(pl.String)
    return Sheet(cells.columns, cells)


def read_json(text: str, limits: Limits) -> Sheet:
    # A parsed JSON value takes several times the memory of a cell.
    if sum(map(text.count, ",[{")) > limits.cells // 4:
        raise LimitError(f"The JSON holds more than {limits.cells // 4:,} values. Send CSV instead.")
    try:
        document = _parse(text)
    except ValueError as error:
        try:
            document = [_parse(line) for line in text.split("\n") if line.strip()]
        except ValueError:
            raise InputError(f"The JSON is malformed: {error}.") from error
    if isinstance(document, list):
        return from_records(document, limits)
    if _is_list_of(document.get("headers"), dict) and _is_list_of(document.get("rows"), list):
        return _from_dhis2(document, limits)
    if len(lists := [value for value in document.values() if value and _is_list_of(value, dict)]) == 1:
        return from_records(lists[0], limits)
    if document and all(isinstance(value, list) for value in document.values()):
        return _from_columns(document, limits)
    return from_records([document], limits)


def _parse(text: str) -> Any:
    """Python's own json module writes a missing number as NaN, so that is allowed."""
    return from_json(text, allow_inf_nan=True, cache_strings="keys")


def from_records(records: Sequence[object], limits: Limits) -> Sheet:
    names: dict[str, object] = {}
    rows = []
    for row, record in enumerate(records, 1):
        if not isinstance(record, Mapping):
            raise InputError.from_faults([Fault("must be an object of column names and values", row=row)])
        names.update(record)
        rows.append(record)
    limits.check_shape(len(rows), len(names))
    return _from_columns({name: [row.get(name) for row in rows] for name in names}, limits)


def _from_columns(columns: Mapping[str, Sequence[object]], limits: Limits) -> Sheet:
    lengths = set(map(len, columns.values()))
    if len(lengths) > 1:
        raise InputError("The JSON's columns differ in length. Send a list of objects, one for each row.")
    limits.check_shape(max(lengths, default=0), len(columns))
    cells = [
        pl.Series(str(position), [_text(value) for value in values], pl.String)
        for position, values in enumerate(columns.values())
    ]
    return Sheet(list(map(str, columns)), pl.DataFrame(cells))


def _text(value: object) -> str | None:
    if isinstance(value, list | dict):
        return "[nested value]"
    return None if value is None else str(value)


def _from_dhis2(document: dict[str, Any], limits: Limits) -> Sheet:
    """A DHIS2 analytics response, with its identifiers replaced by their names where those are unique."""
    headers = [str(header.get("name")) for header in document["headers"]]
    if any(len(row) != len(headers) for row in document["rows"]):
        raise InputError(f"Each DHIS2 row needs a value for each header: {quoted(', '.join(headers))}.")
    metadata = document.get("metaData")
    items = metadata.get("items") if isinstance(metadata, dict) else None
    names = {
        code: str(item["name"])
        for code, item in (items.items() if isinstance(items, dict) else ())
        if isinstance(item, dict) and "name" in item
    }
    columns: dict[str, Sequence[object]] = {}
    for header, values in zip(headers, zip(*document["rows"], strict=True), strict=False):
        if header in ("dx", "ou"):
            labels = {code: names.get(code, code) for code in map(str, values)}
            if len(set(labels.values())) < len(labels):
                labels = {code: f"{label} ({code})" for code, label in labels.items()}
            values = tuple(labels[str(code)] for code in values)
        columns[_DHIS2_DIMENSIONS.get(header, header)] = values
    return _from_columns(columns, limits)


def _is_list_of(value: object, kind: type) -> bool:
    return isinstance(value, list) and all(isinstance(item, kind) for item in value)
