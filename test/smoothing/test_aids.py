"""What the aids add to hindsight, and that a wrong one takes nothing away."""

import numpy as np
import pytest


def swell(flight, start_s=50, seconds=8):
    """Return an error of 1 that grows and fades smoothly, with no jump to give it away."""
    phase = ((flight.time - start_s) / seconds).clip(0, 1)
    return np.sin(np.pi * phase) ** 2 * (phase < 1)


@pytest.mark.parametrize("aid", ["velocity", "odometry"])
def test_a_smooth_run_off_is_undone(weave, aid):
    flight = weave()
    flight.position += swell(flight) * (30 + 40j)
    assert flight.clean().errors.max() > 45
    assert flight.clean([aid]).errors.max() < 0.5
    assert set(flight.repaired) <= set(flight.during(49, 59))


def test_a_late_velocity_does_as_well(weave):
    flight = weave()
    flight.position += swell(flight) * 50
    flight.velocity = np.interp(flight.time - 0.4, flight.time, flight.velocity)
    assert flight.clean(["velocity"]).errors.max() < 0.5


def test_a_run_off_that_takes_the_velocity_along_is_bridged(weave):
    flight = weave()
    error = swell(flight, seconds=6) * 80j
    flight.position += error
    flight.velocity += 0.7 * np.gradient(error, flight.time)
    assert flight.clean(["velocity"]).errors.max() < 5
    assert (flight.errors < np.fmax(3 * flight.eph, 1)).all()


def test_the_barometer_undoes_a_run_off_in_altitude(weave):
    flight = weave()
    flight.alt += swell(flight) * 60
    assert flight.clean(["barometer"]).alt_errors.max() < 1.5


def test_odometry_carries_a_bridge_through_a_manoeuvre(weave):
    flight = weave()
    flight.true += swell(flight, 50.5, 5) * 8j
    flight.position, flight.odometry = flight.true.copy(), flight.true * np.exp(2j)
    flight.position[flight.during(50, 56)] = np.nan
    assert flight.clean(bridge_dropouts=True).errors.max() > 5
    assert flight.clean(["odometry"], bridge_dropouts=True).errors.max() < 1


def swapped(flight):
    flight.velocity = 1j * flight.velocity.conj()


def glitch(flight):
    flight.velocity[flight.during(70, 74)] += 6


def reset(flight):
    flight.odometry[flight.during(70, 120)] -= flight.odometry[350]


def gust(flight):
    flight.barometer += swell(flight, 70, 4) * 15


@pytest.mark.parametrize("spoil", [swapped, glitch, reset, gust])
def test_a_wrong_aid_moves_nothing(weave, spoil):
    flight = weave()
    spoil(flight)
    rows = flight.during(30, 36)
    flight.position[rows] += 30j
    aids = ["barometer", "odometry" if spoil is reset else "velocity"]
    assert flight.clean(aids).repaired == rows.tolist()
    assert flight.errors.max() < 0.3


@pytest.mark.parametrize("aids", [[], ["velocity"]])
def test_a_receiver_that_is_erratic_for_minutes_is_smoothed(weave, aids):
    flight = weave(seconds=300, rate=1)
    rows = flight.during(60, 240)
    flight.position[rows] += flight.rng.standard_t(3, (len(rows), 2)) @ [10, 10j]
    raw_m = np.abs(flight.position - flight.true).mean()
    assert flight.clean(aids).errors.mean() < (0.5 if aids else 0.9) * raw_m
    assert np.mean(flight.errors > np.fmax(3 * flight.eph, 5)) < 0.02
