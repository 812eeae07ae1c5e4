"""Stamps that repeat, stick, jitter, leap and go back."""

from math import nan

import numpy as np
import pytest


@pytest.mark.parametrize("apart_s", [0, 0.001])
def test_duplicates_share_the_fate_of_their_original(cruise, apart_s):
    flight = cruise()
    flight.shift(100, 50)
    flight.keep(np.repeat(range(300), 2))
    flight.shift(range(1, 600, 2), later_s=apart_s)
    assert flight.clean().changed == [200, 201]
    assert flight.errors.max() < 0.3


@pytest.mark.parametrize("moved_m", [0.01, 2.0])
def test_two_fixes_a_millisecond_apart_pass(cruise, moved_m):
    flight = cruise()
    if moved_m == 2.0:  # the first was held up on its way
        flight.shift(100, later_s=0.199)
    else:
        flight.keep([*range(101), *range(100, 300)])
        flight.shift(101, moved_m, later_s=0.001)
    assert flight.clean().changed == []


@pytest.mark.parametrize("stamp", [0.0, 1234.5, nan])
@pytest.mark.parametrize("has_receipts", [True, False])
def test_stuck_stamps_give_way_to_receipt_time(cruise, stamp, has_receipts):
    flight = cruise()
    for row, fix in enumerate(flight.fixes):
        flight.set(row, time=stamp, received=fix.time if has_receipts else nan)
    flight.shift(100, 50)
    assert flight.clean().changed == [100]
    assert flight.errors[100] < 0.3
    assert flight.cleaner.notices["stamps_unusable"]


@pytest.mark.parametrize("leap_s", [1.7e9, 18, 1, -0.7, -18, -900])
def test_a_clock_that_is_set_costs_no_fix_and_later_faults_are_caught(cruise, leap_s):
    flight = cruise()
    flight.shift(range(100, 300), later_s=leap_s)
    flight.shift(110, 50)
    assert flight.clean().changed == [110]
    assert flight.cleaner.notices["clock_jump"] == 1


@pytest.mark.parametrize("velocity", [0, 10])
def test_one_stamp_far_ahead_costs_no_fix(cruise, velocity):
    flight = cruise(velocity=velocity)
    flight.shift(100, later_s=4.2)
    flight.shift(105, 50)
    assert flight.clean().changed == [105]


def test_a_looping_bag_starts_afresh(cruise):
    flight = cruise()
    flight.shift(100, 50)
    flight.keep([*range(300)] * 3)
    assert flight.clean().changed == [100, 400, 700]


@pytest.mark.parametrize("rows_late", [1, 3, 40])
def test_one_late_fix_does_not_start_afresh(cruise, rows_late):
    flight = cruise()
    flight.shift(151, 50)
    late = 150 - rows_late
    flight.keep([*range(late), *range(late + 1, 151), late, *range(151, 300)])
    assert flight.clean().changed == [151]
    assert flight.errors.max() < 0.3


def test_a_late_fix_that_is_also_wrong_is_rejected(cruise):
    flight = cruise()
    flight.shift(148, 500)
    flight.keep([*range(148), 149, 150, 148, *range(151, 300)])
    assert flight.clean().changed == [150]
    assert flight.actions[150] == "rejected"


def test_jitter_in_receipt_stamps_is_not_taken_for_motion(cruise):
    flight = cruise(seconds=120, velocity=22)
    for row, delay_s in enumerate(np.random.default_rng(0).gamma(2, 0.02, 600).clip(0, 0.15)):
        flight.shift(row, later_s=delay_s)
    flight.shift(range(400, 420), 30j)
    assert flight.clean().changed == list(range(400, 420))
    assert flight.errors.max() < 0.5


def test_a_speed_that_doubles_is_not_taken_for_stamps_that_are_all_wrong(cruise):
    flight = cruise(rate=2, velocity=10)
    for row, delay_s in enumerate(np.random.default_rng(0).uniform(0, 0.03, 120)):
        flight.shift(row, 5 * max(row - 60, 0), later_s=delay_s)
    last = flight.clean().cleaner.receiver.measurement
    assert last.time_s == pytest.approx(last.stamp_s, abs=2)


def test_a_stream_that_becomes_fifty_times_as_fast_is_not_locked_out(cruise):
    flight = cruise(seconds=330, rate=5)
    flight.keep([*range(0, 1500, 50), *range(1500, 1650)])
    assert flight.clean().changed == []


@pytest.mark.parametrize(("before", "after"), [(1, 10), (10, 1)])
def test_a_change_of_rate_is_followed(cruise, before, after):
    flight = cruise(seconds=120, rate=10)
    flight.shift(1100, 50)
    flight.keep([*range(0, 600, 10 // before), *range(600, 1200, 10 // after)])
    assert len(flight.clean().changed) == 1
    assert flight.errors.max() < 0.5
