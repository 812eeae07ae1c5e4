"""Signs of a troubled receiver that need no comparison with an aid."""

from math import inf

_STEP_S = 0.9  # the track is sampled about once a second, whatever the receiver's rate
_ZIGZAG_M = 4.0  # a smaller reversal is within the noise of a cheap but sound receiver
_TIMING_SHARE = 0.2  # of a step, that a badly stamped fix may seem to gain or lose
_MEMORY_STEPS = 20
_ERRATIC_SHARE = 0.2  # more than a spike or a short burst can make
_RECOVERED_STEPS = 12  # in a row, with no zigzag

_POOR_ACCURACY_MPS = 1.0
_POOR_ACCURACY_RISE = 3.0  # times the usual
_ACCURACY_MEMORY_S = 30.0
_WARNING_MEMORY_S = 10.0  # the position stays wrong after the velocity has recovered
_WARNING_SPAN_S = 5.0  # a velocity's error, over this long, is taken as the position's
_ABSURD_ACCURACY_MPS = 100.0


class Zigzag:
    """Notices a track that is plainly erratic.

    A vehicle's acceleration carries on from one fix to the next, even in the hardest flying, but
    noise pushes one fix out and the next one back. So the test is how often the track zigzags.
    """

    def __init__(self) -> None:
        self._position = self._velocity = self._bend = 0j
        self._time_s, self._calm_steps = -inf, 0
        self._share = self._size_m = self.scatter_m = 0.0

    def add(self, position: complex, time_s: float) -> float:
        """Take in a fresh position. Return how far fixes scatter, or 0 if they are not erratic."""
        elapsed_s = time_s - self._time_s
        if elapsed_s < _STEP_S:
            return self.scatter_m
        step, last = position - self._position, self._bend
        bend = self._bend = step - self._velocity * elapsed_s if elapsed_s < inf else 0j
        self._position, self._time_s, self._velocity = position, time_s, step / elapsed_s
        if not self._share and abs(last) < _ZIGZAG_M:
            return 0.0

        size_m = min(abs(bend), abs(last))
        large = size_m > _ZIGZAG_M + _TIMING_SHARE * abs(step - bend / 2)
        zigzag = large and (bend * last.conjugate()).real < 0
        self._share += (zigzag - self._share) / _MEMORY_STEPS
        self._calm_steps = 0 if zigzag else self._calm_steps + 1
        if zigzag:
            self._size_m += (size_m - self._size_m) / (_MEMORY_STEPS * self._share)
        elif self._calm_steps >= _RECOVERED_STEPS:
            self._share = self.scatter_m = 0.0
        if self.scatter_m or self._share > _ERRATIC_SHARE:
            self.scatter_m = self._size_m
        return self.scatter_m

    def rebase(self, shift: complex, turn: complex) -> None:
        self._position, self._velocity = (self._position - shift) * turn, self._velocity * turn


class SpeedAccuracy:
    """Notices the receiver's stated speed accuracy leaping, as it does under interference."""

    def __init__(self) -> None:
        self._usual_mps = self._raised_mps = 0.0

    def add(self, stated_mps: float, elapsed_s: float) -> float:
        """Take in the latest statement. Return the doubt that it casts on the position, or 0."""
        self._raised_mps *= _WARNING_MEMORY_S / (_WARNING_MEMORY_S + elapsed_s)
        if 0 < stated_mps < _ABSURD_ACCURACY_MPS:
            usual_mps = self._usual_mps or stated_mps
            if stated_mps > max(_POOR_ACCURACY_MPS, _POOR_ACCURACY_RISE * usual_mps):
                self._raised_mps = max(self._raised_mps, stated_mps)
            else:
                weight = elapsed_s / (_ACCURACY_MEMORY_S + elapsed_s)
                self._usual_mps = usual_mps + (stated_mps - usual_mps) * weight
        return _WARNING_SPAN_S * self._raised_mps * (self._raised_mps > _POOR_ACCURACY_MPS / 2)
