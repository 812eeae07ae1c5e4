"""Reads the track points of a GPX file."""

import re
from datetime import datetime, timezone
from math import nan
from pathlib import Path

import gpxpy
import numpy as np

from steam_cleaner.core.fix import STATUS_FIX, STATUS_NO_FIX
from steam_cleaner.logs.autopilot import STATUS_SBAS_FIX
from steam_cleaner.logs.columns import complete_times, to_fixes
from steam_cleaner.logs.log import CUT_SHORT, Log, ReadOptions
from steam_cleaner.logs.text import open_text

STATUS_OF_FIX = {"none": STATUS_NO_FIX, "dgps": STATUS_SBAS_FIX}


def read(path: Path, options: ReadOptions) -> Log:
    with open_text(path) as file:
        # The declaration names an encoding that the text no longer has.
        text = re.sub(r"\A\s*(<\?xml.*?\?>)?", "", file.read())
    notes = []
    end = text.rfind("</gpx>")
    if end < 0 and (last_point := text.rfind("</trkpt>")) >= 0:
        text = text[:last_point] + "</trkpt></trkseg></trk></gpx>"
        notes.append(CUT_SHORT)
    gpx = gpxpy.parse(text)

    tracks = [[point for part in track.segments for point in part.points] for track in gpx.tracks]
    points = [point for track in tracks for point in track]
    if not points:
        planned = ["Routes and waypoints are not read."] if gpx.routes or gpx.waypoints else []
        return Log([], notes + planned)
    if (track_count := sum(map(bool, tracks))) > 1:
        notes.append(f"Its {track_count} tracks are read as one, in order.")
    rows = [(_seconds(p.time), p.latitude, p.longitude, p.elevation) for p in points]
    time, lat, lon, alt = np.array(rows, float).T
    status = np.array([STATUS_OF_FIX.get(p.type_of_gpx_fix or "", STATUS_FIX) for p in points])
    time = complete_times(time, lat, lon, status, options, notes)
    return Log(to_fixes(time, lat, lon, alt=alt, status=status), notes)


def _seconds(time: datetime | None) -> float:
    """GPX times are UTC unless they say otherwise."""
    if time is None:
        return nan
    return (time if time.tzinfo else time.replace(tzinfo=timezone.utc)).timestamp()
