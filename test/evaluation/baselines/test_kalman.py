import numpy as np
import pytest
from filterpy.kalman import KalmanFilter

from steam_cleaner.evaluation.baselines import kalman, tuning
from steam_cleaner.evaluation.trials import HORIZONTAL, damaged_trials
from steam_cleaner.simulation.flight import simulate


def with_filterpy(time, raw, memory_s, jerk_density, noise_m, timeout_s):
    """The same filter with six states, east and then north. Also counts its resets."""
    start = np.kron(np.eye(2), np.diag([noise_m**2, *kalman.START_VARIANCES]))
    tracker = KalmanFilter(dim_x=6, dim_z=2)
    tracker.x = np.array([raw[0].real, 0, 0, raw[0].imag, 0, 0])
    tracker.P, tracker.R = start.copy(), noise_m**2 * np.eye(2)
    tracker.H = np.kron(np.eye(2), [1.0, 0, 0])
    positions, sigmas, believed_at, resets = [raw[0]], [np.nan], time[0], 0
    for now, step, fix in zip(time[1:], np.diff(time), raw[1:], strict=True):
        kept = np.exp(-step / memory_s)
        push = [memory_s**2 * (step / memory_s - 1 + kept), memory_s * (1 - kept), kept]
        tracker.predict(
            F=np.kron(np.eye(2), np.column_stack([[1, 0, 0], [step, 1, 0], push])),
            Q=np.kron(np.eye(2), jerk_density**2 * step * np.outer(push, push)),
        )
        measured = np.array([fix.real, fix.imag])
        innovation = measured - tracker.H @ tracker.x
        spread = tracker.H @ tracker.P @ tracker.H.T + tracker.R
        if innovation @ np.linalg.inv(spread) @ innovation <= kalman.GATE_SIGMAS**2:
            tracker.update(measured)
            believed_at = now
        elif now - believed_at > timeout_s and np.isfinite(fix):
            tracker.x[[0, 3]], tracker.P = measured, start.copy()
            believed_at, resets = now, resets + 1
        positions.append(fix if believed_at == now else complex(*tracker.x[[0, 3]]))
        sigmas.append(np.nan if believed_at == now else tracker.P[0, 0] ** 0.5)
    return np.array(positions), np.array(sigmas), resets


@pytest.mark.parametrize(("rate", "memory_s"), [(1, 5.0), (5, 0.2), (5, 1.0)])
def test_it_agrees_with_filterpy(rate, memory_s):
    rng = np.random.default_rng(rate)
    batch = damaged_trials(simulate(rng, 200, "fixed_wing", rate), rng, 1, ["trained"])
    setting = {"memory_s": memory_s, "jerk_density": 3.0, "noise_m": 0.5, "timeout_s": 2.53}

    both_channels = {name: [value, value] for name, value in setting.items()}
    output = tuning.run(kalman.kalman, both_channels, batch)[1]
    raw = batch[1].raw[:, HORIZONTAL]
    positions, sigmas, resets = with_filterpy(tuning.stamps(batch), raw, **setting)

    assert resets
    np.testing.assert_allclose(output.position[:, HORIZONTAL], positions, rtol=0, atol=1e-5)
    np.testing.assert_allclose(output.sigma_m, sigmas, rtol=1e-6)
