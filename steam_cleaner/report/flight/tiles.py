"""Where the map behind the track comes from, once the reader asks for it."""

import re
from typing import NamedTuple

from steam_cleaner.core.errors import InputError

_ADDRESS = re.compile(r"(https?://[\w.-]+(?::\d+)?)/\S*", re.ASCII)
_DEEPEST_ZOOM = 19


class MapTiles(NamedTuple):
    address: str
    origin: str
    credit: str
    deepest_zoom: int

    @staticmethod
    def of(address: str) -> "MapTiles":
        """Take an address with `{z}`, `{x}` and `{y}` in it, or an empty one for the default."""
        if not address:
            return DEFAULT
        match = _ADDRESS.fullmatch(address)
        if not (match and all(f"{{{name}}}" in address for name in "zxy")):
            example = "https://host/{z}/{x}/{y}.png"
            raise InputError(f"the map tiles' address must be like {example}, not {address!r}")
        return MapTiles(address, match[1], f"Map from {match[1]}", _DEEPEST_ZOOM)


# OpenStreetMap's own server refuses a page that is opened from a file, which sends no referrer.
DEFAULT = MapTiles(
    "https://tile.opentopomap.org/{z}/{x}/{y}.png",
    "https://tile.opentopomap.org",
    "Map © OpenStreetMap contributors, SRTM and OpenTopoMap (CC BY-SA)",
    17,
)
