"""The offline baseline: a least-acceleration smoother with a robust loss, as factor graphs use."""

from math import nan

import numpy as np

from steam_cleaner.evaluation.baselines.tuning import Grid, Steps
from steam_cleaner.evaluation.trials import held
from steam_cleaner.simulation.signals import Plane, Real

GRID: Grid = {"stiffness_s4": [0.01, 0.1, 1, 10], "limit_m": [1, 3, 9]}

_TIGHTENING = (100.0, 30.0, 10.0, 3.0, 1.0, 1.0)  # the loss's scale in each turn, over the limit
_LEAST_WEIGHT = 1e-7


def robust_smoother(time: Real, raw: Plane, stiffness_s4: Real, limit_m: Real) -> Steps:
    """Replace each fix that is missing, or beyond the limit from the smooth track."""
    from scipy.linalg import solveh_banded

    span_s, count = np.diff(time), len(time)
    early, late = 1 / span_s[:-1], 1 / span_s[1:]
    bend = np.array([early, -early - late, late]) * np.sqrt(2 / (span_s[:-1] + span_s[1:]))
    penalty = np.zeros((3, count))
    for first, second in zip(*np.triu_indices(3), strict=True):
        penalty[second - first, first : first + count - 2] += bend[first] * bend[second]

    lanes = np.broadcast_shapes(raw.shape[1:], np.shape(stiffness_s4), np.shape(limit_m))
    out, filled, share_s = np.empty((count, *lanes), complex), held(raw), np.gradient(time)
    for lane in np.ndindex(lanes):
        stiffness, limit = (np.broadcast_to(part, lanes)[lane] for part in (stiffness_s4, limit_m))
        column = (slice(None), *lane[-2:])
        track, present = filled[column], np.isfinite(raw[column])
        miss_m = np.zeros(count)
        for scale in _TIGHTENING:
            weight = present * share_s / (1 + (miss_m / scale / limit) ** 2) ** 2 + _LEAST_WEIGHT
            bands = stiffness * scale * penalty + np.outer([1, 0, 0], weight)
            bands[0] *= 1 + 1e-12  # against rounding, where stamps are very close
            smooth = track[0] + solveh_banded(bands, weight * (track - track[0]), lower=True)
            miss_m = np.abs(track - smooth)
        out[(slice(None), *lane)] = np.where(present & (miss_m <= limit), track, smooth)
    return ((row, nan) for row in out[1:])
