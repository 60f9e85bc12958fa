"""Which column names the places, and which others name smaller places or regions."""

from dataclasses import dataclass

import numpy as np

from breakbone_forecaster.data.reading.cells import column_headed, groups, holds_numbers, named_column
from breakbone_forecaster.data.reading.options import Reading
from breakbone_forecaster.messages import say
from breakbone_shared.arrays import Flags, Integers
from breakbone_shared.errors import LimitError
from breakbone_shared.schema.series import ADMIN_0, COUNTRY, PLACE_KINDS, PlaceKind
from breakbone_shared.tables import Table
from breakbone_shared.tables.text import distinct, key, quoted, tidy

MAX_PLACES = 200_000
_KINDS = {key(header): kind for kind in PLACE_KINDS for header in kind.names + kind.codes}
_OWN = PlaceKind(0, ())


@dataclass(frozen=True)
class Level:
    """A column's different names, "" for none, and each row's position among them."""

    column: str
    names: list[str]
    codes: Integers

    @property
    def blank(self) -> Flags:
        return np.array([not name for name in self.names])[self.codes]

    def keep(self, wanted: Flags) -> Level:
        codes, examples = groups(self.codes[wanted])
        return Level(self.column, [self.names[code] for code in self.codes[wanted][examples]], codes)


@dataclass(frozen=True)
class Levels:
    """`smaller` and `regions` run from the smallest. `other` is the places' codes, or the codes' names."""

    place: Level | None
    smaller: list[Level]
    regions: list[Level]
    other: Level | None = None
    other_is_code: bool = False

    @property
    def columns(self) -> list[str]:
        return [level.column for level in (self.place, *self.regions, self.other) if level]

    def keep(self, wanted: Flags) -> Levels:
        if wanted.all():
            return self
        place, other = (level and level.keep(wanted) for level in (self.place, self.other))
        smaller, regions = ([level.keep(wanted) for level in each] for each in (self.smaller, self.regions))
        return Levels(place, smaller, regions, other, self.other_is_code)


def place_kind(header: str) -> PlaceKind | None:
    return _KINDS.get(key(header))


def country_column(table: Table) -> str | None:
    found = (name for name, header in table.headers.items() if place_kind(header) in (COUNTRY, ADMIN_0))
    return min(found, key=lambda name: _is_code(table.headers[name]), default=None)


def is_nowhere(text: str) -> bool:
    """Nan is a province of Thailand, and a place called Unknown holds cases that count towards the total."""
    return text.strip() in ("", "-", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL", "None")


def read_level(table: Table, column: str) -> Level:
    if table.cells[column].n_unique() > MAX_PLACES:
        raise LimitError(say("too_many_places", header=quoted(table.headers[column]), limit=MAX_PLACES))
    texts, codes = distinct(table.cells[column])
    # NA is nowhere, unless the column holds two-letter codes, when it is Namibia.
    coded = all(len(text) == 2 for text in texts) and len(texts) > 1
    names = ["" if is_nowhere(text) and not coded else tidy(text) for text in texts]
    return Level(column, names, codes)


def find_levels(table: Table, reading: Reading) -> Levels:
    if "location" not in table:
        return Levels(None, [], [])
    by_kind = _columns_by_kind(table)
    levels = {kind: read_level(table, columns[0]) for kind, columns in by_kind.items()}
    order = {kind: index for index, kind in enumerate((_OWN, *PLACE_KINDS))}
    kinds = sorted(levels, key=lambda kind: (kind.tier, -len(set(levels[kind].names) - {""}), order[kind]))
    if not kinds:
        return Levels(None, [], [])
    chosen = reading.options.location_column and [kind for kind in kinds if "location" in by_kind[kind]]
    at = kinds.index(chosen[0]) if chosen else 0
    place, *rivals = by_kind[kinds[at]]
    regions = [levels[kind] for kind in kinds[at + 1 :]]
    if any(key(table.headers[level.column]) == "region" for level in regions):
        regions += _further_levels(table, levels[kinds[at]], regions)
    if asked := reading.options.region_columns:
        present = [header for header in asked if column_headed(table, header) or not reading.has_places]
        regions = [read_level(table, named_column(table, header, "region_columns")) for header in present]
        regions.sort(key=lambda level: -len(level.names))
    coded = _is_code(table.headers[place])
    other = next((read_level(table, name) for name in rivals if _is_code(table.headers[name]) != coded), None)
    return Levels(levels[kinds[at]], [levels[kind] for kind in kinds[:at]], regions, other, not coded)


def _further_levels(table: Table, place: Level, regions: list[Level]) -> list[Level]:
    """Beside `region`, any column that gives each place one value, and several places the same one."""
    texts = [n for n in table.others[:20] if not place_kind(table.headers[n]) and table.headers[n]]
    texts = [n for n in texts if table.cells[n].n_unique() <= len(place.names)]
    levels = (read_level(table, n) for n in texts if "region" in key(n) or not holds_numbers(table, n))
    places = len(groups(place.codes, *(level.codes for level in regions))[1])
    return [
        level
        for level in levels
        if all(level.names)
        and (1 < len(level.names) < places or "region" in key(level.column))
        and len(groups(place.codes, *(each.codes for each in (*regions, level)))[1]) == places
    ]


def _columns_by_kind(table: Table) -> dict[PlaceKind, list[str]]:
    """The columns that name any place, the best of each kind first."""
    found: dict[PlaceKind, list[str]] = {}
    for name in ("location", *table.others):
        kind = place_kind(table.headers[name]) or (_OWN if name == "location" else None)
        if kind and _names_any(table, name):
            found.setdefault(kind, []).append(name)
    for kind, names in found.items():
        ranks = [key(each) for each in kind.names + kind.codes]
        names.sort(key=lambda n: -1 if n == "location" else ranks.index(key(table.headers[n])))
    return found


def _names_any(table: Table, name: str) -> bool:
    return not all(map(is_nowhere, table.cells[name].drop_nulls().unique().head(20)))


def _is_code(header: str) -> bool:
    kind = place_kind(header)
    return kind is not None and key(header) in map(key, kind.codes)
