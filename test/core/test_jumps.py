"""Positions that jump, freeze or drop out, at 5 Hz and 10 m/s unless a test says otherwise."""

from math import hypot, inf, isnan, nan

import numpy as np
import pytest

from steam_cleaner import Cleaner, Fix
from steam_cleaner.core.geodesy import to_degrees


@pytest.mark.parametrize("noise_m", [0, 0.03, 0.5])
@pytest.mark.parametrize("velocity", [0, 10, 10j, 8 + 6j, 150 - 100j])
def test_a_spike_is_repaired_and_nothing_else_is_touched(cruise, velocity, noise_m):
    flight = cruise(velocity=velocity, noise_m=noise_m)
    flight.shift(150, 50)
    flight.clean()
    result = flight.results[150]
    assert flight.changed == [150]
    assert (result.action, result.reason, result.fix.status) == ("repaired", "jump", 0)
    assert flight.errors[150] < 0.2 + 4 * noise_m
    doubt_m = result.moved * max(0.97 - result.score, 0) ** 0.5
    assert result.fix.eph == pytest.approx(hypot(1, result.sigma, doubt_m), abs=1e-3)
    assert (result.fix.time, result.fix.alt) == (flight.fixes[150].time, flight.fixes[150].alt)


@pytest.mark.parametrize("velocity", [0, 10])
@pytest.mark.parametrize("noise_m", [0, 0.03])
@pytest.mark.parametrize("limit_s", [3.0, 10.0])
def test_a_lasting_offset_is_repaired_up_to_the_limit_and_then_followed(
    cruise, velocity, noise_m, limit_s
):
    flight = cruise(velocity=velocity, noise_m=noise_m)
    flight.shift(range(100, 300), 50j)
    flight.clean(max_repair_duration=limit_s)
    repairs = flight.actions.count("repaired")
    assert 10 <= repairs <= 5 * limit_s
    assert flight.errors[100 : 100 + repairs].max() < 1
    assert set(flight.actions[100 + repairs :]) == {"passed"}
    reanchoring = flight.results[100 + repairs]
    assert reanchoring.reason == "reanchored"
    assert reanchoring.fix.eph == pytest.approx(50, rel=0.05)
    assert flight.changed[-1] <= 100 + repairs + 20


def test_a_jump_at_which_accuracy_improves_sharply_is_followed_at_once(cruise):
    flight = cruise(eph=2.0)
    flight.shift(range(150), 230, up_m=-700)
    flight.set(range(150), eph=300.0, epv=450.0)
    assert flight.clean().changed == []


def test_a_15_m_spike_at_1_hz_is_repaired_despite_a_stated_3_m(cruise):
    flight = cruise(rate=1, eph=3.0, noise_m=0.3)
    flight.shift(40, 15j)
    assert flight.clean().changed == [40]
    assert flight.errors[40] < 3


def test_a_fix_that_is_coarse_and_says_so_is_not_replaced(cruise):
    flight = cruise(eph=10.0)
    flight.shift(100, 15)
    assert flight.clean().changed == []


def test_nothing_is_predicted_across_a_long_gap_and_the_output_ends_on_the_truth(cruise):
    flight = cruise(seconds=540)
    flight.shift(range(2400, 2500), 700)
    flight.keep([*range(100), *range(2400, 2700)])
    flight.clean()
    assert set(flight.actions[:200]) == {"passed"}
    assert flight.errors[251:].max() < 1e-3


def test_a_burst_a_minute_after_a_gap_is_repaired(cruise):
    flight = cruise(seconds=200)
    flight.shift(range(800, 808), 50)
    flight.keep([*range(100), *range(500, 1000)])
    assert flight.clean().changed == list(range(400, 408))
    assert flight.errors.max() < 1


@pytest.mark.parametrize("noise_m", [0, 0.03, 1])
@pytest.mark.parametrize("velocity", [10, 10j, 8 + 6j, 200])
def test_a_freeze_is_bridged_then_rejected_and_fresh_fixes_are_taken_at_once(
    cruise, velocity, noise_m
):
    flight = cruise(seconds=80, velocity=velocity, noise_m=noise_m)
    last = flight.fixes[99]
    flight.set(range(100, 300), lat=last.lat, lon=last.lon, alt=last.alt)
    flight.clean()
    assert flight.actions[100:300] == ["repaired"] * 20 + ["rejected"] * 180
    assert {result.reason for result in flight.results[100:300]} == {"frozen"}
    assert flight.changed == list(range(100, 300))
    # A metre of noise leaves the velocity uncertain by 1.4 m/s per axis over a second's baseline,
    # which is 5.6 m after 4 s. A longer baseline would lag real manoeuvres, and the predictor
    # cannot know that this flight has none. A bound under four such sigmas only tests the draw.
    assert flight.errors[100:120].max() < 2 + 25 * noise_m
    assert flight.errors[119] < 3 * flight.results[119].sigma


def test_a_vehicle_that_parks_passes(cruise):
    flight = cruise(velocity=0)
    speed_mps = np.clip(10 - 2 * (np.arange(300) / 5 - 20), 0, 10)
    for row, east_m in enumerate(np.cumsum(speed_mps) / 5):
        lat, lon = flight.frame.unproject(east_m * (0.8 + 0.6j))
        flight.set(row, lat=lat, lon=lon)
    assert flight.clean().changed == []


@pytest.mark.parametrize("stale", ["lat", "lon"])
def test_a_torn_fix_keeps_its_fresh_coordinate(cruise, stale):
    flight = cruise(rate=1, velocity=120 + 90j)
    flight.set(40, **{stale: getattr(flight.fixes[39], stale)})
    assert flight.clean().changed == [40]
    assert flight.results[40].reason == "torn"
    assert flight.errors[40] < 0.5


def test_power_up_with_no_fix_is_rejected_and_nothing_is_invented(cruise):
    flight = cruise()
    flight.set(range(20), lat=nan, lon=nan, alt=nan, status=-1, eph=1e10, epv=1e10)
    flight.clean(bridge_dropouts=True)
    assert flight.actions == ["rejected"] * 20 + ["passed"] * 280
    assert flight.changed == []


@pytest.mark.parametrize("bridge", [False, True])
def test_no_fix_with_plausible_coordinates_is_never_an_anchor(cruise, bridge):
    flight = cruise()
    flight.shift(range(100, 200), 5000)
    flight.set(range(100, 200), status=-1)
    flight.clean(bridge_dropouts=bridge)
    bridged = 20 * bridge
    assert flight.actions[100:] == (
        ["repaired"] * bridged + ["rejected"] * (100 - bridged) + ["passed"] * 100
    )
    assert np.nanmax(flight.errors) < 2


@pytest.mark.parametrize("rate", [1, 5, 20])
@pytest.mark.parametrize("offset_m", [100, 500, 5000, 2_000_000])
def test_a_wrong_first_fix_is_left_behind(cruise, rate, offset_m):
    flight = cruise(rate=rate)
    flight.shift(0, offset_m)
    assert flight.clean().errors[3:].max() < 1e-3


@pytest.mark.parametrize(
    ("lat", "lon"), [(0, 0), (inf, 8), (47, -inf), (91, 8), (47, 181), (nan, 8)]
)
def test_a_position_that_is_no_position_is_never_passed(cruise, lat, lon):
    flight = cruise()
    flight.set([0, 100], lat=lat, lon=lon)
    assert flight.clean().changed == [0, 100]
    assert (flight.actions[0], flight.actions[100]) == ("rejected", "repaired")
    assert flight.errors[100] < 0.5


def test_a_flight_through_latitude_and_longitude_zero_passes(cruise):
    flight = cruise(origin=(0.0, 0.0), noise_m=0)
    flight.shift(range(300), -flight.true[150])
    flight.set(150, lat=0.0, lon=0.0)
    assert flight.clean().changed == []


def test_a_missing_altitude_is_filled_and_the_position_is_untouched(cruise):
    flight = cruise()
    flight.set(range(11, 300, 4), alt=nan)
    assert flight.clean().changed == list(range(11, 300, 4))
    for fix, result in zip(flight.fixes, flight.results, strict=True):
        assert (result.fix.lat, result.fix.lon, result.sigma) == (fix.lat, fix.lon, 0)
        assert result.fix.alt == pytest.approx(100, abs=0.5)


def test_a_missing_altitude_is_filled_only_up_to_the_blind_limit(cruise):
    flight = cruise()
    flight.set(range(100, 300), alt=nan)
    assert flight.clean().changed == list(range(100, 120))


def test_a_stream_with_no_altitude_passes(cruise):
    flight = cruise()
    flight.set(range(300), alt=nan)
    assert flight.clean().changed == []


def test_an_absurd_altitude_never_comes_out(cruise):
    flight = cruise()
    flight.set([0, 100], alt=inf)
    flight.clean()
    assert isnan(flight.results[0].fix.alt)
    assert flight.results[100].fix.alt == pytest.approx(100, abs=0.5)


def test_a_step_in_altitude_alone_leaves_the_position_alone(cruise):
    flight = cruise()
    flight.shift(range(100, 130), up_m=48)
    assert flight.clean().changed == list(range(100, 130))
    for fix, result in list(zip(flight.fixes, flight.results, strict=True))[100:130]:
        assert (result.fix.lat, result.fix.lon, result.fix.eph) == (fix.lat, fix.lon, fix.eph)
        assert result.fix.alt == pytest.approx(100, abs=1)
        assert result.sigma == 0 < result.sigma_alt


@pytest.mark.parametrize("eph", [0.0, nan, -1.0, inf])
def test_a_repair_has_a_usable_covariance_when_the_receiver_states_none(cruise, eph):
    flight = cruise(eph=eph)
    flight.shift(100, 50)
    assert flight.clean().changed == [100]
    assert 0 < flight.results[100].fix.eph < 5
    assert 0 < flight.results[100].fix.epv < 5


def test_the_unknown_status_is_taken_as_a_fix(cruise):
    flight = cruise()
    flight.set(range(300), status=-2)
    flight.shift(100, 50)
    assert flight.clean().changed == [100]


@pytest.mark.parametrize("velocity", [0, 10, 10j])
def test_rtk_going_from_fixed_to_float_and_back_passes(cruise, velocity):
    flight = cruise(eph=0.02, noise_m=0.005, velocity=velocity)
    flight.shift(range(100, 200), 0.5)
    flight.set(range(100, 200), eph=4.0, epv=6.0)
    assert flight.clean().changed == []


def test_two_receivers_on_one_topic_are_tracked_apart(cruise):
    flight = cruise(rate=10)
    flight.shift(range(1, 600, 2), 3j)
    flight.set(range(1, 600, 2), frame_id="second")
    flight.shift(300, 50)
    assert flight.clean().changed == [300]
    assert flight.errors[300] < 0.3
    assert flight.cleaner.notices["mixed_sources"]


def test_a_receiver_that_drifts_to_a_halt_and_finds_itself_is_followed(cruise):
    flight = cruise(rate=1, velocity=20)
    for second in range(1, 11):
        flight.shift(29 + second, -(second**2))
    assert flight.clean().errors[40:].max() < 1e-3


def test_an_aircraft_that_flies_straight_up_is_not_taken_to_have_halted():
    pitch = np.clip(np.arange(-20, 8) / 5, 0, 1) * np.pi / 2
    east, up = np.cumsum(30 * np.cos(pitch) + 0.5), np.cumsum(30 * np.sin(pitch))
    east[-1] += 100
    lat, lon = to_degrees(east * np.exp(0.5j), 47.0, 8.0)
    cleaner = Cleaner()
    *sound, spike = (Fix(row, *fix) for row, fix in enumerate(np.c_[lat, lon, up]))
    cleaner.opinion = lambda suspect: (-5.0, 5.0)
    assert all(cleaner.update(fix).action == "passed" for fix in sound)
    cleaner.opinion = lambda suspect: (5.0, -5.0)  # so that only a physical check could pass it
    assert cleaner.update(spike).action == "repaired"


def test_a_run_off_that_snaps_back_is_followed(cruise):
    flight = cruise()
    for row in range(100, 130):
        flight.shift(row, 0.4j * (row - 99))
    assert flight.clean().errors[133:].max() < 1e-3


def test_monitor_only_reports_and_changes_nothing(cruise):
    flight = cruise()
    flight.shift(range(100, 300), 50)
    assert flight.clean(monitor_only=True).changed == []
    result = flight.results[100]
    assert (result.action, result.proposed, result.reason) == ("passed", "repaired", "jump")
    assert result.moved == pytest.approx(50, abs=1)
