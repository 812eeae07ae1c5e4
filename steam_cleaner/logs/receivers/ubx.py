"""Reads a u-blox receiver's own log."""

from calendar import timegm
from math import nan
from pathlib import Path
from typing import Any

import numpy as np

from steam_cleaner.logs import aids, clocks, fix_types
from steam_cleaner.logs.columns import assemble, separation_from
from steam_cleaner.logs.log import Floats, Log, ReadOptions
from steam_cleaner.logs.receivers import nmea
from steam_cleaner.logs.receivers.ubx_messages import read_messages

_POSITION = {"lat": 1, "lon": 1, "height": 1e3, "hMSL": 1e3, "hAcc": 1e3, "vAcc": 1e3}
_VELOCITY = ("velE", "velN", "velD", "sAcc")
NAVIGATION: dict[str, dict[str, float]] = {
    "NAV-POSLLH": _POSITION,
    "NAV-VELNED": dict.fromkeys(_VELOCITY, 1e2),
    "NAV-STATUS": {"spoofDetState": 1},
    "NAV-TIMEGPS": {"week": 1},
    "NAV-SOL": {"week": 1, "numSV": 1},
    "NAV-PVT": {**_POSITION, **dict.fromkeys(_VELOCITY, 1e3), "numSV": 1},
    "NAV-HPPOSLLH": _POSITION,
}
"""The fields of each message, and how many make a metre or a degree. Later ones are finer."""
MONITORS = ("MON-HW", "MON-RF", "SEC-SIG")
"""These report interference, and have no time."""
HELD = ("week", "jamming", "spoofDetState", "spoofingState", "fix_type")
"""What holds until the receiver says otherwise, since it may come less often than positions."""
EDGE_SENTENCES = 2
"""The first and the last epoch's sentences may lie outside the UBX positions, and are no loss."""

FIX_2D, FIX_3D, FIX_3D_WITH_DEAD_RECKONING = 2, 3, 4
FIX_TYPE_OF_CARRIER = {1: fix_types.RTK_FLOAT, 2: fix_types.RTK_FIXED}

Epoch = dict[str, float]


def read(path: Path, options: ReadOptions) -> Log:
    messages, sentences, notes = read_messages(path, [*NAVIGATION, *MONITORS])
    epochs = _epochs(messages)
    if 2 * len(epochs) < len(sentences):
        return nmea.read(path, options)
    if not epochs:
        advice = (
            "It has no NAV-PVT or NAV-POSLLH. Raw measurements need solving first, as by RTKLIB."
        )
        return Log([], [advice, *notes])
    placed = [at for at, message in enumerate(messages) if hasattr(message, "lat")]
    if (outside := sum(not placed[0] < at <= placed[-1] for at in sentences)) > EDGE_SENTENCES:
        notes.append(f"Left out {outside} NMEA positions from before or after those in UBX.")

    def column(name: str) -> Floats:
        return np.array([epoch.get(name, nan) for epoch in epochs], float)

    lat, lon, alt, week_ms = map(column, ("lat", "lon", "hMSL", "iTOW"))
    fix_type = column("fix_type")
    if np.isnan(fix_type).all():
        notes.append("No message gives the status, so every position is taken as a fix.")
        fix_type[:] = fix_types.FIX_3D
    fix_type[np.isnan(lat)] = fix_types.NO_FIX
    status = fix_types.status_of(fix_type)
    utc = np.where(
        np.isnan(column("utc")), clocks.gps_to_utc(column("week"), week_ms), column("utc")
    )
    own = clocks.unwrap(week_ms / 1000, clocks.WEEK_S)
    spoofing = np.fmax(column("spoofDetState"), column("spoofingState"))
    log = assemble(
        notes,
        time=clocks.measurement_times(utc, own, lat, lon, status),
        lat=lat,
        lon=lon,
        alt=alt,
        fix_type=fix_type,
        eph=column("hAcc"),
        epv=column("vAcc"),
        satellites=column("numSV"),
        jamming=column("jamming"),
        spoofing=fix_types.translate(spoofing, fix_types.FROM_UBLOX_SPOOFING),
        separation=separation_from(column("height"), alt),
    )
    source = "NAV-PVT" if any(item.identity == "NAV-PVT" for item in messages) else "NAV-VELNED"
    log.aids += aids.velocity_of(log, source, *map(column, _VELOCITY))
    return log


def _epochs(messages: list[Any]) -> list[Epoch]:
    """Merge the messages that share a time of the week, and keep those with a position."""
    groups: list[dict[str, Any]] = [{}]
    week_ms = None
    for message in messages:
        if getattr(message, "iTOW", week_ms) != week_ms:
            week_ms = message.iTOW
            groups.append({})
        groups[-1][message.identity] = message
    epochs: list[Epoch] = []
    epoch: Epoch = {}
    for group in groups:
        epoch = {name: epoch[name] for name in HELD if name in epoch}
        for name in (*NAVIGATION, *MONITORS):
            if name in group:
                fields = vars(group[name])
                epoch |= _navigation(fields, name) if name in NAVIGATION else _interference(fields)
        if "lat" in epoch:
            epochs.append(epoch)
        elif getattr(group.get("NAV-HPPOSLLH"), "invalidLlh", False):
            epochs.append(epoch | {"iTOW": group["NAV-HPPOSLLH"].iTOW})
    return epochs


def _navigation(fields: dict[str, Any], name: str) -> Epoch:
    if "iTOW" not in fields or (name == "NAV-HPPOSLLH" and fields["invalidLlh"]):
        return {}  # The first is a request for the message, with no content.
    epoch = {key: fields[key] / scale for key, scale in NAVIGATION[name].items()}
    epoch["iTOW"] = fields["iTOW"]
    if "fixType" in fields or "gpsFix" in fields:
        epoch["fix_type"] = _fix_type(fields)
    if (
        fields.get("validDate")
        and fields["validTime"]
        and fields["year"]
        and 0 < fields["month"] < 13
    ):
        date = [fields[key] for key in ("year", "month", "day", "hour", "min", "second")]
        # Below a millisecond there is only the error of the receiver's own clock.
        epoch["utc"] = (timegm(tuple(date)) * 1000 + round(fields["nano"] / 1e6)) / 1000
    return epoch


def _fix_type(fields: dict[str, Any]) -> int:
    kind = fields.get("fixType", fields.get("gpsFix"))
    valid = any(fields.get(flag) for flag in ("gnssFixOk", "gpsFixOk", "gpsfixOK"))
    if not valid or fields.get("invalidLlh") or kind not in (FIX_3D, FIX_3D_WITH_DEAD_RECKONING):
        return fix_types.FIX_2D if valid and kind == FIX_2D else fix_types.NO_FIX
    plain = fix_types.DIFFERENTIAL if fields.get("diffSoln") else fix_types.FIX_3D
    return FIX_TYPE_OF_CARRIER.get(fields.get("carrSoln", 0), plain)


def _interference(fields: dict[str, Any]) -> Epoch:
    """A receiver with several bands reports jamming on each."""
    bands = [state for key, state in fields.items() if key.startswith("jammingState")]
    epoch = {"jamming": max(bands)} if any(bands) else {}
    return epoch | {key: fields[key] for key in ("spoofingState",) if key in fields}
