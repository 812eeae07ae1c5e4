import numpy as np
import pytest

from steam_cleaner.core.aids.samples import Velocity
from steam_cleaner.core.geodesy import to_metres
from steam_cleaner.simulation.aids import add_run_offs, share_faults, simulate_aids
from steam_cleaner.simulation.flight import simulate


def track(fixes):
    _, lat, lon, alt = np.array([fix[:4] for fix in fixes]).T
    return to_metres(lat, lon, lat[0], lon[0]), alt


@pytest.mark.parametrize("seed", range(3))
def test_each_aid_follows_the_flight_in_its_own_way(seed):
    rng = np.random.default_rng(seed)
    fixes = simulate(rng, 60, "fixed_wing", 5, tidy=True)
    level, alt = track(fixes)
    velocity, barometer, odometry = map(np.array, zip(*simulate_aids(fixes, rng), strict=True))

    assert np.abs(np.cumsum(velocity[:, 1] + 1j * velocity[:, 2]) / 5 - level).max() < 20
    assert np.std(barometer[:, 1] - alt) < 3
    flown = np.abs(odometry[:, 1] + 1j * odometry[:, 2])
    assert flown == pytest.approx(np.abs(level), rel=0.05, abs=10)


def test_the_velocity_follows_its_share_of_a_run_off():
    rng = np.random.default_rng(0)
    fixes = simulate(rng, 100, "multirotor", 5, tidy=True)
    heard, damaged = simulate_aids(fixes, rng, [Velocity]), add_run_offs(fixes, rng)
    added = np.array(share_faults(heard, fixes, damaged, rng, 0.7))[:, 0] - np.array(heard)[:, 0]

    during = np.array(damaged.kinds) != ""
    rate = 5 * np.diff(track(damaged.fixes)[0] - track(fixes)[0], prepend=0)
    shares = (added[during, 1] + 1j * added[during, 2]) / rate[during]
    assert np.median(shares.real) == pytest.approx(0.7, abs=0.05)
    assert not added[~during].any()
