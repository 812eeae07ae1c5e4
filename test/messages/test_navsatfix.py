import math
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from steam_cleaner.core.fix import Fix, Result
from steam_cleaner.core.verdict import Finding, Verdict
from steam_cleaner.messages import (
    ERROR,
    fill_message,
    flag_event,
    read_fix,
    repair_event,
    write_fix,
    write_stamp,
)

FULL = [4.0, 0.5, 0.2, 0.5, 1.0, 0.3, 0.2, 0.3, 9.0]


def message_with(covariance, kind=3):
    return SimpleNamespace(
        header=SimpleNamespace(stamp=SimpleNamespace(sec=1, nanosec=0), frame_id=""),
        status=SimpleNamespace(status=0, service=1),
        latitude=47.0,
        longitude=8.0,
        altitude=500.0,
        position_covariance=np.array(covariance),
        position_covariance_type=kind,
    )


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, FULL),
        ({"eph": 5.0}, [25.0, 0, 0, 0, 25.0, 0, 0, 0, 9.0]),
        ({"epv": 5.0}, [4.0, 0.5, 0, 0.5, 1.0, 0, 0, 0, 25.0]),
    ],
)
def test_only_the_axes_whose_accuracy_changed_are_rewritten(changes, expected):
    message = message_with(FULL)

    write_fix(message, read_fix(message)._replace(**changes))

    assert message.position_covariance.tolist() == expected
    assert message.position_covariance_type == 3


@settings(derandomize=True, deadline=None)
@given(st.floats(1e8, 2e9), st.floats(-90, 90), st.floats(1e-3, 1e5), st.floats(1e-3, 1e5))
def test_a_fix_survives_the_trip_through_a_message(time, lat, eph, epv):
    fix = Fix(time, lat, 8.5, 12.0, 2, eph, epv, "gps", received=3.0)
    message = message_with([0.0] * 9, kind=0)

    fill_message(message, fix)

    assert read_fix(message, 3.0) == fix
    assert message.position_covariance_type != 0


@pytest.mark.parametrize(
    ("seconds", "expected"),
    [(-0.25, (-1, 750_000_000)), (1.9999999999, (2, 0)), (math.nan, (0, 0)), (1e12, (0, 0))],
)
def test_any_time_gives_a_well_formed_stamp(seconds, expected):
    stamp = SimpleNamespace()
    write_stamp(stamp, seconds)
    assert (stamp.sec, stamp.nanosec) == expected


def test_events_are_raised_for_all_but_good_fixes():
    good = Result(Fix(0.0, 1.0, 1.0))
    returned = good._replace(verdict=Verdict(Finding.RETURNED))
    reanchored = good._replace(verdict=Verdict(Finding.REANCHORED))
    rejected = good._replace(verdict=Verdict(Finding.FROZEN), proposed="rejected")

    assert [flag_event(result) for result in (good, returned, reanchored)] == [None] * 3
    assert [repair_event(result) for result in (good, returned)] == [None] * 2
    assert repair_event(reanchored).name == "reanchored"
    assert flag_event(rejected).message == "frozen"
    assert repair_event(rejected)[:3] == (ERROR, "rejected", "frozen")
