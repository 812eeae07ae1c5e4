"""Faults that could leave the cleaner on the wrong track when good fixes come back."""

from math import nan

import numpy as np
import pytest

from steam_cleaner import Cleaner
from steam_cleaner.core.geodesy import to_metres
from steam_cleaner.simulation.faults import add_faults
from steam_cleaner.simulation.flight import simulate

at_each_rate = pytest.mark.parametrize("rate", [1, 5, 10])


def misleading(flight):
    eph = np.nan_to_num([result.fix.eph for result in flight.results])
    return flight.errors > np.maximum(5, 3 * eph)


def drop_out(flight, rows):
    flight.set(rows, lat=nan, lon=nan, alt=nan, status=-1)


@at_each_rate
@pytest.mark.parametrize("wrong_s", [1, 4])
def test_a_wrong_start_is_left_at_once_and_reported(cruise, rate, wrong_s):
    flight = cruise(rate=rate)
    flight.shift(range(wrong_s * rate), 1500j)
    assert flight.clean().errors[wrong_s * rate :].max() < 1e-3
    assert flight.results[wrong_s * rate].reason == "reanchored"


@at_each_rate
def test_a_young_anchor_is_defended_only_with_a_covariance_that_covers_the_receiver(cruise, rate):
    flight = cruise(rate=rate)
    flight.shift(range(9 * rate), 300j)
    assert not misleading(flight.clean())[9 * rate :].any()
    assert flight.errors[20 * rate :].max() < 1e-3


@at_each_rate
def test_a_wrong_return_from_a_dropout_is_left_at_once(cruise, rate):
    flight = cruise(rate=rate)
    drop_out(flight, range(30 * rate, 36 * rate))
    flight.shift(range(36 * rate, 38 * rate), 100j)
    assert flight.clean().errors[38 * rate :].max() < 1e-3


@at_each_rate
@pytest.mark.parametrize("bridge", [False, True])
def test_a_return_from_out_of_reach_is_refused(cruise, rate, bridge):
    flight = cruise(rate=rate)
    drop_out(flight, range(30 * rate, 41 * rate))
    flight.shift(41 * rate, 30_000)
    flight.clean(bridge_dropouts=bridge)
    assert flight.actions[41 * rate :] == ["rejected"] + ["passed"] * (19 * rate - 1)


def test_a_receiver_that_stays_out_of_reach_is_not_locked_out(cruise):
    flight = cruise()
    drop_out(flight, range(100, 155))
    flight.shift(range(155, 300), 30_000)
    assert set(flight.clean().actions[176:]) == {"passed"}


@at_each_rate
def test_the_track_that_we_left_is_recognised_minutes_later(cruise, rate):
    flight = cruise(rate=rate, seconds=200)
    flight.shift(range(30 * rate, 180 * rate), 200j)
    assert flight.clean().errors[180 * rate :].max() < 1e-3


def test_a_fault_that_comes_twice_is_not_taken_for_the_way_back(cruise):
    flight = cruise(seconds=120)
    flight.shift([*range(150, 250), *range(450, 470)], 200j)
    assert flight.clean().errors[250:].max() < 1


def test_a_receiver_that_coasts_comes_out_little_worse_than_it_went_in():
    ours, raw = [], []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        sound = simulate(rng, 90, ["fixed_wing", "multirotor"][seed % 2], 5, tidy=True)
        fixes = add_faults(sound, rng, ["coasting"]).fixes
        true = np.array([fix[1:3] for fix in sound]).T
        for errors, out in ((ours, [r.fix for r in Cleaner().run(fixes)]), (raw, fixes)):
            errors.append(abs(to_metres(*np.array([fix[1:3] for fix in out]).T, *true)).mean())
    assert sum(ours) < 1.1 * sum(raw)


def test_a_slow_freeze_never_misleads_and_the_first_fresh_fix_passes(cruise):
    flight = cruise(seconds=80, velocity=0.96 + 0.72j, noise_m=0.01)
    last = flight.fixes[149]
    flight.set(range(150, 300), lat=last.lat, lon=last.lon, alt=last.alt)
    assert not misleading(flight.clean()).any()
    assert (flight.results[299].action, flight.results[299].reason) == ("passed", "degraded")
    assert set(flight.actions[300:]) == {"passed"}


def test_a_jump_that_is_believed_is_reported_with_its_size(cruise):
    flight = cruise(eph=2.0)
    flight.shift(range(150), 230)
    flight.set(range(150), eph=300.0, epv=450.0)
    result = flight.clean().results[150]
    assert (result.action, result.reason) == ("passed", "reanchored")
    assert result.moved == pytest.approx(230, abs=1)


def test_a_step_as_the_status_improves_is_followed_at_once(cruise):
    flight = cruise(eph=0.6)
    flight.shift(range(150, 300), up_m=3.2)
    flight.set(range(150, 300), status=1)
    assert flight.clean().changed == []


def test_a_blind_altitude_is_not_conceded_to_one_that_is_out_of_reach(cruise):
    flight = cruise(rate=1)
    for row, up_m in zip(range(40, 45), [60, -80, 70, -50, 6000], strict=True):
        flight.shift(row, up_m=up_m)
    assert flight.clean().results[44].fix.alt == pytest.approx(100, abs=20)
