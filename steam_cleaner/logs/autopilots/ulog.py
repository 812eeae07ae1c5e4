"""Reads a PX4 ULog."""

from pathlib import Path
from typing import Any

import numpy as np

from steam_cleaner.core.aids.samples import Barometer
from steam_cleaner.logs import aids, fix_types
from steam_cleaner.logs.autopilots.ulog_file import load
from steam_cleaner.logs.choice import choose, choose_receiver
from steam_cleaner.logs.clocks import measurement_times
from steam_cleaner.logs.columns import assemble, separation_from
from steam_cleaner.logs.log import Floats, Log, ReadOptions

IN_USE, EACH_RECEIVER = ["vehicle_gps_position", "vehicle_gnss"], ["sensor_gps", "sensor_gnss"]
"""All hold raw fixes. PX4 logs the receiver in use more often than it logs each receiver."""
AIR_DATA, OLD_AIR_DATA = "vehicle_air_data", "sensor_combined"
BARO_ALT = "baro_alt_meter"

FIELDS: dict[str, dict[str, float]] = {
    "lat": {"lat": 1e7, "latitude_deg": 1, "latitude": 1},
    "lon": {"lon": 1e7, "longitude_deg": 1, "longitude": 1},
    "alt": {"alt": 1e3, "altitude_msl_m": 1, "altitude_msl": 1},
    "ellipsoid": {"alt_ellipsoid": 1e3, "altitude_ellipsoid_m": 1, "altitude_ellipsoid": 1},
    "east": {"vel_e_m_s": 1, "vel_east": 1},
    "north": {"vel_n_m_s": 1, "vel_north": 1},
    "down": {"vel_d_m_s": 1, "vel_down": 1},
    "speed_accuracy": {"s_variance_m_s": 1, "speed_accuracy": 1},
}
"""The names that PX4 has used over the years, and how many of each make a degree or a metre."""

Data = dict[str, Any]


def read(path: Path, options: ReadOptions) -> Log:
    air_topic = AIR_DATA
    ulog, notes = load(path, [*IN_USE, *EACH_RECEIVER, air_topic])
    # The old topic is the largest in a log, so it is loaded only where it holds the barometer.
    old = ulog.message_formats.get(OLD_AIR_DATA)
    if options.aids and old and any(name == BARO_ALT for _, _, name in old.fields):
        air_topic = OLD_AIR_DATA
        ulog, notes = load(path, [*IN_USE, *EACH_RECEIVER, air_topic])
    topics: dict[str, dict[int, Data]] = {}
    for dataset in ulog.data_list:
        # VehicleGnss has a stamp of its own, as well as that of the receiver's report in it.
        fields = {name.removeprefix("receiver."): values for name, values in dataset.data.items()}
        topics.setdefault(dataset.name, {})[dataset.multi_id] = fields | dataset.data
    air = topics.pop(air_topic, {}).get(0)
    if not topics:
        return Log([], notes)
    topic, data = _choose(topics, options, notes)

    lat, lon, alt = (_field(data, name) for name in ("lat", "lon", "alt"))
    fix_type, boot = _fix_types(data), data["timestamp"] / 1e6
    status = fix_types.status_of(fix_type)
    time = measurement_times(data["time_utc_usec"] / 1e6, boot, lat, lon, status)
    old_states = {} if "authentication_state" in data else fix_types.FROM_UBLOX_SPOOFING
    log = assemble(
        notes,
        time=time,
        lat=lat,
        lon=lon,
        alt=alt,
        fix_type=fix_type,
        eph=_field(data, "eph"),
        epv=_field(data, "epv"),
        satellites=_field(data, "satellites_used"),
        jamming=_field(data, "jamming_state"),
        spoofing=fix_types.translate(_field(data, "spoofing_state"), old_states),
        separation=separation_from(_field(data, "ellipsoid"), alt),
    )
    east = np.where(_field(data, "vel_ned_valid") == 0, np.nan, _field(data, "east"))
    others = (_field(data, name) for name in ("north", "down", "speed_accuracy"))
    log.aids += aids.velocity_of(log, topic, east, *others)
    if air and BARO_ALT in air:
        log.aids += _barometer(air_topic, air, boot, time)
    return log


def _choose(
    topics: dict[str, dict[int, Data]], options: ReadOptions, notes: list[str]
) -> tuple[str, Data]:
    counts = {
        name: sum(len(data["timestamp"]) for data in topics[name].values()) for name in topics
    }
    wanted = IN_USE if options.receiver is None else EACH_RECEIVER
    preferred = [name for name in topics if name in wanted]
    topic = choose(counts, preferred, options.topic or None, "topic", notes)
    statuses = {at: fix_types.status_of(_fix_types(data)) for at, data in topics[topic].items()}
    return topic, topics[topic][choose_receiver(statuses, options, notes)]


def _fix_types(data: Data) -> Floats:
    return fix_types.translate(_field(data, "fix_type"), fix_types.FROM_PX4)


def _field(data: Data, role: str) -> Floats:
    for name, scale in FIELDS.get(role, {role: 1}).items():
        if name in data:
            return np.asarray(data[name].astype(float) / scale)
    return np.full(len(data["timestamp"]), np.nan)


def _barometer(topic: str, air: Data, fix_boot: Floats, fix_time: Floats) -> list[aids.AidSeries]:
    """In the old topic, each reading is repeated at the gyroscope's rate."""
    logged_us = air["timestamp"].astype(float)
    measured_us = logged_us + air.get("baro_timestamp_relative", 0)
    fresh = np.diff(measured_us, prepend=np.nan) != 0
    arrival = aids.arrival_among(logged_us[fresh] / 1e6, np.maximum.accumulate(fix_boot))
    time = aids.on_fix_clock(measured_us[fresh] / 1e6, arrival, fix_boot, fix_time)
    return aids.series(Barometer, topic, time, air[BARO_ALT][fresh], arrival=arrival)
