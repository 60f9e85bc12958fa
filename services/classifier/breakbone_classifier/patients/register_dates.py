"""The day of illness and the age, where a register gives dates in their place."""

import numpy as np

from breakbone_classifier.messages import say
from breakbone_classifier.patients.cells import limits_of
from breakbone_classifier.patients.matrix import COLUMN
from breakbone_classifier.patients.own_columns import header_keys
from breakbone_shared.arrays import ONE_DAY, Dates, Floats
from breakbone_shared.errors import InputError
from breakbone_shared.messages import Message
from breakbone_shared.schema.patient import BY_NAME
from breakbone_shared.tables import Table
from breakbone_shared.tables.dates import DateOrder, parse_dates
from breakbone_shared.tables.text import key, phrases

SEEN = """visit date, date of visit, date seen, consultation date, data do atendimento, data da consulta,
    fecha de consulta, fecha de atención, fec_con_, DT_NOTIFIC, dt_notificacao, date, data, fecha, তারিখ"""
STARTS = {
    "illness_day": """onset date, date of onset, onset, fever onset, symptom onset, date of fever, DT_SIN_PRI,
        dt_diagnostico_sintoma, início dos sintomas, data de início dos sintomas, inicio de síntomas,
        fecha de inicio de síntomas, ini_sin_, জ্বর শুরুর তারিখ""",
    "age": """date of birth, dob, birth date, data de nascimento, DT_NASC, dt_nascimento, fecha de nacimiento,
        জন্ম তারিখ""",
}
DAYS_A_YEAR = 365.25


def is_date_header(header: str) -> bool:
    return key(header) in _DATE_HEADERS


def from_dates(table: Table, values: Floats, order: DateOrder | None) -> list[Message]:
    """Fills in the blanks of `values`, and says so. Dates that are unclear or impossible leave a blank."""
    notes, seen = [], _column(table, SEEN)
    for name, headers in STARTS.items():
        start, known = _column(table, headers), values[:, COLUMN[name]]
        if seen is None or start is None or not np.isnan(known).any():
            continue
        try:
            days = (_dates(table, seen, order) - _dates(table, start, order)) / ONE_DAY
        except InputError as error:
            notes.append(say("dates_not_used", count=1, field=name, cause=str(error)))
            continue
        found, (low, high) = days / DAYS_A_YEAR if name == "age" else days + 1, limits_of(BY_NAME[name])
        usable = np.isnan(known) & (found >= low) & (found <= high)
        known[usable] = found[usable]
        if count := int(usable.sum()):
            notes.append(
                say(
                    "from_dates", count=count, field=name, start=table.headers[start], end=table.headers[seen]
                )
            )
    return notes


def _column(table: Table, headers: str) -> str | None:
    names = {key(header): name for name, header in table.headers.items()}
    return next((names[each] for each in _keys(headers) if each in names), None)


def _keys(headers: str) -> list[str]:
    return [each for header in phrases(headers) for each in header_keys(header)]


def _dates(table: Table, name: str, order: DateOrder | None) -> Dates:
    """A month alone is no day."""
    whole = table.cells[name].str.contains(r"^\s*(\d{4}\D\d\d?|\d\d?\D\d{4}|\d{6}|\d{1,4})\s*$").not_()
    return np.where(
        whole.fill_null(False).to_numpy(), parse_dates(table, name, order)[0], np.datetime64("NaT", "D")
    )


_DATE_HEADERS = frozenset(each for text in (SEEN, *STARTS.values()) for each in _keys(text))
