"""Patients as one matrix, whether they came as JSON or in a file. NaN is unknown."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import islice
from typing import Any, Self

import numpy as np
import polars as pl
from pydantic import ValidationError

from breakbone_shared.arrays import Flags, Floats
from breakbone_shared.errors import Fault, InputError
from breakbone_shared.schema.patient import (
    BY_NAME,
    FINDINGS,
    MAX_ID_LENGTH,
    PATIENT_FEATURES,
    Patient,
)
from breakbone_shared.tables import Table, parse_features
from breakbone_shared.tables.text import key, listed

NAMES = tuple(feature.name for feature in FINDINGS)
COLUMN = {name: column for column, name in enumerate(NAMES)}
IMPLICATIONS = tuple((COLUMN[each.name], COLUMN[each.implies]) for each in FINDINGS if each.implies)
SEX_CODES = {"female": 0.0, "male": 1.0}
UNKNOWN_KEYS_NAMED = 10
LONGEST_NAME = 80
# A longer cell is a date or a note, so its column is the clinic's own, whatever its name resembles.
LONGEST_FINDING = len("positive")
_SPELLINGS = {key(text): each.name for each in PATIENT_FEATURES for text in (each.name, *each.aliases)}


@dataclass(frozen=True)
class Patients:
    """`values` has a column for each of `NAMES`: flags are 1 or 0, and sex follows `SEX_CODES`.

    `rows` are the numbers that the user knows the patients by. One with `faults` keeps the valid values.
    """

    values: Floats
    pretest: Floats
    ids: Sequence[str | int | None]
    rows: Sequence[int | None]
    faults: Sequence[Sequence[Fault]]

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, part: slice) -> Self:
        return type(self)(*(field[part] for field in vars(self).values()))

    @property
    def scorable(self) -> Flags:
        """Whom the model may judge: it has only ever seen patients with fever."""
        scorable: Flags = self.values[:, COLUMN["fever"]] != 0
        scorable[[index for index, faults in enumerate(self.faults) if faults]] = False
        return scorable


def with_implications(values: Floats) -> Floats:
    """Gum bleeding is mucosal bleeding, whatever was answered about that. A no implies nothing."""
    implied = values.copy()
    for sign, general in IMPLICATIONS:
        implied[values[:, sign] == 1, general] = 1
    return implied


def from_records(records: Iterable[object], *, numbered: bool = True) -> Patients:
    """From JSON objects. Anything else in their place becomes a patient with a fault."""
    numbers, ids, rows, faults = [], [], [], []
    for position, record in enumerate(records, 1):
        row = position if numbered else None
        fields, found = _validate(record, row)
        fields["sex"] = SEX_CODES.get(fields["sex"])
        identifier, *rest = fields.values()
        numbers.append(np.array([np.nan if value is None else value for value in rest], dtype=float))
        ids.append(identifier)
        rows.append(row)
        faults.append(found)
    matrix = np.array(numbers).reshape(-1, len(NAMES) + 1)
    return Patients(matrix[:, :-1], matrix[:, -1], ids, rows, faults)


def from_table(table: Table) -> Patients:
    """From a file read with `PATIENT_FEATURES`. Other columns are ignored, unless they look misspelt."""
    if not any(name in table for name in NAMES):
        raise InputError(
            f"No column holds a finding such as age or headache; there are {listed(table.unmapped)}."
        )
    frame, found = parse_features(table, PATIENT_FEATURES)
    if "sex" in table:
        frame = frame.with_columns(pl.col("sex") == "male")
    matrix = np.full((len(table), len(NAMES) + 1), np.nan)
    for column, name in enumerate((*NAMES, "pretest_probability")):
        if name in table:
            matrix[:, column] = frame[name].cast(pl.Float64).to_numpy()
    by_row: dict[int | None, list[Fault]] = {}
    for fault in (*found, *_misspelt_columns(table)):
        by_row.setdefault(fault.row, []).append(fault)
    rows = table.rows.tolist()
    ids = frame["id"].to_list() if "id" in table else [None] * len(rows)
    return Patients(matrix[:, :-1], matrix[:, -1], ids, rows, [by_row.get(row, ()) for row in rows])


def _validate(record: object, row: int | None) -> tuple[dict[str, Any], list[Fault]]:
    """Every field in the order of `PATIENT_FEATURES`, None where unknown or invalid; and the faults."""
    if not isinstance(record, Mapping):
        return vars(Patient()), [Fault('a patient must be a JSON object, such as {"age": 30}', row=row)]
    fields = {name: value for name, value in record.items() if name in BY_NAME}
    faults = _unknown_keys(record, row) if len(fields) < len(record) else []
    try:
        patient = Patient.model_validate(fields)
    except ValidationError as error:
        for name in dict.fromkeys(str(item["loc"][0]) for item in error.errors(include_input=False)):
            short_id = f"text of up to {MAX_ID_LENGTH} characters, or a whole number"
            faults.append(Fault(f"must be {short_id if name == 'id' else BY_NAME[name].expected}", name, row))
            del fields[name]
        patient = Patient.model_validate(fields)
    return vars(patient), faults


def _unknown_keys(record: Mapping[object, object], row: int | None) -> list[Fault]:
    unknown = (str(name)[:LONGEST_NAME] for name in record if name not in BY_NAME)
    first, *others = islice(unknown, UNKNOWN_KEYS_NAMED)
    meant = _resembles(first, 0.7)
    hint = f"; did you mean {meant}?" if meant else ""
    return [Fault("is not a known field" + hint, first, row)] + [
        Fault("is not a known field", name, row) for name in others
    ]


def _misspelt_columns(table: Table) -> list[Fault]:
    """A fault for each filled cell under a header that nearly names a feature which the file lacks."""
    faults, claimed = [], set(table.headers)
    for column in table.others:
        header = table.headers[column][:LONGEST_NAME]
        # A unit that the reader did not accept, as in "Age (months)", must not hide the resemblance.
        meant = _resembles(header.partition("(")[0], 0.84)
        if meant and meant not in claimed:
            claimed.add(meant)
            message = (
                f"was not read. Rename this column {meant} if it holds that: {BY_NAME[meant].expected}. "
                "If not, give it a name less alike"
            )
            filled = table.cells[column].str.strip_chars().str.len_chars().is_between(1, LONGEST_FINDING)
            faults += [
                Fault(message, header, row) for row in table.rows[filled.fill_null(False).to_numpy()].tolist()
            ]
    return faults


def _resembles(text: str, likeness: float) -> str | None:
    matches = get_close_matches(key(text), _SPELLINGS, n=1, cutoff=likeness)
    return _SPELLINGS[matches[0]] if matches and _SPELLINGS[matches[0]] != "id" else None
