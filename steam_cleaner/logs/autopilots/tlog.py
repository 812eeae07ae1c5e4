"""Reads a MAVLink telemetry log."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from pymavlink.dialects.v20 import development as mavlink

from steam_cleaner.core.fix import STATUS_FIX
from steam_cleaner.logs import aids, fix_types
from steam_cleaner.logs.autopilots.tlog_frames import Frame, read_frames
from steam_cleaner.logs.choice import choose, choose_receiver
from steam_cleaner.logs.clocks import is_coarse
from steam_cleaner.logs.columns import assemble, latest, separation_from
from steam_cleaner.logs.log import EARLIEST_UTC_S, Floats, Log, ReadOptions

FIXES = (mavlink.MAVLINK_MSG_ID_GPS_RAW_INT, mavlink.MAVLINK_MSG_ID_GPS2_RAW)
"""The first receiver's message, and the second's."""
BAROMETERS = {
    mavlink.MAVLINK_MSG_ID_SCALED_PRESSURE: ("press_abs", "time_boot_ms", 1e3),
    mavlink.MAVLINK_MSG_ID_HIGHRES_IMU: ("abs_pressure", "time_usec", 1e6),
}
"""Each one's pressure, its clock, and that clock's ticks in a second."""
HEARTBEAT, INTEGRITY = mavlink.MAVLINK_MSG_ID_HEARTBEAT, mavlink.MAVLINK_MSG_ID_GNSS_INTEGRITY
UNKNOWN = {"vel": 2**16 - 1, "cog": 2**16 - 1, "satellites_visible": 2**8 - 1}
UNKNOWN |= dict.fromkeys(("h_acc", "v_acc", "vel_acc"), 2**32 - 1)
MAX_HECTOPASCALS = 2000
"""MAVLink asks for hectopascals, but some versions of PX4 send pascals."""
PROMPT_SHARE = 0.05
"""The fixes that came most promptly tie the autopilot's clock to the ground station's."""

Streams = dict[tuple[int, int], list[Frame]]
"""One vehicle's frames, by component and message."""


def read(path: Path, options: ReadOptions) -> Log:
    frames, notes = read_frames(path, [*FIXES, *BAROMETERS, HEARTBEAT, INTEGRITY])
    systems: dict[int, Streams] = defaultdict(lambda: defaultdict(list))
    for frame in frames:
        item = frame.message
        systems[item.get_srcSystem()][item.get_srcComponent(), item.get_msgId()].append(frame)
    counts = {
        system: max(sizes)
        for system, streams in systems.items()
        if (sizes := [len(streams[key]) for key in streams if key[1] in FIXES])
    }
    if not counts:
        return Log([], notes)
    streams = systems[choose(counts, [], options.system, "system", notes)]
    component, kind = _choose_receiver(streams, options, notes)

    gps, fix_type = streams[component, kind], _fix_types(streams, component, kind)
    status, stamp, received = (
        fix_types.status_of(fix_type),
        _field(gps, "time_usec"),
        _receipts(gps),
    )
    lat, lon, alt = _field(gps, "lat") / 1e7, _field(gps, "lon") / 1e7, _field(gps, "alt") / 1e3
    if is_coarse(stamp, lat, lon, status):
        notes.append("The fixes have no time of their own, so the time of receipt is used.")
        time = received
    else:
        time = _dated(stamp / 1e6, received, status >= STATUS_FIX)
    states = [
        item for item in streams[component, INTEGRITY] if item.message.id == FIXES.index(kind)
    ]
    log = assemble(
        notes,
        time=time,
        lat=lat,
        lon=lon,
        alt=alt,
        fix_type=fix_type,
        eph=_field(gps, "h_acc") / 1e3,
        epv=_field(gps, "v_acc") / 1e3,
        received=received,
        satellites=_field(gps, "satellites_visible"),
        jamming=latest(_places(gps), _places(states), _field(states, "jamming_state")),
        spoofing=latest(_places(gps), _places(states), _field(states, "spoofing_state")),
        separation=separation_from(_field(gps, "alt_ellipsoid") / 1e3, alt),
    )
    east, north = aids.east_and_north(_field(gps, "vel") / 1e2, _field(gps, "cog") / 1e2)
    source = gps[0].message.get_type()
    log.aids += aids.velocity_of(log, source, east, north, None, _field(gps, "vel_acc") / 1e3)
    log.aids += _barometer(streams, gps, np.quantile(time - received, 1 - PROMPT_SHARE))
    return log


def _choose_receiver(streams: Streams, options: ReadOptions, notes: list[str]) -> tuple[int, int]:
    keys = sorted(key for key in streams if key[1] in FIXES)
    one_component = keys[0][0] == keys[-1][0]
    numbered = {FIXES.index(key[1]) if one_component else at: key for at, key in enumerate(keys)}
    statuses = {at: fix_types.status_of(_fix_types(streams, *key)) for at, key in numbered.items()}
    key = numbered[choose_receiver(statuses, options, notes)]
    if not one_component:
        notes.append(f"That receiver is on MAVLink component {key[0]}.")
    return key


def _fix_types(streams: Streams, component: int, kind: int) -> Floats:
    autopilots = _field(streams.get((component, HEARTBEAT), []), "autopilot")
    table = fix_types.FROM_PX4 if mavlink.MAV_AUTOPILOT_PX4 in autopilots else {}
    return fix_types.translate(_field(streams[component, kind], "fix_type"), table)


def _barometer(streams: Streams, gps: list[Frame], fix_clock_ahead_s: Any) -> list[aids.AidSeries]:
    for kind, (pressure_field, clock_field, ticks) in BAROMETERS.items():
        # The autopilot is the lowest component.
        if keys := sorted(key for key in streams if key[1] == kind):
            frames = streams[keys[0]]
            pressure = _field(frames, pressure_field)
            pascals = pressure * (100 if np.median(pressure) < MAX_HECTOPASCALS else 1)
            time = _dated(_field(frames, clock_field) / ticks, _receipts(frames), pascals > 0)
            arrival = aids.arrival_among(_places(frames), _places(gps))
            source = frames[0].message.get_type()
            return aids.barometer_of(source, time + fix_clock_ahead_s, pascals, arrival)
    return []


def _field(frames: list[Frame], name: str) -> Floats:
    values = np.array([getattr(frame.message, name) for frame in frames], float)
    return np.where(values == UNKNOWN.get(name), np.nan, values)


def _places(frames: list[Frame]) -> list[int]:
    return [frame.place for frame in frames]


def _receipts(frames: list[Frame]) -> Floats:
    return np.array([frame.received for frame in frames])


def _dated(stamp: Floats, received: Floats, valid: Any) -> Floats:
    """Shift each boot's stamps to the date of their receipt, keeping their own even spacing."""
    restarts = (np.diff(stamp) < -1) | (np.diff(stamp > EARLIEST_UTC_S) != 0)
    time = stamp.copy()
    for rows in np.split(np.arange(len(stamp)), np.flatnonzero(restarts) + 1):
        if valid[rows].any() and stamp[rows[0]] < EARLIEST_UTC_S:
            delays = (received[rows] - stamp[rows])[valid[rows]]
            time[rows] += np.round(np.quantile(delays, PROMPT_SHARE), 3)
    # With no fix, the stamp is 0 or that of the last fix.
    return np.where(valid, time, received)
