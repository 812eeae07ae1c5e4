"""The vehicle's measured motion, free of the receiver's jumps, and how rough it usually is."""

from bisect import bisect_left
from math import hypot, log

from steam_cleaner.core.motion.predictor import Window

SMALLEST_JUMP_M = 1.5
SMALLEST_ALTITUDE_JUMP_M = 2.5
"""Sound receivers make smaller steps than these as satellites come and go."""
SMALLEST_STALE_M = 0.1
"""A coordinate that repeats exactly is evidence in itself, so a smaller innovation counts."""

_WARM_UP_POINTS = 4  # with fewer, there is nothing to judge a fix by
_KEPT_POINTS = 256
_NOISE_MEMORY = 1 / 16
_AGILITY_MEMORY = 0.997
_SAME_EPOCH = 0.3  # of a period: a chord so short has no usable velocity

# No aircraft of ours goes faster, or strays further from a straight line, than this.
_TOP_SPEED_MPS = 1200.0
_WILD_M = 50.0
_WILD_MPS2 = 30.0


class History:
    """Points joined by real motion. Only their differences have meaning."""

    def __init__(self, is_altitude: bool) -> None:
        self.is_altitude = is_altitude
        self.link = 0j
        """The receiver's position at the last point."""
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

    def test_ratio(
        self, position: complex, time_s: float, floor_m: float = SMALLEST_JUMP_M
    ) -> float:
        """Set a move from the last point against a straight line. Under 1 is usual."""
        miss = (position - self.link - self.velocity * (time_s - self.times[-1])) / self.heading
        return hypot(
            miss.real / (floor_m + 2 * self.along_noise_m),
            miss.imag / (floor_m + 2 * self.cross_noise_m),
        )

    def time_to(self, position: complex) -> float:
        """Return when a straight line from the last point comes nearest to `position`."""
        return self.times[-1] + ((position - self.link) / self.velocity).real

    def is_wild(self, step: complex, chord_s: float) -> bool:
        """Whether no aircraft could have made this step from the last point."""
        if not abs(step) < _TOP_SPEED_MPS * chord_s:
            return True
        allowed_m = _WILD_M + _WILD_MPS2 * chord_s * chord_s
        if self.ready:  # a stamp may be wrong by a whole step
            allowed_m += abs(self.velocity) * chord_s
        return len(self.times) > 1 and abs(step - self.velocity * chord_s) > allowed_m

    def append(self, time_s: float, point: complex, link: complex, period_s: float) -> None:
        """Add a point, at which the receiver said `link`. A wild one starts the history afresh."""
        times, points = self.times, self.points
        self._window, self.link = None, link
        if times and time_s - times[-1] < _SAME_EPOCH * period_s:
            del times[-1], points[-1]
        if times:
            chord_s, step = time_s - times[-1], point - points[-1]
            miss = (step - self.velocity * chord_s) / self.heading
            miss_m = abs(miss)
            if (miss_m > _WILD_M or chord_s < 0.05) and self.is_wild(step, chord_s):
                self.restart()
                self.append(time_s, point, link, period_s)
                return
            if self.ready and chord_s < 2.5 * period_s:
                self.along_noise_m += (abs(miss.real) - self.along_noise_m) * _NOISE_MEMORY
                self.cross_noise_m += (abs(miss.imag) - self.cross_noise_m) * _NOISE_MEMORY
                self.agility_mps2 *= _AGILITY_MEMORY
                if miss_m > self.agility_mps2 * chord_s * chord_s:
                    self.agility_mps2 = miss_m / (chord_s * chord_s)
            self.velocity = step / chord_s
            if step:
                self.heading = step / abs(step)
        times.append(time_s)
        points.append(point)
        count = len(times)
        self.ready = count >= _WARM_UP_POINTS
        if count > 2 * _KEPT_POINTS:
            del times[:_KEPT_POINTS], points[:_KEPT_POINTS]

    def mean_velocity(self, end: int) -> complex:
        """Return the velocity over about the second that ends at a point, to see through noise."""
        times, points = self.times, self.points
        end %= len(times)
        start = min(bisect_left(times, times[end] - 1.0), end - 1)
        return (points[end] - points[start]) / (times[end] - times[start])

    def rebase(self, turn: complex) -> None:
        """Follow a change of frame that puts the last point at the origin, and turns by `turn`."""
        last = self.points[-1]
        self.points = [(point - last) * turn for point in self.points]
        self.velocity *= turn
        self.heading *= turn
        self._window, self.link = None, 0j

    def context(self, period_s: float, jitter: float) -> list[float]:
        """Describe the receiver, for both networks."""
        return [
            log(self.along_noise_m + 0.003),
            log(self.cross_noise_m + 0.003),
            log(self.agility_mps2 + 0.05),
            log(period_s),
            jitter,
            self.is_altitude,
        ]

    def window(self, size: int, period_s: float, jitter: float) -> Window:
        if self._window is None:
            self._window = Window(self.times, self.points, size, self.context(period_s, jitter))
        return self._window
