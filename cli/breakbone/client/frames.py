"""Between the caller's kind of data frame and polars, without needing pandas or pyarrow installed."""

from pathlib import Path
from typing import Any, Protocol, TypeAlias, TypeVar

import polars as pl

from breakbone_shared.errors import InputError
from breakbone_shared.tables.writing import as_written

# Columns whose type their values do not show: identifiers may be digits, and any may be all blank.
_TYPES: dict[str, type[pl.DataType]] = {
    **dict.fromkeys(("id", "location", "disease", "model"), pl.String),
    **dict.fromkeys(("date", "reference_date", "target_end_date"), pl.Date),
    **dict.fromkeys(("probability", "threshold", "base_value", "shap"), pl.Float64),
}


class PandasFrame(Protocol):
    @property
    def iloc(self) -> Any: ...


Pandas = TypeVar("Pandas", bound=PandasFrame)
Native: TypeAlias = pl.DataFrame | Path | str | bytes
Data: TypeAlias = Native | PandasFrame
Payload: TypeAlias = pl.DataFrame | Path | bytes


def payload(data: Data) -> Payload:
    if isinstance(data, pl.DataFrame | Path | bytes):
        return data
    if isinstance(data, str):
        return Path(data)
    if not hasattr(data, "reset_index"):
        raise InputError(f"Give a pandas or polars DataFrame, a path or bytes, not {type(data).__name__}.")
    return _from_pandas(data)


def _from_pandas(frame: Any) -> pl.DataFrame:
    index = frame.index
    if any(name is not None and name not in frame.columns for name in index.names) or hasattr(index, "year"):
        frame = frame.reset_index(allow_duplicates=True)
    names = list(map(str, frame.columns))
    if len(set(names)) < len(names):
        raise InputError("The DataFrame has two columns of the same name.")
    columns = []
    for name, (_, column) in zip(names, frame.items(), strict=True):
        values = column.to_numpy()
        if values.dtype.kind in "biuf":
            columns.append(pl.Series(name, values, nan_to_null=True))
        else:
            codes, kinds = column.factorize()
            texts = pl.Series(name, [*map(str, kinds), None], pl.String)
            columns.append(texts.gather(codes))
    return pl.DataFrame(columns)


def from_csv(content: bytes) -> pl.DataFrame:
    """A service's CSV with its types back, and its identifiers as they were sent."""
    header = content.partition(b"\n")[0].decode().split(",")
    kinds = {name: "shap" if name.startswith("shap_") else name for name in header}
    types = {name: _TYPES[kind] for name, kind in kinds.items() if kind in _TYPES}
    frame = pl.read_csv(content, schema_overrides=types, infer_schema_length=None)
    return frame.with_columns(as_written(column) for column in frame.select(pl.selectors.string()))


def like(given: Data, frame: pl.DataFrame, *, same_rows: bool = False) -> Any:
    """`frame` as pandas if `given` was. With `same_rows` it takes that index too, ready to be joined."""
    if isinstance(given, Native):
        return frame
    import pandas as pd

    return pd.DataFrame(
        {column.name: column.to_numpy() for column in frame},
        index=getattr(given, "index", None) if same_rows else None,
    )
