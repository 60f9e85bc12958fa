"""Patients whose diagnosis is known, read from a file."""

from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Self

import numpy as np

from breakbone_classifier.messages import say
from breakbone_classifier.patients.matrix import fever
from breakbone_classifier.patients.register import Register, read_register
from breakbone_classifier.training.input_summary import teachable
from breakbone_shared.arrays import ONE_DAY, ONE_MONTH, Flags, Floats, Integers
from breakbone_shared.errors import InputError, refusal
from breakbone_shared.messages import Message
from breakbone_shared.schema.feature import Feature
from breakbone_shared.schema.patient import BY_NAME
from breakbone_shared.tables import Table
from breakbone_shared.tables.date_labels import parse_label
from breakbone_shared.tables.dates import parse_dates
from breakbone_shared.tables.text import distinct, is_unknown, listed, words

FEWEST_OF_EACH = 20
MOST_FAULTY_SHARE = 0.05
DATE = Feature(name="date", kind="text", label="Date", aliases=("month", "visit_date"))
# Only words that cannot run the other way. Numbers can: Bhuiyan et al. 2025 code dengue as 0.
PLAIN_LABELS = {"dengue", "positive", "pos", "yes", "true", "confirmed"}


@dataclass(frozen=True)
class Cohort:
    """`values` is like `Patients.values`. With `until`, the last date, rows are in order of time.

    `recorded` names the findings that the whole file has enough of to learn from.
    """

    name: str
    values: Floats
    dengue: Flags
    recorded: tuple[str, ...]
    until: date | None = None
    credit: str | None = None
    notes: tuple[Message, ...] = ()

    def __len__(self) -> int:
        return len(self.dengue)

    def __getitem__(self, rows: Flags | Integers) -> Self:
        return replace(self, values=self.values[rows], dengue=self.dengue[rows])

    @property
    def prevalence(self) -> float:
        return float(self.dengue.mean())

    @property
    def rarer_outcome(self) -> int:
        return int(min(self.dengue.sum(), (~self.dengue).sum()))


def read_cohort(
    path: Path, label: str = "dengue", dengue_is: str | None = None, sheet: str | None = None
) -> Cohort:
    """`dengue_is` is the value in the `label` column that means dengue."""
    if label in BY_NAME:
        raise InputError(say("diagnosis_is_input", label=label))
    outcome = Feature(name=label, kind="text", label=label)
    try:
        register = read_register(path, sheet=sheet, extra=[DATE, outcome])
        return _cohort(path.name.partition(".")[0] or path.name, register, label, dengue_is)
    except InputError as error:
        message = say("cohort_fault", path=str(path), problem=error.message)
        raise type(error)(message, error.faults, error.extra) from error


def _cohort(name: str, register: Register, label: str, dengue_is: str | None) -> Cohort:
    table, patients = register.table, register.patients
    unused = [table.headers[column] for column in register.kept if column in table.others]
    faulty = [faults for faults in patients.faults if faults]
    faults = [fault for each in faulty for fault in each]
    if len(faulty) > MOST_FAULTY_SHARE * len(patients):
        raise InputError.from_faults(faults)
    dengue, labelled = _outcomes(table, label, dengue_is, unused)
    feverish = fever(patients.values) != 0
    order, until = _order_in_time(table)
    notes = (
        *register.notes,
        (not labelled.all() and say("undiagnosed_patients", count=int((~labelled).sum()))),
        (not feverish.all() and say("afebrile_patients", count=int((~feverish).sum()))),
        (faults and say("cohort_wrong_values", faults=InputError.from_faults(faults).message)),
        (unused and say("cohort_unused_columns", columns=listed(unused))),
        (DATE.name in table and not until and say("cohort_undated")),
    )
    recorded = tuple(teachable(patients.values[labelled & feverish]))
    said = tuple(note for note in notes if isinstance(note, Message))
    cohort = Cohort(name, patients.values, dengue, recorded, until, notes=said)
    cohort = cohort[order[(labelled & feverish)[order]]]
    if cohort.rarer_outcome < FEWEST_OF_EACH:
        found = {"dengue": int(cohort.dengue.sum()), "others": int((~cohort.dengue).sum())}
        raise InputError(say("too_few_patients", least=FEWEST_OF_EACH, **found))
    return cohort


def _outcomes(table: Table, label: str, dengue_is: str | None, unused: list[str]) -> tuple[Flags, Flags]:
    """Who has dengue, and whose diagnosis is known."""
    if label not in table:
        raise refusal(label, say("no_diagnosis_column", columns=listed(unused)))
    texts, codes = distinct(table.cells[label])
    spelt = ["" if is_unknown(text) else _spelling(text) for text in texts]
    found = sorted(set(spelt) - {""})
    meant = set(found) & ({_spelling(dengue_is)} if dengue_is else PLAIN_LABELS)
    if len(found) != 2:
        raise refusal(label, say("diagnosis_values", found=listed(found)))
    if len(meant) != 1:
        raise refusal(label, say("which_is_dengue", found=listed(found)))
    return np.isin(spelt, list(meant))[codes], (np.array(spelt) != "")[codes]


def _spelling(text: str) -> str:
    """Keeps the sign that tells -1 from 1, and drops the decimals of 1.0."""
    text = text.strip()
    return text.removesuffix(".0") if text[:1] in "+-0123456789" else words(text)


def _order_in_time(table: Table) -> tuple[Integers, date | None]:
    """The rows from first to last, and the last day that they may cover. Every row must have a date."""
    undated = np.arange(len(table)), None
    if DATE.name not in table or not len(table):
        return undated
    try:
        days, _ = parse_dates(table, DATE.name)
    except InputError:
        return undated
    if np.isnat(days).any():
        return undated
    order = np.argsort(days, kind="stable")
    until, label = days[order[-1]], parse_label(table.cells[DATE.name][int(order[-1])])
    if label and label.kind in ("month", "numbered"):
        until = (until.astype("datetime64[M]") + ONE_MONTH).astype("datetime64[D]") - ONE_DAY
    return order, until.item()
