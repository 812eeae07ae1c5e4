"""`Cleaner.update` beside one gated FilterPy step in three dimensions, on flights with faults."""

from time import perf_counter

import numpy as np
from filterpy.kalman import KalmanFilter

from steam_cleaner import Cleaner
from steam_cleaner.evaluation.trials import damaged_trials
from steam_cleaner.simulation.flight import simulate

RATES_HZ = (1, 5, 10, 20)
FLIGHTS, FIXES = 8, 1500
REPEATS = 3
"""Each fix counts at its quickest, so that a pause of the computer is not taken for a slow fix."""
SEED = 31415
GATE = 16.27
"""Chi-squared at 99.9% with three degrees of freedom."""
RESET_AFTER_S = 5.0


class GatedFilterPy:
    """Constant velocity. It is handed metres, and its matrices are made only once."""

    def __init__(self, first, step_s):
        self.filter = kalman = KalmanFilter(dim_x=6, dim_z=3)
        kalman.x = np.append(first, np.zeros(3))
        kalman.F = np.kron([[1, step_s], [0, 1]], np.eye(3))
        kalman.Q = 25 * np.kron(
            [[step_s**3 / 3, step_s**2 / 2], [step_s**2 / 2, step_s]], np.eye(3)
        )
        kalman.H, kalman.P = np.eye(3, 6), 1e4 * np.eye(6)
        self.refused, self.patience = 0, RESET_AFTER_S / step_s

    def update(self, position):
        kalman = self.filter
        kalman.predict()
        innovation = position - kalman.x[:3]
        if innovation @ np.linalg.solve(kalman.P[:3, :3] + kalman.R, innovation) <= GATE:
            kalman.update(position)
            self.refused = 0
        elif self.refused > self.patience:
            kalman.P = 1e8 * np.eye(6)
        else:
            self.refused += 1


def microseconds(update, inputs):
    costs = []
    for item in inputs:
        began = perf_counter()
        update(item)
        costs.append(perf_counter() - began)
    return 1e6 * np.array(costs)


def time_flight(rng, rate):
    """The cost of each fix to the cleaner, and to the peer."""
    _, trial = damaged_trials(simulate(rng, FIXES / rate, rate=rate), rng, 1, ["trained"])
    horizontal, altitude = trial.raw.T
    metres = np.column_stack([horizontal.real, horizontal.imag, np.nan_to_num(altitude.real)])
    repeats = [
        (
            microseconds(Cleaner(bridge_dropouts=True).update, trial.fixes),
            microseconds(GatedFilterPy(metres[0], 1 / rate).update, metres),
        )
        for _ in range(REPEATS)
    ]
    return np.min(repeats, axis=0)


def report(label, costs):
    ours, peer = costs
    slowest = np.sort(ours)[-len(ours) // 100 :]
    print(
        f"{label:>6}{ours.mean():8.1f}{peer.mean():10.1f}{ours.mean() / peer.mean():7.2f}"
        f"{np.median(ours):8.1f}{slowest[0]:17.0f}{slowest.mean():12.0f}"
    )


def main():
    print("Microseconds per fix. Targets: a ratio of 1 or less, and the slowest 1% under 500.")
    print("  rate    mean  FilterPy  ratio  median  99th percentile  slowest 1%")
    rng, everything = np.random.default_rng(SEED), []
    for rate in RATES_HZ:
        everything.append(np.hstack([time_flight(rng, rate) for _ in range(FLIGHTS)]))
        report(f"{rate} Hz", everything[-1])
    report("all", np.hstack(everything))


if __name__ == "__main__":
    main()
