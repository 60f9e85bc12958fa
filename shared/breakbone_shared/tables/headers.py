"""Finding the header row, and which feature each header names."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence

from breakbone_shared.errors import refusal
from breakbone_shared.messages import say
from breakbone_shared.schema.feature import Feature
from breakbone_shared.schema.units import conversion
from breakbone_shared.tables.text import filled, key, listed, quoted, tidy

HEAD_ROWS = 40
HEAD_CELLS = 500
LONGEST_HEADER = 300
_BRACKETED = re.compile(r"([^(\[]*)[(\[]([^(\[]*)[)\]]\s*")
type Keep = Callable[[list[str]], Collection[str] | None]


def unit_fits(feature: Feature, written: str) -> bool:
    """Whether values labelled so are in the feature's own unit."""
    if feature.unit is None:
        return True
    unit = conversion(written, feature.unit)
    return unit is not None and (unit.factor, unit.offset) == (1, 0)


class Vocabulary:
    """The headers that name each feature. `chosen` gives a feature's header outright.

    `keep` is shown a CSV or Parquet file's headers, and gives those worth loading, or None for all. Where
    each row is a person (`of_people`), none is taken for a total, a note or a wrapper without proof.
    """

    of_people = False

    def __init__(
        self,
        features: Sequence[Feature],
        chosen: Mapping[str, str] | None = None,
        keep: Keep | None = None,
    ) -> None:
        self.features = {feature.name: feature for feature in features}
        self.chosen, self.keep = chosen or {}, keep
        self._ranked: dict[str, tuple[int, Feature]] = {}
        for feature in features:
            spellings = (feature.name, feature.label, *feature.aliases, feature.question)
            for rank, spelling in enumerate(() if feature.name in self.chosen else spellings):
                with_unit = f"{spelling} {feature.unit or ''}"
                for text in {key(spelling), key(with_unit)} if spelling else ():
                    if text not in self._ranked or rank < self._ranked[text][0]:
                        self._ranked[text] = (rank, feature)
        self._ranked |= {key(header): (0, self.features[name]) for name, header in self.chosen.items()}

    def match(self, header: str) -> tuple[int, Feature] | None:
        """The feature, after its rank: of two headers for one feature, the lower rank is read."""
        if len(header) > LONGEST_HEADER:
            return None
        if found := self._ranked.get(key(header)):
            return found
        parts = _BRACKETED.fullmatch(header)
        found = self._ranked.get(key(parts[1])) if parts else None
        return found if parts and found and unit_fits(found[1], parts[2]) else None

    def kept(self, headers: list[str]) -> tuple[list[int], tuple[str, ...]]:
        """The positions of the columns to load, and the headers of the others."""
        tidied = list(map(tidy_header, headers))
        wanted = set((self.keep and self.keep(tidied)) or tidied)
        positions = [position for position, header in enumerate(tidied) if header in wanted]
        return positions, tuple(header for header in tidied if header not in wanted)

    def feature(self, header: str) -> Feature | None:
        found = self.match(header)
        return found[1] if found else None

    def find_header(self, head: Sequence[Sequence[str | None]]) -> tuple[int, int]:
        """Among rows about as wide as the table, the first that names most features; and how many."""
        rows = [filled(row)[:HEAD_CELLS] for row in head]
        widest = max(map(len, rows), default=0)
        found = {cell: feature.name for cell in set().union(*rows) if (feature := self.feature(cell))}
        named = {index: len({found[cell] for cell in row if cell in found}) for index, row in enumerate(rows)}
        wide = {index: count for index, count in named.items() if 2 * len(rows[index]) > widest}
        # A narrow header over wider rows is still the header: those rows are then refused, not it.
        return max(
            (wide if any(wide.values()) or max(named.values(), default=0) < 2 else named).items(),
            key=lambda item: item[1],
            default=(0, 0),
        )

    def name_columns(self, headers: Sequence[str]) -> list[str]:
        """A different name for each column: its feature's, or else its header."""
        claims: dict[str, list[tuple[int, int]]] = {}
        for position, header in enumerate(headers):
            if found := self.match(header):
                claims.setdefault(found[1].name, []).append((found[0], position))
        names = self._own_names(headers)
        for name, ranked in claims.items():
            (rank, first), *others = sorted(ranked)
            if others and others[0][0] == rank:
                feature = self.features[name]
                if (
                    feature.kind == "number"
                    and not feature.unit
                    and key(headers[first]) != key(headers[others[0][1]])
                ):
                    continue  # Temperature (min) and Temperature (max): neither is the temperature.
                rivals = [headers[position] for _, position in ranked]
                extra = {"option": f"{name}_column", "choices": rivals}
                raise refusal(name, say("same_columns", columns=listed(rivals)), extra)
            names[first] = name
        for name in self.chosen.keys() - claims.keys():
            message = say("no_such_column", header=quoted(self.chosen[name]), columns=listed(headers))
            raise refusal(name, message, {"columns": headers, "option": f"{name}_column", "choices": headers})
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


def tidy_header(header: str) -> str:
    """A dBase file saved from a spreadsheet has each column's type in its header, as in SG_UF,C,2."""
    return re.sub(r"^(\w+),([DL]|C,\d+|N,\d+,\d+)$", r"\1", tidy(header))
