"""Between the caller's kind of data frame and polars, without needing pandas or pyarrow installed."""

from typing import Any, Protocol

import polars as pl

from breakbone_shared.errors import InputError
from breakbone_shared.messages import say
from breakbone_shared.schema.patient import PATIENT_FEATURES
from breakbone_shared.tables.writing import as_written

# A CSV's values do not show their type: identifiers may be digits, and any column may be all blank.
_FORECAST_TYPES: dict[str, type[pl.DataType]] = {
    **dict.fromkeys(
        ("location", "name", "disease", "model", "model_id", "target", "parent", "change", "signal"),
        pl.String,
    ),
    **dict.fromkeys(("date", "reference_date", "target_end_date"), pl.Date),
    **dict.fromkeys(("probability", "threshold", "reported", "share_reported", "excess"), pl.Float64),
    **dict.fromkeys(("incidence", "incidence_lower_90", "incidence_upper_90"), pl.Float64),
    "rank": pl.Int64,
}
_TRIAGE_TYPES: dict[str, type[pl.DataType]] = {
    "position": pl.Int64,
    "screening_complete": pl.Boolean,
    **dict.fromkeys(("probability", "base_value"), pl.Float64),
    **{f"shap_{feature.name}": pl.Float64 for feature in PATIENT_FEATURES},
}


class PandasFrame(Protocol):
    @property
    def iloc(self) -> Any: ...


def is_pandas(data: object) -> bool:
    return hasattr(data, "reset_index")


def from_pandas(frame: Any) -> pl.DataFrame:
    frame = frame.to_frame() if frame.ndim == 1 else frame
    index = frame.index
    if any(name is not None and name not in frame.columns for name in index.names) or hasattr(index, "year"):
        frame = frame.reset_index(allow_duplicates=True)
    names = list(map(str, frame.columns))
    if len(set(names)) < len(names):
        raise InputError(say("client.repeated_column"))
    columns = []
    for name, (_, column) in zip(names, frame.items(), strict=True):
        values = column.to_numpy()
        if values.dtype.kind in "biuf":
            columns.append(pl.Series(name, values, nan_to_null=True))
        else:
            try:
                codes, kinds = column.factorize()
            except TypeError:
                raise InputError(say("client.nested_column", column=name)) from None
            texts = pl.Series(name, [*map(str, kinds), None], pl.String)
            columns.append(texts.gather(codes))
    return pl.DataFrame(columns)


def forecast_frame(content: bytes) -> pl.DataFrame:
    return _from_csv(content, _FORECAST_TYPES, None)


def triage_frame(content: bytes) -> pl.DataFrame:
    """The caller's own columns come back as the text that was sent."""
    return _from_csv(content, _TRIAGE_TYPES, pl.String)


def _from_csv(
    content: bytes, types: dict[str, type[pl.DataType]], otherwise: type[pl.DataType] | None
) -> pl.DataFrame:
    names = pl.read_csv(content, n_rows=0, infer_schema=False).columns
    found = {name: types.get(name, otherwise) for name in names}
    known = {name: kind for name, kind in found.items() if kind}
    frame = pl.read_csv(content, schema_overrides=known, infer_schema_length=None)
    return frame.with_columns(as_written(column) for column in frame.select(pl.selectors.string()))


def like(given: Any, frame: pl.DataFrame, rows: pl.Series | None = None) -> Any:
    """`frame` as pandas if `given` was. With `rows` it takes their index too, ready to be joined."""
    if not is_pandas(given[0] if isinstance(given, list | tuple) else given):
        return frame
    import pandas as pd

    index = None if rows is None else given.index[rows.to_numpy()]
    return pd.DataFrame({column.name: column.to_numpy() for column in frame}, index=index)
