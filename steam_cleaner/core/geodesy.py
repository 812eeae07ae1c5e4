"""Degrees to local metres and back. A horizontal position is a complex number, east + 1j*north."""

from math import atan2, cos, degrees, hypot, pi, sin, sqrt
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

SEMI_MAJOR_AXIS_M = 6_378_137.0
ECCENTRICITY_SQUARED = 6.69437999014e-3
RADIANS_PER_DEGREE = pi / 180


def _radii(sin_lat: Any) -> tuple[Any, Any]:
    """Return the WGS 84 radii of curvature in metres: east-west, then north-south."""
    flattening = 1 - ECCENTRICITY_SQUARED * sin_lat**2
    east = SEMI_MAJOR_AXIS_M / flattening**0.5
    return east, east * (1 - ECCENTRICITY_SQUARED) / flattening


class Frame:
    """A stereographic plane round an origin, which works at the poles and across 180 degrees."""

    def __init__(self, lat: float, lon: float) -> None:
        self._lon = lon
        self._sin_lat = sin(lat * RADIANS_PER_DEGREE)
        self._cos_lat = cos(lat * RADIANS_PER_DEGREE)
        self._east_radius_m, self._north_radius_m = _radii(self._sin_lat)

    def project(self, lat: float, lon: float) -> complex:
        lat *= RADIANS_PER_DEGREE
        turn = (lon - self._lon) * RADIANS_PER_DEGREE
        sin_lat, cos_lat = sin(lat), cos(lat)
        inward = cos_lat * cos(turn)
        closeness = 1 + sin_lat * self._sin_lat + inward * self._cos_lat
        stretch = 2 / closeness if closeness > 1e-9 else 2e9  # the antipode is at infinity
        return complex(
            stretch * self._east_radius_m * cos_lat * sin(turn),
            stretch * self._north_radius_m * (sin_lat * self._cos_lat - inward * self._sin_lat),
        )

    def unproject(self, position: complex) -> tuple[float, float]:
        east, north = position.real / self._east_radius_m, position.imag / self._north_radius_m
        up = 1 - (east * east + north * north) / 4
        inward = up * self._cos_lat - north * self._sin_lat
        lat = degrees(atan2(up * self._sin_lat + north * self._cos_lat, hypot(inward, east)))
        lon = self._lon + degrees(atan2(east, inward))
        return lat, lon if -180 <= lon <= 180 else (lon + 180) % 360 - 180

    def east_at(self, lat: float, lon: float) -> complex:
        """Return the unit vector that points east at a place, which turns as meridians converge."""
        turn = (lon - self._lon) * RADIANS_PER_DEGREE
        sin_lat, cos_lat = sin(lat * RADIANS_PER_DEGREE), cos(lat * RADIANS_PER_DEGREE)
        east = cos_lat * self._cos_lat + (1 + sin_lat * self._sin_lat) * cos(turn)
        north = (sin_lat + self._sin_lat) * sin(turn)
        length = sqrt(east * east + north * north)
        return complex(east, north) / length if length else 1


def _metres_per_degree(lat: ArrayLike) -> tuple[Any, Any]:
    angle = np.radians(lat)
    east, north = _radii(np.sin(angle))
    return east * np.cos(angle) * RADIANS_PER_DEGREE, north * RADIANS_PER_DEGREE


def to_metres(
    lat: ArrayLike, lon: ArrayLike, origin_lat: ArrayLike, origin_lon: ArrayLike
) -> NDArray[np.complex128]:
    """Return offsets from nearby origins, linear in degrees. The arguments broadcast."""
    east, north = _metres_per_degree(origin_lat)
    turn = np.subtract(lon, origin_lon)
    turn = turn - 360 * np.round(turn / 360)
    return np.asarray(turn * east + 1j * (np.subtract(lat, origin_lat) * north))


def to_degrees(
    offset: ArrayLike, origin_lat: ArrayLike, origin_lon: ArrayLike
) -> tuple[NDArray[np.floating], NDArray[np.floating]]:
    """Return `(lat, lon)`: the inverse of `to_metres`."""
    east, north = _metres_per_degree(origin_lat)
    metres = np.asarray(offset)
    lon = np.add(origin_lon, metres.real / east)
    return np.add(origin_lat, metres.imag / north), lon - 360 * np.round(lon / 360)
