"""The predictor's model: from a window of recent motion to an angleDiff, a distance and a sigma.

A window is the track cut into chords, short ones first and longer ones further back. Between
each two chords the vehicle changed its speed and turned by an angleDiff. Both are given as
accelerations, along and across the track, which stay defined in a hover where angles are noise.
The network answers with a weight for each of them, so a straight line is continued straight and
the answer scales with the flight. It forecasts any horizon in one pass, so errors do not feed back.
"""

from cmath import phase, rect
from collections.abc import Sequence
from functools import cache
from math import exp, log, sqrt
from operator import mul
from typing import NamedTuple

from steam_cleaner.core.network import Network

LONGEST_HORIZON_S = 12.0
"""The network has seen no longer forecast. A longer one only grows in sigma."""

_CHORD_GROWTH = 1.35
_HOVER_SPEED_MPS = 6.0  # added to two chords' sum: below it, they share the latest heading
_PIVOT_SPEED_MPS = 12.0  # added to the speed before turning, so that a hover can also back up
_CALM_MPS2 = 0.02  # smallest scale, so that a noiseless flight still has one
_LOG_SIGMA_LIMIT = 8.0
SIGMA_PER_MEAN_ERROR = 1.25
"""The network gives the mean absolute error. This is sigma over that, for a normal distribution."""


@cache
def _lags(window: int) -> tuple[int, ...]:
    lags = [1]
    while len(lags) < window:
        lags.append(max(lags[-1] + 1, round(lags[-1] * _CHORD_GROWTH)))
    return tuple(lags)


class Forecast(NamedTuple):
    """Where the vehicle has gone since the last point of its track."""

    displacement: complex
    heading: complex
    """The unit vector that the two sigmas are along and across."""
    sigma_along_m: float
    sigma_cross_m: float

    @property
    def sigma_m(self) -> float:
        """One figure for both axes."""
        return sqrt((self.sigma_along_m**2 + self.sigma_cross_m**2) / 2)


class Window:
    """A track's recent motion, turned to its last heading and mirrored to be turning left."""

    def __init__(
        self, times: Sequence[float], points: Sequence[complex], size: int, context: list[float]
    ) -> None:
        later_s, later = times[-1], points[-1]
        self.chord_s = later_s - times[-2]
        velocity = (later - points[-2]) / self.chord_s
        self.speed_mps = abs(velocity)
        self.heading = velocity / self.speed_mps if self.speed_mps else 1 + 0j
        pull = _HOVER_SPEED_MPS * self.heading
        along, cross, chords_s = [], [], [self.chord_s]
        later_s, later, last_chord_s, oldest = times[-2], points[-2], self.chord_s, len(times) - 1
        for lag in _lags(size)[1:]:
            if lag > oldest:
                break
            earlier_s, earlier = times[~lag], points[~lag]
            chord_s = later_s - earlier_s
            before = (later - earlier) / chord_s
            course = velocity + before + pull or pull
            change = (velocity - before) / course * (2 * abs(course) / (chord_s + last_chord_s))
            along.append(change.real)
            cross.append(change.imag)
            chords_s.append(chord_s)
            later_s, later, velocity, last_chord_s = earlier_s, earlier, before, chord_s

        count = len(along)
        along_power = sum(map(mul, along, along)) / count
        cross_power = sum(map(mul, cross, cross)) / count
        # A turn shortens the chord, but timing noise along the track does not bend it.
        self.along_scale = sqrt(along_power + 0.1 * cross_power + _CALM_MPS2**2)
        self.cross_scale = sqrt(cross_power + 1e-4 * along_power + _CALM_MPS2**2)
        self.side = -1.0 if cross[0] < 0 else 1.0
        padding = [0.0] * (size - 1 - count)
        per_along, per_cross = 1 / self.along_scale, self.side / self.cross_scale
        self._along = [value * per_along for value in along] + padding
        self._cross = [value * per_cross for value in cross] + padding
        self._features = [
            *self._along,
            *self._cross,
            log(self.along_scale),
            log(self.cross_scale),
            log(self.speed_mps + 0.3),
            *map(log, chords_s[:3]),
            log(times[-1] - later_s),
            count,
            *context,
        ]

    def features(self, horizon_s: float) -> list[float]:
        return [*self._features, log(min(horizon_s, LONGEST_HORIZON_S))]

    def forecast(self, network: Network, horizon_s: float) -> Forecast:
        outputs = network(self.features(horizon_s)).tolist()
        along_bias, cross_bias, log_along_error, log_cross_error = outputs[-4:]
        along = sum(map(mul, self._along, outputs)) + along_bias
        cross = sum(map(mul, self._cross, outputs[len(self._along) :])) + cross_bias
        along_unit, cross_unit = self._units_mps(horizon_s)
        pivot_mps = self.speed_mps + _PIVOT_SPEED_MPS
        turn = rect(1, self.side * cross * cross_unit / pivot_mps)
        velocity = (pivot_mps + along * along_unit) * turn - _PIVOT_SPEED_MPS
        sigma_s = SIGMA_PER_MEAN_ERROR * horizon_s
        return Forecast(
            velocity * self.heading * horizon_s,
            turn * self.heading,
            sigma_s * along_unit * exp(_bounded(log_along_error)),
            sigma_s * cross_unit * exp(_bounded(log_cross_error)),
        )

    def target(self, displacement: complex, horizon_s: float) -> tuple[float, float]:
        """Return the along and cross values with which `forecast` would give `displacement`."""
        velocity = displacement / horizon_s / self.heading + _PIVOT_SPEED_MPS
        pivot_mps = self.speed_mps + _PIVOT_SPEED_MPS
        along_unit, cross_unit = self._units_mps(horizon_s)
        return (
            (abs(velocity) - pivot_mps) / along_unit,
            self.side * phase(velocity) * pivot_mps / cross_unit,
        )

    def _units_mps(self, horizon_s: float) -> tuple[float, float]:
        """A manoeuvre acts over the whole horizon and noise over one chord: this lies between."""
        lever_s = sqrt((horizon_s + self.chord_s) / 2 * self.chord_s)
        return self.along_scale * lever_s, self.cross_scale * lever_s


def _bounded(log_sigma: float) -> float:
    return max(-_LOG_SIGMA_LIMIT, min(log_sigma, _LOG_SIGMA_LIMIT))
