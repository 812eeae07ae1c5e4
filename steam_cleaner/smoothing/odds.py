"""How likely a jump is on a sound track, and as part of a fault. Both are log densities."""

from math import lgamma, log, pi
from typing import Any, NamedTuple

import numpy as np

from steam_cleaner.smoothing.arrays import Floats, Points, Rows, axes_of, power, steps_of
from steam_cleaner.smoothing.process import Test

DETECTOR_LOG_ODDS = 2.0
"""What it adds that the live detector also took a step for a jump."""

_LOG_SIZES = 6.0  # faults are spread evenly over the logarithm of their size, from 3 m to 1 km
_FLOOR_SIGMAS = 4.0  # the smallest fault is this many of the steps that satellites make by setting
_TAIL = 6.0  # Student's degrees of freedom
_SURPRISE_MPS2, _SURPRISES_PER_S = 0.7, 0.02  # a manoeuvre that falls wholly between two fixes
_SLIPS, _SLIP_TAIL = 0.0005, 12.0  # a wrong stamp, which looks like a jump along the track
_SLIP_SIGMAS, _ALONG = 3.0, 0.25  # what is counted as one, and the sine of its angle to the track
_FIRST_FIXES, _FIRST_SLIPS = 4, 0.3  # the intake has not yet learned the driver's habits


class Odds(NamedTuple):
    fault: Floats
    sound: Floats

    @property
    def ratio(self) -> Floats:
        return self.fault - self.sound


class Scales:
    """Weighs the misses of one track."""

    def __init__(self, time_s: Floats, track: Points, steps: Test, floor_m: float) -> None:
        """Sound receivers make jumps that are smaller than `floor_m`."""
        self._span_s, self._floor_m = np.maximum(steps_of(time_s), 1e-3), floor_m
        self._tick = (steps_of(track) - steps.miss) / self._span_s * np.median(self._span_s)
        # Faults point any way, so a surplus of jumps along the track is one of wrong stamps.
        large = power(steps.miss) > _SLIP_SIGMAS**2 * steps.variance_m2 + (floor_m / 2) ** 2
        large &= power(steps.miss) < _SLIP_SIGMAS**2 * power(self._tick)
        angle = np.angle(steps.miss[large] * self._tick[large].conj())
        surplus = (np.abs(np.sin(angle)) < _ALONG).sum() - (np.abs(np.cos(angle)) < _ALONG).sum()
        self._slips = _SLIPS + max(surplus - 1, 0) / len(track) * (axes_of(track) - 1)

    def weigh(self, test: Test, at: Rows) -> Odds:
        """Weigh the misses of the fixes `at`, or of the steps into them."""
        miss, variance_m2, span_s, tick = (part[at] for part in (*test, self._span_s, self._tick))
        size_m2, axes = power(miss), axes_of(miss)
        spread_m2 = size_m2 + variance_m2 + (2 * self._floor_m) ** 2
        fault = -log(_LOG_SIZES * 2 * pi ** (axes - 1)) - axes / 2 * np.log(spread_m2)

        variance_m2 = variance_m2 + (self._floor_m / _FLOOR_SIGMAS) ** 2
        plain = log_density(size_m2, variance_m2, axes, _TAIL)
        turn = log_density(size_m2, variance_m2 + (_SURPRISE_MPS2 * span_s**2) ** 2, axes, _TAIL)
        turn += np.log(_SURPRISES_PER_S * np.minimum(span_s, 5.0))
        along_m2 = variance_m2 + power(tick)
        left_m2 = np.maximum(size_m2 - (miss * tick.conj()).real ** 2 / along_m2, 0)
        slip = log_density(left_m2, variance_m2, axes, _SLIP_TAIL)
        slip += np.log(np.where(at < _FIRST_FIXES, _FIRST_SLIPS, self._slips))
        slip -= np.log(along_m2 / variance_m2) / 2
        return Odds(fault, np.logaddexp(np.logaddexp(plain, turn), slip))


def log_density(size_m2: Any, variance_m2: Any, axes: int, tail: float) -> Any:
    """Student's, for a miss of this squared size."""
    scale = (
        lgamma((tail + axes) / 2) - lgamma(tail / 2) - axes / 2 * np.log(tail * pi * variance_m2)
    )
    return scale - (tail + axes) / 2 * np.log1p(size_m2 / variance_m2 / tail)
