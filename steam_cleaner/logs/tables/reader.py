"""Reads CSV: the plain form, and the exports in `dialects`."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from sys import intern
from typing import Any

import numpy as np

from steam_cleaner.core.errors import InputError
from steam_cleaner.core.fix import STATUS_FIX, STATUS_NO_FIX, STATUS_UNKNOWN, stated_accuracy
from steam_cleaner.logs import fix_types
from steam_cleaner.logs.choice import rows_of_frame, rows_of_receiver
from steam_cleaner.logs.columns import assemble, separation_from
from steam_cleaner.logs.log import UNITS, Floats, Log, ReadOptions
from steam_cleaner.logs.tables.aid_columns import read_aids
from steam_cleaner.logs.tables.header import find_header
from steam_cleaner.logs.tables.names import find_layout, is_header, parse_name
from steam_cleaner.logs.tables.table import Table
from steam_cleaner.logs.tables.times import read_times

MAX_DEGREES = 360
MIN_SCALED_DEGREES = 1e5
"""Whole numbers above this are 1e-7 degrees. Below it lies only the sea round 0,0."""
MAX_SATELLITES = 254
"""MAVLink gives 255 for unknown."""


def read(path: Path, options: ReadOptions) -> Log:
    table = _open(path, options)
    _keep_one_receiver(table, options)
    lat, lon = _on_side(table, "lat", "S"), _on_side(table, "lon", "W")
    position_unit = _position_unit(table, lat, lon, options)
    per_degree = UNITS["position"][position_unit]
    lat, lon = lat / per_degree, _signed(lon / per_degree)
    status = _status(table)
    time, received = read_times(table, lat, lon, status, options)
    alt, separation = _heights(table, position_unit, options)
    eph, epv = _accuracy(table)
    log = assemble(
        table.notes,
        ellipsoidal=table.dialect.ellipsoidal,
        time=time,
        lat=lat,
        lon=lon,
        alt=alt,
        status=status,
        fix_type=_fix_types(table),
        eph=eph,
        epv=epv,
        frame_id=np.array(list(map(intern, table.cells("frame_id"))), object)
        if table.has("frame_id")
        else None,
        received=received,
        separation=separation,
        **_state(table),
    )
    log.truth, log.other_columns = _truth(table), table.others
    if options.aids:
        log.aids = read_aids(table, log, time)
    if not (table.has("status") or table.has("fix_type") or options.status_column):
        log.notes.append("Found no status, so every position is taken as a fix.")
    return log


def _open(path: Path, options: ReadOptions) -> Table:
    wanted = f"{options.lat_column or 'lat'} and {options.lon_column or 'lon'}"
    header = find_header(path, partial(is_header, options=options), wanted)
    notes: list[str] = []
    layout = find_layout(header.names, header.units, options, notes)
    table = Table(path, header, layout, notes, options.keep_columns)
    if not len(table):
        raise InputError(" ".join(["has a header but no rows of fixes.", *notes]).rstrip("."))
    return table


def _keep_one_receiver(table: Table, options: ReadOptions) -> None:
    count, notes = len(table), table.notes
    if table.has("receiver"):
        numbers = np.nan_to_num(table.numbers("receiver"))
        rows = rows_of_receiver(numbers, _status(table), options, notes)
    elif table.has("frame_id"):
        rows = rows_of_frame(table.cells("frame_id"), _status(table), options, notes)
    elif table.has("provider"):  # A phone also logs positions from networks, and blends.
        rows = np.flatnonzero([cell.lower() == "gps" for cell in table.cells("provider")])
        if 0 < len(rows) < count:
            notes.append(f"Left out {count - len(rows)} fixes that are not from the GPS provider.")
    else:
        return
    if 0 < len(rows) < count:
        table.keep(rows.tolist())


def _on_side(table: Table, role: str, negative: str) -> Floats:
    """A coordinate, with the sign of its hemisphere if that has a column of its own."""
    values = table.numbers(role)
    if table.has(f"{role}_side"):
        rows = [cell.strip().upper().startswith(negative) for cell in table.cells(f"{role}_side")]
        values[rows] = -np.abs(values[rows])
    return values


def _position_unit(table: Table, lat: Floats, lon: Floats, options: ReadOptions) -> str:
    unit = options.position_unit or table.units["lat"]
    if unit in UNITS["position"]:
        return unit
    sizes = np.fmax(np.abs(lat), np.abs(lon))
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


def _heights(
    table: Table, position_unit: str, options: ReadOptions
) -> tuple[Floats | None, Floats | None]:
    """The altitude, and how far the ellipsoid lies below its datum."""
    if not table.has("alt"):
        return None, None
    name, alt = table.names["alt"], table.numbers("alt")
    unit = options.alt_unit or table.units["alt"]
    if unit not in UNITS["alt"]:
        # PX4 and MAVLink pair 1e-7 degrees with whole millimetres, and ArduPilot with centimetres.
        scaled = position_unit == "1e-7deg" and not (np.nan_to_num(alt) % 1).any()
        ardupilot = parse_name(table.names["lon"]).last.endswith("lng")
        unit = ("cm" if ardupilot else "mm") if scaled else "m"
        if scaled or not (name.lower() == "alt" or table.dialect.name):
            table.notes.append(f"Assumed that {name} is in {unit}. Change that with --alt-unit.")
    per_metre = UNITS["alt"][unit]
    if not table.has("ellipsoid"):
        return alt / per_metre, None
    return alt / per_metre, separation_from(table.optional("ellipsoid"), alt) / per_metre


def _fix_types(table: Table) -> Floats | None:
    if not table.has("fix_type"):
        return None
    try:
        return fix_types.translate(table.numbers("fix_type"), table.dialect.fix_types)
    except InputError as error:
        raise InputError(f"{error}. To do without it, give --status-column none") from None


def _status(table: Table) -> Any:
    status = np.full(len(table), STATUS_FIX)
    if (fix_type := _fix_types(table)) is not None:
        status = fix_types.status_of(fix_type)
    elif table.has("status"):
        advice = "If that column is not a NavSatStatus, give --status-column none"
        try:
            values = np.nan_to_num(table.numbers("status"), nan=STATUS_FIX)
        except InputError as error:
            raise InputError(f"{error}. {advice}") from None
        unknown = ~np.isin(values, range(STATUS_UNKNOWN, fix_types.STATUS_GBAS_FIX + 1))
        if unknown.any():
            raise table.refuse("status", int(unknown.argmax()), f"which is not -2 to 2. {advice}")
        status = values.astype(int)
    for role in ("lat", "lon"):
        status[table.blank_rows(role)] = STATUS_NO_FIX
    return status


def _state(table: Table) -> dict[str, Any]:
    """What the receiver says of itself, as far as the file has columns for it."""
    state = {
        role: table.optional(role)
        for role in ("satellites", "jamming", "spoofing")
        if table.has(role)
    }
    if "satellites" in state:
        state["satellites"][state["satellites"] > MAX_SATELLITES] = np.nan
    if "spoofing" in state and not table.has("authentication"):
        state["spoofing"] = fix_types.translate(state["spoofing"], fix_types.FROM_UBLOX_SPOOFING)
    return state


def _accuracy(table: Table) -> tuple[Floats | None, Floats | None]:
    roles = ("east_variance", "north_variance", "up_variance")
    if not table.has(*roles):
        return _metres(table, "eph"), _metres(table, "epv")
    covariances = np.zeros((len(table), 9))
    covariances[:, ::4] = np.column_stack([table.numbers(role) for role in roles])
    eph, epv = np.array([stated_accuracy(row) for row in covariances.tolist()]).T
    return eph, epv


def _metres(table: Table, role: str) -> Floats | None:
    if not table.has(role):
        return None
    per_metre = UNITS["alt"].get(table.units[role], 1.0)
    return table.numbers(role) / per_metre


def _truth(table: Table) -> Floats | None:
    if not table.has("true_lat", "true_lon"):
        return None
    lat, lon = table.numbers("true_lat"), table.numbers("true_lon")
    alt = table.numbers("true_alt") if table.has("true_alt") else np.full(len(lat), np.nan)
    return np.column_stack([lat, lon, alt])
