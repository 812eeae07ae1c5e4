"""Faults of the position that the aids reveal."""

from math import nan

import numpy as np
import pytest

from steam_cleaner.core.aids.samples import Barometer, Odometry, Velocity
from steam_cleaner.core.fix import STATUS_NO_FIX
from steam_cleaner.simulation.aids import ALL_AIDS, after_each_fix, simulate_aids
from steam_cleaner.simulation.signals import plane_noise

SEEDS = range(3)


@pytest.mark.parametrize("vehicle", ["multirotor", "fixed_wing"])
@pytest.mark.parametrize("rate", [1, 5, 20])
def test_sound_aids_leave_a_sound_flight_alone_and_earn_trust(aided, vehicle, rate):
    flight = aided(1, ALL_AIDS, vehicle, rate).clean()
    assert all(r.fix is fix for r, fix in zip(flight.results, flight.fixes, strict=True))
    assert {report.state for report in flight.reports[0].values()} == {"learning"}
    assert [flight.reports[-1][aid].state for aid in ("velocity", "odometry")] == ["trusted"] * 2


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("vehicle", ["multirotor", "fixed_wing"])
@pytest.mark.parametrize("like_mavros", [False, True])
def test_a_run_off_is_repaired_and_the_snap_back_is_believed(aided, seed, vehicle, like_mavros):
    flight = aided(seed, vehicle=vehicle)
    flight.displace(flight.ramp(40, 48) * (80 + 60j), flight.ramp(40, 48) * 70)
    flight.heard = after_each_fix(flight.heard) if like_mavros else flight.heard
    assert flight.clean(aids=False).errors.max() > 90
    flight.clean()
    assert flight.errors.max() < 5
    assert flight.altitude_errors[flight.between(44, 48)].max() < 5
    assert set(flight.reasons[flight.between(43, 48)]) == {"run_off"}
    assert set(flight.reasons[flight.between(48, 100)]) == {""}
    assert flight.reports[235]["velocity"].test_ratio > 1


@pytest.mark.parametrize("seed", SEEDS)
def test_a_run_off_that_drags_the_velocity_is_lessened_and_not_misleading(aided, seed):
    flight = aided(seed)
    flight.displace(flight.ramp(40, 48) * 120j, share=0.7).clean()
    late = flight.between(44, 48)
    assert flight.errors[late].mean() < 0.8 * 120 * flight.ramp(40, 48)[late].mean()
    assert not flight.misleading[flight.between(44, 100)].any()


@pytest.mark.parametrize("seed", SEEDS)
def test_odometry_shows_spoofing_that_the_velocity_follows(aided, seed):
    flight = aided(seed, (Velocity, Odometry), "fixed_wing")
    flight.displace(flight.ramp(50, 58, power=1.2) * 45, share=1).clean()
    assert flight.errors[flight.between(54, 100)].max() < 8
    assert "run_off" in flight.reasons


@pytest.mark.parametrize("seed", SEEDS)
def test_the_barometer_holds_an_altitude_that_runs_off_alone(aided, seed):
    flight = aided(seed, (Barometer,))
    flight.displace(0, flight.ramp(50, 57) * -150).clean()
    assert flight.altitude_errors[flight.between(54, 100)].max() < 5
    assert flight.errors.max() < 0.01


@pytest.mark.parametrize("limit_s", [0.0, 3.0, 10.0])
def test_after_the_limit_a_run_off_is_passed_as_degraded_while_it_lasts(aided, limit_s):
    flight = aided()
    flight.displace(flight.ramp(30, 80, power=1) * 300).clean(max_repair_duration=limit_s)
    assert limit_s - 1 <= flight.moved.sum() / 5 <= limit_s
    assert set(flight.reasons[flight.between(43, 80)]) == {"degraded"}
    assert not flight.misleading[flight.between(32, 80)].any()
    assert not flight.moved[flight.between(43, 100)].any()


def test_an_offset_that_stays_is_followed_and_in_the_end_no_longer_doubted(aided):
    flight = aided()
    flight.displace(flight.between(20, 100) * 15.0).clean()
    assert flight.errors[flight.between(20, 29)].max() < 2
    assert set(flight.reasons[flight.between(31, 45)]) == {"degraded"}
    assert set(flight.reasons[flight.between(85, 100)]) == {""}


def test_slight_scatter_is_no_anchor_to_hold_the_good_fixes_after_it_to(aided):
    for seed in range(6):
        flight = aided(seed)
        noise = 2.5 * plane_noise(flight.rng, len(flight.time))
        flight.displace(((flight.time + 5) % 20 > 17) * noise).clean()
        assert not flight.moved[((flight.time + 5) % 20 > 2) & ((flight.time + 5) % 20 < 16)].any()


def test_a_dropout_is_carried_on_odometry(aided):
    errors = {True: 0.0, False: 0.0}
    for seed in SEEDS:
        flight = aided(seed, (Odometry,), "fixed_wing")
        lost = (flight.time > 30) & (flight.time % 20 > 16.5)
        for row in np.flatnonzero(lost):
            flight.fixes[row] = flight.fixes[row]._replace(lat=nan, lon=nan, status=STATUS_NO_FIX)
        for aids in errors:
            errors[aids] += flight.clean(aids, bridge_dropouts=True).errors[lost].mean()
    assert errors[True] < errors[False] / 2


@pytest.mark.parametrize("restamp", [lambda s: s + 1e9, lambda s: 0.0, lambda s: nan])
def test_aids_on_another_clock_or_none_still_serve(aided, restamp):
    flight = aided()
    flight.displace(flight.ramp(40, 48) * 100)
    flight.heard = [[s._replace(time=restamp(s.time)) for s in row] for row in flight.heard]
    assert flight.clean().errors.max() < 5


def test_an_airliner_keeps_its_aids_as_the_local_frame_moves(aided):
    flight = aided(0, ALL_AIDS, "airliner")
    faster = 250 * flight.time * (0.6 + 0.8j)  # well beyond one frame's 20 km
    flight.true = flight.displace(faster).fixes
    flight.heard = simulate_aids(flight.true, flight.rng)
    flight.displace(flight.ramp(90, 98) * 150j).clean()
    assert set(flight.reasons[flight.between(0, 90)]) == {""}
    assert flight.errors[flight.between(95, 100)].max() < 15
