"""Counts that are running totals."""

import re
from dataclasses import replace

import numpy as np

from breakbone_forecaster.data.gaps import carry_forward
from breakbone_forecaster.data.panel import Frequency, Panel
from breakbone_forecaster.data.reading.options import Reading, ask
from breakbone_forecaster.messages import say
from breakbone_shared.arrays import ONE_DAY, Flags, Floats
from breakbone_shared.tables import Table
from breakbone_shared.tables.text import words

# An epidemic's new cases seldom rise this many times without a fall. Running totals fall only when corrected.
RISES_WITHOUT_A_FALL = 12
CORRECTED_SHARE = 0.04
SERIES_LOOKED_AT = 200
_RUNNING = re.compile(r"\b(a?cumul\w*|accumul\w*|cum|terkumpul|ytd|to date|running total)\b")
_NEGATED = re.compile(r"\b(non|not|no|nao|sin) a?c?cumul")


def is_cumulative(table: Table, reading: Reading) -> bool | None:
    """None if nobody says. Beside a column of running totals, the column of cases holds new ones."""
    if "cases" not in table:
        return True
    if reading.line_list or ("cumulative_cases" in table and not reading.options.cases_column):
        return False
    if reading.options.cumulative is not None:
        return reading.options.cumulative
    header = words(table.headers["cases"][:200])
    if _NEGATED.search(header) or re.match(r"new\b|noncumul", header):
        return False
    return True if _RUNNING.search(header) else None


def refuse_if_never_falling(panel: Panel) -> None:
    some = panel.cases[:: len(panel.cases) // SERIES_LOOKED_AT + 1]
    before = np.pad(carry_forward(some)[:, :-1], ((0, 0), (1, 0)), constant_values=np.nan)
    steps = np.where(_restarts(panel, some, before), np.nan, some - before)
    rises, falls = (steps > 0).sum(axis=1), (steps < 0).sum()
    uneven = np.fmax.reduce(steps, axis=1) > np.fmin.reduce(steps, axis=1)
    if (uneven & (rises >= RISES_WITHOUT_A_FALL)).any() and falls <= CORRECTED_SHARE * rises.sum():
        raise ask("cumulative", say("looks_cumulative"), [True, False])


def new_cases(panel: Panel, reading: Reading) -> Panel:
    """The rise in each period. It uses nothing later, so that a backtest sees what was known then."""
    totals = panel.cases
    before = np.pad(totals[:, :-1], ((0, 0), (1, 0)), constant_values=np.nan)
    cases = np.where(np.isnan(before) & (totals == 0), 0, totals - before)
    restarts = _restarts(panel, totals, before)
    cases[restarts] = totals[restarts]
    reading.tell(say("cumulative.yearly" if restarts.any() else "cumulative"))
    if panel.revisions:
        reading.tell(say("cumulative.downloads"), doubt=True)
    return replace(panel, cases=cases, revisions=None, estimates=None)


def _restarts(panel: Panel, totals: Floats, before: Floats) -> Flags:
    # A week belongs to the year of its fourth day.
    middles = panel.dates + ONE_DAY * (3 if panel.frequency is Frequency.WEEK else 0)
    days = (middles - middles.astype("datetime64[Y]")).astype(int)
    restarts: Flags = (days < (1 if panel.frequency is Frequency.DAY else 7)) & (totals < before / 2)
    return restarts
