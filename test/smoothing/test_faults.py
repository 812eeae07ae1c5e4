"""What hindsight makes of each kind of fault, from positions alone."""

import numpy as np
import pytest


def test_a_sound_flight_comes_out_as_it_went_in(weave):
    assert weave().clean().changed == []


@pytest.mark.parametrize("rate", [2, 5, 20])
def test_a_drift_is_undone_from_its_snap_back(weave, rate):
    flight = weave(rate=rate)
    rows = flight.during(50, 57)
    flight.position[rows] += (flight.time[rows] - 50) * (1.2 - 0.9j)
    assert flight.clean(live=True).errors.max() > 9
    assert flight.clean().errors.max() < 0.7
    assert "run_off" in flight.reasons
    assert set(flight.repaired) <= set(flight.during(49, 57))


def test_a_jump_that_fades_is_undone(weave):
    flight = weave()
    rows = flight.during(50, 56)
    flight.position[rows] += 30j * (1 - (flight.time[rows] - 50) / 6) ** 2
    assert flight.clean().errors.max() < 2


@pytest.mark.parametrize("origin", [(47.4, 8.5), (-33.0, 179.995), (89.999, 0.0)])
def test_an_offset_is_taken_out_and_nothing_else_is_touched(weave, origin):
    flight = weave(origin=origin)
    rows = flight.during(40, 46)
    flight.position[rows] += 25 + 40j
    assert flight.clean().changed == rows.tolist()
    assert flight.errors.max() < 0.2


def test_an_offset_may_last_minutes_with_other_faults_inside_it(weave):
    flight = weave(seconds=400)
    flight.position[flight.during(150, 290)] += 80 - 60j
    flight.position[flight.during(200, 204)] += 30j
    flight.position[flight.during(240, 240.1)] += 500
    assert flight.clean().errors.max() < 0.5
    assert flight.changed == flight.during(150, 290).tolist()


def test_a_bad_start_is_mended(weave):
    flight = weave()
    flight.position[:12] += 300 + 200j
    assert flight.clean().changed == list(range(12))
    assert flight.errors.max() < 0.5


def test_an_offset_that_the_log_cuts_short_is_mended(weave):
    flight = weave()
    flight.position[-15:] += 60j
    assert flight.clean().errors.max() < 0.5


def test_both_sides_of_a_jump_that_lasts_are_kept_and_doubted(weave):
    flight = weave()
    flight.position[300:] += 60j
    assert flight.clean().repaired == []
    assert flight.results[300].reason == "reanchored"
    assert flight.results[300].moved == pytest.approx(60, abs=0.5)
    assert flight.eph[[299, 300]].min() > 50
    assert set(flight.changed) <= set(flight.during(50, 70))


def test_a_spike_and_a_burst_are_bridged(weave):
    flight = weave()
    burst = flight.during(60, 62)
    flight.position[100] += 2e5
    flight.position[burst] += flight.rng.normal(0, 30, (len(burst), 2)) @ [1, 1j]
    assert flight.clean().changed == [100, *burst]
    assert flight.errors.max() < 0.3


def test_a_freeze_is_bridged_from_both_sides(weave):
    flight = weave()
    rows = flight.during(40, 43)
    flight.position[rows], flight.alt[rows] = flight.position[rows[0] - 1], flight.alt[rows[0] - 1]
    live_m = flight.clean(live=True).errors.max()
    assert flight.clean().errors.max() < min(0.3, live_m / 2)
    assert flight.alt_errors.max() < 0.3
    assert flight.reasons == {"frozen"}


def test_a_dead_stop_is_no_freeze(weave):
    flight = weave()
    flight.position[300:400], flight.alt[300:400] = flight.position[299], flight.alt[299]
    flight.position[400:] += flight.position[299] - flight.true[399]
    flight.alt[400:] += flight.alt[299] - flight.true_alt[399]
    assert flight.clean().repaired == []


def test_a_torn_fix_keeps_its_fresh_coordinate(weave):
    flight = weave()
    fixes = flight.fixes()
    fixes[200] = fixes[200]._replace(lon=fixes[199].lon)
    assert flight.clean(fixes=fixes).changed == [200]
    assert flight.results[200].fix.lat == fixes[200].lat
    assert flight.errors.max() < 0.1


def test_fixes_that_a_receiver_made_up_are_replaced(weave):
    flight = weave()
    rows = flight.during(52, 58)
    last = rows[0] - 1
    flight.position[rows] = flight.true[last] + flight.velocity[last] * (rows - last) / 5
    raw_m = np.abs(flight.position - flight.true).max()
    assert flight.clean().errors.max() < raw_m / 10


def test_a_fault_in_altitude_leaves_the_position_alone(weave):
    flight = weave()
    flight.alt[flight.during(30, 55)] += 70
    assert flight.clean().alt_errors.max() < 0.3
    assert flight.reasons == {"altitude_offset"}
    assert [result.fix[1:3] for result in flight.results] == [fix[1:3] for fix in flight.fixes()]


def test_a_fault_across_the_seam_of_two_blocks(weave):
    flight = weave(seconds=1000)
    flight.position[2490:2515] += 40
    flight.position[2520:2526] = np.nan
    assert flight.clean(bridge_dropouts=True).errors.max() < 0.3


def test_a_fault_of_no_known_shape_is_bridged(weave):
    flight = weave()
    rows = flight.during(50, 54)
    flight.position[rows] += 30 * np.exp(0.5j * np.pi * (flight.time[rows] - 50))
    assert flight.clean().repaired == rows.tolist()
    assert flight.errors.max() < 1


def test_a_coarse_grid_is_not_taken_for_an_erratic_receiver(weave):
    flight = weave(rate=1)
    fixes = [fix._replace(lat=round(fix.lat, 4), lon=round(fix.lon, 4)) for fix in flight.fixes()]
    assert flight.clean(fixes=fixes).repaired == []
