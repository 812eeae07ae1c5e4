"""Chooses the span of time over which to integrate a velocity.

The intake mends the stamps by what makes the positions look smooth. That takes out jitter, but it
can also take part of a fault for an error of timing. A velocity shows which of the two is right.
"""

_SAME = 0.03  # periods; spans that differ by less are not worth telling apart
_TICK = 0.6  # periods; a larger difference is a miscount of ticks
_TICK_PRIOR = 0.1  # stamps seldom gain or lose a whole tick
_BURSTS = -0.5  # only stamps that come in bursts score lower than this for whole ticks
_LEAP = 4.0  # periods; stamps that are further out than this have leapt
_MEMORY = 0.05  # weight of one step in the score
_CLEARLY_BETTER = 3.0  # times smaller, for a miss to overrule the score
_NOISE_M = 0.3


class Timebase:
    def __init__(self) -> None:
        # For jitter, and for whole ticks. Above 0, the stamps have been the better.
        self._scores = [0.0, _TICK_PRIOR]

    def further(self, miss: complex | None, further: complex, periods: float) -> complex:
        """Return what to add to a step: `further` if the stamps are right, and otherwise 0.

        By the stamps the step took `periods` longer than by the mended time. `miss` is how far
        the step falls short of the fix, or None if the fix is no guide.
        """
        if not _SAME < abs(periods) < _LEAP:
            return 0.0
        ticks = abs(periods) > _TICK
        score = self._scores[ticks]
        if miss is None:
            return further if score > (_BURSTS if ticks else 0.0) else 0.0
        mended_m, stamped_m = abs(miss) + _NOISE_M, abs(miss - further) + _NOISE_M
        self._scores[ticks] += ((mended_m - stamped_m) / (mended_m + stamped_m) - score) * _MEMORY
        margin = _CLEARLY_BETTER if score > 0 else 1 / _CLEARLY_BETTER
        return further if stamped_m < margin * mended_m else 0.0
