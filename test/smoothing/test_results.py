"""Hindsight keeps the cleaner's contract: its parameters, one result per fix, honest accuracy."""

import subprocess
import sys

import numpy as np
import pytest

from steam_cleaner import Cleaner, Fix
from steam_cleaner.core.geodesy import to_metres
from steam_cleaner.simulation.faults import add_faults, add_training_faults
from steam_cleaner.simulation.flight import simulate
from steam_cleaner.smoothing import run_with_hindsight


def errors_m(results, true):
    out, true = np.array([result.fix[1:3] for result in results]), np.array([f[1:3] for f in true])
    return np.abs(to_metres(*out.T, *true.T))


def test_a_dropout_is_bridged_only_on_request(weave):
    flight = weave()
    rows = flight.during(40, 43)
    flight.position[rows] = np.nan
    assert {flight.clean().results[row].action for row in rows} == {"rejected"}
    assert flight.clean(bridge_dropouts=True).repaired == rows.tolist()
    assert flight.errors.max() < 0.3


def test_a_bridge_reaches_max_blind_duration_from_each_side(weave):
    flight = weave()
    flight.position[flight.during(40, 60)] = np.nan
    flight.clean(bridge_dropouts=True, max_blind_duration=3.1)
    assert flight.repaired == [*flight.during(40, 43), *flight.during(57, 60)]


def test_max_repair_duration_bounds_an_offset(weave):
    flight = weave()
    flight.position[flight.during(40, 80)] += 50
    assert len(flight.clean(max_repair_duration=1.0).repaired) == 200
    assert flight.clean(max_repair_duration=0.5).repaired == []


def test_a_fix_that_is_too_poor_stays_rejected(weave):
    flight = weave()
    fixes = flight.fixes()
    fixes[200] = fixes[200]._replace(eph=30.0)
    result = flight.clean(fixes=fixes, max_eph=10.0, bridge_dropouts=True).results[200]
    assert (result.action, result.reason) == ("rejected", "too_poor")


def test_a_speed_limit_still_holds(weave):
    flight = weave()
    flight.position[300:] += (
        np.arange(300).clip(0, 25) ** 2 / 10 + np.arange(300).clip(25) * 5 - 125
    )
    assert flight.clean().repaired == []
    assert flight.clean(max_speed=22.0).repaired != []


def test_monitor_only_reports_the_same_and_changes_nothing(weave):
    flight = weave()
    flight.position[flight.during(40, 46)] += 30
    flight.position[flight.during(70, 71)] = np.nan
    acting = flight.clean().results
    assert flight.clean(monitor_only=True).changed == []
    assert [(it.reason, it.proposed) for it in flight.results] == [it[2:0:-1] for it in acting]
    assert flight.repaired == []


def test_a_fix_that_is_sent_again_shares_its_repair(weave):
    flight = weave()
    flight.position[flight.during(40, 46)] += 30
    fixes = [fix._replace(time=fix.time + late) for fix in flight.fixes() for late in (0, 0.05)]
    results = run_with_hindsight(Cleaner(), fixes)
    assert [result.fix.time for result in results] == [fix.time for fix in fixes]
    assert [it.fix[1:4] for it in results[::2]] == [it.fix[1:4] for it in results[1::2]]
    assert sum(result.action == "repaired" for result in results) == 60


def test_two_receivers_are_not_taken_for_jumps(weave):
    first, second = weave(), weave(origin=(47.401, 8.5))
    second.position[flight_rows := second.during(40, 46)] += 30
    pairs = zip(first.fixes(), second.fixes(), strict=True)
    fixes = [fix for a, b in pairs for fix in (a, b._replace(frame_id="second"))]
    results = run_with_hindsight(Cleaner(), fixes)
    changed = [row for row, fix in enumerate(fixes) if results[row].fix is not fix]
    assert changed == (2 * flight_rows + 1).tolist()


@pytest.mark.parametrize("count", [0, 1, 3, 9])
def test_a_log_too_short_to_learn_from_is_passed(weave, count):
    fixes = weave().fixes()[:count]
    assert [result.fix for result in run_with_hindsight(Cleaner(), fixes)] == fixes


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(25))
def test_any_stream_gives_a_usable_result_for_each_fix(seed):
    rng = np.random.default_rng(seed)
    fixes = add_training_faults(simulate(rng, 40), rng).fixes[: rng.choice([12, 40, 400])]
    junk = [np.nan, np.inf, -1e30, 0.0, 89.9, -47.0, 1e-9]
    for row in rng.integers(len(fixes), size=rng.choice([0, 3, 30])):
        field = str(rng.choice(["time", "lat", "lon", "alt", "eph"]))
        fixes[row] = fixes[row]._replace(**{field: float(rng.choice(junk))})
    results = run_with_hindsight(Cleaner(bridge_dropouts=True), fixes)
    assert len(results) == len(fixes)
    for fix, result in zip(fixes, results, strict=True):
        out = result.fix
        assert out.time is fix.time
        if result.action == "passed":
            assert out[1:5] == fix[1:5]
        elif result.action == "repaired":
            assert abs(out.lat) <= 90 and abs(out.lon) <= 180
            assert 0 < out.eph < np.inf and 0 <= result.sigma < np.inf
        else:
            assert out.status == -1


def test_it_beats_live_cleaning_and_is_honest_about_its_errors():
    gains, covered = [], []
    kinds = ["spike", "scatter", "offset", "freeze", "dropout", "run_off"]
    for seed, vehicle in enumerate(["multirotor", "fixed_wing"] * 4):
        rng = np.random.default_rng(seed)
        true = simulate(rng, 150, vehicle, 5.0, tidy=True)
        fixes = add_faults(true, rng, kinds).fixes
        live = list(Cleaner(bridge_dropouts=True).run(fixes))
        results = run_with_hindsight(Cleaner(bridge_dropouts=True), fixes)
        errors = errors_m(results, true)
        gains.append(np.nanmean(errors_m(live, true)) / np.nanmean(errors))
        pairs = zip(results, errors, strict=True)
        covered += [error < 2.448 * it.sigma for it, error in pairs if it.sigma]
    assert np.exp(np.log(gains).mean()) > 2
    assert np.mean(covered) > 0.85


def test_the_cleaner_and_help_do_not_load_scipy():
    code = "import sys, steam_cleaner.cli.main as m, steam_cleaner as s; s.Cleaner(); s.clean; "
    code += "sys.exit('scipy' in sys.modules or 'pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_interference_is_still_reported(weave):
    flight = weave()
    fixes = flight.fixes()
    fixes[200:220] = [Fix(*fix[:9], "jamming") for fix in fixes[200:220]]
    live = [result.reason for result in flight.clean(fixes=fixes, live=True).results]
    assert [result.reason for result in flight.clean(fixes=fixes).results] == live
