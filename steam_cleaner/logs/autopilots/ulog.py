"""Reads a PX4 ULog."""

from pathlib import Path
from typing import Any

import numpy as np
from pyulog import ULog

from steam_cleaner.logs import autopilot
from steam_cleaner.logs.chatter import captured_output
from steam_cleaner.logs.columns import choose, to_fixes
from steam_cleaner.logs.log import CUT_SHORT, DAMAGED, Log, ReadOptions

IN_USE, EACH_RECEIVER = ["vehicle_gps_position", "vehicle_gnss"], ["sensor_gps", "sensor_gnss"]
"""All hold raw fixes. PX4 logs the receiver in use more often than it logs each receiver."""
POSITION_FIELDS = (
    {"lat": 1e7, "lon": 1e7, "alt": 1e3},
    {"latitude_deg": 1.0, "longitude_deg": 1.0, "altitude_msl_m": 1.0},
    {"latitude": 1.0, "longitude": 1.0, "altitude_msl": 1.0},
)
"""The names that PX4 has used over the years, and how many of each make a degree or a metre."""

MESSAGE_TYPES = b"ABCDFILMOPQRS"
TAIL_BYTES = 4096


def read(path: Path, options: ReadOptions) -> Log:
    with captured_output(), path.open("rb") as file:
        ulog = ULog(file, IN_USE + EACH_RECEIVER)
    cut = not ulog.has_data_appended and _is_cut(path)
    notes = [CUT_SHORT] if cut else [DAMAGED] if ulog.file_corruption else []
    if not ulog.data_list:
        return Log([], notes)

    topics: dict[str, dict[int, Any]] = {}
    for dataset in ulog.data_list:
        fields = {name.removeprefix("receiver."): values for name, values in dataset.data.items()}
        topics.setdefault(dataset.name, {})[dataset.multi_id] = fields
    counts = {
        name: sum(len(data["timestamp"]) for data in topics[name].values()) for name in topics
    }
    wanted = IN_USE if options.receiver is None else EACH_RECEIVER
    preferred = [name for name in topics if name in wanted]
    receivers = topics[choose(counts, preferred, options.topic or None, "topic", notes)]
    statuses = {number: autopilot.status_of(data["fix_type"]) for number, data in receivers.items()}
    number = autopilot.choose_receiver(statuses, options, notes)
    data = {name: values.astype(float) for name, values in receivers[number].items()}

    scales = max(POSITION_FIELDS, key=lambda names: len(names.keys() & data.keys()))
    lat, lon, alt = (data[name] / scale for name, scale in scales.items())
    utc, boot = data["time_utc_usec"] / 1e6, data["timestamp"] / 1e6
    fixes = to_fixes(
        autopilot.measurement_times(utc, boot, lat, lon, statuses[number]),
        lat,
        lon,
        alt=alt,
        status=statuses[number],
        eph=autopilot.stated(data["eph"]),
        epv=autopilot.stated(data["epv"]),
    )
    return Log(fixes, notes)


def _is_cut(path: Path) -> bool:
    """Whether no message ends where the file does. The library stops there without a word."""
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - TAIL_BYTES, 0))
        tail = np.frombuffer(file.read(), np.uint8).astype(int)
    sizes, kinds = tail[:-2] + 256 * tail[1:-1], tail[2:]
    bytes_left = np.arange(len(sizes))[::-1]
    return not (np.isin(kinds, list(MESSAGE_TYPES)) & (sizes == bytes_left)).any()
