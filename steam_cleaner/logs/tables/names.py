"""Which column of a CSV file holds what, and in which unit, going by the header."""

import re
from typing import NamedTuple

from steam_cleaner.core.errors import InputError
from steam_cleaner.logs.log import COLUMN_ROLES, NO_COLUMN, ReadOptions

NAMES = {
    "lat": "lat latitude",
    "lon": "lon long lng longitude",
    "alt": "alt altitude altitudemsl altmsl altitudeabovesealevel ele elevation height",
    "time": "headerstamp headerstampsec stamp time t timestamp flytime elapsed elapsedtime"
    " datetime utc utctime timeutc lcltime seconds",
    "nanosec": "headerstampnanosec headerstampnsec",
    "date": "date utcdate lcldate",
    "received": "%time",
    "utc": "timeutc",
    "week": "gwk week",
    "week_ms": "gms",
    "status": "statusstatus status",
    "fix_type": "fixtype",
    "receiver": "i instance",
    "frame_id": "headerframeid frameid",
    "eph": "hacc eph horizontalaccuracy accuracy",
    "epv": "vacc epv verticalaccuracy",
    "east_variance": "positioncovariance0",
    "north_variance": "positioncovariance4",
    "up_variance": "positioncovariance8",
    "vel_east": "veleast",
    "vel_north": "velnorth",
    "vel_up": "velup",
    "speed_accuracy": "speedaccuracy",
    "baro_alt": "baroalt",
    "odom_x": "odomx",
    "odom_y": "odomy",
    "odom_z": "odomz",
    "true_lat": "truelat",
    "true_lon": "truelon truelong",
    "true_alt": "truealt",
}
"""The names of each role, best first, in lower case and with no punctuation or unit."""

UNIT_WORDS = {
    "s": "s sec secs second seconds",
    "ms": "ms msec millis millisecond milliseconds",
    "us": "us \u00b5s \u03bcs \ufffds usec micros microsecond microseconds",
    "ns": "ns nsec nanos nanosecond nanoseconds",
    "min": "min minutes",
    "deg": "deg degree degrees \u00b0 dd",
    "1e-7deg": "e7 dege7",
    "1e-6deg": "e6 dege6",
    "rad": "rad radian radians",
    "m": "m meter meters metre metres",
    "cm": "cm",
    "mm": "mm",
    "km": "km",
    "ft": "ft feet foot",
}
_UNIT_OF = {word: unit for unit, words in UNIT_WORDS.items() for word in words.split()}
_BRACKETS = re.compile(r"[(\[](?!\d+\])(.*?)[)\]]")
_WORDS = re.compile(r"%|[A-Z]?[a-z\d]+|[A-Z\d]+(?![a-z])")
_RECEIVER_WORDS = ("gps", "gnss")


class Name(NamedTuple):
    """A header cell, taken apart."""

    keys: tuple[str, ...]
    """The name as `NAMES` spells it: whole, then without prefixes such as `field.` and `GPS_`."""
    unit: str


def parse_name(text: str) -> Name:
    units = [_UNIT_OF.get(inside.strip().lower(), "") for inside in _BRACKETS.findall(text)]
    parts = [_WORDS.findall(part) for part in re.split("[./]", _BRACKETS.sub("", text))]
    parts = [[word.lower() for word in part] for part in parts]
    last = parts[-1]
    if len(last) > 1 and last[-1] in _UNIT_OF and last[-1] != "min":  # As in `lat_min`
        units.append(_UNIT_OF[last.pop()])
    keys = ["".join(word for part in parts[start:] for word in part) for start in range(len(parts))]
    keys += [keys[-1].removeprefix(word) for word in _RECEIVER_WORDS]
    if keys[-1] in ("timeus", "timems"):  # ArduPilot's names, after a change of case
        keys, units = ["time"], [keys[-1][-2:]]
    return Name(tuple(keys), next(filter(None, units), ""))


def _matches(names: list[Name], role: str) -> list[int]:
    """The columns that have the best name for a role. A prefix makes a name worse."""
    for prefixed in (False, True):
        for key in NAMES[role].split():
            found = [
                index
                for index, name in enumerate(names)
                if key in (name.keys if prefixed or key.startswith("header") else name.keys[:1])
            ]
            if found:
                return sorted(found, key=lambda index: not names[index].unit)
    return []


def _named(header: list[str], wanted: str) -> list[int]:
    return [at for at, name in enumerate(header) if name.casefold() == wanted.strip().casefold()]


def is_header(header: list[str], options: ReadOptions) -> bool:
    """Whether a row names both latitude and longitude."""
    names = [parse_name(text) for text in header]
    return all(
        _named(header, wanted) if wanted else _matches(names, role)
        for role, wanted in (("lat", options.lat_column), ("lon", options.lon_column))
    )


def find_columns(header: list[str], options: ReadOptions, notes: list[str]) -> dict[str, int]:
    """Give the index of each role that the header has."""
    names = [parse_name(text) for text in header]
    found = {role: indices for role in NAMES if (indices := _matches(names, role))}
    _apply_dialect(found, names)
    for role in COLUMN_ROLES:
        if wanted := getattr(options, f"{role}_column"):
            for other in _OUTRANKED.get(role, ()):
                found.pop(other, None)
            found[role] = _named(header, wanted)
            if not found[role] and wanted != NO_COLUMN:
                raise InputError(f"has no column {wanted!r}. It has: {', '.join(header)}")
        elif len(found.get(role, ())) > 1:
            listing = ", ".join(header[index] for index in found[role])
            notes.append(f"Read the first of {listing}. Choose another with --{role}-column.")
    return {role: indices[0] for role, indices in found.items() if indices}


_OUTRANKED = {
    "time": ("nanosec", "received", "utc", "week", "week_ms"),
    "status": ("fix_type",),
    "eph": ("east_variance",),
}
"""The roles that give way when the user names a column."""


def _apply_dialect(found: dict[str, list[int]], names: list[Name]) -> None:
    """Correct the names that some exporters use in a sense of their own."""
    keys = {key for name in names for key in name.keys}
    if "nsats" in keys and "status" in found:  # ArduPilot
        found["fix_type"] = found.pop("status")
        if "week" in found and "week_ms" not in found and "time" in found:
            found["week_ms"] = found["time"]
    else:
        found.pop("receiver", None)
    if "satellitesvisible" in keys:  # MAVLink, whose eph and epv are dilutions of precision
        found.pop("eph", None)
        found.pop("epv", None)
    if "time" not in found and (other := found.pop("received", None) or found.pop("date", None)):
        found["time"] = other
    if found.get("utc") == found.get("time"):
        found.pop("utc", None)
