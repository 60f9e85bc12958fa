"""Each field of a register, from all the columns that speak of it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from breakbone_classifier.messages import say
from breakbone_classifier.patients.answers import Answers
from breakbone_classifier.patients.columns import Column
from breakbone_classifier.patients.matrix import NAMES, Reading
from breakbone_classifier.patients.records import readings_of
from breakbone_classifier.patients.unread import Unread
from breakbone_shared.arrays import Floats
from breakbone_shared.errors import Fault, LimitError
from breakbone_shared.messages import Message
from breakbone_shared.schema.patient import BY_NAME, CANNOT_ANSWER
from breakbone_shared.tables import Table
from breakbone_shared.tables.text import distinct, listed

MOST_FAULTS_A_PATIENT = 10
MOST_COLUMNS_A_FIELD = 30
_FIELDS = (*NAMES, "pretest_probability")
type Given = tuple[str, Column, Floats]


@dataclass
class Findings:
    """Faults and readings are by position."""

    table: Table
    given: dict[str, list[Given]] = field(default_factory=lambda: defaultdict(list))
    faults: dict[int, list[Fault]] = field(default_factory=lambda: defaultdict(list))
    readings: dict[int, set[Reading]] = field(default_factory=lambda: defaultdict(set))
    notes: list[Message] = field(default_factory=list)

    def __post_init__(self) -> None:
        for fault in self.table.sheet.faults:
            self._refuse((fault.row or 1) - 1, fault.message, fault.field)

    def add(self, header: str, column: Column, answers: Answers) -> None:
        name = column.feature.name
        if len(self.given[name]) >= MOST_COLUMNS_A_FIELD:
            raise LimitError(say("too_many_answers", field=name, limit=MOST_COLUMNS_A_FIELD))
        self.given[name].append((header, column, answers.values))
        if answers.inferred:
            self.notes.append(say("unit_inferred", count=1, column=header, unit=answers.inferred.symbol))
        for index in np.flatnonzero(np.isin(answers.codes, list(answers.special))).tolist():
            cell = answers.special[answers.codes[index]]
            if cell.problem:
                self._refuse(index, cell.problem, name)
            if cell.span and name in NAMES:
                self.readings[index].add(Reading(name, *cell.span))
            elif records := self.table.sheet.records:
                self.readings[index].update(readings_of(name, records[index].get(header)))

    def add_implied(self, header: str, name: str, values: Floats) -> None:
        """A 1 is a yes to the field `name`, and anything else says nothing."""
        self.given[name].append((header, Column(BY_NAME[name], part=True), np.where(values == 1, 1, np.nan)))

    def cannot_answer(self) -> Sequence[frozenset[str]]:
        if CANNOT_ANSWER not in self.table:
            return ()
        texts, codes = distinct(self.table.cells[CANNOT_ANSWER])
        names = [frozenset(re.findall(r"\w+", text)) for text in texts]
        for index in np.flatnonzero(np.array([not each <= set(NAMES) for each in names])[codes]).tolist():
            self._refuse(index, say("cannot_answer_wrong"), CANNOT_ANSWER)
        return [names[code].intersection(NAMES) for code in codes.tolist()]

    def add_unread(self, unread: Unread) -> None:
        self.notes += unread.notes
        for index, reading in unread.readings:
            self.readings[index].add(reading)
        for index, header, problem in unread.faults:
            self._refuse(index, problem, header)

    def matrix(self) -> Floats:
        matrix = np.full((len(self.table), len(_FIELDS)), np.nan)
        for name in self.given:
            answers = self.given[name]
            values = matrix[:, _FIELDS.index(name)]
            if name == "age" and len(answers) == 2:
                answers = _years_and_months(*sorted(answers, key=lambda each: -_factor(each[1])))
            if whole := [(header, each) for header, column, each in answers if not column.part]:
                values[:] = whole[0][1] if len(whole) == 1 else self._agreed(name, whole)
            if parts := [each for _, column, each in answers if column.part]:
                worst = np.fmax.reduce(parts)
                # No to diabetes does not rule out other illnesses. For a mere symptom, a no will do.
                counted = worst == 1 if BY_NAME[name].group != "symptoms" else ~np.isnan(worst)
                values[counted] = np.fmax(values, worst)[counted]
        return matrix

    def _agreed(self, name: str, answers: list[tuple[str, Floats]]) -> Floats:
        """A blank gives way. Answers that differ are refused, and each raises its own alarm."""
        stacked = np.array([values for _, values in answers])
        low, high = np.fmin.reduce(stacked), np.fmax.reduce(stacked)
        # 2 years and 30 months agree, as do 38.3 °C and 101 °F.
        differ = (
            np.floor(high) > np.floor(low) if name == "age" else high - low > np.minimum(0.005 * high, 0.2)
        )
        problem = say("columns_disagree", columns=listed([header for header, _ in answers]))
        for index in np.flatnonzero(differ).tolist():
            self._refuse(index, problem, name)
            if name in NAMES:
                self.readings[index] |= {
                    Reading(name, each, each) for each in (low[index].item(), high[index].item())
                }
        return np.where(differ, np.nan, high)

    def _refuse(self, index: int, problem: Message, name: str | None) -> None:
        if len(faults := self.faults[index]) < MOST_FAULTS_A_PATIENT and all(
            each.field != name for each in faults
        ):
            faults.append(Fault(problem, name, int(self.table.rows[index])))


def _factor(column: Column) -> float:
    return column.unit.factor if column.unit else 1


def _years_and_months(coarse: Given, fine: Given) -> list[Given]:
    """2 under years and 6 under months are 2.5 years. 6 under both may be a baby's age, written twice."""
    years, rest = coarse[2], fine[2]
    adds = (
        (_factor(fine[1]) < 1) & (years % 1 == 0) & (rest < 1) & ~np.isclose(rest / _factor(fine[1]), years)
    )
    return [(*coarse[:2], np.where(adds, years + rest, years)), (*fine[:2], np.where(adds, np.nan, rest))]
