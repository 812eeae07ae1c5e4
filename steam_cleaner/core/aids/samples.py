"""What the aids send. Each sample is stamped in seconds, on the clock of the fixes."""

from math import nan
from typing import NamedTuple

_SEA_LEVEL_PA = 101_325.0
_TROPOSPHERE_M = 44_330.77  # the standard atmosphere's sea-level temperature over its lapse rate
_PRESSURE_POWER = 0.190263


class Velocity(NamedTuple):
    """The receiver's own velocity, in m/s."""

    time: float
    east: float
    north: float
    up: float = nan
    accuracy: float = nan
    """The stated speed accuracy: one standard deviation. NaN if unknown."""


class Barometer(NamedTuple):
    time: float
    altitude: float
    """Metres, on any datum."""

    @staticmethod
    def from_pressure(time: float, pascals: float) -> "Barometer":
        """Convert a static pressure by the standard atmosphere."""
        ratio = pascals / _SEA_LEVEL_PA if pascals > 0 else nan
        return Barometer(time, _TROPOSPHERE_M * (1 - ratio**_PRESSURE_POWER))

    @property
    def pressure(self) -> float:
        """The static pressure that `from_pressure` would turn into this sample, in pascals."""
        base = 1 - self.altitude / _TROPOSPHERE_M
        return float(_SEA_LEVEL_PA * base ** (1 / _PRESSURE_POWER)) if 0 < base < 2 else nan


class Odometry(NamedTuple):
    """A position that owes nothing to GNSS, in metres, with z up and any heading."""

    time: float
    x: float
    y: float
    z: float = nan


Aid = Velocity | Barometer | Odometry
