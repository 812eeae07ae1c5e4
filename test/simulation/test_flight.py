import numpy as np
import pytest

from steam_cleaner.core.geodesy import to_metres
from steam_cleaner.simulation.flight import VEHICLES, simulate


def test_a_seed_gives_one_flight():
    first, again, other = (repr(simulate(np.random.default_rng(seed), 20)) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("vehicle", VEHICLES)
def test_vehicles_stay_within_what_aircraft_can_do(vehicle):
    for seed in range(10):
        fixes = simulate(np.random.default_rng(seed), 100, vehicle, rate=1, tidy=True)
        lat, lon = np.array([fix[1:3] for fix in fixes]).T
        position = to_metres(lat, lon, lat[0], lon[0])
        assert len(fixes) == 100
        assert np.abs(np.diff(position)).max() < 400
        assert np.abs(np.diff(position, 2)).max() < 60


def test_receivers_are_untidy_but_their_stamps_never_go_back():
    flights = [simulate(np.random.default_rng(seed), 60) for seed in range(100)]
    intervals = [np.diff([fix.time for fix in fixes]) for fixes in flights]
    assert all((values > 0).all() for values in intervals)
    assert 20 < sum(values.std() > 1e-3 for values in intervals) < 90
