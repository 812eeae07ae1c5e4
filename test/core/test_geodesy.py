import numpy as np
import pytest

from steam_cleaner import Cleaner, Fix
from steam_cleaner.core.geodesy import Frame, to_degrees, to_metres


def test_a_degree_has_its_wgs_84_length():
    step = 1e-4
    assert Frame(0, 0).project(step, 0).imag / step == pytest.approx(110_574.3, abs=0.1)
    assert Frame(0, 0).project(0, step).real / step == pytest.approx(111_319.5, abs=0.1)
    assert to_metres(61, 1, 60, 0) == pytest.approx(55_800.0 + 111_412.3j, abs=0.1)


def test_projections_invert_anywhere():
    rng = np.random.default_rng(0)
    for lat, lon in [(90, 0), (-89.999, 10), (0, 180), *rng.uniform(-1, 1, (200, 2)) * (90, 180)]:
        frame, offset = Frame(lat, lon), complex(*rng.normal(0, 2e4, 2))
        there = frame.unproject(offset)
        assert abs(there[0]) <= 90 and abs(there[1]) <= 180
        assert frame.project(*there) == pytest.approx(offset, abs=1e-6)
        if abs(lat) < 85:
            assert to_metres(*to_degrees(offset, lat, lon), lat, lon) == pytest.approx(offset)
            east = frame.project(there[0], there[1] + 1e-5) - offset
            assert frame.east_at(*there) == pytest.approx(east / abs(east), abs=1e-3)


@pytest.mark.parametrize(
    ("origin", "velocity"),
    [((-17, 179.998), 10), ((47, 5.997), 10), ((89.997, 30), 0.3 + 10j), ((-89.999, 0), 3 - 10j)],
    ids=["antimeridian", "utm_edge", "north_pole", "south_pole"],
)
def test_awkward_places_are_like_any_other(cruise, origin, velocity):
    flight = cruise(origin=origin, velocity=velocity)
    spikes = list(range(60, 300, 50))
    flight.shift(spikes, 60 + 30j)
    assert flight.clean().changed == spikes
    assert flight.errors.max() < 0.3


def test_repairs_stay_accurate_over_1000_km():
    route, cleaner = Frame(70, 170), Cleaner()
    for second in range(4000):
        lat, lon = route.unproject(second * (240 + 70j))
        spiked = second % 97 == 50
        result = cleaner.update(Fix(second, lat + 0.002 * spiked, lon, 10_000))
        assert (result.action == "repaired") == spiked
        assert abs(to_metres(result.fix.lat, result.fix.lon, lat, lon)) < 0.3
