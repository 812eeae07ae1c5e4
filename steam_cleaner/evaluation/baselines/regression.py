"""Linear and polynomial regression over the last fixes, with a gate and a timed reset."""

from math import nan

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from steam_cleaner.evaluation.baselines.tuning import TIMEOUTS_S, Grid, Steps
from steam_cleaner.evaluation.trials import held
from steam_cleaner.simulation.signals import Plane, Real

_GATES: Grid = {
    "tolerance_m": [1, 3, 8, 20, 50],
    "acceleration_mps2": [0.5, 2, 8, 30],
    "timeout_s": TIMEOUTS_S,
}
LINEAR_GRID: Grid = {"fixes": [2, 4, 8], **_GATES}
POLYNOMIAL_GRID: Grid = {"fixes": [4, 7, 12], **_GATES}

_WARM_UP_FIXES = 4
_RIDGE = 1e-9  # lets the first fixes, which are too few for the degree, have a fit


def regression(
    time: Real,
    raw: Plane,
    fixes: Real,
    tolerance_m: Real,
    acceleration_mps2: Real,
    timeout_s: Real,
    degree: int,
) -> Steps:
    """Extrapolate the last `fixes` of the cleaned track, and replace a fix that is far from it."""
    sizes, size_of_lane = np.unique(fixes, return_inverse=True)
    depth = int(sizes.max())
    weights = np.stack([_weights(time, int(size), depth, degree) for size in sizes], axis=1)
    as_received = _windows(held(raw), depth)
    age = np.arange(depth)[::-1]
    recent, blind_s, guesses = as_received[0], np.zeros(1), np.zeros(1)
    for row, step_s in enumerate(np.diff(time), 1):
        fix, weight = raw[row], weights[row - 1][size_of_lane.reshape(fixes.shape)]
        guess = np.einsum("...k,...k", weight, recent)
        blind_s = blind_s + step_s
        gate_m = tolerance_m + acceleration_mps2 / 2 * blind_s**2
        accept = np.abs(fix - guess) <= (gate_m if row >= _WARM_UP_FIXES else np.inf)
        reset = ~accept & (blind_s > timeout_s) & np.isfinite(fix)
        position = np.where(accept | reset, fix, guess)

        older = np.broadcast_to(recent[..., 1:], (*position.shape, depth - 1))
        recent = np.concatenate([older, position[..., None]], axis=-1)
        # Bend the guesses towards a returning fix, or the way back would be taken for speed.
        back = accept & (guesses > 0)
        if back.any():
            share = (1 - age[:-1] / (guesses[back][:, None] + 1)).clip(0)
            recent[back, :-1] += (fix - guess)[back][:, None] * share
        if reset.any():
            recent = np.where(reset[..., None], as_received[row], recent)
        blind_s = np.where(accept | reset, 0, blind_s)
        guesses = np.where(accept | reset, 0, guesses + 1)
        yield position, nan


def _windows(values: Plane | Real, depth: int) -> Plane:
    """Return the `depth` values up to each row, on a new last axis."""
    padded = np.concatenate([np.repeat(values[:1], depth - 1, axis=0), values])
    return np.asarray(sliding_window_view(padded, depth, axis=0))


def _weights(time: Real, size: int, depth: int, degree: int) -> Real:
    """Return, for each fix but the first, the weights on those before that give the fit's value."""
    before_s = _windows(time, depth)[:-1].real - time[1:, None]
    used = np.arange(depth)[::-1] < np.minimum(np.arange(1, len(time)), size)[:, None]
    powers = (before_s / before_s[:, -size, None])[..., None] ** np.arange(degree + 1)
    design = powers * used[..., None]
    normal = design.transpose(0, 2, 1) @ design + _RIDGE * np.diag(np.arange(degree + 1))
    return np.asarray((design @ np.linalg.inv(normal))[..., 0])
