from math import nan

import numpy as np
import pytest

from steam_cleaner.core.fix import STATUS_NO_FIX
from steam_cleaner.core.model import load_model
from steam_cleaner.evaluation.flights import simulated_flights
from steam_cleaner.evaluation.screening import sound_stretches
from steam_cleaner.simulation.flight import simulate

FLIGHT = simulate(np.random.default_rng(3), 120, "fixed_wing", 5, tidy=True)
METRE = 1 / 111_200


def north(fix, metres):
    return fix._replace(lat=fix.lat + metres * METRE)


def damaged(rows, change):
    return [change(fix) if row in rows else fix for row, fix in enumerate(FLIGHT)]


def kept(screened):
    return [fix for stretch in screened.stretches for fix in stretch]


def test_a_sound_flight_is_kept_whole():
    assert sound_stretches(FLIGHT) == ([FLIGHT], {})


def test_untidy_but_sound_receivers_are_not_taken_for_glitches():
    flights = [flight.fixes for flight in simulated_flights(40)]
    lost = sum(sound_stretches(f).set_aside.get("at or near a glitch", 0) for f in flights)
    assert lost < 0.01 * sum(map(len, flights))


GLITCHES = {
    "spike": (range(300, 301), lambda fix: north(fix, 8)),
    "offset": (range(300, 350), lambda fix: north(fix, 30)),
    "scatter": (range(300, 330), lambda fix: north(fix, 40 * np.sin(fix.time * 1e3))),
    "altitude": (range(300, 301), lambda fix: fix._replace(alt=fix.alt + 20)),
    "freeze": (range(300, 303), lambda fix: fix._replace(lat=FLIGHT[299].lat, lon=FLIGHT[299].lon)),
    "long_freeze": (range(300, 450), lambda fix: FLIGHT[299]._replace(time=fix.time)),
    "zeros": (range(300, 305), lambda fix: fix._replace(lat=0.0, lon=0.0)),
    "no_fix": (range(300, 305), lambda fix: fix._replace(lat=nan, status=STATUS_NO_FIX)),
    "no_altitude": (range(300, 301), lambda fix: fix._replace(alt=nan)),
    "no_stamp": (range(300, 301), lambda fix: fix._replace(time=nan)),
    "early_stamp": (range(300, 301), lambda fix: fix._replace(time=fix.time + 4.2)),
    "other_receiver": (range(300, 310), lambda fix: fix._replace(frame_id="second")),
}


@pytest.mark.parametrize(("rows", "change"), GLITCHES.values(), ids=GLITCHES)
@pytest.mark.parametrize("model", [None, load_model()], ids=["geometry", "with_model"])
def test_no_glitch_is_kept_as_truth(rows, change, model):
    screened = sound_stretches(damaged(rows, change), model)
    assert set(kept(screened)) <= set(FLIGHT)
    still_doubted = 50 if model else 0  # a model may dispute the fixes after a glitch for 10 s
    assert len(kept(screened)) >= len(FLIGHT) - len(rows) - 25 - still_doubted
    assert len(kept(screened)) + sum(screened.set_aside.values()) == len(FLIGHT)


def test_a_log_is_split_at_a_gap_and_where_its_clock_goes_back():
    assert sound_stretches(FLIGHT[:200] + FLIGHT[300:]).stretches == [FLIGHT[:200], FLIGHT[300:]]
    assert sound_stretches(FLIGHT + FLIGHT).stretches == [FLIGHT, FLIGHT]


def test_fixes_that_come_twice_are_kept_once():
    twice = [fix for fix in FLIGHT for _ in range(2)]
    assert sound_stretches(twice) == ([FLIGHT], {"with a repeated stamp": len(FLIGHT)})


def test_slow_fixes_are_dropped_on_request():
    start = FLIGHT[0]
    fixes = [north(start._replace(time=row), 10 * max(row - 60, 0)) for row in range(120)]
    screened = sound_stretches(fixes, min_speed=5)
    assert 58 <= screened.stretches[0][0].time <= 64
    assert screened.set_aside["slower than 5 m/s"] > 50


@pytest.mark.parametrize("count", [0, 1, 2, 20])
def test_a_short_log_has_no_stretch(count):
    screened = sound_stretches(FLIGHT[:count])
    assert not screened.stretches
    assert sum(screened.set_aside.values()) == count
