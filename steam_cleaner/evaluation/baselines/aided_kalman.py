"""A Kalman filter that fuses an aid with the position, each behind a gate, as autopilots do."""

import numpy as np

from steam_cleaner.core.aids.samples import Aid, Barometer, Odometry, Velocity
from steam_cleaner.evaluation.baselines import tuning
from steam_cleaner.evaluation.baselines.kalman import GATE_SIGMAS, START_VARIANCES
from steam_cleaner.evaluation.trials import HORIZONTAL, VERTICAL, Batch, Trial
from steam_cleaner.simulation.signals import Plane, Real

GRID: tuning.Grid = {
    "use_velocity": [0, 1],
    "acceleration_density": [0.5, 2, 8],
    "noise_m": [0.1, 0.3, 1, 3],
    "aid_noise_mps": [0.1, 0.3, 1, 3],
    "lag_s": [0, 0.2],
    "timeout_s": tuning.TIMEOUTS_S,
}


def aided_kalman(
    time: Real,
    raw: Plane,
    rates: Plane,
    use_velocity: Real,
    acceleration_density: Real,
    noise_m: Real,
    aid_noise_mps: Real,
    lag_s: Real,
    timeout_s: Real,
) -> tuning.Steps:
    """Track position and velocity. `rates` are each fix's two velocities, as `inputs` has them."""
    lanes = np.broadcast(raw[0], noise_m).shape
    state, covariance = np.zeros((2, *lanes), complex), np.zeros((2, 2, *lanes))
    state[0], covariance[0, 0], covariance[1, 1] = raw[0], noise_m**2, START_VARIANCES[0]
    refused_s, last = np.zeros((2, *lanes)), np.nan
    for step_s, fix, (own, other) in zip(np.diff(time), raw[1:], rates[1:], strict=True):
        for rows in (state, covariance, covariance.swapaxes(0, 1)):
            rows[0] += step_s * rows[1]
        push = np.array([[step_s**2 / 3, step_s / 2], [step_s / 2, 1]]) * step_s
        covariance += np.multiply.outer(push, np.broadcast_to(acceleration_density**2, lanes))
        refused_s += step_s

        rate = np.where(use_velocity, own, other)
        ahead, last = rate + lag_s * np.nan_to_num(rate - last) / step_s, rate
        for row, seen, noise in ((1, ahead, aid_noise_mps), (0, fix, noise_m)):
            innovation, variance = seen - state[row], covariance[row, row] + noise**2
            accept = np.abs(innovation) <= GATE_SIGMAS * np.sqrt(np.abs(variance))
            gain = covariance[row] * (accept / variance)
            state += gain * np.where(accept, innovation, 0)
            covariance -= gain[:, None] * covariance[row]
            reset = ~accept & (refused_s[row] > timeout_s) & np.isfinite(seen)
            np.copyto(state[row], seen, where=reset)
            believed = accept | reset
            refused_s[row][believed] = 0
        sigma_m = np.sqrt(np.abs(covariance[0, 0]))
        yield np.where(believed, fix, state[0]), np.where(believed, np.nan, sigma_m)


def inputs(batch: Batch) -> tuple[Real, Plane, Plane]:
    """Add each fix's velocity by the receiver, and by the odometry and the barometer."""
    time, raw = tuning.inputs(batch)
    return time, raw, np.stack([_rates(trial, time) for trial in batch], axis=2)


def _rates(trial: Trial, time: Real) -> Plane:
    velocity, odometry = _newest(trial, Velocity), _newest(trial, Odometry)
    barometer = _newest(trial, Barometer)[0]
    height = barometer if np.isfinite(barometer).any() else odometry[2]
    places = np.column_stack([odometry[0] + 1j * odometry[1], height])
    step_s = np.diff(time, prepend=np.nan)[:, None]
    with np.errstate(invalid="ignore"):  # a complex division by NaN
        other, true = (np.diff(p, axis=0, prepend=np.nan) / step_s for p in (places, trial.truth))
    # The odometry is turned and scaled by a fit to the truth, which no real filter could have.
    fit = np.nansum(true[:, HORIZONTAL] * other[:, HORIZONTAL].conj())
    other[:, HORIZONTAL] *= fit / (np.nansum(np.abs(other[:, HORIZONTAL]) ** 2) or 1.0)
    own = np.column_stack([velocity[0] + 1j * velocity[1], velocity[2]])
    if not np.nan_to_num(own[:, VERTICAL]).any():  # the driver sends 0
        own[:, VERTICAL] = np.nan
    return np.stack([own, other], axis=1)


def _newest(trial: Trial, kind: type[Aid]) -> Real:
    """Return the values of the last sample before each fix, by field. NaN where there is none."""
    missing = (np.nan,) * len(kind._fields)
    rows = [next((s for s in samples[::-1] if type(s) is kind), missing) for samples in trial.heard]
    return np.array(rows, float).T[1:]
