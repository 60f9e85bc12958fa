"""From a file to a `Panel`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from breakbone_forecaster.panel import Note, Panel
from breakbone_forecaster.reading.calendar import Calendar, place
from breakbone_forecaster.reading.layouts import to_long
from breakbone_forecaster.reading.measures import looks_cumulative, new_cases, read_counts, read_measures
from breakbone_forecaster.reading.options import ReadOptions
from breakbone_forecaster.reading.periods import read_periods
from breakbone_forecaster.reading.publishers import from_infodengue, is_infodengue, is_tabnet
from breakbone_forecaster.reading.series import Series, identify, without_totals
from breakbone_forecaster.reading.sheets import naming_sheets, row_in_sheet, stack, year_of
from breakbone_forecaster.series import carry_forward
from breakbone_shared.arrays import Floats, Integers
from breakbone_shared.errors import Fault, InputError, LimitError
from breakbone_shared.schema.series import CALENDAR_FEATURES, SERIES_FEATURES
from breakbone_shared.tables import Source, Table, read_tables
from breakbone_shared.tables.limits import MAX_FAULTS, Limits
from breakbone_shared.tables.table import limits_for, only
from breakbone_shared.tables.text import quoted


def read_panel(source: Source, options: ReadOptions | None = None) -> Panel:
    options, limits, notes = options or ReadOptions(), limits_for(source), list[Note]()
    tables = [_prepared(table, options, limits, notes) for table in _tables(source, options, notes)]
    try:
        panel = _panel(stack(tables), options, limits, notes)
    except InputError as error:
        if len(tables) > 1 and error.faults:
            raise naming_sheets(error, tables) from None
        raise
    # A calendar with no column of places is often typed in advance, for the whole year.
    if "location" not in tables[0] or any(note.code == "wide_table" for note in notes):
        panel = _without_blank_end(panel, notes)
    return replace(panel, notes=tuple(dict.fromkeys(notes)))


def read_panels(paths: Sequence[Path], options: ReadOptions | None = None) -> list[Panel]:
    """A panel for each file. An error says which file it is about."""
    panels = []
    for path in paths:
        try:
            panels.append(read_panel(path, options))
        except InputError as error:
            raise type(error)(f"{path.name}: {error}", error.faults, error.extra) from None
    return panels


def _tables(source: Source, options: ReadOptions, notes: list[Note]) -> list[Table]:
    chosen = {"date": options.date_column, "location": options.location_column, "cases": options.cases_column}
    columns = {name: header for name, header in chosen.items() if header}
    tables = read_tables(source, (*SERIES_FEATURES, *CALENDAR_FEATURES), sheet=options.sheet, columns=columns)
    if len(tables) == 1 or not all(map(year_of, tables)):
        return [only(tables)]
    notes.append(Note("sheets_joined", f"{len(tables)} sheets, one for each year, were read together."))
    return tables


def _prepared(table: Table, options: ReadOptions, limits: Limits, notes: list[Note]) -> Table:
    if not len(table):
        raise InputError("The table has no rows of data.")
    if table.skipped:
        notes.append(Note("rows_skipped", "Rows of tags, units, totals or footnotes were left out."))
    if options.decimal:
        table = replace(table, decimal="." if options.decimal == "point" else ",")
    return table if is_infodengue(table) else without_totals(to_long(table, limits, notes), notes)


def _panel(table: Table, options: ReadOptions, limits: Limits, notes: list[Note]) -> Panel:
    incomplete = 0
    if is_infodengue(table):
        table, incomplete = from_infodengue(table, notes)
        options = options.model_copy(update={"week_system": "cdc"})
    dash_is_zero = options.dash == "zero" if options.dash else is_tabnet(table)
    counts = read_counts(table, dash_is_zero, notes)
    periods = read_periods(table, ~np.isnan(counts), options, notes)
    if (undated := np.isnat(periods.days)).any():
        table, counts = table.keep(~undated), counts[~undated]
        periods = replace(periods, days=periods.days[~undated])
        notes.append(Note("rows_skipped", "Rows with neither a period nor a count were left out."))
    if np.isnan(counts).all():
        raise InputError.from_faults([Fault("no row has a count", "cases")])
    series = identify(table, periods.days, notes)
    calendar = place(periods, series.positions, table.rows, notes)
    measures = read_measures(table, notes)
    _check_size(series, calendar, 1 + len(measures), limits)
    _refuse_duplicates(series, calendar, table.rows)
    cases = _spread(counts, series, calendar)
    if options.cumulative or "cases" not in table:
        cases = new_cases(cases, calendar.dates, calendar.frequency, notes)
    elif looks_cumulative(cases):
        notes.append(
            Note("looks_cumulative", "The counts never fall. Give `cumulative` if they are running totals.")
        )
    grids = {name: _spread(measures.pop(name), series, calendar) for name in sorted(measures)}
    population = grids.pop("population", None)
    return Panel(
        calendar.frequency,
        calendar.dates,
        series.locations,
        series.diseases,
        cases,
        population=None
        if population is None
        else carry_forward(np.where(population > 0, population, np.nan)),
        coordinates=_coordinates(grids.pop("latitude", None), grids.pop("longitude", None)),
        covariates=grids,
        incomplete=incomplete,
    )


def _check_size(series: Series, calendar: Calendar, columns: int, limits: Limits) -> None:
    count, dates = len(series.locations), calendar.dates
    if count * len(dates) * columns > limits.cells:
        raise LimitError(
            f"{count:,} series over {len(dates):,} {calendar.frequency}s ({dates[0]} to {dates[-1]}) with "
            f"{columns} numeric columns pass the limit of {limits.cells:,} values. {limits.advice}"
        )


def _refuse_duplicates(series: Series, calendar: Calendar, rows: Integers) -> None:
    cells = series.positions.astype(np.int64) * len(calendar.dates) + calendar.positions
    taken = np.zeros(len(series.locations) * len(calendar.dates), dtype=bool)
    taken[cells] = True
    if np.count_nonzero(taken) == len(cells):
        return
    _, firsts, groups = np.unique(cells, return_index=True, return_inverse=True)
    faults = []
    for index in np.flatnonzero(firsts[groups] != np.arange(len(cells)))[:MAX_FAULTS]:
        place_, date = series.locations[series.positions[index]], calendar.dates[calendar.positions[index]]
        message = (
            f"duplicates row {row_in_sheet(rows[firsts[groups[index]]])}: {quoted(place_)} in the "
            f"{calendar.frequency} of {date}; give one row for each place, disease and period"
        )
        faults.append(Fault(message, "date", int(rows[index])))
    raise InputError.from_faults(faults)


def _spread(values: Floats, series: Series, calendar: Calendar) -> Floats:
    grid = np.full((len(series.locations), len(calendar.dates)), np.nan)
    grid[series.positions, calendar.positions] = values
    return grid


def _coordinates(latitude: Floats | None, longitude: Floats | None) -> Floats | None:
    if latitude is None or longitude is None:
        return None
    firsts = [grid[np.arange(len(grid)), np.isnan(grid).argmin(axis=1)] for grid in (latitude, longitude)]
    return np.stack(firsts, axis=1)


def _without_blank_end(panel: Panel, notes: list[Note]) -> Panel:
    blank = int(np.isnan(panel.cases).all(axis=0)[::-1].argmin())
    if blank:
        notes.append(
            Note("rows_skipped", f"The last {blank} {panel.frequency}s are blank and were left out.")
        )
    return panel.first(len(panel.dates) - blank)
