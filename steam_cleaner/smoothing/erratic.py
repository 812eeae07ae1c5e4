"""Stretches in which the receiver is erratic all the time, as it is among tall buildings.

No fix there is a safe anchor, so no story is told. The track is smoothed instead, along an aid's
reckoning if there is one, and the fixes that lie far from the result are replaced.
"""

import numpy as np

from steam_cleaner.core.aids.erratic import Zigzag
from steam_cleaner.core.verdict import Finding
from steam_cleaner.smoothing.arrays import Flags, Floats, Points, power, runs, steps_of, sum_around
from steam_cleaner.smoothing.bridges import smooth
from steam_cleaner.smoothing.patch import Patch
from steam_cleaner.smoothing.process import ACCELERATION, JERK, ORDER, WALK
from steam_cleaner.smoothing.reckoning import Reckoning

_MARGIN_S = 20.0  # the zigzag test takes a while to fire, and the smoother needs a run-up
_SHORTEST_S = 10.0  # a shorter scatter has sound fixes near enough to be bridged from
_TURNS = 6
_SCATTER_S = 10.0  # each way, over which the scatter is measured
_CORRELATION_S = 4.0  # fixes within this time share much of their error
_ACCELERATION_M2_PER_S3 = 4.0
_WANDER_M2_PER_S = 1.0  # of an aid, where the sky is this poor
_BIAS_M2_PER_S3 = 1e-3
_BLIND_M2_PER_S = 100.0
_LEAST_LEVEL = 1e-4
_KEPT_CHANCE = 0.5  # so that the other fixes stay, and are doubted
_REPLACED = 0.4  # of the scatter


def find_erratic(time_s: Floats, track: Points, floor_m: float) -> Flags:
    """Mark the fixes that the core's zigzag test doubts from both directions."""
    both = np.ones(len(track), bool)
    for way in 1, -1:
        test = Zigzag()
        scatter_m = list(map(test.add, track[::way].tolist(), (way * time_s[::way]).tolist()))
        both &= np.array(scatter_m)[::way] > floor_m  # a coarse grid zigzags too
    erratic = np.zeros(len(track), bool)
    for start, stop in runs(both):
        ends_s = time_s[[start, stop - 1]]
        if ends_s[1] - ends_s[0] > _SHORTEST_S and stop - start > ORDER:
            first, last = np.searchsorted(time_s, ends_s + np.array([-_MARGIN_S, _MARGIN_S]))
            erratic[first:last] = True
    return erratic


def fit_erratic(
    time_s: Floats, track: Points, rows: slice, aid: Reckoning | None, floor_m: float
) -> Patch:
    time_s, seen = time_s[rows], track[rows]
    span_s = np.maximum(steps_of(time_s), 1e-3)
    period_s = float(np.median(span_s))
    levels = np.full((JERK + 1, len(seen)), _LEAST_LEVEL)
    if aid and aid.blind[rows].mean() < 0.5:
        seen = seen - aid.position[rows]
        levels[WALK] = np.where(
            aid.blind[rows], _BLIND_M2_PER_S, _WANDER_M2_PER_S * np.maximum(span_s, 1) ** 2
        )
        levels[ACCELERATION] = _BIAS_M2_PER_S3
    else:
        levels[ACCELERATION] = _ACCELERATION_M2_PER_S3
    reach = max(round(_SCATTER_S / period_s), 4)
    near = sum_around(np.ones(len(seen)), reach)
    miss_m2 = power(np.pad(np.diff(seen, 2), 1, "edge"))
    for _ in range(_TURNS):
        scatter_m2 = np.exp(sum_around(np.log(miss_m2 + floor_m**2), reach) / near)
        white_m2 = (scatter_m2 + miss_m2) * max(_CORRELATION_S / period_s, 1.0)
        estimate, variance_m2 = smooth(time_s, seen, levels, white_m2)
        miss_m2 = power(seen - estimate)
    replaced = miss_m2 > _REPLACED**2 * scatter_m2 + floor_m**2
    return Patch(
        Finding.JUMP,
        rows,
        seen - estimate,
        variance_m2 + scatter_m2 / 2,
        np.where(replaced, 1.0, _KEPT_CHANCE),
    )
