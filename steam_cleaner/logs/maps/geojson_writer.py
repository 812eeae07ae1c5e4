"""Writes the raw track, the clean track and the episodes as GeoJSON."""

import json
from collections.abc import Iterable, Sequence
from math import isfinite
from pathlib import Path
from typing import Any

from steam_cleaner.core.fix import Result
from steam_cleaner.logs.log import Log
from steam_cleaner.logs.maps.tracks import Span, Track, coordinates, title_of, tracks


def write(path: Path, log: Log, results: Sequence[Result], episodes: Iterable[Span]) -> list[str]:
    features = list(map(_feature, tracks(log, results, episodes)))
    collection = {"type": "FeatureCollection", "name": title_of(log), "features": features}
    path.write_text(json.dumps(collection, allow_nan=False, separators=(",", ":")), "ascii")
    return []


def _feature(track: Track) -> dict[str, Any]:
    lines = list(map(coordinates, track.lines))
    properties = {
        name: value
        for name, value in track.properties.items()
        if isinstance(value, str) or isfinite(value)
    }
    return {
        "type": "Feature",
        "properties": {"kind": track.kind, **properties},
        "geometry": {"type": "MultiLineString", "coordinates": lines} if lines else None,
    }
