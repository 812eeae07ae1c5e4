"""The promises that hold for any stream at all, tried on seeded random ones."""

from dataclasses import replace
from math import inf, isfinite, isinf, nan

import numpy as np
import pytest

from steam_cleaner import Cleaner, Fix, InputError
from steam_cleaner.core.repair import resolve
from steam_cleaner.core.verdict import Verdict
from steam_cleaner.simulation.faults import add_training_faults
from steam_cleaner.simulation.flight import simulate

WILD = {
    "time": [0.0, nan, inf, -inf, -5.0, 1e-9, 30.0, 1.7e9, 1e300],
    "lat": [0.0, nan, inf, 90.0, -90.0, 91.0, 1e-300, 12.0],
    "lon": [0.0, nan, -inf, 180.0, -180.0, 500.0, 12.0],
    "alt": [0.0, nan, inf, -inf, 1e30, -99_999.0],
    "status": [-128, -2, -1, 1, 2, 127],
    "eph": [0.0, nan, inf, -1.0, 1e-12, 1e150],
    "epv": [0.0, nan, inf, -1.0, 1e150],
    "frame_id": ["a", "b"],
    "received": [0.0, inf, 3.0],
}
seeded = pytest.mark.parametrize("seed", range(60))


def faulty(rng, seconds=60):
    return add_training_faults(simulate(rng, seconds, rate=rng.choice([1, 5, 10])), rng).fixes


def arbitrary(rng):
    """A faulty flight with runs of wild values, repeats, squeezed stamps and disorder."""
    fixes = faulty(rng)
    for _ in range(rng.integers(1, 25)):
        start = rng.integers(len(fixes))
        rows = slice(start, start + rng.choice([1, 1, 2, 5, 60]))
        run, kind = fixes[rows], rng.random()
        if kind < 0.7:
            names = rng.choice(list(WILD), rng.integers(1, 4))
            fields = {name: WILD[name][rng.integers(len(WILD[name]))] for name in names}
            fixes[rows] = [fix._replace(**fields) for fix in run]
        elif kind < 0.8:
            fixes[rows] = [run[row] for row in rng.permutation(len(run))]
        elif kind < 0.9:
            fixes[rows] = [fix for fix in run for _ in range(2)]
        else:
            scale = rng.choice([1e-6, 0.01, 50])
            fixes[rows] = [fix._replace(time=fix.time * scale) for fix in run]
    return fixes


@seeded
def test_nothing_invalid_comes_out_as_valid(seed):
    cleaner = Cleaner(bridge_dropouts=seed % 2 == 0)
    for fix in arbitrary(np.random.default_rng(seed)):
        result = cleaner.update(fix)
        out = result.fix
        assert repr((out.time, out.frame_id)) == repr((fix.time, fix.frame_id))
        assert (out.status == -1) == (result.action == "rejected")
        if result.action != "rejected":
            assert abs(out.lat) <= 90 and abs(out.lon) <= 180 and (out.lat or out.lon)
            assert not isinf(out.alt) and not abs(out.alt) > 1e6
            assert fix.status != -1 or cleaner.parameters.bridge_dropouts
        if result.action == "passed":
            assert repr(out[:5]) == repr(fix[:5])
        if result.action == "repaired":
            assert 0 < out.eph < inf and 0 < out.epv < inf
            assert isfinite(result.sigma + result.sigma_alt + result.moved + result.angle_diff)


@seeded
def test_a_return_to_good_fixes_ends_in_passing_them(seed):
    rng = np.random.default_rng(seed)
    cleaner = Cleaner(bridge_dropouts=True)
    for fix in arbitrary(rng):
        cleaner.update(fix)
    start_s = rng.choice([0, 60, 1e6])
    good = [fix._replace(time=fix.time + start_s) for fix in simulate(rng, 25, rate=5, tidy=True)]
    results = [cleaner.update(fix) for fix in good]
    assert {result.action for result in results[55:]} == {"passed"}
    assert all(result.fix is fix for result, fix in list(zip(results, good, strict=True))[80:])


@seeded
def test_no_repair_outlasts_its_limit(seed):
    rng = np.random.default_rng(seed)
    limit_s, blind_s = rng.choice([0.5, 3.0, 10.0]), rng.choice([0.0, 1.0, 4.0, 20.0])
    cleaner = Cleaner(max_repair_duration=limit_s, max_blind_duration=blind_s, bridge_dropouts=True)
    believed_s = altitude_believed_s = usable_s = 0.0
    for fix in add_training_faults(simulate(rng, 90, rate=5, tidy=True), rng).fixes:
        result = cleaner.update(fix)
        if result.sigma:
            assert fix.time - believed_s <= limit_s + 1e-3
            assert fix.time - usable_s <= blind_s + 1e-3 or result.reason == "offset"
        elif result.action != "rejected":
            believed_s = fix.time
        if result.sigma_alt:
            assert fix.time - altitude_believed_s <= limit_s + 1e-3
        elif result.action != "rejected" or not result.verdict.vertical.flagged:
            altitude_believed_s = fix.time
        if result.reason == "offset" or not result.verdict.horizontal.flagged:
            usable_s = fix.time


@seeded
def test_the_two_halves_of_the_chain_give_what_one_cleaner_gives(seed):
    rng = np.random.default_rng(seed)
    bridge = seed % 2 == 0
    whole, first_half = Cleaner(bridge_dropouts=bridge), Cleaner()
    for fix in arbitrary(rng) if seed % 3 else faulty(rng):
        if rng.random() < 0.01:
            whole.parameters = replace(whole.parameters, monitor_only=bool(rng.integers(2)))
            first_half.parameters = replace(whole.parameters, bridge_dropouts=False)
        sent = first_half.assess(fix)
        verdict = Verdict.from_byte(sent.verdict.to_byte())
        if verdict.flagged and not verdict.monitor_only:
            sent = sent._replace(fix=fix._replace(status=-1))
        assert repr(resolve(sent._replace(verdict=verdict), bridge)) == repr(whole.update(fix))


def test_reset_forgets_the_flight():
    fixes, cleaner = faulty(np.random.default_rng(0), 120), Cleaner()
    first = [cleaner.update(fix) for fix in fixes]
    cleaner.reset()
    assert repr([cleaner.update(fix) for fix in fixes]) == repr(first)


def test_three_fields_make_a_fix():
    assert Cleaner().update(Fix(time=12.4, lat=47.3977, lon=8.5456)).action == "passed"


@pytest.mark.parametrize(
    "bad", [{"max_repair_duration": -1}, {"max_blind_duration": nan}, {"monitor_only": "no"}]
)
def test_a_bad_parameter_is_refused_by_name(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        Cleaner(**bad)
