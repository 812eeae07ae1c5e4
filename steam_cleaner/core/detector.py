"""The verdict on a fix: a network's opinion, inside physical rules that hold whatever it says."""

from collections.abc import Callable
from math import exp, hypot

from steam_cleaner.core.features import Suspect
from steam_cleaner.core.network import Network
from steam_cleaner.core.parameters import Parameters
from steam_cleaner.core.stream import Stream
from steam_cleaner.core.track import SMALLEST_STALE_M, Track
from steam_cleaner.core.verdict import Finding, Verdict

Opinion = Callable[[Suspect], tuple[float, float]]
"""Gives the log odds that a fix is bad, and that the receiver's step to it is real motion."""

LEAST_SIGMAS = 2.0
"""A miss inside this many sigmas of the forecast is no evidence of a fault."""
CRUISE_SPEED_MPS = 3.0
"""A slower vehicle may really have stopped, so its repeated position is believed in the end."""
LONGEST_SILENCE_S = 4.0
"""After this long with no fresh fix, or the blind limit if longer, the next is believed."""

_CIRCLE_95 = 2.448  # sigmas that hold 95% of a round normal distribution
_SHARP_IMPROVEMENT = 4.0  # in stated accuracy, at which the receiver knows better than we did
_AGREEMENT_SIGMAS = 4.0  # beyond this, going back to the receiver is a jump in our output


def network_opinion(network: Network) -> Opinion:
    def opinion(suspect: Suspect) -> tuple[float, float]:
        bad, moving = network(suspect.features()).tolist()
        return bad, moving

    return opinion


def judge(stream: Stream, parameters: Parameters, opinion: Opinion) -> tuple[Verdict, float]:
    """Return the verdict on the fix that `stream` has observed, and the belief that it is bad."""
    monitor_only = parameters.monitor_only
    if stream.defect:
        return Verdict(stream.defect, Finding.INVALID, monitor_only), 1.0
    if stream.late:
        vertical = Finding.INVALID if _has_absurd_altitude(stream) else Finding.GOOD
        return Verdict(Finding.GOOD, vertical, monitor_only), 0.0
    horizontal, score = _judge_track(stream, stream.horizontal, parameters, opinion)
    vertical, vertical_score = _judge_altitude(stream, horizontal, parameters, opinion)
    return Verdict(horizontal, vertical, monitor_only), max(score, vertical_score)


def _has_absurd_altitude(stream: Stream) -> bool:
    return not stream.has_altitude and stream.fix.alt == stream.fix.alt


def _judge_altitude(
    stream: Stream, horizontal: Finding, parameters: Parameters, opinion: Opinion
) -> tuple[Finding, float]:
    track = stream.vertical
    if not stream.has_altitude:
        flag = track.can_repair(Finding.INVALID, parameters) or _has_absurd_altitude(stream)
        return (Finding.INVALID, 1.0) if flag else (Finding.GOOD, 0.0)
    if horizontal is Finding.FROZEN and stream.fix.alt == stream.previous.alt:
        return Finding.FROZEN, 0.0
    finding, score = _judge_track(stream, track, parameters, opinion)
    if finding is Finding.JUMP and not track.can_repair(finding, parameters):
        return Finding.REANCHORED_BY_JUMP, score  # a doubtful altitude never costs the position
    return finding, score


def _judge_track(
    stream: Stream, track: Track, parameters: Parameters, opinion: Opinion
) -> tuple[Finding, float]:
    if track.plain:
        return Finding.GOOD, 0.0
    is_horizontal = track is stream.horizontal
    if is_horizontal and stream.completes_torn and abs(track.offset) < SMALLEST_STALE_M:
        return Finding.GOOD, 0.0
    repeats = is_horizontal and stream.repeats
    if repeats and track.episode and abs(track.history.velocity) >= CRUISE_SPEED_MPS:
        return Finding.FROZEN, 1.0

    wall_s = stream.clock.wall_s
    suspect = Suspect(stream, track)
    if wall_s - track.fresh_wall_s > max(parameters.max_blind_duration, LONGEST_SILENCE_S):
        return Finding.GOOD if suspect.sigmas < 2 * _AGREEMENT_SIGMAS else Finding.RETURNED, 0.0

    bad, moving = opinion(suspect)
    score = 1 / (1 + exp(-max(-30.0, min(bad, 30.0))))
    overdue = wall_s - track.believed_wall_s > parameters.max_repair_duration + 1e-6
    if bad <= 0 or _must_believe(suspect):
        return _believed(suspect, moving > 0), min(score, 0.5)
    if repeats and not track.stray and abs(track.offset) < SMALLEST_STALE_M:
        parked = abs(track.history.velocity) < CRUISE_SPEED_MPS
        if parked and not track.can_repair(Finding.FROZEN, parameters):
            return _believed(suspect, moving=True), score
        return Finding.FROZEN, score
    if overdue:
        return _believed(suspect, moving > 0), score
    if is_horizontal and _is_torn(suspect):
        return Finding.TORN, score
    displaced = track.stray is not None or abs(track.offset) >= SMALLEST_STALE_M
    return Finding.OFFSET if moving > 0 and displaced else Finding.JUMP, score


def _must_believe(suspect: Suspect) -> bool:
    """Whether the fix is too near the forecast, or too honest about its error, to be replaced."""
    track, miss_m = suspect.track, suspect.miss_m
    if track.stale:
        return miss_m < SMALLEST_STALE_M
    if miss_m < track.smallest_jump_m or (suspect.sigmas < LEAST_SIGMAS and not track.episode):
        return True
    stated_m, anchor_m = suspect.stated_m, suspect.anchor_stated_m
    if not stated_m:
        return False
    only_coarse = miss_m <= _CIRCLE_95 * stated_m and hypot(anchor_m, suspect.sigma_m) >= stated_m
    recovered = anchor_m >= _SHARP_IMPROVEMENT * stated_m and miss_m <= 2 * _CIRCLE_95 * anchor_m
    return only_coarse or recovered


def _is_torn(suspect: Suspect) -> bool:
    stream = suspect.stream
    return (
        stream.lat_stale != stream.lon_stale
        and suspect.sigmas_along(stream.fresh_axis()) < 2 * _AGREEMENT_SIGMAS
        and abs(suspect.track.offset) < SMALLEST_STALE_M
    )


def _believed(suspect: Suspect, moving: bool) -> Finding:
    """Name a believed fix. It is a re-anchoring if our output jumps from a repair to it."""
    track = suspect.track
    disputed = track.episode is not None and track.episode.jumps > 0
    if disputed and suspect.miss_m > track.smallest_jump_m and suspect.sigmas > _AGREEMENT_SIGMAS:
        return Finding.REANCHORED if moving else Finding.REANCHORED_BY_JUMP
    return Finding.GOOD if moving else Finding.RETURNED
