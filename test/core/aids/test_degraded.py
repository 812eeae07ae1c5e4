"""Doubts that need no disagreement with an aid."""

import numpy as np
import pytest

from steam_cleaner.core.aids.samples import Velocity
from steam_cleaner.simulation.signals import plane_noise


def scattered(flight):
    return flight.displace(flight.between(25, 75) * 12 * plane_noise(flight.rng, len(flight.time)))


@pytest.mark.parametrize("rate", [1, 5])
def test_an_erratic_receiver_is_doubted_with_no_aid_until_it_settles(aided, rate):
    flight = scattered(aided(rate=rate)).clean(aids=False)
    erratic = flight.between(45, 75)
    assert "" not in flight.reasons[erratic]
    assert flight.misleading[erratic].mean() < 0.05
    assert set(flight.reasons[flight.between(94, 100)]) == {""}


def test_an_erratic_receiver_is_averaged_along_its_velocity(aided):
    flight = scattered(aided(0, [Velocity], rate=1))
    erratic = flight.between(45, 75)
    assert flight.clean().errors[erratic].mean() < 0.7 * 12 * np.sqrt(np.pi / 2)


@pytest.mark.parametrize(("kind", "least_m"), [("jamming", 10), ("spoofing", 50)])
def test_reported_interference_widens_the_fix_and_leaves_it_where_it_is(aided, kind, least_m):
    flight = aided()
    flight.fixes[100:120] = [fix._replace(interference=kind) for fix in flight.fixes[100:120]]
    flight.clean(aids=False)
    assert np.flatnonzero(flight.reasons == "degraded").tolist() == list(range(100, 120))
    assert flight.eph[100:120].min() >= least_m
    assert not flight.moved.any()


def test_a_leap_in_the_stated_speed_accuracy_casts_doubt_for_a_while(aided):
    flight = aided(0, [Velocity])
    for row in np.flatnonzero(flight.between(40, 42)):
        flight.heard[row] = [flight.heard[row][0]._replace(accuracy=4.0)]
    flight.clean()
    assert set(flight.reasons[flight.between(40, 55)]) == {"degraded"}
    assert set(flight.reasons[~flight.between(40, 70)]) == {""}
