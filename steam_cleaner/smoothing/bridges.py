"""Fills in the fixes that have no usable position, from the track on both sides."""

import numpy as np

from steam_cleaner.smoothing.arrays import Flags, Floats, Points, curve, power, runs, steps_of
from steam_cleaner.smoothing.process import ACCELERATION, WALK, WHITE, Process, blocks

SAME_TIME_S = 1e-4
"""Of fixes closer than this, as the halves of a torn one are, only the last is solved for."""

_MOST_NODES = 12  # in one gap. A curve is drawn through them for the other fixes.
_SHORT_GAP_S, _UNSEEN = 3.0, 0.5  # m²/s³ for each further second: a long gap can hide a manoeuvre
_MOST_ALIKE = 0.98
_UNKNOWN = 30.0  # a missing fix's variance, in m², times 1 + the gap's seconds to the fourth


def bridge(
    time_s: Floats,
    track: Points,
    known: Flags,
    levels: Floats,
    scattered: Flags,
    free_m2: Floats,
    flown: bool,
) -> tuple[Points, Floats]:
    """Return each fix's position and variance. `levels` is the noise at the `known` fixes.

    `scattered` fixes are poor but not useless, and are weighed by how far they scatter. `free_m2`
    is added to the variance of each step, so that a jump near a gap does not bend the bridge.
    `flown` says that the track is a vehicle's, and not a difference between two sensors.
    """
    nodes, unknown_m2 = known.copy(), np.zeros(len(time_s))
    apart = np.pad(np.diff(time_s) > SAME_TIME_S, 1)
    for start, stop in runs(~known):
        if start and stop < len(time_s):
            nodes[np.linspace(start, stop - 1, _MOST_NODES).round().astype(int)] = True
            unknown_m2[start:stop] = _UNKNOWN * (1 + (time_s[stop] - time_s[start - 1]) ** 4)
    nodes &= known | (apart[:-1] & apart[1:])
    node_s, missing, poor = time_s[nodes], ~known[nodes], scattered[nodes]
    noise = np.array([np.interp(node_s, time_s[known], level) for level in levels])
    noise[WALK] += free_m2[nodes] / np.maximum(steps_of(node_s), SAME_TIME_S)
    gap_s = (unknown_m2[nodes] / _UNKNOWN) ** 0.25
    noise[ACCELERATION] += (
        flown * _UNSEEN * np.maximum(np.maximum(gap_s, np.roll(gap_s, 1)) - _SHORT_GAP_S, 0)
    )
    seen, white_m2 = np.interp(node_s, time_s[known], track[known]), unknown_m2[nodes]
    estimate, variance_m2 = smooth(node_s, seen, noise, white_m2)
    if poor.any():
        miss_m2, gap = power(track[nodes] - estimate) * poor, np.cumsum(~missing)
        mean_m2 = (np.bincount(gap, miss_m2) / np.maximum(np.bincount(gap, poor), 1))[gap]
        # Misses that are alike from one fix to the next do not average out.
        miss = (track[nodes] - estimate) * poor
        alike = np.bincount(gap, (miss * np.roll(miss, 1).conj()).real) / (
            np.bincount(gap, miss_m2) + 1e-9
        )
        mean_m2 *= (1 + alike.clip(0, _MOST_ALIKE)[gap]) / (1 - alike.clip(0, _MOST_ALIKE)[gap])
        useful = poor & (mean_m2 < white_m2)
        white_m2 = np.where(useful, np.maximum(mean_m2, miss_m2), white_m2)
        seen = np.where(useful, track[nodes], estimate)
        estimate, variance_m2 = smooth(node_s, seen, noise, white_m2)
    return curve(time_s, node_s, estimate), np.interp(time_s, node_s, variance_m2)


def smooth(time_s: Floats, seen: Points, noise: Floats, white_m2: Floats) -> tuple[Points, Floats]:
    """Take out of `seen` a further white noise of this variance."""
    estimate, variance_m2 = seen.copy(), np.zeros(len(seen))
    for block, padded, within in blocks(len(seen)):
        if white_m2[block].any():
            levels = noise[:, padded].copy()
            levels[WHITE] += white_m2[padded]
            test = Process(time_s[padded]).solve(levels, seen[padded]).of_fixes()
            share = white_m2[block] / test.variance_m2[within]
            estimate[block] -= share * test.miss[within]
            variance_m2[block] = white_m2[block] * np.maximum(1 - share, 0)
    return estimate, variance_m2
