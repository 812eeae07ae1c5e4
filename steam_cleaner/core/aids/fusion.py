"""Averages an erratic receiver along an aid's dead reckoning.

No one fix of such a receiver is a safe anchor, but their mean is better than most of them.
"""

_MEMORY_S = 5.0
_CLIP = 2.0  # no fix pulls on the mean by more than this many times the scatter
_FAR = 4.0  # times the scatter; two such fixes in a row show that the mean is what is wrong


class Fusion:
    def __init__(self, position: complex, scatter_m: float) -> None:
        self.position = position
        self.scatter_m = scatter_m
        """How far fixes usually fall from `position`."""
        self._far = False

    def add(self, position: complex, step: complex, elapsed_s: float) -> None:
        """Move by the aid's step, and then towards the receiver's position."""
        miss, weight = position - self.position - step, elapsed_s / (_MEMORY_S + elapsed_s)
        miss_m, scatter_m = abs(miss), self.scatter_m
        was_far, self._far = self._far, miss_m > _FAR * scatter_m
        if was_far and self._far:
            self.position, self._far = position, False
        else:
            self.position += step + weight * miss * min(1.0, _CLIP * scatter_m / (miss_m or 1.0))
        self.scatter_m += (min(miss_m, _FAR * scatter_m) - scatter_m) * weight
