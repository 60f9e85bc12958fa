"""Finding the header row, and which feature each header names."""

import re
from collections.abc import Mapping, Sequence

from breakbone_shared.errors import refusal
from breakbone_shared.schema.feature import Feature
from breakbone_shared.tables.text import key, listed, quoted

HEAD_ROWS = 40
_BRACKETED = re.compile(r"([^(\[]*)[(\[]([^(\[]*)[)\]]\s*")
_SAME_UNITS = (
    {"years", "year", "yrs", "yr", "y", "anos", "ans"},
    {"days", "day", "d", "dias"},
    {"c", "oc", "degc", "celsius", "degreesc", "degreescelsius"},
    {"109l", "x109l", "10e9l", "x10e9l"}
    | {f"{x}{v}" for x in ("103", "x103", "k") for v in ("ul", "μl", "mm3")},
    {"cases", "people", "persons", "n", "no", "count", "number"},
    {"degrees", "deg", ""},
)


def unit_fits(feature: Feature, unit: str) -> bool:
    """Whether values labelled with `unit` are in the feature's own. Age in months is not age."""
    if feature.kind not in ("number", "integer") or feature.unit is None:
        return True
    pair = {key(unit), key(feature.unit)}
    return len(pair) == 1 or any(pair <= spellings for spellings in _SAME_UNITS)


class Vocabulary:
    """The headers that name each feature. `chosen` gives a feature's header outright."""

    def __init__(self, features: Sequence[Feature], chosen: Mapping[str, str]) -> None:
        self.features = {feature.name: feature for feature in features}
        self.chosen = chosen
        self._ranked: dict[str, tuple[int, Feature]] = {}
        for feature in features:
            spellings = (feature.name, feature.label, *feature.aliases, feature.question)
            for rank, spelling in enumerate(() if feature.name in chosen else spellings):
                with_unit = f"{spelling} {feature.unit or ''}"
                for text in {key(spelling), key(with_unit)} if spelling else ():
                    if text not in self._ranked or rank < self._ranked[text][0]:
                        self._ranked[text] = (rank, feature)
        self._ranked |= {key(header): (0, self.features[name]) for name, header in chosen.items()}

    def match(self, header: str) -> tuple[int, Feature] | None:
        """The feature, after its rank: of two headers for one feature, the lower rank is read."""
        if len(header) > 300:
            return None
        if found := self._ranked.get(key(header)):
            return found
        parts = _BRACKETED.fullmatch(header)
        found = self._ranked.get(key(parts[1])) if parts else None
        return found if parts and found and unit_fits(found[1], parts[2]) else None

    def find_header(self, head: Sequence[Sequence[str | None]]) -> tuple[int, int]:
        """Among rows about as wide as the table, the first that names most features; and how many."""
        filled = [[cell for cell in row if cell and not cell.isspace()] for row in head]
        widest = max(map(len, filled), default=0)
        found = {cell: match[1].name for cell in set().union(*filled) if (match := self.match(cell))}
        named = {
            index: len({found[cell] for cell in row if cell in found})
            for index, row in enumerate(filled)
            if 2 * len(row) > widest
        }
        return max(named.items(), key=lambda item: item[1], default=(0, 0))

    def name_columns(self, headers: Sequence[str]) -> list[str]:
        """A different name for each column: its feature's, or else its header."""
        claims: dict[str, list[tuple[int, int]]] = {}
        for position, header in enumerate(headers):
            if found := self.match(header):
                claims.setdefault(found[1].name, []).append((found[0], position))
        names = self._own_names(headers)
        for name, ranked in claims.items():
            first, *others = sorted(ranked)
            feature, tied = self.features[name], bool(others) and others[0][0] == first[0]
            if (
                tied
                and feature.kind == "number"
                and not feature.unit
                and key(headers[first[1]]) != key(headers[others[0][1]])
            ):
                continue  # Temperature (min) and Temperature (max): neither is the temperature.
            # Reading only one of two yes/no columns could lose a yes.
            if tied or (others and feature.kind == "flag"):
                rivals = listed([headers[position] for _, position in ranked])
                raise refusal(name, f"the columns {rivals} mean the same; keep one")
            names[first[1]] = name
        for name in self.chosen.keys() - claims.keys():
            message = f"no column is named {quoted(self.chosen[name])}; there are {listed(list(headers))}"
            raise refusal(name, message, {"columns": list(headers)})
        return names

    def _own_names(self, headers: Sequence[str]) -> list[str]:
        """Each header as it stands, unless it is blank, repeated, a feature's name or a polars pattern."""
        taken, names = {"", "*", *self.features}, []
        for position, header in enumerate(headers, 1):
            name = header
            while name in taken or name.startswith("^"):
                name = f"column {position}: {name}"
            taken.add(name)
            names.append(name)
        return names


def is_unit(cell: str, feature: Feature | None) -> bool:
    """Whether a cell under the header gives its column's unit rather than a value."""
    if cell.strip() == "-":
        return True
    if feature and feature.unit:
        return unit_fits(feature, cell) and not cell.strip().isdigit()
    return _BRACKETED.fullmatch(cell) is not None and cell.lstrip()[0] in "(["
