"""The vehicle's measured motion, free of the receiver's jumps, and how rough it usually is."""

from bisect import bisect_left
from math import hypot, log

from steam_cleaner.core.forecast import Window
from steam_cleaner.core.timing import Clock

WARM_UP_POINTS = 4
"""With fewer, there is nothing to judge a fix by."""

_KEPT_POINTS = 256
_NOISE_MEMORY = 1 / 16
_AGILITY_MEMORY = 0.997
_GATE_PER_NOISE = 2.0
_SAME_EPOCH = 0.3  # of a period: a chord so short has no usable velocity

# No aircraft of ours goes faster, or strays further from a straight line, than this.
_TOP_SPEED_MPS = 1200.0
_WILD_SLIP_M = 50.0
_WILD_SLIP_MPS2 = 30.0


class History:
    """Points joined by real motion. Only their differences have meaning."""

    def __init__(self, clock: Clock, is_altitude: bool) -> None:
        self._clock = clock
        self.is_altitude = is_altitude
        self.along_noise_m = self.cross_noise_m = 0.0
        """How far a step usually misses a straight line, along and across the track."""
        self.agility_mps2 = 0.0
        """The hardest recent acceleration, real or apparent."""
        self.restart()

    def restart(self) -> None:
        """Forget the motion, but not what the receiver is like."""
        self.times: list[float] = []
        self.points: list[complex] = []
        self.velocity = 0j
        self.heading = 1 + 0j
        self.ready = False
        self._window: Window | None = None

    def surprise(self, displacement: complex, horizon_s: float, floor_m: float) -> float:
        """Compare a move from the last point with a straight line. Below 1 is unremarkable."""
        slip = (displacement - self.velocity * horizon_s) / self.heading
        return hypot(
            slip.real / (floor_m + _GATE_PER_NOISE * self.along_noise_m),
            slip.imag / (floor_m + _GATE_PER_NOISE * self.cross_noise_m),
        )

    def append(self, time_s: float, point: complex) -> None:
        """Add a point. One that no aircraft could reach starts the history afresh."""
        times, points = self.times, self.points
        self._window = None
        period_s = self._clock.period_s
        if times and time_s - times[-1] < _SAME_EPOCH * period_s:
            del times[-1], points[-1]
        if times:
            chord_s = time_s - times[-1]
            velocity = (point - points[-1]) / chord_s if chord_s > 0 else complex(_TOP_SPEED_MPS)
            slip = (velocity - self.velocity) * chord_s / self.heading
            speed_mps, slip_m = abs(velocity), abs(slip)
            if speed_mps >= _TOP_SPEED_MPS or (
                slip_m > _WILD_SLIP_M and self._is_wild(slip_m, chord_s)
            ):
                self.restart()
                self.append(time_s, point)
                return
            if self.ready and chord_s < 2.5 * period_s:
                self.along_noise_m += (abs(slip.real) - self.along_noise_m) * _NOISE_MEMORY
                self.cross_noise_m += (abs(slip.imag) - self.cross_noise_m) * _NOISE_MEMORY
                self.agility_mps2 *= _AGILITY_MEMORY
                if slip_m > self.agility_mps2 * chord_s * chord_s:
                    self.agility_mps2 = slip_m / (chord_s * chord_s)
            self.velocity = velocity
            if speed_mps:
                self.heading = velocity / speed_mps
        times.append(time_s)
        points.append(point)
        count = len(times)
        self.ready = count >= WARM_UP_POINTS
        if count > 2 * _KEPT_POINTS:
            del times[:_KEPT_POINTS], points[:_KEPT_POINTS]

    def _is_wild(self, slip_m: float, chord_s: float) -> bool:
        allowed_m = _WILD_SLIP_M + _WILD_SLIP_MPS2 * chord_s * chord_s
        if self.ready:  # a stamp may be wrong by a whole step
            allowed_m += abs(self.velocity) * chord_s
        return len(self.times) > 1 and slip_m > allowed_m

    def mean_velocity(self, end: int) -> complex:
        """Return the velocity over about the second that ends at a point, to see through noise."""
        times, points = self.times, self.points
        end %= len(times)
        start = min(bisect_left(times, times[end] - 1.0), end - 1)
        return (points[end] - points[start]) / (times[end] - times[start])

    def move(self, origin: complex, turn: complex) -> None:
        """Follow a change of frame: put the last point at `origin`, and rotate by `turn`."""
        last = self.points[-1]
        self.points = [origin + (point - last) * turn for point in self.points]
        self.velocity *= turn
        self.heading *= turn
        self._window = None

    def context(self) -> list[float]:
        """Describe the receiver, for both networks."""
        return [
            log(self.along_noise_m + 0.003),
            log(self.cross_noise_m + 0.003),
            log(self.agility_mps2 + 0.05),
            log(self._clock.period_s),
            self._clock.jitter,
            self.is_altitude,
        ]

    def window(self, size: int) -> Window:
        if self._window is None:
            self._window = Window(self.times, self.points, size, self.context())
        return self._window
