"""Streams with no bad position in them: hard flying, and the ways that drivers deliver fixes."""

from itertools import groupby

import numpy as np
import pytest

from steam_cleaner import Cleaner
from steam_cleaner.core.geodesy import to_metres
from steam_cleaner.simulation.drivers import DRIVERS, UNSEEN_DRIVERS, deliver
from steam_cleaner.simulation.flight import simulate
from steam_cleaner.simulation.manoeuvres import HARD_FLYING, UNSEEN_FLYING
from steam_cleaner.simulation.receivers import on_grid

HARM_M = 5.0


def harm(fixes):
    """Return the most fresh fixes in a row that were moved far, and how many were misleading."""
    out = np.array([result.fix[1:7] for result in Cleaner().run(fixes)])
    raw = np.array([fix[1:4] for fix in fixes])
    level_m, up_m = abs(to_metres(*out[:, :2].T, *raw[:, :2].T)), abs(out[:, 2] - raw[:, 2])
    eph, epv = np.nan_to_num(out[:, 4:].T)
    misleading = (level_m > np.maximum(HARM_M, 3 * eph)) | (up_m > np.maximum(HARM_M, 3 * epv))
    fresh = np.diff(raw, axis=0, prepend=np.nan).any(axis=1)
    far = ((np.hypot(level_m, up_m) > HARM_M) | (out[:, 3] < 0))[fresh]
    return max(
        (len(list(run)) for moved, run in groupby(far) if moved), default=0
    ), misleading.sum()


@pytest.mark.parametrize("flying", HARD_FLYING | UNSEEN_FLYING)
def test_hard_flying_is_conceded_by_the_third_fix_and_never_misleads(flying):
    runs, misleading = np.transpose([
        harm(simulate(np.random.default_rng(seed), 50, flying, rate, tidy=True))
        for seed, rate in enumerate([1, 2, 5, 10] * 5)
    ])  # fmt: skip
    assert (runs > 2).sum() <= 1
    assert misleading.sum() <= 3


@pytest.mark.parametrize("rate", [1, 5, 10])
@pytest.mark.parametrize("driver", DRIVERS | UNSEEN_DRIVERS)
def test_no_habit_of_a_driver_harms_its_fixes(driver, rate, request):
    if (driver, rate) == ("beating", 1):
        why = "a fix that is skipped in a turn at 1 Hz is taken for an offset along the track"
        request.applymarker(pytest.mark.xfail(reason=why, strict=True))
    for seed, vehicle in enumerate(["multirotor", "fixed_wing", "ground"]):
        rng = np.random.default_rng([seed, rate])
        fixes = simulate(rng, 80, vehicle, rate, tidy=True)
        delivery = (DRIVERS | UNSEEN_DRIVERS)[driver](np.array([fix.time for fix in fixes]), rng)
        run, misleading = harm(deliver(fixes, delivery))
        assert run <= 2 and not misleading


@pytest.mark.parametrize("driver", DRIVERS)
def test_a_spike_is_still_caught_through_such_a_driver(cruise, driver):
    flight = cruise()
    flight.shift(200, -30 + 40j)
    rows, stamps = DRIVERS[driver](
        np.array([f.time for f in flight.fixes]), np.random.default_rng(0)
    )
    flight.fixes, flight.true = deliver(flight.fixes, (rows, stamps)), flight.true[rows]
    assert flight.clean().changed == np.flatnonzero(rows == 200).tolist()
    assert flight.errors.max() < 1


def test_a_freeze_is_still_caught_when_fixes_are_republished(cruise):
    flight = cruise()
    flight.keep(np.repeat(range(300), 4))
    flight.fixes = [fix._replace(time=1000 + row / 20) for row, fix in enumerate(flight.fixes)]
    last = flight.fixes[799]
    flight.set(range(800, 860), lat=last.lat, lon=last.lon, alt=last.alt)
    flight.clean()
    assert {result.reason for result in flight.results[810:860]} == {"frozen"}
    assert flight.errors[810:860].max() < 4
    assert flight.changed[0] >= 800 and flight.changed[-1] == 859


@pytest.mark.parametrize("grid_m", [0.5, 3, 11])
@pytest.mark.parametrize("vehicle", ["multirotor", "fixed_wing", "ground"])
def test_coarse_coordinates_pass(vehicle, grid_m):
    fixes = on_grid(simulate(np.random.default_rng(0), 120, vehicle, 5, tidy=True), grid_m)
    assert harm(fixes) == (0, 0)


def test_stamps_that_crawl_are_unusable_and_all_fixes_pass():
    rng = np.random.default_rng(0)
    fixes = simulate(rng, 900, "ground", 1, tidy=True)
    kept = np.cumsum(rng.choice([2, 2, 2, 2, 2, 2, 2, 2, 20], 150))
    fixes = [fixes[row]._replace(time=1e9 + 2e-6 * n) for n, row in enumerate(kept[kept < 900])]
    cleaner = Cleaner()
    assert all(cleaner.update(fix).fix is fix for fix in fixes)
    assert cleaner.notices["stamps_unusable"]


@pytest.mark.parametrize("rate", [1, 2, 5, 10])
@pytest.mark.parametrize("stop_at_s", [30.0, 30.35, 30.65])
def test_a_stop_in_a_net_is_believed_though_the_position_then_repeats(cruise, rate, stop_at_s):
    flight = cruise(rate=rate, noise_m=0)
    braking_s = np.clip(np.arange(60 * rate) / rate - stop_at_s, 0, 0.3)
    flown_s = np.minimum(np.arange(60 * rate) / rate, stop_at_s) + braking_s - braking_s**2 / 0.6
    flight.true = (16 + 12j) * flown_s
    for row, position in enumerate(flight.true):
        lat, lon = flight.frame.unproject(position)
        flight.set(row, lat=lat, lon=lon)
    flight.clean()
    assert "rejected" not in flight.actions
    assert flight.actions.count("repaired") <= 2
