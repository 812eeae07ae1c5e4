from itertools import pairwise

import numpy as np
import pytest

from steam_cleaner.core.errors import InputError
from steam_cleaner.evaluation.flights import Flight, limit, logged_flight
from steam_cleaner.logs.log import Log
from steam_cleaner.simulation.flight import simulate

FIXES = simulate(np.random.default_rng(0), 1000, "multirotor", 10, tidy=True)


def test_long_flights_are_sampled_from_end_to_end_and_short_ones_kept():
    short, long = Flight.of("short", [FIXES[:500]]), Flight.of("long", [FIXES])
    limit([long, short], 4000)
    assert (short.used, short.set_aside) == (500, {})
    assert long.used == pytest.approx(3500, rel=0.05)
    assert long.used + long.set_aside["to save time"] == len(FIXES)
    assert all(a.stop <= b.start for a, b in pairwise(long.stretches))
    assert long.stretches[0].start < 2500 < 7500 < long.stretches[-1].stop


def test_a_sample_falls_where_the_reference_is():
    truth = np.array([fix[1:4] for fix in FIXES])
    truth[100:-100] = np.nan
    flight = logged_flight(Log(FIXES, truth=truth))
    limit([flight], 1000)
    [[trial]] = flight.batches(np.random.default_rng(0), 1)
    assert np.isfinite(trial.truth).all(axis=1).sum() == 100


def test_a_reference_on_another_datum_is_no_altitude_error():
    truth = np.array([fix[1:4] for fix in FIXES[:100]]) + np.array([0, 0, 47.0])
    [[trial]] = logged_flight(Log(FIXES[:100], truth=truth)).batches(np.random.default_rng(0), 1)
    np.testing.assert_allclose(trial.raw, trial.truth)


def test_a_log_with_nothing_sound_is_refused_with_the_cause():
    with pytest.raises(InputError, match=r"no sound stretch.*40 in too short a stretch"):
        logged_flight(Log(FIXES[:40]))
