"""CSV that is safe to open in a spreadsheet."""

import polars as pl

# A spreadsheet set to another locale also starts a cell after a semicolon or a tab.
_CELL_START, _OPERATOR = r"(^|[;\t\r\n])", r"([\s\x22]*[=+\-@\uff1d\uff0b\uff0d\uff20])"
_FORMULA = _CELL_START + _OPERATOR
_NUMBER = r"^[-+]?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?$"


def write_csv(frame: pl.DataFrame) -> bytes:
    """UTF-8, with an apostrophe before any text that a spreadsheet would run as a formula."""
    texts = frame.select(pl.selectors.string(include_categorical=True) | pl.selectors.enum())
    safe = frame.with_columns(_defused(column.cast(pl.String)) for column in texts)
    safe.columns = _defused(pl.Series(frame.columns, dtype=pl.String)).to_list()
    return safe.write_csv().encode()


def as_written(texts: pl.Series) -> pl.Series:
    """Text read back from `write_csv`, without the apostrophes that it added."""
    return texts.str.replace_all(f"{_CELL_START}'{_OPERATOR}", "${1}${2}")


def _defused(texts: pl.Series) -> pl.Series:
    if not texts.unique().str.contains(_FORMULA).any():
        return texts
    return texts.zip_with(texts.str.contains(_NUMBER), texts.str.replace_all(_FORMULA, "${1}'${2}"))
