"""A Kalman filter that consumes our output, and trusts its covariance."""

import numpy as np
import pytest

from steam_cleaner import Cleaner
from steam_cleaner.core.geodesy import to_metres
from steam_cleaner.simulation.faults import add_faults
from steam_cleaner.simulation.flight import simulate

PERIOD_S = 0.2
CIRCLE_99 = 3.035


def consume(fixes, origin):
    """Return a constant-velocity filter's positions and sigmas. Both axes share a covariance."""
    move = np.array([[1, PERIOD_S], [0, 1]])
    noise = 4.0 * np.array([[PERIOD_S**3 / 3, PERIOD_S**2 / 2], [PERIOD_S**2 / 2, PERIOD_S]])
    state, covariance, positions, sigmas = np.zeros(2, complex), np.eye(2) * 1e4, [], []
    for fix in fixes:
        state, covariance = move @ state, move @ covariance @ move.T + noise
        if fix.status >= 0:
            gain = covariance[0] / (covariance[0, 0] + fix.eph**2)
            state = state + gain * (to_metres(fix.lat, fix.lon, origin.lat, origin.lon) - state[0])
            covariance = covariance - np.outer(gain, covariance[0])
        positions.append(state[0])
        sigmas.append(covariance[0, 0] ** 0.5)
    return np.array(positions), np.array(sigmas)


def fly(seed, kinds):
    rng = np.random.default_rng(seed)
    sound = simulate(rng, 150, ("multirotor", "fixed_wing")[seed % 2], 5, tidy=True)
    sound = [fix._replace(eph=1.0, epv=1.5) for fix in sound]
    damaged, cleaner = add_faults(sound, rng, kinds).fixes, Cleaner(bridge_dropouts=True)
    lat, lon = np.array([fix[1:3] for fix in sound]).T
    return to_metres(lat, lon, lat[0], lon[0]), damaged, [cleaner.update(fix) for fix in damaged]


@pytest.mark.parametrize("seed", range(6))
def test_the_filter_ends_up_closer_to_the_truth(seed):
    true, damaged, results = fly(seed, ["spike", "scatter", "offset", "freeze", "dropout"])
    raw, _ = consume(damaged, damaged[0])
    clean, _ = consume([result.fix for result in results], damaged[0])
    assert np.abs(clean - true).mean() < np.abs(raw - true).mean()


@pytest.mark.parametrize("kind", ["offset", "dropout"])
def test_the_filter_does_not_become_overconfident_during_long_repairs(kind):
    misses = []
    for seed in range(12):
        true, damaged, results = fly(seed, [kind])
        positions, sigmas = consume([result.fix for result in results], damaged[0])
        repaired = np.array([result.sigma > 0 for result in results])
        long_repair = np.convolve(repaired, np.ones(8))[: len(repaired)] == 8
        misses += list((np.abs(positions - true) / sigmas)[long_repair])
    assert len(misses) > 100
    assert np.mean(np.array(misses) < CIRCLE_99) > 0.95


def test_the_filter_is_led_across_a_reanchoring_and_not_yanked(cruise):
    flight = cruise()
    flight.shift(range(100, 300), 50j)
    origin = flight.fixes[0]
    raw, _ = consume(flight.fixes, origin)
    clean, _ = consume([result.fix for result in flight.clean().results], origin)
    lurch_m, raw_lurch_m = (np.abs(np.diff(out - flight.true))[20:].max() for out in (clean, raw))
    assert lurch_m < raw_lurch_m / 3
    assert abs(clean[-1] - raw[-1]) < 0.01
