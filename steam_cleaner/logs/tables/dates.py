"""Reads dates and times of day, as programs and spreadsheets spell them."""

import re
from datetime import datetime, timezone
from math import nan

import numpy as np
from dateutil import parser

from steam_cleaner.logs.clocks import DAY_S, HOUR_S, unwrap
from steam_cleaner.logs.log import Floats
from steam_cleaner.logs.tables.header import MISSING
from steam_cleaner.logs.tables.table import SPREADSHEET_DAY_OF_1970, SPREADSHEET_DAYS, Table

_CLOCK = re.compile(
    r"(?<![\d:])(\d{1,2}):(\d\d)(?::(\d\d))?([.,]\d+)?(?:\s*([ap])\.?m\b\.?)?", re.I
)
_YEAR_FIRST = re.compile(r"\s*\d{4}")
_NO_DATE = datetime(1970, 1, 1)


def read_dates(table: Table, role: str, order: str) -> Floats:
    """Seconds since 1970, or since midnight if no date is given. Times with no zone are UTC."""
    cells = table.cells(role)
    if table.has("date"):
        cells = [
            f"{_spelled(date)} {cell}" if _CLOCK.match(cell.strip()) else cell
            for date, cell in zip(table.cells("date"), cells, strict=True)
        ]
    # The date library is slow, so it sees each day once, and not each fix.
    days, seconds = zip(*map(_split, cells), strict=True)
    first_rows = {day: row for row, day in reversed(list(enumerate(days))) if day}
    midnights = _read_days(table, role, first_rows, order)
    time = np.array([midnights.get(day, nan) for day in days]) + seconds
    if all(day == "00:00" for day in first_rows):
        return unwrap(time, DAY_S if (time > HOUR_S).any() else HOUR_S)
    return np.asarray(time)


def _spelled(date: str) -> str:
    """A date as text, where a spreadsheet has left its own count of days."""
    if date.isdecimal() and int(date) in SPREADSHEET_DAYS:
        return str(np.datetime64(int(date) - SPREADSHEET_DAY_OF_1970, "D"))
    return date


def _split(cell: str) -> tuple[str, float]:
    """Split a cell into the same text at midnight, and the seconds since then."""
    cell = cell.strip()
    clock = _CLOCK.search(cell)
    if not clock:
        return ("" if cell.lower() in MISSING else cell), 0.0
    hours, minutes, seconds, fraction, half = clock.groups("")
    if fraction and not seconds:  # A spreadsheet's mm:ss.0
        hours, minutes, seconds = "0", hours, minutes
    hour = int(hours) % 12 + 12 * (half in "pP") if half else int(hours)
    whole_s = hour * HOUR_S + int(minutes) * 60 + int(seconds or 0)
    midnight = f"{cell[: clock.start()]}00:00{cell[clock.end() :]}"
    return midnight, whole_s + float("0" + fraction.replace(",", "."))


def _read_days(table: Table, role: str, first_rows: dict[str, int], order: str) -> dict[str, float]:
    """Read each day in the given order, or else in the only order that fits them all."""
    readings = []
    for candidate in [order] if order else ["dmy", "mdy"]:
        days = {day: _read_day(day, candidate) for day in first_rows}
        readings.append({day: value for day, value in days.items() if value is not None})
    complete = [reading for reading in readings if len(reading) == len(first_rows)]
    if not complete:
        unread = min(row for day, row in first_rows.items() if day not in max(readings, key=len))
        raise table.refuse(role, unread, "which is not a time. See --time-column and --date-order")
    if complete[0] != complete[-1]:
        role = "date" if table.has("date") else role
        advice = "where day and month could swap. Give --date-order dmy or --date-order mdy"
        raise table.refuse(role, min(first_rows.values()), advice)
    return complete[0]


def _read_day(text: str, order: str) -> float | None:
    """Seconds since 1970, or `None` if the text is not a date in that order."""
    if _YEAR_FIRST.match(text):
        order = "ymd"
    elif re.match(r"\d+\.\d+\.\d", text) and order == "mdy":
        order = "dmy"  # No country writes month.day.year.
    try:
        date = parser.parse(
            text, default=_NO_DATE, dayfirst=order == "dmy", yearfirst=order == "ymd"
        )
        time_s = date.replace(tzinfo=date.tzinfo or timezone.utc).timestamp()
    except (ValueError, OverflowError):
        return None
    # The library swaps day and month by itself if it must, which would hide a wrong order.
    numeric = re.match(r"(\d\d?)[/-]\d\d?[/-]", text)
    if numeric and order != "ymd" and int(numeric[1]) != (date.day, date.month)[order == "mdy"]:
        return None
    return time_s
