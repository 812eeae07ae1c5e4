import numpy as np
import pytest

from steam_cleaner import Cleaner
from steam_cleaner.core.aids.samples import Barometer, Odometry, Velocity
from steam_cleaner.evaluation.comparison import compare
from steam_cleaner.evaluation.flights import Flight, logged_flight
from steam_cleaner.evaluation.methods import OURS, aided_methods
from steam_cleaner.logs.aids import series
from steam_cleaner.logs.log import Log
from steam_cleaner.simulation.aids import add_run_offs, simulate_aids
from steam_cleaner.simulation.flight import simulate

SOUND = simulate(np.random.default_rng(0), 120, "fixed_wing", 5, tidy=True)


def log_with_velocity(fixes, truth=None):
    velocity = [row[0] for row in simulate_aids(SOUND, np.random.default_rng(1), [Velocity])]
    return Log(fixes, truth=truth, aids=series(Velocity, "test", *np.array(velocity).T))


def slid(fix):
    """A smooth error of up to 33 m, which no test of single steps can see."""
    phase = (fix.time - SOUND[0].time - 55) / 12
    return fix._replace(lat=fix.lat + 3e-4 * np.sin(np.pi * phase) ** 2) if 0 < phase < 1 else fix


def test_a_stretch_that_the_aids_dispute_is_not_taken_for_the_truth():
    fixes = list(map(slid, SOUND))
    assert logged_flight(Log(fixes)).fixes == fixes

    flight = logged_flight(log_with_velocity(fixes))
    assert set(flight.fixes) < set(SOUND)
    assert flight.set_aside["disputed by an aid"] < len(SOUND) / 3
    assert [row[0].time for row in flight.heard] == [fix.time for fix in flight.fixes]


def test_sound_aids_set_nothing_aside():
    assert logged_flight(log_with_velocity(SOUND)).fixes == SOUND


@pytest.mark.parametrize("kinds", [[Velocity], [Odometry, Barometer]])
def test_the_aided_kalman_filter_is_a_real_rival_on_either_set_of_aids(kinds):
    flight = Flight.of("flight", [SOUND])
    flight.heard = simulate_aids(SOUND, np.random.default_rng(1), kinds)
    comparison = compare([flight], aided_methods(Cleaner(bridge_dropouts=True)), aided=True)
    figures = {name: comparison.figures(name)["run_offs"] for name in comparison.methods}
    for name in ("aided_kalman", OURS):
        assert figures[name].error_m < figures["steam_cleaner_without_aids"].error_m / 4
        assert figures[name].altitude_error_m < figures["no_cleaning"].altitude_error_m / 2


def test_a_log_with_a_reference_is_judged_with_its_aids_and_without():
    damaged = add_run_offs(SOUND, np.random.default_rng(2)).fixes
    flight = logged_flight(log_with_velocity(damaged, np.array([fix[1:4] for fix in SOUND])))
    comparison = compare([flight], aided_methods(Cleaner()), aided=True)
    errors = {name: comparison.figures(name)["recorded"].error_m for name in comparison.methods}
    assert errors[OURS] < errors["steam_cleaner_without_aids"] / 4
