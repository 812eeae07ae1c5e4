from copy import deepcopy
from math import nan
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from steam_cleaner.core.repair import Assessment, Correction
from steam_cleaner.core.verdict import Finding, Verdict
from steam_cleaner.messages import flagged, read_fix

FULL = [4.0, 0.5, 0.2, 0.5, 1.0, 0.3, 0.2, 0.3, 9.0]
JUMP = Verdict(Finding.JUMP)
CORRECTION = Correction(47.0, 8.0, 0.5, 0.25, 2.0, 500.0, 1.0, 1.0, 3.0, 4.0)


def raw(status=0, kind=3):
    return SimpleNamespace(
        header=SimpleNamespace(stamp=SimpleNamespace(sec=1, nanosec=0), frame_id=""),
        status=SimpleNamespace(status=status, service=5),
        latitude=47.1,
        longitude=8.1,
        altitude=400.0,
        position_covariance=np.array(FULL),
        position_covariance_type=kind,
    )


def send(message, verdict, correction):
    fix = read_fix(message)
    flagged.write(message, fix, Assessment(fix, verdict, 1.0, correction, 0.0))
    return flagged.read(message, read_fix(message))


@settings(derandomize=True, deadline=None)
@given(
    st.tuples(st.floats(-90, 90), st.floats(-180, 180)) | st.just((nan, nan)),
    st.tuples(*[st.floats(width=32, allow_nan=False) | st.just(nan)] * 8),
)
def test_any_correction_arrives_exactly_and_leaves_the_raw_fix(place, rest):
    message = raw()

    assessment = send(message, JUMP, Correction(*place, *rest))

    assert repr(assessment.correction) == repr(Correction(*place, *rest))
    assert assessment.verdict == JUMP
    assert repr(assessment.fix) == repr(read_fix(raw(status=-1)))


@pytest.mark.parametrize(
    ("correction", "east_north"), [(CORRECTION, 0.0), (CORRECTION._replace(lat=nan, lon=nan), 0.5)]
)
def test_nothing_of_it_is_left_for_consumers(correction, east_north):
    send(message := raw(), JUMP, correction)

    flagged.clear(message)

    assert message.position_covariance.tolist() == [4, east_north, 0, east_north, 1, 0, 0, 0, 9]
    assert (message.status.service, message.position_covariance_type) == (5, 3)


@pytest.mark.parametrize("kind", [3, 0x83])
def test_a_drivers_cross_terms_are_never_taken_for_a_correction(kind):
    message = raw(kind=kind)

    assert send(message, JUMP, None).correction is None
    flagged.clear(message)
    assert message.position_covariance.tolist() == FULL


@pytest.mark.parametrize("status", [0, -1])
def test_monitoring_adds_the_verdict_alone(status):
    send(message := raw(status), JUMP._replace(monitor_only=True), CORRECTION)
    on_the_way = deepcopy(message)
    on_the_way.status.service &= 0xFF

    flagged.clear(message)

    assert repr(on_the_way) == repr(message) == repr(raw(status))
