"""Reads a MAVLink telemetry log."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
from pymavlink.dialects.v20 import development as mavlink

from steam_cleaner.core.fix import STATUS_FIX
from steam_cleaner.logs import aids, fix_types
from steam_cleaner.logs.autopilots.tlog_frames import RECEIVED, Stream, read_frames
from steam_cleaner.logs.choice import choose, choose_receiver
from steam_cleaner.logs.clocks import is_coarse
from steam_cleaner.logs.columns import assemble, latest, separation_from
from steam_cleaner.logs.framing import PLACE, Records
from steam_cleaner.logs.log import EARLIEST_UTC_S, Floats, Log, ReadOptions

FIXES = ("GPS_RAW_INT", "GPS2_RAW")
"""The first receiver's message, and the second's."""
FIX_FIELDS = (
    *("time_usec", "fix_type", "lat", "lon", "alt", "alt_ellipsoid", "h_acc", "v_acc"),
    *("vel", "cog", "vel_acc", "satellites_visible"),
)
FIELDS = {
    **dict.fromkeys(FIXES, FIX_FIELDS),
    "HEARTBEAT": ("autopilot",),
    "GNSS_INTEGRITY": ("id", "jamming_state", "spoofing_state"),
    "SCALED_PRESSURE": ("press_abs", "time_boot_ms"),
    "HIGHRES_IMU": ("abs_pressure", "time_usec", "fields_updated"),
}
BAROMETERS = {"SCALED_PRESSURE": 1e3, "HIGHRES_IMU": 1e6}
"""Best first, with their clocks' ticks in a second. Their `FIELDS` are pressure, then clock."""
UNKNOWN = {"vel": 2**16 - 1, "cog": 2**16 - 1, "satellites_visible": 2**8 - 1}
UNKNOWN |= dict.fromkeys(("h_acc", "v_acc", "vel_acc"), 2**32 - 1)
MAX_HECTOPASCALS = 2000
"""MAVLink asks for hectopascals, but some versions of PX4 send pascals."""
PROMPT_SHARE = 0.05
"""The fixes that came most promptly tie the autopilot's clock to the ground station's."""

Streams = dict[Stream, Records]


def read(path: Path, options: ReadOptions) -> Log:
    streams, notes = read_frames(path, FIELDS)
    counts: dict[int, int] = {}
    for stream, records in streams.items():
        if stream.name in FIXES:
            counts[stream.system] = max(counts.get(stream.system, 0), len(records[PLACE]))
    if not counts:
        return Log([], notes)
    system = choose(counts, [], options.system, "system", notes)
    streams = {stream: streams[stream] for stream in sorted(streams) if stream.system == system}
    source = _choose_receiver(streams, options, notes)

    gps, fix_type = streams[source], _fix_types(streams, source)
    gps |= {name: np.where(gps[name] == mark, np.nan, gps[name]) for name, mark in UNKNOWN.items()}
    status, received = fix_types.status_of(fix_type), gps[RECEIVED]
    lat, lon, alt = gps["lat"] / 1e7, gps["lon"] / 1e7, gps["alt"] / 1e3
    if is_coarse(gps["time_usec"], lat, lon, status):
        notes.append("The fixes have no time of their own, so the time of receipt is used.")
        time = received
    else:
        time = _dated(gps["time_usec"] / 1e6, received, status >= STATUS_FIX)
    log = assemble(
        notes,
        time=time,
        lat=lat,
        lon=lon,
        alt=alt,
        fix_type=fix_type,
        eph=gps["h_acc"] / 1e3,
        epv=gps["v_acc"] / 1e3,
        received=received,
        satellites=gps["satellites_visible"],
        jamming=_integrity(streams, source, "jamming_state"),
        spoofing=_integrity(streams, source, "spoofing_state"),
        separation=separation_from(gps["alt_ellipsoid"] / 1e3, alt),
    )
    east, north = aids.east_and_north(gps["vel"] / 1e2, gps["cog"] / 1e2)
    log.aids += aids.velocity_of(log, source.name, east, north, None, gps["vel_acc"] / 1e3)
    log.aids += _barometer(streams, gps, np.quantile(time - received, 1 - PROMPT_SHARE))
    return log


def _choose_receiver(streams: Streams, options: ReadOptions, notes: list[str]) -> Stream:
    found = [stream for stream in streams if stream.name in FIXES]
    found.sort(key=lambda stream: (stream.component, FIXES.index(stream.name)))
    one_component = found[0].component == found[-1].component
    numbered = {FIXES.index(it.name) if one_component else at: it for at, it in enumerate(found)}
    statuses = {at: fix_types.status_of(_fix_types(streams, it)) for at, it in numbered.items()}
    source = numbered[choose_receiver(statuses, options, notes)]
    if not one_component:
        notes.append(f"That receiver is on MAVLink component {source.component}.")
    return source


def _fix_types(streams: Streams, source: Stream) -> Floats:
    beats = streams.get(source._replace(name="HEARTBEAT"))
    is_px4 = beats and mavlink.MAV_AUTOPILOT_PX4 in beats["autopilot"]
    return fix_types.translate(streams[source]["fix_type"], fix_types.FROM_PX4 if is_px4 else {})


def _integrity(streams: Streams, source: Stream, state: str) -> Floats | None:
    if not (reports := streams.get(source._replace(name="GNSS_INTEGRITY"))):
        return None
    own = reports["id"] == FIXES.index(source.name)
    return latest(streams[source][PLACE], reports[PLACE][own], reports[state][own])


def _barometer(streams: Streams, gps: Records, fix_clock_ahead_s: Any) -> list[aids.AidSeries]:
    """Take the first that gives a pressure. The autopilot is the lowest component."""
    for name, ticks in BAROMETERS.items():
        for records in (streams[stream] for stream in streams if stream.name == name):
            pressure, clock = (records[field] for field in FIELDS[name][:2])
            if (rows := _fresh(records) & (pressure > 0)).any():
                pascals = pressure * (100 if np.median(pressure[rows]) < MAX_HECTOPASCALS else 1)
                time = _dated(clock / ticks, records[RECEIVED], pascals > 0) + fix_clock_ahead_s
                arrival = aids.arrival_among(records[PLACE], gps[PLACE])
                return aids.barometer_of(name, time[rows], pascals[rows], arrival[rows])
    return []


def _fresh(records: Records) -> Any:
    """HIGHRES_IMU repeats a pressure at the gyroscope's rate. Most senders mark the new ones."""
    marks = np.array(records.get("fields_updated", 0), int)
    fresh = marks & mavlink.HIGHRES_IMU_UPDATED_ABS_PRESSURE > 0
    return fresh | ~fresh.any()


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
