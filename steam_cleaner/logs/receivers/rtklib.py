"""Reads a solution file (`.pos`) of RTKLIB, or of a program that is built on it."""

import re
from calendar import timegm
from pathlib import Path

import numpy as np

from steam_cleaner.core.errors import InputError
from steam_cleaner.logs import aids, clocks, fix_types
from steam_cleaner.logs.columns import assemble
from steam_cleaner.logs.damage import Damage
from steam_cleaner.logs.log import EARLIEST_UTC_S, Floats, Log, ReadOptions
from steam_cleaner.logs.text import open_text, rows_of_numbers

FIX_TYPE_OF_QUALITY = {
    1: fix_types.RTK_FIXED,
    2: fix_types.RTK_FLOAT,
    3: fix_types.DIFFERENTIAL,
    4: fix_types.DIFFERENTIAL,
    5: fix_types.FIX_3D,
    6: fix_types.PPP,
    7: fix_types.NO_FIX,  # Dead reckoning
}
HOURS_AHEAD = {"UTC": 0, "JST": 9}
"""Of UTC, for the time systems besides GPS time."""
COLUMNS = ["height", "Q", "ns", "sdn", "sde", "sdu", "sdne", "sdeu", "sdun", "age", "ratio"]
COLUMNS += ["vn", "ve", "vu", "sdvn", "sdve"]
"""Those that follow the longitude. The velocities are optional."""

_TITLES = re.compile(r"%\s*(GPST|UTC|JST)[\s,;]+(\S+)")
_SEPARATORS = re.compile(r"[\s,;/:]+")
_DATED = re.compile(r"\s*\d{4}/")


def read(path: Path, options: ReadOptions) -> Log:
    header, table, dated, notes = _read_rows(path)
    if not len(table):
        return Log([], notes)
    titles = _TITLES.search(header)
    system, first_title = titles.groups() if titles else ("GPST", "latitude(deg)")
    if not titles:
        notes.append(
            "There is no header, so times are taken as GPS time, and positions as degrees."
        )
    time, rest = _times(table, system, dated), table[:, 6 if dated else 2 :]
    if (
        not first_title.startswith("latitude")
        or "Tokyo/" in header
        or np.median(np.abs(rest[:, 0])) > 90
    ):
        raise InputError(
            "is an RTKLIB solution, but not in WGS84 latitude and longitude. "
            "Set its solution format to Lat/Lon/Height"
        )
    if time[0] > time[-1]:
        notes.append("The solution runs backward in time, and is turned round.")
        time, rest = time[::-1], rest[::-1]

    width = 3 if first_title.startswith("latitude(d'") else 1
    lat, lon = _degrees(rest[:, :width]), _degrees(rest[:, width : 2 * width])
    absent = dict.fromkeys(COLUMNS, np.full(len(time), np.nan))
    columns = absent | dict(zip(COLUMNS, rest[:, 2 * width :].T, strict=False))
    log = assemble(
        notes,
        ellipsoidal="/geodetic" not in header,
        time=time,
        lat=lat,
        lon=lon,
        alt=columns["height"],
        fix_type=fix_types.translate(columns["Q"], FIX_TYPE_OF_QUALITY),
        eph=np.maximum(columns["sdn"], columns["sde"]),
        epv=columns["sdu"],
        satellites=columns["ns"],
    )
    velocity = columns["ve"], columns["vn"], -columns["vu"]
    accuracy = np.maximum(columns["sdvn"], columns["sdve"])
    log.aids += aids.velocity_of(log, "vn, ve, vu", *velocity, accuracy)
    return log


def _read_rows(path: Path) -> tuple[str, Floats, bool, list[str]]:
    """Return the comments, the numbers, whether rows start with a date, and notes on damage."""
    with open_text(path) as file:
        lines = dict(enumerate(file, 1))
    comments = "".join(line for line in lines.values() if line.startswith("%"))
    cells = (
        (number, _SEPARATORS.split(line.strip(" ,;\t\r\n")))
        for number, line in lines.items()
        if line.strip() and not line.startswith("%")
    )
    rows = rows_of_numbers(cells, damage := Damage(unit="line"))
    dated = 2 * sum(bool(_DATED.match(lines[number])) for number in rows) > len(rows)
    return comments, np.array(list(rows.values())), dated, damage.notes(len(lines) + 1)


def _times(table: Floats, system: str, dated: bool) -> Floats:
    if dated:
        minutes = np.array([timegm((*row, 0)) for row in table[:, :5].astype(int).tolist()])
        time_ms = minutes * 1000 + table[:, 5] * 1000
    else:
        time_ms = (EARLIEST_UTC_S + table[:, 0] * clocks.WEEK_S) * 1000 + table[:, 1] * 1000
    if system in HOURS_AHEAD:
        return np.asarray(time_ms / 1000 - HOURS_AHEAD[system] * clocks.HOUR_S)
    return clocks.without_leap_seconds(time_ms)


def _degrees(parts: Floats) -> Floats:
    """From degrees alone, or with minutes and seconds. Only the degrees carry the sign."""
    return np.asarray(np.copysign(np.abs(parts) @ 60.0 ** -np.arange(parts.shape[1]), parts[:, 0]))
