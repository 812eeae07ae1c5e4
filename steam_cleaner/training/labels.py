"""What the detector should have said about a suspect fix, and how much hung on it."""

from collections.abc import Callable
from math import hypot, sqrt
from typing import NamedTuple

from steam_cleaner.core.detection.detector import can_repair, doubted
from steam_cleaner.core.detection.suspect import Suspect
from steam_cleaner.core.motion.history import SMALLEST_JUMP_M
from steam_cleaner.core.parameters import Parameters
from steam_cleaner.core.verdict import Finding

DETECTOR_TARGETS = ("bad", "bad_weight", "moving", "moving_weight")

# A wrong verdict costs its error for as long as it stands. Stakes are in metre seconds.
LONGEST_REGRET_S = 4.0
"""Belief is not taken back, so to pass a bad fix costs the rest of its fault, up to this long."""
_DOUBT_REGRET_S = 0.6  # a good fix that is doubted gets another hearing, with more evidence
_GLARING_M = 25.0  # the very next fix says much about so large a jump
_HARM = 2.0  # for moving a sound fix, on top of the error that it causes
_FALSE_START = 60.0  # for moving it far, in a stream where nothing at all was wrong
_LARGEST_ERROR_M = 60.0  # larger errors are easy, and must not drown the hard small ones
_ONSET_WEIGHT = 2.0  # an episode's first verdict decides what the later ones are asked
_STAKE_POWER = 0.6  # tempers the weights, or a few flights would teach everything

# The simulator is rich in large true jumps, to teach their signs. Under open sky they are rare.
_USUAL_TRUE_JUMP_M = 8.0
_ALTITUDE_ALONE = 0.1  # an altitude seldom runs off unless the position does too
_LEAST_TRUE_JUMP_WEIGHT = 0.15
_OPEN_SKY_TROUBLES = 2.0
_COMMON_TRUE_JUMP = "coasting"  # but every bridge and hangar makes this one

_NO_ERROR_M = 0.01
_STEP_TOLERANCE_M = 0.7  # times the root of the seconds: a step this wrong is still usable


class Truth(NamedTuple):
    """What the sound flight says, on the suspect's channel."""

    position: complex
    at: Callable[[float], complex]
    """The true position at the time of an earlier measurement."""
    fault_lasts_s: float
    anchor_fault: str
    """The kind of fault, if any, on the last fix that was believed."""


def is_routine(suspect: Suspect) -> bool:
    """Whether this is one more plain step of an episode, and so the same question as before."""
    track = suspect.track
    return track.episode is not None and suspect.seen.test_ratio < 1 and track.tentative is None


def label(suspect: Suspect, truth: Truth, parameters: Parameters) -> list[float]:
    """Return the `DETECTOR_TARGETS`. The right verdict is the one that leaves the smaller error."""
    seen, outlook, history = suspect.seen, suspect.outlook, suspect.track.history
    raw_error_m = abs(seen.position - truth.position)
    # An RTK receiver's errors are small in metres, and no less for that.
    per_m = 1.0 if seen.stale else max(SMALLEST_JUMP_M / seen.floor_m, 1.0)

    # The step is usable if it is nearer the true step than the forecast is.
    tentative = outlook.continued(believed=raw_error_m < suspect.size_m / 2)
    since_s, start = tentative[:2] if tentative else (history.times[-1], history.link)
    step_error = seen.position - start - (truth.position - truth.at(since_s))
    step_s = 0.0 if seen.stale else abs(seen.measurement.time_s - since_s)
    forecast_error_m = abs(step_error - outlook.step_innovation(tentative)[0])
    margin_m = (forecast_error_m - abs(step_error)) * per_m + _STEP_TOLERANCE_M * sqrt(step_s)
    moving = margin_m >= 0

    gain_m = (raw_error_m - abs(_repair(suspect, moving, parameters) - truth.position)) * per_m
    unprovoked = suspect.track.episode is None and abs(step_error) < _NO_ERROR_M
    false_start = unprovoked and (seen.stale or suspect.size_m > SMALLEST_JUMP_M / 2)
    harm = (_FALSE_START if false_start else _HARM) * (raw_error_m < _NO_ERROR_M)
    weight = _weight(suspect, gain_m, truth.fault_lasts_s, harm)
    if gain_m <= 0 and not unprovoked and truth.anchor_fault != _COMMON_TRUE_JUMP:
        weight *= _rarity(suspect, abs(outlook.last - truth.at(history.times[-1])) * per_m**2)
    return [gain_m > 0, weight, moving, min(hypot(margin_m, 0.5), 4.0) / 2]


def _weight(suspect: Suspect, gain_m: float, fault_lasts_s: float, harm: float) -> float:
    period_s = suspect.measurement.period_s
    glaring = suspect.track.episode is None and suspect.size_m > _GLARING_M
    doubt_s = period_s if glaring else max(_DOUBT_REGRET_S, period_s)
    regret_s = max(min(fault_lasts_s, LONGEST_REGRET_S) * (gain_m > 0), doubt_s)
    stake = min(abs(gain_m), _LARGEST_ERROR_M) * regret_s
    if suspect.track.episode is None:
        stake *= _ONSET_WEIGHT
    elif is_routine(suspect):
        stake *= sqrt(min(2 * period_s, 1.0))
    return float((stake + harm + 0.2) ** _STAKE_POWER)


def _rarity(suspect: Suspect, track_error_m: float) -> float:
    """Return how much less often than in the simulator our own track is this far out."""
    troubles = suspect.track.troubles(suspect.measurement.time_s)
    if troubles > _OPEN_SKY_TROUBLES or track_error_m < SMALLEST_JUMP_M:
        return 1.0
    rarity = min(max(_USUAL_TRUE_JUMP_M / track_error_m, _LEAST_TRUE_JUMP_WEIGHT), 1.0)
    return rarity * (_ALTITUDE_ALONE if suspect.is_altitude and suspect.other[1].plain else 1.0)


def _repair(suspect: Suspect, moving: bool, parameters: Parameters) -> complex:
    """Return where the user would be, were the fix not believed."""
    finding = doubted(suspect, moving)
    if not can_repair(suspect.track, suspect.measurement.stamp_s, finding, parameters):
        return suspect.outlook.last
    axis = suspect.fresh_axis if finding is Finding.TORN else 0j
    return suspect.outlook.estimate(finding, axis).position
