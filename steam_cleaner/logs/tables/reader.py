"""Reads CSV: the plain form, and the exports of rostopic, ulog2csv, ArduPilot and DJI."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from steam_cleaner.core.aids.samples import Aid, Barometer, Odometry, Velocity
from steam_cleaner.core.errors import InputError
from steam_cleaner.core.fix import STATUS_FIX, STATUS_NO_FIX, STATUS_UNKNOWN, stated_accuracy
from steam_cleaner.logs import autopilot
from steam_cleaner.logs.aids import AidSeries, series
from steam_cleaner.logs.columns import to_fixes
from steam_cleaner.logs.log import UNITS, Log, ReadOptions
from steam_cleaner.logs.tables.names import find_columns, is_header, parse_name
from steam_cleaner.logs.tables.table import Table, find_header
from steam_cleaner.logs.tables.times import read_times

if TYPE_CHECKING:
    from steam_cleaner.logs.log import Floats

MAX_DEGREES = 360
MIN_SCALED_DEGREES = 1e5
"""Whole numbers above this are 1e-7 degrees. Below it lies only the sea round 0,0."""
AID_ROLES: dict[type[Aid], tuple[str, ...]] = {
    Velocity: ("vel_east", "vel_north", "vel_up", "speed_accuracy"),
    Barometer: ("baro_alt",),
    Odometry: ("odom_x", "odom_y", "odom_z"),
}


def read(path: Path, options: ReadOptions) -> Log:
    header = find_header(path, partial(is_header, options=options))
    if header is None:
        raise InputError(
            "is not a log in a known format, nor a CSV file with a header that names lat and lon. "
            "Name other columns with --lat-column and --lon-column"
        )
    notes: list[str] = []
    table = Table(path, header, find_columns(header.names, options, notes), notes)
    if not table.cells["lat"]:
        raise InputError("has a header but no rows")
    if "receiver" in table.cells:
        _keep_one_receiver(table, options)

    position_unit = _position_unit(table, options)
    lat, lon = (table.numbers(role) / UNITS["position"][position_unit] for role in ("lat", "lon"))
    lon = _signed(lon)
    status = _status(table)
    time, received = read_times(table, lat, lon, status, options)
    eph, epv = _accuracy(table)
    fixes = to_fixes(
        time,
        lat,
        lon,
        alt=_altitude(table, position_unit, options),
        status=status,
        eph=eph,
        epv=epv,
        frame_id=np.array(table.cells["frame_id"], object) if "frame_id" in table.cells else None,
        received=received,
    )
    return Log(fixes, table.notes, _truth(table), aids=_aids(table, time))


def _aids(table: Table, time: Floats) -> list[AidSeries]:
    found = []
    for kind, roles in AID_ROLES.items():
        source = ", ".join(table.names[role] for role in roles if role in table.cells)
        columns = [table.numbers(role) if role in table.cells else None for role in roles]
        found += series(kind, source, time, *columns)
    return found


def _keep_one_receiver(table: Table, options: ReadOptions) -> None:
    numbers, status = np.nan_to_num(table.numbers("receiver")), _status(table)
    statuses = {int(number): status[numbers == number] for number in np.unique(numbers)}
    chosen = autopilot.choose_receiver(statuses, options, table.notes)
    table.keep(np.flatnonzero(numbers == chosen).tolist())


def _position_unit(table: Table, options: ReadOptions) -> str:
    unit = options.position_unit or table.units["lat"]
    if unit in UNITS["position"]:
        return unit
    sizes = np.fmax(np.abs(table.numbers("lat")), np.abs(table.numbers("lon")))
    sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
    if len(sizes) == 0 or np.quantile(sizes, 0.1) <= MAX_DEGREES:
        return "deg"
    names = f"{table.names['lat']} and {table.names['lon']}"
    if np.median(sizes) < MIN_SCALED_DEGREES or (sizes % 1).any():
        raise InputError(f"{names} are not in degrees, nor in 1e-7 degrees. See --position-unit")
    table.notes.append(
        f"Assumed that {names} are in 1e-7 degrees. Change that with --position-unit."
    )
    return "1e-7deg"


def _signed(lon: Floats) -> Floats:
    """Longitudes from 0 to 360, if that is what the file has, as -180 to 180."""
    known = lon[np.isfinite(lon)]
    eastward = (known > 180) & (known <= MAX_DEGREES)
    return np.where(lon > 180, lon - 360, lon) if eastward.sum() > len(known) / 2 else lon


def _altitude(table: Table, position_unit: str, options: ReadOptions) -> Floats | None:
    if "alt" not in table.cells:
        return None
    name, alt = table.names["alt"], table.numbers("alt")
    unit = options.alt_unit or table.units["alt"]
    if unit not in UNITS["alt"]:
        # PX4 and MAVLink pair 1e-7 degrees with whole millimetres, and ArduPilot with centimetres.
        scaled = position_unit == "1e-7deg" and not (np.nan_to_num(alt) % 1).any()
        ardupilot = parse_name(table.names["lon"]).keys[-1] == "lng"
        unit = ("cm" if ardupilot else "mm") if scaled else "m"
        if scaled or name.lower() != "alt":
            table.notes.append(f"Assumed that {name} is in {unit}. Change that with --alt-unit.")
    return alt / UNITS["alt"][unit]


def _status(table: Table) -> Any:
    status = np.full(len(table.cells["lat"]), STATUS_FIX)
    if "fix_type" in table.cells:
        status = autopilot.status_of(table.numbers("fix_type"))
    elif "status" in table.cells:
        advice = "If that column is not a NavSatStatus, give --status-column none"
        try:
            values = np.nan_to_num(table.numbers("status"), nan=STATUS_FIX)
        except InputError as error:
            raise InputError(f"{error}. {advice}") from None
        unknown = ~np.isin(values, range(STATUS_UNKNOWN, autopilot.STATUS_GBAS_FIX + 1))
        if unknown.any():
            raise table.refuse("status", int(unknown.argmax()), f"which is not -2 to 2. {advice}")
        status = values.astype(int)
    for role in ("lat", "lon"):
        status[[not cell.strip() for cell in table.cells[role]]] = STATUS_NO_FIX
    return status


def _accuracy(table: Table) -> tuple[Floats | None, Floats | None]:
    roles = ("east_variance", "north_variance", "up_variance")
    if not all(role in table.cells for role in roles):
        return _metres(table, "eph"), _metres(table, "epv")
    covariances = np.zeros((len(table.cells["lat"]), 9))
    covariances[:, ::4] = np.column_stack([table.numbers(role) for role in roles])
    eph, epv = np.array([stated_accuracy(row) for row in covariances.tolist()]).T
    return eph, epv


def _metres(table: Table, role: str) -> Floats | None:
    if role not in table.cells:
        return None
    per_metre = UNITS["alt"].get(table.units[role], 1.0)
    return autopilot.stated(table.numbers(role) / per_metre)


def _truth(table: Table) -> Floats | None:
    if "true_lat" not in table.cells or "true_lon" not in table.cells:
        return None
    lat, lon = table.numbers("true_lat"), table.numbers("true_lon")
    alt = table.numbers("true_alt") if "true_alt" in table.cells else np.full(len(lat), np.nan)
    return np.column_stack([lat, lon, alt])
