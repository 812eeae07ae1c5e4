"""Reads the subtitles (`.srt`) that a DJI aircraft writes beside its video."""

import re
from calendar import timegm
from collections.abc import Iterator
from math import nan, pi
from pathlib import Path

import numpy as np

from steam_cleaner.logs import clocks, fix_types
from steam_cleaner.logs.columns import assemble
from steam_cleaner.logs.log import Log, ReadOptions
from steam_cleaner.logs.text import open_text

_NUMBER = r"(-?\d+(?:\.\d+)?)"
_CUE = re.compile(r"(\d+):(\d\d):(\d\d)[,.](\d{3}) *-->")
_BETWEEN = re.compile(r"\n\s*\n|\n(?=\d+ *\n[\d:,.]+ *-->)")
"""A blank line, or where that is lost, the next subtitle's number and cue."""
_DATE = re.compile(
    r"([12]\d{3})[-.](0?[1-9]|1[012])[-.](\d\d?) (\d\d?):(\d\d):(\d\d)(?:[,.](\d{3}))?"
)
_NAMED = re.compile(rf"latitude *: *{_NUMBER}\W+?longt?itude *: *{_NUMBER}[] ,]")
_LISTED = re.compile(rf"(?:GPS|RTK) ?\( *{_NUMBER}, *{_NUMBER}, *{_NUMBER}(M?) *\)")
"""Longitude, latitude and satellites, or on a Matrice latitude, longitude and a figure in M."""
_ALTITUDES = [
    re.compile(rf"\b{name} *:? *{_NUMBER}")
    for name in ("abs_alt", "altitude", "BAROMETER", "Hb", "H", "rel_alt")
]
"""Each model's name for it, best first."""


def read(path: Path, options: ReadOptions) -> Log:
    with open_text(path) as file:
        text = re.sub(r"\r{1,2}\n|\r", "\n", file.read())
    rows = list(_rows(text))
    elapsed, date, lat, lon, alt, satellites = np.array(rows, float).reshape(-1, 6).T
    placed = np.isfinite(lat)
    if not placed.any():
        return Log([], ["Its subtitles give no position."])
    notes = []
    if not placed.all():
        notes.append(
            f"{(~placed).sum()} subtitles give no position, or are damaged or cut short, and count "
            f"as no fix. The first is number {placed.argmin() + 1} in the file."
        )
    # Read as degrees, such a place would be far out in the Gulf of Guinea.
    if 0 < np.abs(lat[placed]).max() < pi / 2 and np.abs(lon[placed]).max() < pi:
        notes.append("Assumed that positions are in radians, as some Mavic Air 2 write them.")
        lat, lon = np.degrees(lat), np.degrees(lon)

    # In slow motion or a time lapse the video's clock is not real time, so a fine date is better.
    fine = (date % 1 > 0).any() or not np.isfinite(elapsed).any()
    time = date if fine else clocks.anchored(elapsed, date)
    if np.isfinite(date).any():
        notes.append(clocks.LOCAL_TIME)
    status = fix_types.status_of(np.where(placed, fix_types.FIX_3D, fix_types.NO_FIX))
    time = clocks.complete_times(time, lat, lon, status, options, notes)
    return assemble(
        notes, time=time, lat=lat, lon=lon, alt=alt, status=status, satellites=satellites
    )


def _rows(text: str) -> Iterator[tuple[float, ...]]:
    for block in _BETWEEN.split(text.strip()):
        elapsed = date = nan
        if cue := _CUE.search(block):
            hours, minutes, seconds, milliseconds = map(int, cue.groups())
            elapsed = hours * clocks.HOUR_S + minutes * 60 + seconds + milliseconds / 1000
        if stamp := _DATE.search(block):
            *whole, milliseconds = map(int, stamp.groups("0"))
            date = timegm(tuple(whole)) + milliseconds / 1000
        alt = next((float(found[1]) for name in _ALTITUDES if (found := name.search(block))), nan)
        lat, lon, satellites = _position(block)
        yield elapsed, date, lat, lon, alt, satellites


def _position(block: str) -> tuple[float, float, float]:
    if named := _NAMED.search(block):
        return float(named[1]), float(named[2]), nan
    if not (listed := _LISTED.search(block)):
        return nan, nan, nan
    first, second, third = map(float, listed.groups()[:3])
    return (first, second, nan) if listed[4] or abs(second) > 90 else (second, first, third)
