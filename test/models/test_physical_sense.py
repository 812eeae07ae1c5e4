"""What the shipped model must do because of physics, whatever it was trained on."""

from itertools import pairwise
from math import nan

import numpy as np
import pytest

from steam_cleaner.core.cleaner import Cleaner
from steam_cleaner.core.fix import STATUS_NO_FIX, Fix
from steam_cleaner.core.geodesy import Frame
from steam_cleaner.simulation.flight import simulate

FRAME = Frame(47.4, 8.5)
SYMMETRY_TOLERANCE_M = 0.01
SPIKES_M = (1, 2, 3, 5, 8, 13, 20, 35, 60, 100, 300, 1000, 10_000)
SCORE_TOLERANCE = 0.01
"""A belief of 0.999 may follow one of 0.9999."""

at_each_rate = pytest.mark.parametrize("rate", [1, 5, 10])
at_each_speed = pytest.mark.parametrize("speed_mps", [5, 25])


def fly(track, rate):
    """Clean positions in metres, where NaN is a dropout."""
    cleaner = Cleaner(bridge_dropouts=True)
    return [
        cleaner.update(
            Fix(row / rate, *FRAME.unproject(position), 100.0)
            if position == position
            else Fix(row / rate, nan, nan, nan, STATUS_NO_FIX)
        )
        for row, position in enumerate(track)
    ]


def arc(speed_mps, left_mps2, rate):
    """30 s of a steady turn, with a centimetre of noise."""
    heading = left_mps2 / speed_mps * np.arange(30 * rate) / rate
    noise = np.random.default_rng(0).normal(0, 0.01, (len(heading), 2)) @ [1, 1j]
    return np.cumsum(speed_mps / rate * np.exp(1j * heading)) + noise


def simulated(vehicle, rate, seconds):
    fixes = simulate(np.random.default_rng(rate), seconds, vehicle, rate, tidy=True)
    frame = Frame(fixes[0].lat, fixes[0].lon)
    track = np.array([frame.project(fix.lat, fix.lon) for fix in fixes])
    # No coordinate may repeat exactly, since that is evidence which a rotation would destroy.
    return track + np.random.default_rng(0).normal(0, 0.003, (len(track), 2)) @ [1, 1j]


@at_each_rate
@at_each_speed
def test_a_harder_left_turn_predicts_more_left(rate, speed_mps):
    turns_mps2 = [-4, -2, -1, 0, 1, 2, 4]
    angles = [fly([*arc(speed_mps, turn, rate), *[nan] * rate], rate)[-1] for turn in turns_mps2]
    angles = [result.angle_diff for result in angles]
    assert all(less < more for less, more in pairwise(angles))
    assert angles[2] < 0 < angles[4]


@at_each_rate
@pytest.mark.parametrize("vehicle", ["multirotor", "fixed_wing"])
@pytest.mark.parametrize(
    "change",
    [np.conj, lambda z: z * 1j, lambda z: z * np.exp(2.2j), lambda z: np.conj(z) * np.exp(0.7j)],
    ids=["mirrored", "quarter_turn", "rotated", "both"],
)
def test_a_mirrored_or_rotated_flight_gives_the_mirrored_or_rotated_repair(vehicle, rate, change):
    track = simulated(vehicle, rate, 80)
    track[20 * rate] += 60 + 30j
    track[35 * rate : 39 * rate] += -40 + 70j
    track[60 * rate : 63 * rate] = nan
    original, changed = fly(track, rate), fly(change(track), rate)

    assert [result.action for result in changed] == [result.action for result in original]
    repairs = [pair for pair in zip(original, changed, strict=True) if pair[0].action == "repaired"]
    assert len(repairs) > 3 * rate
    for first, second in repairs:
        expected = change(FRAME.project(first.fix.lat, first.fix.lon))
        assert abs(FRAME.project(second.fix.lat, second.fix.lon) - expected) < SYMMETRY_TOLERANCE_M
        assert second.sigma == pytest.approx(first.sigma, abs=SYMMETRY_TOLERANCE_M)


def spiked(track, rate):
    """The results for ever larger spikes on the last fix: ahead, left, behind and right."""
    *history, last = track
    ahead = (last - history[-1]) / abs(last - history[-1])
    return [
        [fly([*history, last + size_m * ahead * side], rate)[-1] for size_m in SPIKES_M]
        for side in (1, 1j, -1, -1j)
    ]


@at_each_rate
@at_each_speed
@pytest.mark.parametrize("turn_mps2", [0, 2])
def test_in_steady_flight_a_spike_is_never_passed_if_a_smaller_one_is_flagged(
    rate, speed_mps, turn_mps2
):
    for results in spiked(arc(speed_mps, turn_mps2, rate), rate):
        flagged = [result.action != "passed" for result in results]
        assert flagged == sorted(flagged)
        assert flagged[-1] and not flagged[0]


@at_each_rate
@pytest.mark.parametrize("vehicle", ["multirotor", "fixed_wing"])
def test_on_average_a_larger_spike_is_never_less_suspect(vehicle, rate):
    """It would be wrong to ask this of each single flight.

    A jump of just the size that undoes a recent change of velocity is what the end of a run-off
    looks like. There the fix is more likely to be right than at a slightly smaller size, and a
    detector whose score could not dip would hold on to every run-off that it had followed.
    """
    pieces = np.array_split(simulated(vehicle, rate, 120), 8)
    rows = [results for piece in pieces for results in spiked(piece, rate)]
    scores = np.mean([[result.score for result in results] for results in rows], axis=0)
    assert (scores >= np.maximum.accumulate(scores) - SCORE_TOLERANCE).all(), scores.round(3)
    assert scores[-1] > 0.99


@at_each_rate
@pytest.mark.parametrize("vehicle", ["multirotor", "fixed_wing", "airliner"])
def test_sigma_grows_while_blind(vehicle, rate):
    blind = fly([*simulated(vehicle, rate, 40), *[nan] * 4 * rate], rate)[-4 * rate :]
    assert {result.action for result in blind} == {"repaired"}
    assert all(earlier.sigma < later.sigma for earlier, later in pairwise(blind))
    assert all(earlier.fix.eph < later.fix.eph for earlier, later in pairwise(blind))
