"""Which column of a CSV file holds what, and in which unit, going by the header."""

import re
import unicodedata
from typing import NamedTuple

from steam_cleaner.core.errors import InputError
from steam_cleaner.logs.log import COLUMN_ROLES, LEAVE_OUT, ReadOptions
from steam_cleaner.logs.tables.dialects import DIALECTS, PLAIN, Dialect
from steam_cleaner.logs.text import shared_start

NAMES = {
    "lat": "lat latitude",
    "lon": "lon long lng longitude",
    "lat_side": "ns latdir latref latituderef latitudedirection latitudehemisphere",
    "lon_side": "ew londir lonref longituderef longitudedirection longitudehemisphere",
    "alt": "alt altitude altitudemsl altmsl altitudeabovesealevel ele elevation height",
    "time": "headerstamp headerstampsec stamp time t timestamp flytime elapsed elapsedtime"
    " datetime utc utctime timeutc lcltime seconds",
    "nanosec": "headerstampnanosec headerstampnsec",
    "date": "date utcdate lcldate",
    "received": "%time",
    "utc": "timeutc",
    "week": "gwk week",
    "week_ms": "gms",
    "satellites": "satellites sats nsats numsats numsv satellitesused satellitesvisible",
    "status": "statusstatus status",
    "fix_type": "fixtype",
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
"""The plain names of each role, best first, in lower case and with no punctuation or unit."""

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
    "m/s": "m/s mps",
    "cm/s": "cm/s",
    "ft/s": "ft/s f/s fps",
    "km/h": "km/h kmh kph",
    "mph": "mph",
    "kt": "kt kts kn knots",
}
_UNIT_OF = {word: unit for unit, words in UNIT_WORDS.items() for word in words.split()}
_BRACKETS = re.compile(r"[(\[](?!\d+\])(.*?)[)\]]")
_WORDS = re.compile(r"%|[A-Z]?[a-z\d]+|[A-Z\d]+(?![a-z])")
_RECEIVER_WORDS = ("gps", "gnss")


_OUTRANKED = {
    "time": ("nanosec", "received", "utc", "week", "week_ms", "dated_by"),
    "status": ("fix_type",),
    "eph": ("east_variance",),
    "alt": ("ellipsoid",),
}
"""The roles that give way when the user names a column."""


class Name(NamedTuple):
    """A header cell, taken apart."""

    groups: list[str]
    """What comes before its last dot or slash, such as `field` and `header`."""
    last: str
    """The rest, in lower case and with no punctuation or unit."""
    unit: str
    spellings: list[str]
    """It whole, and then with fewer and fewer groups, with only brackets taken for a unit."""


class Layout(NamedTuple):
    dialect: Dialect
    columns: dict[str, int]
    """The index of each role that the header has."""
    units: dict[str, str]
    """Each role's unit, in the spelling of `UNITS`. Empty where it is not known."""


def _unit_in(text: str) -> str:
    return _UNIT_OF.get(text.strip().lower(), "")


def parse_name(text: str) -> Name:
    text = unicodedata.normalize("NFKC", text)
    units = list(map(_unit_in, _BRACKETS.findall(text)))
    parts = [_WORDS.findall(part) for part in re.split("[./]", _BRACKETS.sub("", text))]
    *groups, whole = joined = ["".join(part).lower() for part in parts]
    last = whole
    if len(parts[-1]) > 1 and (unit := _unit_in(parts[-1][-1])) not in ("", "min"):  # `lat_min`
        last = "".join(parts[-1][:-1]).lower()
        units.append(unit)
    if whole in ("timeus", "timems"):  # ArduPilot's names, after a change of case
        last, units = "time", [whole[-2:]]
    spellings = ["".join(joined[start:]) for start in range(len(joined))]
    return Name(groups, last, next(filter(None, units), ""), spellings)


def _plain(names: list[Name], role: str, home: list[str] | None) -> list[int]:
    """The columns that have the best plain name for a role.

    A column in a group counts only if that is `home`, the latitude's, or the receiver's. That
    keeps out the likes of `battery.status`. With no `home`, any group counts.
    """

    def keys(name: Name) -> set[str]:
        shared = shared_start(name.groups, name.groups if home is None else home)
        found = {"".join([*name.groups[start:], name.last]) for start in range(shared + 1)}
        return found | {key.removeprefix(word) for key in found for word in _RECEIVER_WORDS}

    candidates = list(map(keys, names))
    matches = [
        (
            name.groups != (home or []),
            key not in (name.last, "".join(name.groups) + name.last),
            rank,
            at,
        )
        for rank, key in enumerate(NAMES[role].split())
        for at, name in enumerate(names)
        if key in candidates[at]
    ]
    if role == "time":  # A message's stamp is better than the time at which it was recorded.
        matches = [match for match in matches if "header" in names[match[-1]].groups] or matches
    best = [match[-1] for match in matches if match[:-1] == min(matches)[:-1]]
    return sorted(best, key=lambda at: not names[at].unit)


def _spelled(names: list[Name], wanted: str) -> list[int]:
    """The columns that have one of a dialect's names, in any group."""
    spelling = parse_name(wanted).spellings[0]
    return [at for at, name in enumerate(names) if spelling in name.spellings]


def _dialect(names: list[Name], options: ReadOptions) -> Dialect:
    spellings = {spelling for name in names for spelling in name.spellings}
    for dialect in DIALECTS:
        marks = {parse_name(mark).spellings[0] for mark in dialect.marks.split()}
        # Where latitude has a column of its own, no other column holds both coordinates.
        joined = "lat" in dialect.columns and dialect.columns["lat"] == dialect.columns["lon"]
        if joined and _plain(names, "lat", None):
            continue
        if marks <= spellings and dialect.receiver in (None, options.receiver or 0):
            return dialect
    return PLAIN


def _named(header: list[str], wanted: str) -> list[int]:
    return [at for at, name in enumerate(header) if name.casefold() == wanted.strip().casefold()]


class _Finder:
    """Finds the columns of one header."""

    def __init__(self, header: list[str], options: ReadOptions) -> None:
        self.header, self.options = header, options
        self.names = list(map(parse_name, header))
        self.dialect = _dialect(self.names, options)
        self.units: dict[str, str] = {}
        self._lat: list[int] = []
        self._lat = self.find("lat")

    def find(self, role: str) -> list[int]:
        """The user's choice for a role, or else the usual one."""
        wanted = getattr(self.options, f"{role}_column", "")
        return _named(self.header, wanted) if wanted else self.usual(role)

    def usual(self, role: str) -> list[int]:
        if role not in self.dialect.columns:
            home = self.names[self._lat[0]].groups if self._lat and role != "lat" else None
            found = _plain(self.names, role, home)
            return found or (_plain(self.names, role, None) if role == "lon" else [])
        for choice in self.dialect.columns[role].split():
            name, _, unit = choice.partition(":")
            if found := _spelled(self.names, name):
                self.units[role] = unit
                return sorted(found, key=lambda at: abs(at - sum(self._lat[:1])))
        return []


def is_header(header: list[str], options: ReadOptions) -> bool:
    """Whether a row names both latitude and longitude."""
    finder = _Finder(header, options)
    return bool(finder.find("lat") and finder.find("lon"))


def find_layout(
    header: list[str], unit_row: list[str], options: ReadOptions, notes: list[str]
) -> Layout:
    finder = _Finder(header, options)
    dialect = finder.dialect
    found = {role: finder.usual(role) for role in {*NAMES, *dialect.columns}}
    found["time"] = found["time"] or found.pop("received") or found.pop("date")
    found["baro_alt"] = [at for at in found["baro_alt"] if at not in found["alt"][:1]]
    if found["utc"] == found["time"]:
        del found["utc"]
    for role in COLUMN_ROLES:
        if wanted := getattr(options, f"{role}_column"):
            _override(found, finder, role, wanted)
        elif len(found[role]) > 1 and role not in dialect.columns:
            listing = ", ".join(header[index] for index in found[role])
            notes.append(f"Read the first of {listing}. Choose another with --{role}-column.")
    columns = {role: indices[0] for role, indices in sorted(found.items()) if indices}
    units = {
        role: finder.names[at].unit
        or _unit_in(unit_row[at].strip("()[]"))
        or finder.units.get(role, "")
        for role, at in columns.items()
    }
    shift = bool(dialect.header_tag)
    return Layout(dialect, {role: at - shift for role, at in columns.items()}, units)


def _override(found: dict[str, list[int]], finder: _Finder, role: str, wanted: str) -> None:
    named = finder.find(role)
    if not named and wanted != LEAVE_OUT:
        raise InputError(f"has no column {wanted!r}. It has: {', '.join(finder.header)}")
    if role == "status" and named and named == found["fix_type"]:
        return  # It is still a fix type, and no NavSatStatus.
    if named[:1] != found[role][:1]:
        finder.units.pop(role, None)
    found |= {other: [] for other in _OUTRANKED.get(role, ())} | {role: named}
