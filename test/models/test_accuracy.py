"""The shipped model must stay ahead of a well-tuned Kalman filter, and leave clean fixes alone."""

import numpy as np
import pytest

from steam_cleaner.core.cleaner import Cleaner
from steam_cleaner.evaluation.comparison import compare
from steam_cleaner.evaluation.flights import simulated_flights
from steam_cleaner.evaluation.methods import OURS, all_methods
from steam_cleaner.simulation.flight import VEHICLES, simulate


@pytest.fixture(scope="module")
def comparison():
    methods = all_methods(Cleaner(bridge_dropouts=True))
    return compare(
        simulated_flights(16, seed=1), {name: methods[name] for name in ("kalman", OURS)}
    )


@pytest.mark.parametrize("group", ["trained", "unseen"])
def test_it_beats_a_kalman_filter_that_is_tuned_on_each_flight(comparison, group):
    assert comparison.figures(OURS)[group].error_m < comparison.figures("kalman")[group].error_m


def test_it_rarely_moves_a_fix_of_an_untidy_but_sound_receiver(comparison):
    assert comparison.figures(OURS)["clean"].false_alarms < 0.002


@pytest.mark.parametrize("rate", [1, 5, 10])
@pytest.mark.parametrize("vehicle", VEHICLES)
def test_it_moves_no_fix_of_an_ordinary_receiver(vehicle, rate):
    cleaner = Cleaner()
    fixes = simulate(np.random.default_rng(rate), 120, vehicle, rate, tidy=True)
    assert [fix.time for fix in fixes if cleaner.update(fix).action != "passed"] == []
