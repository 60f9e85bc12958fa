"""From files to a `Panel`. Every row and cell is read, or told of in a note, or the file is refused."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from breakbone_forecaster.data.gaps import carry_forward
from breakbone_forecaster.data.panel import Frequency, Panel
from breakbone_forecaster.data.reading.calendar import nearest_weeks, place
from breakbone_forecaster.data.reading.cells import day_numbers, groups
from breakbone_forecaster.data.reading.diseases import disease_in, without_other_diseases
from breakbone_forecaster.data.reading.files import (
    File,
    Part,
    Sources,
    files_in,
    naming,
    naming_parts,
    read_parts,
    stack,
)
from breakbone_forecaster.data.reading.grid import Grid, history_dates
from breakbone_forecaster.data.reading.levels import Levels, find_levels
from breakbone_forecaster.data.reading.measures import read_measures
from breakbone_forecaster.data.reading.options import Reading, ReadOptions
from breakbone_forecaster.data.reading.places import identify, placed_rows
from breakbone_forecaster.data.reading.places_table import with_places
from breakbone_forecaster.data.reading.regions import tidy_regions
from breakbone_forecaster.data.reading.rows import Rows, read_rows
from breakbone_forecaster.data.reading.running_totals import is_cumulative, new_cases, refuse_if_never_falling
from breakbone_forecaster.data.reading.sheets import read_sheets
from breakbone_forecaster.data.reading.strata import split_rows
from breakbone_forecaster.data.reading.zeros import without_final_zeros, without_negatives
from breakbone_forecaster.messages import say
from breakbone_shared.arrays import ONE_DAY, Flags, Floats
from breakbone_shared.errors import InputError, refusal
from breakbone_shared.tables import Source, Table
from breakbone_shared.tables.table import limits_for
from breakbone_shared.tables.text import listed

# A period with less than this share of the source's own estimate reported is still being reported.
SETTLED_SHARE = 0.95


def read_panel(sources: Sources, options: ReadOptions | None = None, places: Source | None = None) -> Panel:
    """`sources` is a file, or a list of files or of (file, name) pairs: parts of a history, or downloads."""
    files = files_in(sources)
    reading = Reading(options or ReadOptions(), limits_for(files[0].source), places is not None)
    # Files' names are evidence of their diseases only where they differ.
    named = len({disease_in(file.name) for file in files}) > 1

    def read(file: File) -> list[Part]:
        return read_sheets(file, file.name if named else "", reading)

    parts = read_parts(files, read, reading)
    names, table = [part.name for part in parts], stack(parts)
    del parts
    try:
        panel = _read(table, reading)
    except InputError as error:
        raise (naming_parts(error, names) if len(names) > 1 else error) from None
    choices = {kind: names for kind, names in reading.choices.items() if len(names) > 1}
    panel = replace(panel, notes=tuple(dict.fromkeys(reading.notes)), choices=choices)
    if places is not None:
        with naming(say("places_table")):
            panel = with_places(panel, places, reading.options)
    return replace(panel, regions=tidy_regions(panel.regions, panel.locations))


def read_panels(paths: Sequence[Path], options: ReadOptions | None = None) -> list[Panel]:
    """A panel for each file. An error says which file it is about."""
    panels = []
    for path in paths:
        with naming(path.name):
            panels.append(read_panel(path, options))
    return panels


def _read(table: Table, reading: Reading) -> Panel:
    rows = read_rows(without_other_diseases(table, reading), reading)
    levels = find_levels(rows.table, reading)
    placed = placed_rows(rows, levels, reading)
    rows, levels = rows.keep(placed), levels.keep(placed)
    _refuse_if_blank(rows.counts)
    series = identify(rows, levels, reading)
    rows = without_final_zeros(rows, series.positions, series.locations, reading)
    calendar = place(rows, series.positions, reading)
    grid = Grid(rows, series, calendar, history_dates(rows, calendar, reading))
    grid.check_size(1, reading)
    read, strata = _rows_to_add(grid, levels, reading)
    cumulative = is_cumulative(rows.table, reading)
    if cumulative:
        reading.options = reading.options.model_copy(update={"missing": "gap"})
    cases, revisions = grid.counts(read, strata, reading)
    panel = Panel(calendar.frequency, grid.dates, series.locations, series.diseases, cases)
    panel = replace(panel, revisions=revisions, regions=series.regions, names=series.names)
    panel = _with_measures(panel, _measures(grid, read, strata, levels, reading))
    if cumulative is None:
        refuse_if_never_falling(panel)
    panel = without_negatives(new_cases(panel, reading) if cumulative else panel, reading)
    _refuse_if_blank(panel.cases)
    return replace(panel, incomplete=_incomplete(panel, rows, reading))


def _refuse_if_blank(counts: Floats) -> None:
    if np.isnan(counts).all():
        raise refusal("cases", say("no_counts.usable"))


def _rows_to_add(grid: Grid, levels: Levels, reading: Reading) -> tuple[Flags, list[str]]:
    rows, calendar = grid.rows, grid.calendar
    if reading.line_list:
        reading.tell(say(f"line_list.{calendar.frequency}", count=len(rows.days)))
        return np.ones(len(rows.days), bool), []
    known = [] if rows.known is None else [day_numbers(rows.known)]
    cell, _ = groups(grid.series.positions, calendar.positions, *known)
    overlapping = rows.stated is Frequency.WEEK and (rows.days != calendar.dates[calendar.positions]).any()
    by_day = groups(cell, day_numbers(rows.days))[0] if calendar.binned or overlapping else cell
    read, strata = split_rows(rows, by_day, levels, reading)
    return (read & nearest_weeks(rows, calendar, cell, reading) if overlapping else read), strata


def _measures(
    grid: Grid, read: Flags, strata: list[str], levels: Levels, reading: Reading
) -> dict[str, Floats]:
    spread: dict[str, Floats] = {}
    for name, values in read_measures(grid.rows.table, [*strata, *levels.columns], reading):
        grid.check_size(2 + len(spread), reading)
        summed = (bool(strata) or grid.calendar.binned) and name not in ("latitude", "longitude")
        if (each := grid.spread(values, read, summed, add=name in ("population", "casos_est"))) is None:
            reading.tell(say("columns_ignored", headers=listed([grid.rows.table.headers[name]])))
        elif not np.isnan(each).all():
            spread[name] = each
    return spread


def _with_measures(panel: Panel, spread: dict[str, Floats]) -> Panel:
    periods = len(panel.dates)
    people, estimates, *degrees = (
        spread.pop(n, None) for n in ("population", "casos_est", "latitude", "longitude")
    )
    firsts = [
        each[np.arange(len(each)), np.isnan(each).argmin(axis=1)] for each in degrees if each is not None
    ]
    if people is not None:
        people = carry_forward(np.where(people > 0, people, np.nan))[:, :periods]
    ahead = {name: spread[name][:, periods:] for name in sorted(spread)}
    return replace(
        panel,
        population=people,
        coordinates=np.stack(firsts, axis=1) if len(firsts) == 2 else None,
        estimates=None if estimates is None else estimates[:, :periods],
        covariates={name: spread[name][:, :periods] for name in sorted(spread)},
        future_covariates={name: values for name, values in ahead.items() if not np.isnan(values).all()},
    )


def _incomplete(panel: Panel, rows: Rows, reading: Reading) -> int:
    """How many final periods the file itself shows to be unfinished, where it gives no revisions."""
    if reading.line_list and rows.known is None and rows.stated is None:
        return int(rows.days.max() + ONE_DAY < panel.future_dates(1)[0])
    if panel.estimates is None:
        return 0
    expected = np.nansum(np.fmax(panel.estimates, panel.cases), axis=0)
    return int(np.flip(np.nansum(panel.cases, axis=0) < SETTLED_SHARE * expected).cumprod().sum())
