"""A Kalman filter with an innovation gate and a timed reset, as most autopilots have."""

from typing import Any

import numpy as np

from steam_cleaner.evaluation.baselines.tuning import TIMEOUTS_S, Grid, Steps
from steam_cleaner.simulation.signals import Plane, Real

GRID: Grid = {
    "memory_s": [0.2, 1, 5],
    "jerk_density": [0.1, 0.4, 1.2, 3, 8, 25],
    "noise_m": [0.1, 0.4, 1.2, 3, 7, 15],
    "timeout_s": TIMEOUTS_S,
}
GATE_SIGMAS = 4.0
"""Not in the grid, because scaling both noises changes the gate and nothing else."""
START_VARIANCES = (100.0**2, 3.0**2)
"""Of velocity and acceleration, at the start and after a reset."""


def kalman(
    time: Real, raw: Plane, memory_s: Real, jerk_density: Real, noise_m: Real, timeout_s: Real
) -> Steps:
    """Track position, velocity and an acceleration that fades over `memory_s`.

    The axes are alike, so they share one 3 by 3 covariance. `jerk_density` is in m/s^2/sqrt(s).
    """
    lanes = np.broadcast(raw[0], noise_m).shape
    state, start = np.zeros((3, *lanes), complex), np.zeros((3, 3, *lanes))
    state[0] = raw[0]
    start[0, 0], start[1, 1], start[2, 2] = noise_m**2, *START_VARIANCES
    covariance, refused_s = start.copy(), np.zeros(lanes)
    for step_s, fix in zip(np.diff(time), raw[1:], strict=True):
        kept = np.exp(-step_s / memory_s)
        to_velocity_s = memory_s * (1 - kept)
        push = np.array([memory_s * (step_s - to_velocity_s), to_velocity_s, kept])
        push = push.reshape(3, *[1] * (len(lanes) - kept.ndim), *kept.shape)
        for rows in (state, covariance, covariance.swapaxes(0, 1)):
            _advance(rows, step_s, push)
        covariance += push * push[:, None] * (jerk_density**2 * step_s)

        innovation, variance_m2 = fix - state[0], covariance[0, 0] + noise_m**2
        accept = np.abs(innovation) <= GATE_SIGMAS * np.sqrt(variance_m2)
        gain = covariance[0] * (accept / variance_m2)
        state += gain * np.where(accept, innovation, 0)
        covariance -= gain[:, None] * covariance[0]

        refused_s += step_s
        reset = ~accept & (refused_s > timeout_s) & np.isfinite(fix)
        if reset.any():
            np.copyto(state[0], fix, where=reset)
            np.copyto(covariance, start, where=reset)
        believed = accept | reset
        refused_s[believed] = 0
        sigma_m = np.sqrt(np.abs(covariance[0, 0]))
        yield np.where(believed, fix, state[0]), np.where(believed, np.nan, sigma_m)


def _advance(rows: Any, step_s: float, push: Real) -> None:
    """Multiply by the transition matrix, in place. `push` is its last column."""
    rows[0] += step_s * rows[1] + push[0] * rows[2]
    rows[1] += push[1] * rows[2]
    rows[2] *= push[2]
