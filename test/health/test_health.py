import json
from math import nan

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from steam_cleaner import Cleaner, Fix, Result
from steam_cleaner.core.aids.samples import Barometer, Velocity
from steam_cleaner.health import Flight, assess, watch_aids
from steam_cleaner.logs import Log
from steam_cleaner.logs.aids import series

START_S, RATE_HZ = 1.7e9, 5
DEGREE_M = 111_170


def straight(seconds=300, speed_mps=10):
    return [
        Fix(START_S + at / RATE_HZ, 47 + at * speed_mps / RATE_HZ / DEGREE_M, 8.0, 400.0, eph=1.0)
        for at in range(seconds * RATE_HZ)
    ]


def during(fixes, start_s, end_s, **changes):
    rows = range(round(start_s * RATE_HZ), round(end_s * RATE_HZ))
    return [fix._replace(**changes) if at in rows else fix for at, fix in enumerate(fixes)]


def without(fixes, start_s, end_s):
    return fixes[: start_s * RATE_HZ] + fixes[end_s * RATE_HZ :]


def health_of(fixes, marked=None, **columns):
    """The verdict if the cleaner passes every valid fix, except as `marked` says by row."""
    results = [
        Result(fix, "rejected", "no_fix", proposed="rejected") if fix.status < 0 else Result(fix)
        for fix in fixes
    ]
    for row, fields in (marked or {}).items():
        results[row] = results[row]._replace(**fields)
    return assess(Flight(Log(fixes, **columns), results))


def repaired(moved_m, reason="jump"):
    return {"action": "repaired", "proposed": "repaired", "reason": reason, "moved": moved_m}


def kinds_of(health):
    return [event.kind.name for event in health.events]


def test_a_larger_spike_is_a_worse_one():
    healths = [health_of(straight(), {500: repaired(size_m)}) for size_m in (3, 40, 500, 5000)]
    assert [health.grade for health in healths] == ["good", "degraded", "bad", "bad"]
    assert sorted(healths, key=lambda health: health.rank) == healths[::-1]
    assert healths[-1].why == "At 1:40 into the log, the position glitched by 5.0 km for 0.2 s."


def test_repairs_that_are_close_in_time_are_one_event():
    health = health_of(straight(), {10: repaired(3), 12: repaired(7), 30: repaired(1)})
    spans = [(event.first, event.last, event.size_m) for event in health.events]
    assert spans == [(10, 12, 7), (30, 30, 1)]


def test_a_believed_jump_is_an_event_and_no_repair():
    health = health_of(straight(), {500: {"reason": "reanchored", "moved": 226.0}})
    assert (health.grade, kinds_of(health)) == ("bad", ["believed_jump"])
    assert (health.largest_jump_m, health.largest_repair_m) == (226, 0)


def test_a_run_off_counts_whether_it_is_repaired_or_only_doubted():
    fixes = straight()
    repairs = {500 + at: repaired(4.0 * at, "run_off") for at in range(27)}
    doubts = {
        500 + at: {"reason": "degraded", "fix": fixes[500 + at]._replace(eph=4.0 * at)}
        for at in range(27)
    }
    for marked, kind in ((repairs, "run_off"), (doubts, "doubt")):
        health = health_of(fixes, marked)
        assert (health.grade, kinds_of(health), round(health.worst.size_m)) == ("bad", [kind], 104)
        assert health.untrusted_s == pytest.approx(5.4)


@pytest.mark.parametrize("drift_mps", [0, 8])
def test_the_cleaner_with_an_aid_tells_a_run_off_from_a_sound_flight(drift_mps):
    fixes = straight(120)
    times = np.array([fix.time for fix in fixes])
    drifts_m = drift_mps * np.clip(times - START_S - 80, 0, 15)
    fixes = [f._replace(lat=f.lat + m / DEGREE_M) for f, m in zip(fixes, drifts_m, strict=True)]
    log = Log(fixes, aids=series(Velocity, "", times, 0 * times, 10 + 0 * times))
    cleaner, aids = Cleaner(), {}
    health = assess(Flight(log, list(cleaner.run(watch_aids(cleaner, log, aids))), aids))
    if drift_mps:
        assert health.grade != "good"
        assert "the velocity disagreed" in health.why
        assert 80 <= health.events[0].start_s < 83
    else:
        assert health.why == "No trouble was found."


def test_a_moment_of_doubt_counts_for_less_than_a_repair_of_its_size():
    fixes = straight()
    doubt = {"reason": "degraded", "fix": fixes[500]._replace(eph=15.0)}
    assert health_of(fixes, dict.fromkeys(range(500, 510), doubt)).grade == "good"
    assert health_of(fixes, dict.fromkeys(range(500, 525), doubt)).grade == "degraded"


def test_a_fault_that_outlasts_its_repair_is_one_event():
    fixes = straight()
    marked = {row: repaired(30.0, "run_off") for row in range(500, 550)}
    for row in range(550, 700):
        marked[row] = {"reason": "degraded", "fix": fixes[row]._replace(eph=40.0)}
    assert (
        health_of(fixes, marked).why
        == "At 1:40 into the log, the position ran off by 30 m over 40 s."
    )


def test_a_rejected_fix_is_sized_by_its_jump_and_not_by_the_vehicles_speed():
    fixes = straight(speed_mps=250)
    fixes[500] = fixes[500]._replace(lat=fixes[500].lat + 20 / DEGREE_M)
    rejected = {"action": "rejected", "proposed": "rejected", "reason": "jump"}
    assert health_of(fixes, {500: rejected}).worst.size_m == pytest.approx(20, abs=0.1)


def test_the_wait_for_the_first_fix_is_no_fault():
    fixes = during(during(straight(), 0, 120, status=-1), 120, 130, eph=40.0)
    health = health_of(without(fixes, 20, 90))
    assert (health.grade, health.events, health.untrusted_s) == ("good", [], 0)
    assert health.first_fix_s == pytest.approx(120)


def test_a_flight_before_the_first_fix_is_an_outage():
    fixes = during(straight(), 0, 120, status=-1)
    times = [fix.time for fix in fixes]
    health = health_of(fixes, aids=series(Barometer, "", times, np.linspace(0, 200, len(fixes))))
    assert (health.grade, kinds_of(health)) == ("bad", ["outage"])


@pytest.mark.parametrize("working_s", [0, 1])
def test_a_dead_or_nearly_dead_receiver_is_bad(working_s):
    assert health_of(during(straight(), 0, 300 - working_s, status=-1)).grade == "bad"


def test_an_outage_takes_in_the_gaps_beside_it():
    health = health_of(
        without(without(during(straight(), 104, 106, status=-1), 106, 110), 100, 104)
    )
    assert kinds_of(health) == ["outage"]
    assert (health.worst.start_s, health.untrusted_s) == pytest.approx((100, 10))
    assert health.worst.lat == straight()[499].lat


def test_a_gap_is_bad_in_flight_but_not_on_the_ground():
    flying, parked = (health_of(without(straight(900, mps), 100, 153)) for mps in (10, 0))
    assert flying.why == parked.why == "At 1:40 into the log, no fix was logged for 53 s."
    assert (flying.grade, parked.grade) == ("bad", "degraded")
    assert health_of(without(straight(900, 0), 100, 800)).grade == "degraded"


def shifted(fixes, rows, by_s):
    return [f._replace(time=f.time + by_s * (at in rows)) for at, f in enumerate(fixes)]


@pytest.mark.parametrize(
    "fixes",
    [
        shifted(straight(), {500}, 1000),
        shifted(straight(), range(500, 1500), 18),
        shifted(straight(), range(500, 1500), -3600),
        shifted(straight(), range(500), -START_S),
        straight()[:1000] + straight()[1000::25],
    ],
    ids=["a stray stamp", "a leap", "a leap back", "from boot to UTC", "a slower rate"],
)
def test_a_fault_of_the_clock_is_no_gap(fixes):
    health = health_of(fixes)
    assert health.events == []
    assert health.duration_s == pytest.approx(300, abs=5)


def test_many_small_troubles_add_up():
    health = health_of(straight(), {row: repaired(2) for row in range(0, 1500, 10)})
    assert health.grade == "degraded"
    assert health.why == "There was no trustworthy fix for 10% of the time, in 150 events."


@pytest.mark.parametrize(
    ("changes", "grade", "kind"),
    [
        ({"interference": "jamming"}, "degraded", "jamming"),
        ({"interference": "spoofing"}, "bad", "spoofing"),
        ({"eph": 35.0}, "degraded", "poor_accuracy"),
    ],
)
def test_the_receivers_own_warnings_count(changes, grade, kind):
    health = health_of(during(straight(), 100, 102, **changes))
    assert (health.grade, kinds_of(health)) == (grade, [kind])


ANY = st.floats() | st.floats(0, 60)
FIXES = st.builds(
    Fix,
    time=ANY,
    lat=ANY | st.just(47.0),
    lon=ANY | st.just(8.0),
    alt=ANY,
    status=st.integers(-2, 2),
    eph=ANY,
    epv=st.just(nan),
    frame_id=st.just(""),
    received=st.just(nan),
    interference=st.sampled_from(["", "", "jamming"]),
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(FIXES, min_size=1, max_size=15))
def test_any_log_gets_a_verdict_that_is_valid_json(fixes):
    log, cleaner, aids = Log(fixes), Cleaner(), {}
    health = assess(Flight(log, list(cleaner.run(watch_aids(cleaner, log, aids))), aids))
    json.dumps(health.to_json(), allow_nan=False)
    assert 0 <= health.untrusted_s <= health.duration_s + 1e-6
    assert "nan" not in health.why
