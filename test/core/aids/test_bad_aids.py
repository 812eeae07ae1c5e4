"""An aid can only help: one that is wrong does no harm, and diagnostics say what is wrong."""

from math import inf, nan

import numpy as np
import pytest

from steam_cleaner.core.aids.samples import Velocity
from steam_cleaner.simulation.aids import AID_FAULTS, ALL_AIDS, simulate_aids, spoil
from steam_cleaner.simulation.faults import add_faults


@pytest.mark.parametrize("fault", AID_FAULTS)
@pytest.mark.parametrize("vehicle", ["multirotor", "fixed_wing"])
def test_a_bad_aid_does_not_move_a_sound_flight(aided, fault, vehicle):
    flight = aided(2, [AID_FAULTS[fault][0]], vehicle)
    flight.heard = spoil(flight.heard, fault, flight.rng)
    assert not flight.clean().moved.any()


@pytest.mark.parametrize("fault", [fault for fault in AID_FAULTS if fault != "velocity_noisy"])
def test_a_bad_aid_leaves_sudden_faults_repaired_about_as_well_as_with_none(aided, fault):
    errors = {True: 0.0, False: 0.0}
    for seed in range(3):
        flight = aided(seed, [AID_FAULTS[fault][0]])
        flight.fixes = add_faults(flight.true, flight.rng, ["spike", "scatter", "offset"]).fixes
        flight.heard = spoil(flight.heard, fault, flight.rng)
        for aids in errors:
            errors[aids] += flight.clean(aids).errors.mean() / 3
    assert errors[True] < 1.2 * errors[False] + 0.1


@pytest.mark.parametrize(
    ("fault", "aid", "cause"),
    [
        ("velocity_north_east_down", "velocity", "north and east are swapped"),
        ("velocity_in_cm", "velocity", "seems to be in cm/s, not m/s"),
        ("velocity_zero", "velocity", "stuck at one value"),
        ("velocity_glitches", "velocity", "jumped or drifted by itself"),
        ("barometer_stuck", "barometer", "stuck at one value"),
        ("odometry_resets", "odometry", "jumped or drifted by itself"),
        ("odometry_mirrored", "odometry", "one horizontal axis is mirrored"),
    ],
)
def test_the_likely_cause_is_named(aided, fault, aid, cause):
    flight = aided(2, ALL_AIDS, "fixed_wing")
    flight.true = flight.displace(0, up_m=3 * flight.time).fixes  # a steady climb
    flight.heard = spoil(simulate_aids(flight.true, flight.rng), fault, flight.rng)
    assert cause in flight.clean().causes(aid)
    assert any(reports[aid].state == "distrusted" for reports in flight.reports)
    assert not any(flight.causes(other) for other in flight.reports[-1] if other != aid)


def test_a_silent_aid_is_stale_and_serves_again_when_it_is_back(aided):
    flight = aided()
    flight.displace(flight.ramp(60, 68) * 100)
    silent = flight.between(30, 45)
    flight.heard = [[] if gone else row for row, gone in zip(flight.heard, silent, strict=True)]
    flight.clean()
    assert {report.state for report in flight.reports[200].values()} == {"stale"}
    assert set(flight.reasons[flight.between(0, 60)]) == {""}
    assert flight.errors.max() < 5


def test_an_aid_that_fails_during_a_repair_hands_the_position_back(aided):
    flight = aided(0, [Velocity])
    flight.displace(flight.ramp(40, 70, power=1) * 200)
    gone = flight.between(44, 100)
    flight.heard = [[] if lost else row for row, lost in zip(flight.heard, gone, strict=True)]
    flight.clean()
    assert flight.moved[flight.between(42, 44)].all()
    assert not flight.moved[flight.between(47, 70)].any()


@pytest.mark.parametrize("seed", range(8))
def test_wild_samples_never_break_the_output_or_lock_the_receiver_out(aided, seed):
    flight = aided(seed, ALL_AIDS)
    flight.displace(flight.ramp(20, 28) * 100 + flight.between(40, 45) * 30j)
    rng, share = flight.rng, [0.003, 0.2][seed % 2]
    wild = [nan, inf, -inf, 0.0, 1e7, -1e300, 50.0]

    def spoiled(sample):
        return sample._make(float(rng.choice(wild)) if rng.random() < share else x for x in sample)

    flight.heard = [[spoiled(s) for s in row * rng.integers(3)] for row in flight.heard]
    flight.clean()
    repaired = np.array([result.action == "repaired" for result in flight.results])
    assert np.isfinite([flight.errors, flight.eph, flight.epv])[:, repaired].all()
    longest = np.diff(np.flatnonzero(np.r_[True, flight.errors == 0, True])).max()
    assert longest <= 5 * 20
    assert not flight.moved[flight.between(70, 100)].any()
    assert all(report.test_ratio >= 0 for row in flight.reports for report in row.values())
