"""A list of fixes as arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from steam_cleaner.core.fix import STATUS_UNKNOWN, Fix
from steam_cleaner.core.geodesy import to_metres
from steam_cleaner.simulation.signals import Plane, Real

Mask = NDArray[np.bool_]
Rows = NDArray[np.intp]

_SPEED_SPAN_S = 2.0  # to each side, so that noise does not count as speed


class Columns(NamedTuple):
    time: Real
    lat: Real
    lon: Real
    alt: Real
    valid: Mask
    """Whether the receiver claims a fix, and its coordinates are a place."""

    @staticmethod
    def of(fixes: Sequence[Fix]) -> "Columns":
        time, lat, lon, alt, status = np.array([fix[:5] for fix in fixes], float).reshape(-1, 5).T
        claimed = (status >= 0) | (status == STATUS_UNKNOWN)
        return Columns(time, lat, lon, alt, claimed & is_place(lat, lon))

    def steps_m(self) -> Plane:
        """Return the horizontal step from each fix to the next."""
        return to_metres(self.lat[1:], self.lon[1:], self.lat[:-1], self.lon[:-1])

    def within(self, span_s: float) -> tuple[Rows, Rows]:
        """Return the first and last row within `span_s` of each row. Stamps must rise."""
        time = self.time
        first = np.searchsorted(time, time - span_s)
        return first, np.searchsorted(time, time + span_s, "right") - 1

    def speeds_mps(self) -> Real:
        """Return the ground speed round each fix. Stamps must rise."""
        position = np.append(0, np.cumsum(self.steps_m()))
        first, last = self.within(_SPEED_SPAN_S)
        first, last = np.maximum(first - 1, 0), np.minimum(last + 1, len(position) - 1)
        span_s = self.time[last] - self.time[first]
        return np.asarray(np.abs(position[last] - position[first]) / span_s)


def is_place(lat: Real, lon: Real) -> Mask:
    return np.asarray((np.abs(lat) <= 90) & (np.abs(lon) <= 180) & ((lat != 0) | (lon != 0)))


def latest(mask: Mask) -> Rows:
    """Return for each row the last one, up to it, where `mask` holds. -1 if there is none."""
    return np.maximum.accumulate(np.where(mask.T, np.arange(len(mask)), -1).T)


def runs(mask: Mask) -> list[slice]:
    """Return each unbroken run of rows where `mask` holds."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return [slice(start, stop) for start, stop in zip(edges[::2], edges[1::2], strict=True)]
