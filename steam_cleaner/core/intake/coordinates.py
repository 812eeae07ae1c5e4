"""What the digits of recent fixes show: how coarse they are, and which of them have gone stale."""

from collections import deque
from math import cos, nan, radians
from operator import sub
from typing import NamedTuple

from steam_cleaner.core.fix import Fix

COARSEST_STEP_M = 11.2
"""That of four decimals of a degree."""

_RECENT = 24  # fixes
_SHARE_MEMORY = 1 / 32
OWN_ROUNDING_M = 3.3e-4  # any smaller difference is the rounding of our own arithmetic
_METRES_PER_DEGREE = 111_000.0
_NOTHING = Fix(nan, nan, nan)


class Digits(NamedTuple):
    """How the latest valid fix stands to those before it."""

    lat_stale: bool
    lon_stale: bool
    alt_stale: bool
    still_s: float
    """How long ago the position last changed, before this fix."""
    stale_share: float
    """How often one coordinate has lately repeated."""
    repeat_share: float
    """How often both have."""


class Coordinates:
    def __init__(self) -> None:
        self.latest = self.previous = _NOTHING
        """The last two valid fixes."""
        self.lat_stale = self.lon_stale = False
        self.repeats = 0
        self._recent: deque[Fix] = deque(maxlen=_RECENT)
        self._stamp_s = self._moved_s = 0.0
        self._stale_share = self._repeat_share = 0.0

    def add(self, fix: Fix, stamp_s: float) -> None:
        previous = self.previous = self.latest
        if self.repeats < 2 and previous is not _NOTHING:  # a standstill must not erase the steps
            self._recent.append(previous)
        if not self.repeats:
            self._moved_s = self._stamp_s
        one_stale = self.lat_stale != self.lon_stale
        self._stale_share += (one_stale - self._stale_share) * _SHARE_MEMORY
        self._repeat_share += ((self.repeats > 0) - self._repeat_share) * _SHARE_MEMORY
        self.latest, self._stamp_s = fix, stamp_s
        self.lat_stale, self.lon_stale = fix.lat == previous.lat, fix.lon == previous.lon
        self.repeats = self.repeats + 1 if self.lat_stale and self.lon_stale else 0

    def digits(self) -> Digits:
        return Digits(
            self.lat_stale,
            self.lon_stale,
            self.latest.alt == self.previous.alt,
            self._stamp_s - self._moved_s,
            self._stale_share,
            self._repeat_share,
        )

    def quantisation_m(self, of_altitude: bool) -> complex:
        """Return the coarsest grid that earlier fixes can lie on: east + j north, or in height.

        It is 0 while they have changed too seldom to show one.
        """
        if of_altitude:
            return complex(_step([fix.alt for fix in self._recent], 1.0))
        per_lon = _METRES_PER_DEGREE * cos(radians(self.latest.lat))
        east_m = _step([fix.lon for fix in self._recent], per_lon)
        north_m = _step([fix.lat for fix in self._recent], _METRES_PER_DEGREE)
        return complex(east_m or north_m, north_m or east_m)


def _step(values: list[float], metres_per_unit: float) -> float:
    """Steps on a grid are whole multiples of it, and so are the differences between them."""
    least = OWN_ROUNDING_M / (metres_per_unit + OWN_ROUNDING_M)
    steps = list(map(sub, values[1:], values))
    sizes = [size for size in map(abs, steps) if size > least]
    changes = [size for size in map(abs, map(sub, steps[1:], steps)) if size > least]
    if len(sizes) < 3:  # two may be a fault and its end
        return 0.0
    if not changes:  # steps that never vary are those of a steady motion, on no grid
        return OWN_ROUNDING_M
    return min(min(sizes + changes) * metres_per_unit, COARSEST_STEP_M)
