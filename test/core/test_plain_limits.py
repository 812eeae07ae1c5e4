"""The limits that users may set, and the smallest jump that follows the stated accuracy."""

import pytest


@pytest.mark.parametrize("bridge", [False, True])
@pytest.mark.parametrize(
    ("limit", "poor"), [({"max_eph": 3}, {"eph": 3.5}), ({"min_status": 2}, {"status": 1})]
)
def test_a_fix_outside_a_limit_is_rejected_and_only_then(cruise, limit, poor, bridge):
    flight = cruise()
    flight.set(range(300), status=2)
    flight.set(range(100, 200), **poor)
    assert flight.clean().changed == []
    assert flight.clean(bridge_dropouts=bridge, **limit).changed == list(range(100, 200))
    assert {(r.action, r.reason) for r in flight.results[100:200]} == {("rejected", "too_poor")}


@pytest.mark.parametrize(("limit", "axis"), [("max_speed", "offset_m"), ("max_climb", "up_m")])
def test_a_smooth_run_faster_than_the_limit_is_flagged_but_not_for_ever(cruise, limit, axis):
    flight = cruise(rate=1, velocity=0)
    for row in range(30, 60):
        flight.shift(row, **{axis: (row - 29) ** 2 / 2})
    assert "repaired" not in flight.clean(**{limit: 40}).actions[33:]
    actions = flight.clean(**{limit: 8}).actions
    assert set(actions[33:38]) == {"passed"}
    assert actions[40] == "repaired"
    assert "passed" in actions[41:52]


@pytest.mark.parametrize("rate", [5, 10])
@pytest.mark.parametrize("velocity", [0, 8 + 6j])
def test_half_a_metre_is_caught_only_from_a_receiver_that_states_centimetres(
    cruise, rate, velocity
):
    rows = range(30 * rate, 33 * rate)
    flight = cruise(rate=rate, velocity=velocity, eph=0.02, noise_m=0.008)
    flight.shift(rows, 0.5j)
    assert flight.clean().changed == list(rows)
    assert flight.errors.max() < 0.1
    flight.set(range(60 * rate), eph=1.0)
    assert flight.clean().changed == []
