"""Comparing what people type, whatever its case, spacing or accents."""

import re
import unicodedata

import polars as pl

from breakbone_shared.arrays import Integers

_NOT_WORD = re.compile(r"[\W_]+")
_ACCENT = re.compile("[\u0300-\u036f]")
_INVISIBLE = re.compile(r"[\x00\u200b\ufeff]|\x1b\[[0-9;]*m")
_TOTAL_WORD = r"(grand |sub ?)?(total|totals|totales|totais|jumlah|tong cong|tong so)"
_TOTAL = re.compile(
    rf"{_TOTAL_WORD}( \D.*| \d{{4}})?|.* {_TOTAL_WORD}|sum|all|overall|average|mean"
    r"|all (regions|districts|provinces|states|areas|locations|ages|weeks)"
)
_UNKNOWN = frozenset(
    {"", "na", "n a", "nan", "null", "none", "nd", "n d", "nr", "unknown", "unk", "missing", "not asked"}
    | {"not done", "not known", "not recorded", "not reported", "ignorado", "desconocido", "sin dato"}
)


def words(text: str) -> str:
    """Lower-case words without accents or punctuation."""
    if not text.isascii():
        text = _ACCENT.sub("", unicodedata.normalize("NFKD", text))
    return _NOT_WORD.sub(" ", text.casefold().replace("%", " percent")).strip()


def key(text: str) -> str:
    return words(text).replace(" ", "")


def tidy(text: str) -> str:
    """The text as it looks on screen: composed accents and single spaces."""
    return " ".join(_INVISIBLE.sub("", unicodedata.normalize("NFC", text)).split())


def quoted(text: str) -> str:
    return repr(text if len(text) <= 40 else text[:39] + "…")


def listed(texts: list[str], most: int = 12) -> str:
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(map(quoted, texts[:most])) + more


def is_total(text: str) -> bool:
    return _TOTAL.fullmatch(words(text[:200])) is not None


def is_unknown(text: str) -> bool:
    return words(text) in _UNKNOWN and bool(words(text) or not text.strip(" \t\xa0-\u2013\u2014.…?"))


def distinct(column: pl.Series) -> tuple[list[str], Integers]:
    """A text column's different values, sorted, and each row's position among them. Null is "".

    Columns repeat a few values, so Python reads each value once and numpy spreads the result.
    """
    filled = column.fill_null("")
    values = filled.unique().sort()
    return values.to_list(), filled.cast(pl.Enum(values)).to_physical().to_numpy().astype("int32")
