"""Finds where a receiver that had lost the sky was making its fixes up.

It extrapolates until it finds itself with a jump. Its track up to that jump is far smoother than
measured ones are, and holds nothing worth keeping.
"""

import numpy as np

from steam_cleaner.smoothing.arrays import axes_of, power
from steam_cleaner.smoothing.evidence import Evidence
from steam_cleaner.smoothing.process import ORDER, differences

_CONTEXT = 15  # fixes on each side that show the usual roughness
_SMOOTHER = 2.5  # in log variance, than on both sides
_CLEAR = 120.0  # that drop squared, times the fixes that show it
_LEAST_M, _LEAST_MPS2 = 5.0, 0.15  # of the jump, and of the manoeuvre that it takes to build it up
_FINEST_M2 = 1e-7
_ALONG_SHARE, _MOST_ALONG_M2 = (
    0.001,
    1e-3,
)  # wrong stamps make even a straight line rough lengthwise


def coasting_onset(evidence: Evidence, at: int, limit: int, longest_s: float) -> int | None:
    """Return the first made-up fix before the jump into fix `at`. It is no earlier than `limit`."""
    first = max(limit, at - round(longest_s / evidence.period_s) - _CONTEXT)
    rows, at = slice(first, at + _CONTEXT + ORDER), at - first
    time_s, track = evidence.time_s[rows], evidence.track[rows]
    if not (3 * ORDER <= at <= len(track) - 2 * ORDER and axes_of(track) == 2):
        return None
    step = np.diff(track)[1:-1] + 1e-9
    bend = differences(time_s, track) * np.diff(time_s)[1:-1] ** 2
    across_m2 = (bend / step).imag ** 2 * power(step)
    rough = np.log(across_m2 + _ALONG_SHARE * np.minimum(power(bend), _MOST_ALONG_M2) + _FINEST_M2)
    back, after = rough[: at - ORDER][::-1], float(np.median(rough[at:]))
    midway = (back[: ORDER + 1].mean() + after) / 2
    count = int(np.argmax(np.cumsum(midway - back))) + 1
    if count > len(back) - ORDER:
        return None
    drop = min(np.median(back[count : count + _CONTEXT]), after) - np.median(back[:count])
    clear = drop > _SMOOTHER and drop**2 * min(count, _CONTEXT) > _CLEAR
    onset = at - count - ORDER + 1
    # A hover is smooth too, and so is a line along a coarse grid. Neither ends far from the truth.
    least_m = max(_LEAST_M, _LEAST_MPS2 * (time_s[at] - time_s[onset]) ** 2 / 2)
    far = abs(evidence.steps.miss[first + at]) > least_m
    return first + onset if clear and far and track[at - 1] != track[at - 2] else None
