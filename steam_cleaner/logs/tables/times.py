"""Finds the time of each row of a CSV file, among its clocks and their units."""

from __future__ import annotations

import re
from typing import Any

import numpy as np

from steam_cleaner.core.errors import InputError
from steam_cleaner.logs import clocks
from steam_cleaner.logs.clocks import advances, complete_times, even_times, interpolate
from steam_cleaner.logs.log import LATEST_UTC_S, UNITS, Floats, ReadOptions
from steam_cleaner.logs.tables.table import SPREADSHEET_DAY_OF_1970, SPREADSHEET_DAYS, Table

THIS_CENTURY_S = 1e9
"""2001. Milliseconds of the GPS week stay below it, and so are never taken for a date."""
LONGEST_STEP_S = 20.0
"""Receivers tick at 50 Hz to once in 20 s. That is a factor of 1000, so one unit fits the step."""
LONGEST_PLAIN_STEP_S = 100.0
"""A column called `time` is in seconds, unless it holds whole numbers that are this far apart."""
LONGEST_DATED_STEP_S = 1000.0
LONGEST_STEP_DAYS = 2e-4
_DATE_LIKE = re.compile(r"\d[:/]\d|\d-\w+-\d|\d\.\d\d?\.\d|\dT\d")
_ROUNDED = re.compile(r"\d[.,]?\d{0,7}E\+\d+", re.IGNORECASE)


def read_times(
    table: Table, lat: Floats, lon: Floats, status: Any, options: ReadOptions
) -> tuple[Floats, Floats | None]:
    """Return each row's time, and a second clock for the cleaner to use if that one fails."""
    notes = table.notes
    if table.has("week", "week_ms"):
        utc = clocks.gps_to_utc(table.numbers("week"), table.numbers("week_ms"))
        if advances(utc):
            boot = _seconds(table, "time", options, []) if table.has("time") else utc
            notes.append(f"Times are from {table.names['week']} and {table.names['week_ms']}.")
            time = clocks.measurement_times(utc, boot, lat, lon, status)
            return complete_times(time, lat, lon, status, options, notes), None
    if not table.has("time"):
        return even_times(len(lat), options, notes, "There is no time column"), None
    if _holds_dates(table, "time"):
        notes += [clocks.LOCAL_TIME] * table.dialect.local_time
        time = _dates(table, "time", options)
        return complete_times(time, lat, lon, status, options, notes), None
    if _was_rounded(table, "time"):
        cause = f"A spreadsheet has rounded {table.names['time']} to {table.cells('time')[0]}"
        return even_times(len(lat), options, notes, cause), None

    time = _seconds(table, "time", options, notes)
    if table.has("dated_by"):
        try:
            time = clocks.anchored(time, _dates(table, "dated_by", options))
        except InputError as error:
            notes.append(f"Times have no date, because of {error}.")
    if table.has("nanosec"):
        time = time + table.numbers("nanosec") / 1e9
    if table.has("utc") and not _was_rounded(table, "utc"):
        time = clocks.measurement_times(_seconds(table, "utc", options, []), time, lat, lon, status)
    if table.has("received"):
        return time, _seconds(table, "received", options, [])
    if not np.isfinite(time).any():
        return even_times(len(lat), options, notes, "The time column is empty"), None
    if not advances(time):
        return time, even_times(len(lat), options, notes, "The times never advance")
    known = np.isfinite(time)
    if not known.all():
        return time, interpolate(time, known)
    return complete_times(time, lat, lon, status, options, notes), None


def _holds_dates(table: Table, role: str) -> bool:
    cells = table.cells(role)
    return any(map(_DATE_LIKE.search, cells[:: len(cells) // 20 + 1]))


def _dates(table: Table, role: str, options: ReadOptions) -> Floats:
    if not _holds_dates(table, role):  # A spreadsheet has left its count of days.
        return _seconds(table, role, options, [])
    from steam_cleaner.logs.tables.dates import read_dates  # Its library is slow to import.

    return read_dates(table, role, options.date_order or table.dialect.date_order)


def _was_rounded(table: Table, role: str) -> bool:
    """Whether a spreadsheet has cut a long stamp down to the likes of 1.53195E+18."""
    cells = table.cells(role)
    return bool(_ROUNDED.fullmatch(cells[-1])) and len(set(cells)) <= len(cells) / 2


def _seconds(table: Table, role: str, options: ReadOptions, notes: list[str]) -> Floats:
    name, values = table.names[role], table.numbers(role)
    unit = (options.time_unit if role == "time" else "") or table.units[role]
    if unit not in UNITS["time"]:
        plain = name.lower() == "time"
        unit = _likely_unit(values, plain)
        if not (plain and unit == "s"):
            notes.append(f"Assumed that {name} is in {unit}. Change that with --time-unit.")
    if unit == "days":
        dated = (values > SPREADSHEET_DAY_OF_1970).any()
        return np.round((values - dated * SPREADSHEET_DAY_OF_1970) / UNITS["time"][unit], 3)
    if unit == "ns" and all(map(str.isdecimal, cells := table.cells(role))):
        # Too long for a float. Rounding once gives the same time as the nodes get from a stamp.
        return np.array([int(cell) / 1_000_000_000 for cell in cells])
    return values / UNITS["time"][unit]


def _likely_unit(values: Floats, plain: bool) -> str:
    """The unit that puts the times in this century, or else gives a receiver's usual rate."""
    values = values[np.isfinite(values)]
    steps = np.diff(values)
    if not (steps > 0).any():
        return "s"
    middle, step = np.median(values), np.median(steps[steps > 0])
    if (int(middle) in SPREADSHEET_DAYS or 0 < middle < 1) and step < LONGEST_STEP_DAYS:
        return "days"
    units = [(unit, per_s) for unit, per_s in UNITS["time"].items() if per_s >= 1]
    for unit, per_s in units:
        dated = THIS_CENTURY_S < middle / per_s < LATEST_UTC_S
        if dated and step / per_s < LONGEST_DATED_STEP_S:
            return unit
    if plain and (step < LONGEST_PLAIN_STEP_S or (values % 1).any()):
        return "s"
    return next((unit for unit, per_s in units if step / per_s < LONGEST_STEP_S), "ns")
