"""Writes the clean track as GPX. A rejected fix is left out, and ends its segment."""

from collections.abc import Iterable
from datetime import datetime, timedelta, timezone
from itertools import groupby
from math import isfinite
from pathlib import Path

from gpxpy.gpx import GPX, GPXTrack, GPXTrackPoint, GPXTrackSegment

from steam_cleaner.core.fix import STATUS_NO_FIX, Result
from steam_cleaner.logs.columns import clock_of
from steam_cleaner.logs.formats import stem_of
from steam_cleaner.logs.log import EARLIEST_UTC_S, Log

EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)


def write(path: Path, log: Log, results: Iterable[Result]) -> list[str]:
    times = clock_of(log.fixes)
    track = GPXTrack("".join(filter(str.isprintable, stem_of(log.path))))
    rows = zip(times.tolist(), results, strict=True)
    for usable, run in groupby(rows, key=lambda row: _has_position(row[1])):
        if usable:
            track.segments.append(GPXTrackSegment([_point(*row) for row in run]))
    gpx = GPX()
    gpx.creator = "steam_cleaner"
    gpx.tracks.append(track)
    path.write_text(gpx.to_xml(prettyprint=False), encoding="utf-8")
    return (
        []
        if times.max() > EARLIEST_UTC_S
        else ["The log has no date, so GPX times count from 1970."]
    )


def _has_position(result: Result) -> bool:
    fix = result.fix
    return fix.status != STATUS_NO_FIX and abs(fix.lat) <= 90 and abs(fix.lon) <= 180


def _point(time_s: float, result: Result) -> GPXTrackPoint:
    fix = result.fix
    alt = fix.alt if isfinite(fix.alt) else None
    point = GPXTrackPoint(fix.lat, fix.lon, alt, EPOCH + timedelta(seconds=time_s))
    if result.reason:
        point.type, point.comment = result.action, result.reason
    return point
