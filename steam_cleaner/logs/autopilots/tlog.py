"""Reads a MAVLink telemetry log: frames, each after the ground station's time of receipt."""

from __future__ import annotations

import mmap
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from pymavlink.dialects.v20 import common as mavlink

from steam_cleaner.core.fix import STATUS_FIX
from steam_cleaner.logs import autopilot
from steam_cleaner.logs.columns import choose, is_coarse, to_fixes
from steam_cleaner.logs.log import CUT_SHORT, EARLIEST_UTC_S, Log, ReadOptions

if TYPE_CHECKING:
    from steam_cleaner.logs.log import Floats

RECEIVER_OF = {mavlink.MAVLINK_MSG_ID_GPS_RAW_INT: 0, mavlink.MAVLINK_MSG_ID_GPS2_RAW: 1}
STAMP_BYTES = 8
LONGEST_FRAME_BYTES = 280
PROMPT_SHARE = 0.05
"""The fixes that came most promptly tie the autopilot's clock to the ground station's."""

_IDS = re.escape(bytes(RECEIVER_OF))
# Searching for these headers is many times faster than walking every frame, and noise on the
# radio link cannot throw it off. The checksum rejects a chance match.
_GPS_FRAMES = [
    re.compile(rb"\xfe(?=.{4}[%s])" % _IDS, re.DOTALL),
    re.compile(rb"\xfd(?=.[\0\1].{4}[%s]\0\0)" % _IDS, re.DOTALL),
]


def read(path: Path, options: ReadOptions) -> Log:
    systems: dict[int, dict[int, list[tuple[float, ...]]]] = defaultdict(lambda: defaultdict(list))
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        notes = [CUT_SHORT] if _is_cut(data[-LONGEST_FRAME_BYTES:]) else []
        for received_us, item in _gps_messages(data):
            row = (received_us, item.time_usec, item.fix_type, item.lat, item.lon, item.alt)
            accuracy_mm = getattr(item, "h_acc", 0), getattr(item, "v_acc", 0)
            systems[item.get_srcSystem()][RECEIVER_OF[item.id]].append(row + accuracy_mm)
    if not systems:
        return Log([], notes)

    counts = {system: max(map(len, receivers.values())) for system, receivers in systems.items()}
    receivers = systems[choose(counts, [], options.system, "system", notes)]
    tables = {number: np.array(rows, float).T for number, rows in receivers.items()}
    statuses = {number: autopilot.status_of(table[2]) for number, table in tables.items()}
    number = autopilot.choose_receiver(statuses, options, notes)
    received_us, stamp_us, _, lat_e7, lon_e7, alt_mm, eph_mm, epv_mm = tables[number]
    lat, lon, status, received = lat_e7 / 1e7, lon_e7 / 1e7, statuses[number], received_us / 1e6
    if is_coarse(stamp_us, lat, lon, status):
        notes.append("The fixes have no time of their own, so the time of receipt is used.")
        time = received
    else:
        time = _dated(stamp_us / 1e6, received, status)
    fixes = to_fixes(
        time,
        lat,
        lon,
        alt=alt_mm / 1e3,
        status=status,
        eph=autopilot.stated(eph_mm / 1e3),
        epv=autopilot.stated(epv_mm / 1e3),
        received=received,
    )
    return Log(fixes, notes)


def _gps_messages(data: mmap.mmap) -> Iterator[tuple[int, Any]]:
    decoder = mavlink.MAVLink(None)
    starts = [found.start() for frame in _GPS_FRAMES for found in frame.finditer(data, STAMP_BYTES)]
    for start in sorted(starts):
        frame = data[start : start + _frame_size(data[start : start + 3])]
        try:
            message = decoder.decode(bytearray(frame))
        except mavlink.MAVError:
            continue
        yield int.from_bytes(data[start - STAMP_BYTES : start], "big"), message


def _frame_size(head: bytes) -> int:
    """A frame's size from its first three bytes, or 0 if no frame starts with them."""
    marker, payload, flags = head
    checksum = 2
    if marker == mavlink.PROTOCOL_MARKER_V1:
        return int(mavlink.HEADER_LEN_V1 + payload + checksum)
    if marker == mavlink.PROTOCOL_MARKER_V2:
        signature = mavlink.MAVLINK_SIGNATURE_BLOCK_LEN * (flags & mavlink.MAVLINK_IFLAG_SIGNED)
        return int(mavlink.HEADER_LEN_V2 + payload + checksum + signature)
    return 0


def _is_cut(tail: bytes) -> bool:
    return all(_frame_size(tail[at : at + 3]) != len(tail) - at for at in range(len(tail) - 2))


def _dated(stamp: Floats, received: Floats, status: Any) -> Floats:
    """Shift each boot's stamps to the date of their receipt, keeping their own even spacing."""
    restarts = (np.diff(stamp) < -1) | (np.diff(stamp > EARLIEST_UTC_S) != 0)
    time = stamp.copy()
    for rows in np.split(np.arange(len(stamp)), np.flatnonzero(restarts) + 1):
        fixed = rows[status[rows] >= STATUS_FIX]
        if len(fixed) and stamp[rows[0]] < EARLIEST_UTC_S:
            time[rows] += np.round(np.quantile((received - stamp)[fixed], PROMPT_SHARE), 3)
    # With no fix, the stamp is 0 or that of the last fix.
    return np.where(status >= STATUS_FIX, time, received)
