"""Reads an ArduPilot onboard log, binary (`.bin`) or text (`.log`)."""

from pathlib import Path

import numpy as np

from steam_cleaner.logs import aids, clocks
from steam_cleaner.logs.autopilots.dataflash_records import read_records
from steam_cleaner.logs.choice import choose_receiver
from steam_cleaner.logs.columns import assemble, separation_from
from steam_cleaner.logs.fix_types import status_of
from steam_cleaner.logs.framing import PLACE, Records
from steam_cleaner.logs.log import Floats, Log, ReadOptions

NEEDED = {"Status", "Lat", "Lng", "Alt"}


def read(path: Path, options: ReadOptions) -> Log:
    tables, notes = read_records(path, {"GPS", "GPS2", "GPA", "GPA2", "BARO"})
    receivers = {at: gps for at, gps in _instances(tables, "GPS").items() if gps.keys() >= NEEDED}
    if not receivers:
        return Log([], notes)
    statuses = {number: status_of(records["Status"]) for number, records in receivers.items()}
    number = choose_receiver(statuses, options, notes)
    gps, status = receivers[number], statuses[number]
    gpa = _following(gps, _instances(tables, "GPA").get(number))

    lat, lon, alt = gps["Lat"], gps["Lng"], gps["Alt"]
    week_ms, boot = _field(gps, "GMS", "TimeMS", "Time"), _boot_s(gps, "T")
    # The oldest logs have no time since boot.
    own = boot if np.isfinite(boot).any() else clocks.unwrap(week_ms / 1000, clocks.WEEK_S)
    utc = clocks.gps_to_utc(_field(gps, "GWk", "Week"), week_ms)
    time = clocks.measurement_times(utc, own, lat, lon, status)
    time = clocks.complete_times(time, lat, lon, status, options, notes)
    log = assemble(
        notes,
        time=time,
        lat=lat,
        lon=lon,
        alt=alt,
        fix_type=gps["Status"],
        eph=gpa.get("HAcc"),
        epv=gpa.get("VAcc"),
        satellites=gps.get("NSats"),
        # ArduPilot's undulation has the opposite sign to everyone else's.
        separation=separation_from(gpa["AEl"], alt) if "AEl" in gpa else -_field(gpa, "Und"),
    )

    east, north = aids.east_and_north(_field(gps, "Spd"), _field(gps, "GCrs"))
    down = np.where(_field(gpa, "VV") == 0, np.nan, _field(gps, "VZ"))
    log.aids += aids.velocity_of(log, "GPS", east, north, down, gpa.get("SAcc"))
    if (baro := _instances(tables, "BARO").get(0)) and np.isfinite(boot).all():
        arrival = aids.arrival_among(baro[PLACE], gps[PLACE])
        baro_time = aids.on_fix_clock(_boot_s(baro, "TimeMS"), arrival, boot, time)
        # The record's own altitude is set back to zero at each arming.
        log.aids += aids.barometer_of("BARO", baro_time, _field(baro, "Press"), arrival)
    return log


def _instances(tables: dict[str, Records], name: str) -> dict[int, Records]:
    """Split records by sensor. Before version 4.1, the second had records of its own."""
    found = {1: tables[f"{name}2"]} if f"{name}2" in tables else {}
    if records := tables.get(name):
        numbers = np.nan_to_num(_field(records, "I"))
        for number in np.unique(numbers):
            found[int(number)] = {key: column[numbers == number] for key, column in records.items()}
    return found


def _following(gps: Records, gpa: Records | None) -> Records:
    """Line up each accuracy record with the fix that it follows."""
    aligned = {PLACE: gps[PLACE]}
    if gpa:
        rows = np.searchsorted(gpa[PLACE], gps[PLACE])
        next_fix = np.append(gps[PLACE][1:], np.inf)
        rows[np.append(gpa[PLACE], np.inf)[rows] > next_fix] = -1
        aligned |= {name: np.append(column, np.nan)[rows] for name, column in gpa.items()}
    return aligned


def _field(records: Records, *names: str) -> Floats:
    """A field, under whichever of its names this version of ArduPilot uses."""
    absent = np.full(len(records[PLACE]), np.nan)
    return next((records[name] for name in names if name in records), absent)


def _boot_s(records: Records, old_name: str) -> Floats:
    return records["TimeUS"] / 1e6 if "TimeUS" in records else _field(records, old_name) / 1e3
