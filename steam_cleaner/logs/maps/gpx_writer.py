"""Writes the clean track as GPX. A rejected fix is left out, and ends its segment."""

from collections.abc import Sequence
from math import isfinite
from pathlib import Path

from gpxpy.gpx import GPX, GPXTrack, GPXTrackPoint, GPXTrackSegment

from steam_cleaner.core.fix import Result
from steam_cleaner.logs.columns import clock_of
from steam_cleaner.logs.log import EARLIEST_UTC_S, Log
from steam_cleaner.logs.maps.tracks import date_of, segments, title_of


def write(path: Path, log: Log, results: Sequence[Result]) -> list[str]:
    times, track = clock_of(log.fixes).tolist(), GPXTrack(title_of(log))
    for run in segments([result.fix for result in results]):
        track.segments.append(GPXTrackSegment([_point(times[at], results[at]) for at in run]))
    gpx = GPX()
    gpx.creator = "steam_cleaner"
    gpx.tracks.append(track)
    path.write_text(gpx.to_xml(prettyprint=False), encoding="utf-8")
    return ["The log has no date, so GPX times count from 1970."] * (max(times) <= EARLIEST_UTC_S)


def _point(time_s: float, result: Result) -> GPXTrackPoint:
    fix = result.fix
    alt = fix.alt if isfinite(fix.alt) else None
    point = GPXTrackPoint(fix.lat, fix.lon, alt, date_of(time_s))
    if result.reason:
        point.type, point.comment = result.action, result.reason
    return point
