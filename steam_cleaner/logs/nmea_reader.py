"""Reads NMEA 0183 sentences, also where they lie among comments or a receiver's binary messages."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from datetime import datetime, timezone
from math import nan
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pynmea2

from steam_cleaner.core.fix import STATUS_FIX, STATUS_NO_FIX
from steam_cleaner.logs import autopilot
from steam_cleaner.logs.columns import complete_times, to_fixes, unwrap
from steam_cleaner.logs.log import CUT_SHORT, Log, ReadOptions
from steam_cleaner.logs.text import ends_with_newline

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

_SENTENCE = re.compile(rb"\$[A-OQ-Z][A-Z](GGA|GNS|RMC|GLL|GST|ZDA),[ -#%-)+-~]*(\*[0-9A-Fa-f]{2})?")
Rows = list[tuple[float, ...]]


def read(path: Path, options: ReadOptions) -> Log:
    rows, notes = _read_sentences(path)
    counts = {kind: len(rows[kind]) for kind in POSITION_KINDS}
    if not any(counts.values()):
        return Log([], notes)
    kind = next(kind for kind in POSITION_KINDS if 2 * counts[kind] >= max(counts.values()))
    if kind != POSITION_KINDS[0]:
        notes.append(f"Positions are from {kind} sentences.")

    line, clock, lat, lon, alt, quality = np.array(rows[kind]).T
    status = quality.astype(int)
    time = _dated(line, clock, rows["date"]) if rows["date"] else unwrap(clock, DAY_S)
    eph = epv = None
    if rows["GST"]:
        table = np.array(rows["GST"])
        _, accuracy_clock, eph, epv = table[_same_epoch(line, clock, table)].T
        eph, epv = (np.where(accuracy_clock == clock, sigma, nan) for sigma in (eph, epv))
    time = complete_times(time, lat, lon, status, options, notes)
    return Log(to_fixes(time, lat, lon, alt=alt, status=status, eph=eph, epv=epv), notes)


def _read_sentences(path: Path) -> tuple[dict[str, Rows], list[str]]:
    """Give rows by kind. Each starts with the sentence's place in the file and its time of day."""
    with path.open("rb") as file:
        found = [match for line in file for match in _SENTENCE.finditer(line)]
    # Checksums are optional, but where the rest have one, a sentence with none has lost its end.
    checked = Counter(bool(match[2]) for match in found)
    rows: dict[str, Rows] = defaultdict(list)
    talkers: dict[str, str] = {}
    damaged = 0
    for place, match in enumerate(found):
        try:
            sentence = pynmea2.parse(match[0].decode(), check=checked[True] > checked[False])
            _add_rows(rows, talkers, place, sentence)
        except (ValueError, TypeError, AttributeError):
            damaged += 1
    notes = [f"{damaged} damaged sentences are left out."] if damaged else []
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - 3, 0))
        whole = file.read(1) == b"*" or ends_with_newline(path)
    return rows, notes if whole else [CUT_SHORT, *notes]


def _add_rows(rows: dict[str, Rows], talkers: dict[str, str], place: int, sentence: Any) -> None:
    kind, stamp = sentence.sentence_type, sentence.timestamp
    clock = nan
    if stamp:
        clock = stamp.hour * 3600 + stamp.minute * 60 + stamp.second + stamp.microsecond / 1e6
    if kind == "GST":
        north, east = sentence.std_dev_latitude or nan, sentence.std_dev_longitude or nan
        rows[kind].append(
            (place, clock, float(max(north, east)), float(sentence.std_dev_altitude or nan))
        )
        return
    # With no fix, a receiver's date may be its factory default.
    dated = sentence.year if kind == "ZDA" else kind == "RMC" and sentence.status == "A"
    if dated and stamp and (day := sentence.datestamp):
        midnight = datetime(day.year, day.month, day.day, tzinfo=timezone.utc).timestamp()
        rows["date"].append((place, clock, midnight))
    if kind == "ZDA":
        return
    # Some receivers give each epoch once per constellation.
    if not (rows[kind] and rows[kind][-1][1] == clock and talkers[kind] != sentence.talker):
        rows[kind].append((place, clock, *_position(kind, sentence)))
        talkers[kind] = sentence.talker


def _position(kind: str, sentence: Any) -> tuple[float, float, float, int]:
    if not (sentence.lat and sentence.lon):
        return nan, nan, nan, STATUS_NO_FIX
    if kind == "GGA":
        qualities = str(sentence.gps_qual)
    elif kind == "GNS":
        qualities = sentence.mode_indicator
    else:
        mode = sentence.mode_indicator if kind == "RMC" else sentence.faa_mode
        qualities = (mode or "A") if sentence.status == "A" else "N"
    status = max(STATUS_OF_QUALITY.get(quality, STATUS_NO_FIX) for quality in qualities or "N")
    alt = sentence.altitude if kind in POSITION_KINDS[:2] else None
    return sentence.latitude, sentence.longitude, nan if alt in (None, "") else float(alt), status


def _same_epoch(line: Floats, clock: Floats, others: Floats) -> Any:
    """For each fix, the row of `others` just before or just after it: the nearer in time."""
    after = np.minimum(np.searchsorted(others[:, 0], line), len(others) - 1)
    before = np.maximum(after - 1, 0)
    apart = [np.abs(others[rows, 1] - clock) for rows in (before, after)]
    return np.where(apart[0] < apart[1], before, after)


def _dated(line: Floats, clock: Floats, dates: Rows) -> Floats:
    table = np.array(dates)
    _, date_clock, midnight = table[_same_epoch(line, clock, table)].T
    return np.asarray(midnight + DAY_S * np.round((date_clock - clock) / DAY_S) + clock)
