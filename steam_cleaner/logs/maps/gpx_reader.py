"""Reads the track points of a GPX file."""

import re
from datetime import datetime, timezone
from math import nan
from pathlib import Path

import gpxpy
import numpy as np
from gpxpy.gpx import GPXException, GPXTrackPoint

from steam_cleaner.logs import aids, fix_types
from steam_cleaner.logs.clocks import complete_times
from steam_cleaner.logs.columns import assemble
from steam_cleaner.logs.damage import Damage
from steam_cleaner.logs.log import Log, ReadOptions
from steam_cleaner.logs.text import open_text

FIX_TYPE_OF = {
    "none": fix_types.NO_FIX,
    "2d": fix_types.FIX_2D,
    "3d": fix_types.FIX_3D,
    "pps": fix_types.FIX_3D,
    "dgps": fix_types.DIFFERENTIAL,
}
"""All that GPX allows. Loggers write others too, such as `rtk`, which count as fixes."""
FIELDS = ("latitude", "longitude", "elevation", "geoid_height", "satellites", "speed", "course")

_FIX = re.compile(r"<fix>\s*([^<]*?)\s*</fix>")
_POINT = re.compile(r"<trkpt\s[^<>]*/>|<trkpt\s(?:(?!<trkpt\s).)*?</trkpt>", re.DOTALL)
_EXTENSIONS = re.compile(r"<extensions>.*</extensions>", re.DOTALL)
_SOUND_TEXT = re.compile(r"[^\0-\x08\x0e-\x1f]*")


def read(path: Path, options: ReadOptions) -> Log:
    with open_text(path) as file:
        # The declaration names an encoding that the text no longer has.
        text = re.sub(r"\A\s*(<\?xml.*?\?>)?", "", file.read())
    text = _FIX.sub(_known_fix, text)
    try:
        points, notes = _whole(text)
    except GPXException:
        points, notes = _point_by_point(text)
        if not points:
            raise
    if not points:
        return Log([], notes)

    rows = [(_seconds(item.time), *(getattr(item, name) for name in FIELDS)) for item in points]
    time, lat, lon, alt, separation, satellites, speed, course = np.array(rows, float).T
    fix_type = np.array([FIX_TYPE_OF.get(item.type_of_gpx_fix or "", nan) for item in points])
    status = fix_types.status_of(np.nan_to_num(fix_type, nan=fix_types.FIX_3D))
    log = assemble(
        notes,
        time=complete_times(time, lat, lon, status, options, notes),
        lat=lat,
        lon=lon,
        alt=alt,
        status=status,
        fix_type=fix_type,
        satellites=satellites,
        separation=separation,
    )
    log.aids += aids.velocity_of(log, "speed, course", *aids.east_and_north(speed, course))
    return log


def _known_fix(found: re.Match[str]) -> str:
    """The library refuses the whole file for one value that the standard does not have."""
    return f"<fix>{found[1].lower()}</fix>" if found[1].lower() in FIX_TYPE_OF else ""


def _whole(text: str) -> tuple[list[GPXTrackPoint], list[str]]:
    gpx = gpxpy.parse(text)
    tracks = [[point for part in track.segments for point in part.points] for track in gpx.tracks]
    count, notes = sum(map(bool, tracks)), []
    if count > 1:
        notes.append(f"Its {count} tracks are read as one, in order.")
    if not count and (gpx.routes or gpx.waypoints):
        notes.append("Routes and waypoints are not read.")
    return [point for track in tracks for point in track], notes


def _point_by_point(text: str) -> tuple[list[GPXTrackPoint], list[str]]:
    """Read what can be read of a file that is not sound XML."""
    points, damage = [], Damage(unit="character")
    version = "1.1" if "<speed>" not in text else "1.0"
    end = 0
    for found in _POINT.finditer(text):
        between = text[end : found.start()]
        if "trkpt" in between or not _SOUND_TEXT.fullmatch(between):
            damage.add(end, found.start())
        point, end = _EXTENSIONS.sub("", found[0]), found.end()
        try:
            points += _whole(f'<gpx version="{version}"><trk><trkseg>{point}</trkseg></trk></gpx>')[
                0
            ]
        except GPXException:
            damage.add(*found.span())
    if "</gpx>" not in text[end:] or "trkpt" in text[end:]:
        damage.add(end, len(text))
    return points, damage.notes(len(text)) or ["It is not sound XML, so only its points were read."]


def _seconds(time: datetime | None) -> float:
    """GPX times are UTC unless they say otherwise."""
    if time is None:
        return nan
    return (time if time.tzinfo else time.replace(tzinfo=timezone.utc)).timestamp()
