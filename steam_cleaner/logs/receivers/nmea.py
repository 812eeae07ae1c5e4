"""Reads NMEA 0183 sentences, also where they lie among comments or a receiver's binary messages."""

from __future__ import annotations

import re
from collections import defaultdict
from datetime import datetime, timezone
from functools import cache
from math import nan
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pynmea2

from steam_cleaner.core.fix import STATUS_FIX, STATUS_NO_FIX
from steam_cleaner.logs import autopilot
from steam_cleaner.logs.columns import complete_times, to_fixes, unwrap
from steam_cleaner.logs.log import CUT_SHORT, Log, ReadOptions

if TYPE_CHECKING:
    from steam_cleaner.logs.log import Floats

POSITION_KINDS = ("GGA", "GNS", "RMC", "GLL")
"""Best first. Only the first two have an altitude."""
DAY_S = 86_400
STATUS_OF_QUALITY = {
    **dict.fromkeys("138AP", STATUS_FIX),
    **dict.fromkeys("29D", autopilot.STATUS_SBAS_FIX),
    **dict.fromkeys("45FR", autopilot.STATUS_GBAS_FIX),
}
"""GGA's digits and the others' letters. Dead reckoning and manual input are no fix."""

_SENTENCE = re.compile(rb"\$[A-OQ-Z][A-Z](?:GGA|GNS|RMC|GLL|GST|ZDA),[ -#%-)+-~]*(?:\*\w\w)?")
_CHECKSUM_AT = -3


class Sentences(NamedTuple):
    """All the sound sentences of one kind. Whole columns convert far faster than single fields."""

    kind: str
    places: list[int]
    """Where each comes among the sentences of every kind."""
    rows: list[list[str]]

    def text(self, name: str) -> list[str]:
        at = getattr(pynmea2, self.kind).name_to_idx.get(name)
        return [row[at] if at is not None and at < len(row) else "" for row in self.rows]

    def numbers(self, name: str) -> Floats:
        return np.array(list(map(_number, self.text(name))))

    def clock(self) -> Floats:
        """Seconds since midnight, from hhmmss."""
        hours_minutes, seconds = np.divmod(self.numbers("timestamp"), 100)
        hours, minutes = np.divmod(hours_minutes, 100)
        return np.asarray(np.round(hours * 3600 + minutes * 60 + seconds, 6))

    def degrees(self, name: str) -> Floats:
        """Signed degrees, from dddmm.mmm and a hemisphere."""
        degrees, minutes = np.divmod(self.numbers(name), 100)
        negative = np.isin(self.text(f"{name}_dir"), ("S", "W"))
        return np.asarray(np.where(negative, -1, 1) * (degrees + minutes / 60))


def _number(text: str) -> float:
    try:
        return float(text or nan)
    except ValueError:  # One damaged sentence in 256 has the right checksum.
        return nan


def read(path: Path, options: ReadOptions) -> Log:
    kinds, notes = _read_sentences(path)
    counts = {kind: len(kinds[kind].rows) for kind in POSITION_KINDS if kind in kinds}
    if not counts:
        return Log([], notes)
    fixes = kinds[next(kind for kind in counts if 2 * counts[kind] >= max(counts.values()))]
    if fixes.kind != POSITION_KINDS[0]:
        notes.append(f"Positions are from {fixes.kind} sentences.")

    places, clock = np.array(fixes.places), fixes.clock()
    lat, lon = fixes.degrees("lat"), fixes.degrees("lon")
    status = np.where(np.isfinite(lat + lon), _status(fixes), STATUS_NO_FIX)
    time = complete_times(_dated(places, clock, kinds), lat, lon, status, options, notes)
    eph, epv = _accuracy(places, clock, kinds["GST"]) if "GST" in kinds else (None, None)
    alt = fixes.numbers("altitude")
    return Log(to_fixes(time, lat, lon, alt=alt, status=status, eph=eph, epv=epv), notes)


def _read_sentences(path: Path) -> tuple[dict[str, Sentences], list[str]]:
    found, line = [], b""
    with path.open("rb") as file:
        for line in file:
            found += _SENTENCE.findall(line)
    # Checksums are optional, but where the rest have one, a sentence with none has lost its end.
    checked = 2 * sum(text[_CHECKSUM_AT] == ord("*") for text in found) > len(found)
    notes = []
    if not line.endswith((b"\n", b"\r")) and line[_CHECKSUM_AT:][:1] != b"*":
        notes.append(CUT_SHORT)
        if found and line.endswith(found[-1]):
            found.pop()

    kinds: dict[str, Sentences] = {}
    latest: dict[str, tuple[str, str]] = defaultdict(lambda: ("", ""))
    damaged = 0
    for place, text in enumerate(found):
        try:
            sentence = pynmea2.parse(text.decode(), check=checked)
        except pynmea2.ParseError:
            damaged += 1
            continue
        kind, talker, row = sentence.sentence_type, sentence.talker, sentence.data
        if kind not in kinds:
            kinds[kind] = Sentences(kind, [], [])
        # Some receivers give each epoch once per constellation.
        if row[0] != latest[kind][0] or talker == latest[kind][1] or not row[0]:
            kinds[kind].places.append(place)
            kinds[kind].rows.append(row)
            latest[kind] = row[0], talker
    if damaged:
        notes.append(f"{damaged} damaged sentences are left out.")
    return kinds, notes


def _status(fixes: Sentences) -> list[int]:
    qualities = fixes.text({"GGA": "gps_qual", "GLL": "faa_mode"}.get(fixes.kind, "mode_indicator"))
    if fixes.kind in ("RMC", "GLL"):
        flags = zip(qualities, fixes.text("status"), strict=True)
        qualities = [(mode or "A") if flag == "A" else "N" for mode, flag in flags]
    status_of = {
        letters: max(STATUS_OF_QUALITY.get(letter, STATUS_NO_FIX) for letter in letters or "N")
        for letters in set(qualities)
    }
    return [status_of[letters] for letters in qualities]


def _same_epoch(places: Any, clock: Floats, other_places: Any, other_clock: Floats) -> Any:
    """For each fix, the other sentence just before or just after it: the nearer in time."""
    after = np.minimum(np.searchsorted(other_places, places), len(other_places) - 1)
    before = np.maximum(after - 1, 0)
    apart = [np.abs(other_clock[rows] - clock) for rows in (before, after)]
    return np.where(apart[0] < apart[1], before, after)


def _accuracy(places: Any, clock: Floats, errors: Sentences) -> tuple[Floats, Floats]:
    error_clock = errors.clock()
    rows = _same_epoch(places, clock, errors.places, error_clock)
    horizontal = np.maximum(errors.numbers("std_dev_latitude"), errors.numbers("std_dev_longitude"))
    sigmas = np.array([horizontal, errors.numbers("std_dev_altitude")])[:, rows]
    eph, epv = autopilot.stated(np.where(error_clock[rows] == clock, sigmas, nan))
    return eph, epv


def _dated(places: Any, clock: Floats, kinds: dict[str, Sentences]) -> Floats:
    """Add the date from RMC or ZDA. With no fix, a receiver's date may be its factory default."""
    if source := kinds.get("RMC"):
        flags = zip(source.text("datestamp"), source.text("status"), strict=True)
        dates = [date if flag == "A" else "" for date, flag in flags]
    elif source := kinds.get("ZDA"):
        parts = zip(*map(source.text, ("day", "month", "year")), strict=True)
        dates = [day + month + year[2:] for day, month, year in parts]
    else:
        return unwrap(clock, DAY_S)
    midnight, date_clock = np.array(list(map(_midnight, dates))), source.clock()
    known = np.flatnonzero(np.isfinite(midnight + date_clock))
    if len(known) == 0:
        return unwrap(clock, DAY_S)
    rows = known[_same_epoch(places, clock, np.array(source.places)[known], date_clock[known])]
    return np.asarray(midnight[rows] + DAY_S * np.round((date_clock[rows] - clock) / DAY_S) + clock)


@cache
def _midnight(ddmmyy: str) -> float:
    try:
        return datetime.strptime(ddmmyy, "%d%m%y").replace(tzinfo=timezone.utc).timestamp()
    except ValueError:
        return nan
