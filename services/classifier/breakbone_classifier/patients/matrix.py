"""Patients as one matrix, whether they came as JSON or in a file. NaN is unknown."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple, Self

import numpy as np

from breakbone_shared.arrays import Flags, Floats
from breakbone_shared.errors import Fault
from breakbone_shared.schema.patient import FINDINGS

NAMES = tuple(feature.name for feature in FINDINGS)
COLUMN = {name: column for column, name in enumerate(NAMES)}
IMPLICATIONS = tuple((COLUMN[each.name], COLUMN[each.implies]) for each in FINDINGS if each.implies)
_SPECIFIC = np.array([sign for sign, _ in IMPLICATIONS])
SEX_CODES = {"female": 0.0, "male": 1.0}
FEVER_FROM_C = 38


class Reading(NamedTuple):
    """A refused answer, which lies from `low` to `high` however it is read, in the schema's unit.

    A rule that matches that whole range raises its alarm. Each answer to one question is its own reading.
    """

    name: str
    low: float
    high: float


@dataclass(frozen=True)
class Patients:
    """`values` has a column for each of `NAMES`: flags are 1 or 0, and sex follows `SEX_CODES`.

    `rows` are the numbers that the user knows the patients by. One with `faults` keeps the valid values.
    The last three fields have an entry for each patient, or none at all: what refused answers may mean,
    the columns or records whose content was not understood, and the questions that cannot be answered.
    """

    values: Floats
    pretest: Floats
    ids: Sequence[str | int | None]
    rows: Sequence[int | None]
    faults: Sequence[Sequence[Fault]]
    readings: Sequence[Sequence[Reading]] = ()
    unread: Sequence[Sequence[str]] = ()
    cannot_answer: Sequence[Collection[str]] = ()

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, part: slice) -> Self:
        return type(self)(*(field[part] for field in vars(self).values()))

    @property
    def scorable(self) -> Flags:
        """Whom the model may judge: it has only ever seen patients with fever."""
        scorable: Flags = fever(self.values) != 0
        if any(self.faults):
            scorable &= [not faults for faults in self.faults]
        return scorable


def fever(values: Floats) -> Floats:
    """1, 0 or NaN for each patient. A measured 38 °C is a fever, whatever was answered."""
    return np.where(values[:, COLUMN["temperature_c"]] >= FEVER_FROM_C, 1, values[:, COLUMN["fever"]])


def implied(values: Floats) -> list[tuple[int, int, int]]:
    """For each yes that implies another: the patient, its column, and the column of the general sign."""
    patients, pairs = (values.take(_SPECIFIC, axis=1) == 1).nonzero()
    return [
        (patient, *IMPLICATIONS[pair])
        for patient, pair in zip(patients.tolist(), pairs.tolist(), strict=True)
    ]


def with_implications(values: Floats) -> Floats:
    """Gum bleeding is mucosal bleeding, whatever was answered about that. A no implies nothing."""
    completed = values.copy()
    for patient, _, general in implied(values):
        completed[patient, general] = 1
    return completed


def names_of(chosen: Flags) -> list[str]:
    """Those of `NAMES` that one patient's flags choose."""
    return list(compress(NAMES, chosen.tolist()))


def by_pattern[Result](
    names: Sequence[str], chosen: Flags, word: Callable[[list[str]], Result]
) -> list[Result]:
    """`word` of the names chosen in each row, worked out once for all the rows that choose alike."""
    packed = np.ascontiguousarray(np.packbits(chosen, axis=1))
    _, first, pattern = np.unique(packed.view(f"V{packed.shape[1]}")[:, 0], True, True)
    words = [word(list(compress(names, row))) for row in chosen[first].tolist()]
    return [words[each] for each in pattern.tolist()]
