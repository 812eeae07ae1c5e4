"""The accumulating test of the position against one aid.

The offset is the receiver's position less the aid's dead reckoning. While both are sound it only
wanders. The test sums its changes over a short and a long window, and compares each sum with the
size that it usually has.
"""

from math import sqrt

from steam_cleaner.core.aids.calibration import WINDOW_S
from steam_cleaner.core.aids.kinds import Kind

_LONG_WINDOW_S = 4.0
_LONG_GROWTH = 2.0  # how much larger a sum over the long window is, until that has been learned
_LONG_FLOOR = 1.3  # times the short window's
_SIGMAS = 3.5  # of the usual size; real noise has far heavier tails than a normal's
_SLACK_SIGMAS = 2.0
_SLACK_MEMORY_S = 2.0  # the sums still hold an error for a while after its cause has gone
_NOISE_MEMORY_S = 30.0
_PRIOR_S = 2.0  # the assumed noise counts for this much flight
_CLIP = 4.0  # no one fix counts for more than this many variances
_LEAST_VARIANCE_M2 = 1e-3

NoiseState = tuple[float, float, float, float]


class Consistency:
    """The test's sums, and the noise that it has learned. Sizes are lengths, not per axis."""

    def __init__(self, kind: Kind) -> None:
        self.short: complex = 0.0
        self.long: complex = 0.0
        self.ratio = 0.0
        """The larger sum over its threshold. Above 1, the two disagree."""
        self.step_variance = self.short_variance = kind.wander_m**2
        self._long_variance = (_LONG_GROWTH * kind.wander_m) ** 2
        self._floor_m2 = kind.floor_m**2
        self._learned_s = _PRIOR_S
        self._slack_m = 0.0

    def add(self, change: complex, elapsed_s: float, slack_m: float) -> None:
        """Take in a change of the offset, of which `slack_m` may be the reckoning's own error."""
        short = self.short = self.short * (WINDOW_S / (WINDOW_S + elapsed_s)) + change
        long = self.long = self.long * (_LONG_WINDOW_S / (_LONG_WINDOW_S + elapsed_s)) + change
        earlier_m = self._slack_m * _SLACK_MEMORY_S / (_SLACK_MEMORY_S + elapsed_s)
        slack_m = self._slack_m = slack_m if slack_m > earlier_m else earlier_m
        least_m2, sigmas = (
            self._floor_m2 + _SLACK_SIGMAS * _SLACK_SIGMAS * slack_m * slack_m,
            _SIGMAS * _SIGMAS,
        )
        by_short = abs(short) / sqrt(least_m2 + sigmas * self.short_variance)
        by_long = abs(long) / sqrt(
            _LONG_FLOOR * _LONG_FLOOR * least_m2 + sigmas * self._long_variance
        )
        self.ratio = by_short if by_short > by_long else by_long

    def learn(self, change: complex, short: complex, long: complex, elapsed_s: float) -> None:
        """Count a change of the offset, and the sums that it gave, as `elapsed_s` of noise."""
        if self._learned_s < _NOISE_MEMORY_S:
            self._learned_s += elapsed_s
        weight = elapsed_s / (self._learned_s + elapsed_s)
        self.step_variance = _blend(self.step_variance, change, weight)
        self.short_variance = _blend(self.short_variance, short, weight)
        self._long_variance = _blend(self._long_variance, long, weight)

    @property
    def noise(self) -> NoiseState:
        return self.step_variance, self.short_variance, self._long_variance, self._learned_s

    @noise.setter
    def noise(self, noise: NoiseState) -> None:
        self.step_variance, self.short_variance, self._long_variance, self._learned_s = noise

    def clear(self) -> None:
        self.short = self.long = self._slack_m = 0.0

    @property
    def drift_mps(self) -> float:
        """How fast the offset usually wanders."""
        grown_m2 = max(self._long_variance - self.short_variance, 0.0)
        return sqrt(grown_m2) / (_LONG_WINDOW_S - WINDOW_S)

    def spread_m(self, age_s: float) -> float:
        """Return how far the offset usually moves in `age_s`."""
        near_m2 = self.step_variance / 2 + self.short_variance * min(age_s / WINDOW_S, 1.0)
        return sqrt(near_m2 + (self.drift_mps * age_s) ** 2)


def _blend(variance: float, value: complex, weight: float) -> float:
    square, most = abs(value) ** 2 + _LEAST_VARIANCE_M2, _CLIP * variance
    return variance + ((square if square < most else most) - variance) * weight
