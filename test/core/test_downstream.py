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


def honesty(kind):
    """How often the truth is in the filter's 99% circle during long repairs: raw, and cleaned."""
    inside = []
    for seed in range(12):
        true, damaged, results = fly(seed, [kind])
        repaired = np.array([result.sigma > 0 for result in results])
        long_repair = np.convolve(repaired, np.ones(8))[: len(repaired)] == 8
        outputs = [consume(fixes, damaged[0]) for fixes in (damaged, [r.fix for r in results])]
        inside.append(
            [(abs(out - true) < CIRCLE_99 * sigma)[long_repair] for out, sigma in outputs]
        )
    inside = np.hstack(inside)
    assert inside.shape[1] > 100
    return inside.mean(axis=1)


def test_the_filter_does_not_become_overconfident_during_a_long_offset():
    _, cleaned = honesty("offset")
    assert cleaned > 0.95


def test_a_bridged_dropout_leaves_the_filter_no_more_overconfident_than_coasting():
    """A hard turn exceeds the filter's own process noise, which no covariance of ours can mend."""
    coasting, cleaned = honesty("dropout")
    assert cleaned >= coasting > 0.8


def test_the_filter_is_led_across_a_reanchoring_and_not_yanked(cruise):
    flight = cruise()
    flight.shift(range(100, 300), 50j)
    origin = flight.fixes[0]
    raw, _ = consume(flight.fixes, origin)
    clean, _ = consume([result.fix for result in flight.clean().results], origin)
    lurch_m, raw_lurch_m = (np.abs(np.diff(out - flight.true))[20:].max() for out in (clean, raw))
    assert lurch_m < raw_lurch_m / 3
    assert abs(clean[-1] - raw[-1]) < 0.01
