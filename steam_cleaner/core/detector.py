"""The verdict on a fix: the network's opinion, inside the physical checks and the time limits."""

from math import exp

from steam_cleaner.core import checks
from steam_cleaner.core.opinion import Opinion
from steam_cleaner.core.parameters import Parameters
from steam_cleaner.core.stream import Stream
from steam_cleaner.core.suspect import Suspect
from steam_cleaner.core.track import ROUNDING_S, Track
from steam_cleaner.core.verdict import Finding, Verdict

LONGEST_SILENCE_S = 4.0
"""After this long with no fresh fix, or the blind limit if longer, the next is believed."""

# A steady offset that the network is sure of is not put to it again at every fix.
_SURE_LOG_ODDS = 2.0
_SURE_FOR_S = 0.7
_SURE_AFTER_STEPS = 2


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
    """Settle what needs no network, cheapest first, and put the rest to `opinion`."""
    is_horizontal = track is stream.horizontal
    if track.plain or (is_horizontal and stream.completes_torn and not track.displaced):
        return Finding.GOOD, 0.0
    wall_s, episode = stream.clock.wall_s, track.episode
    repeats = is_horizontal and stream.repeats
    overdue = wall_s - track.believed_wall_s > parameters.max_repair_duration + ROUNDING_S
    if episode and repeats and episode.frozen:
        return Finding.FROZEN, 1.0
    if episode and track.plain_step and wall_s < episode.sure_until_s and not overdue:
        return Finding.OFFSET, 1.0

    suspect = Suspect(stream, track)
    if checks.unremarkable(suspect):
        return Finding.GOOD, 0.0
    if repeats and checks.stopped_dead(suspect):
        return Finding.FROZEN, 1.0
    if wall_s - track.fresh_wall_s > max(parameters.max_blind_duration, LONGEST_SILENCE_S):
        return Finding.GOOD if suspect.sigmas < checks.REACHABLE_SIGMAS else Finding.RETURNED, 0.0

    bad, moving = opinion(suspect)
    score = 1 / (1 + exp(-max(-30.0, min(bad, 30.0))))
    if checks.must_believe(suspect) or (
        bad <= 0 and not (repeats and checks.just_stopped(suspect))
    ):
        return _believed(suspect, moving > 0), min(score, 0.5)
    if repeats and not (track.stray or track.displaced):
        if track.can_repair(Finding.FROZEN, parameters) or track.cruising:
            return Finding.FROZEN, score
        return _believed(suspect, moving=True), score  # it may well be parked
    if overdue:
        return _believed(suspect, moving > 0), score
    if episode:
        steady = episode.steps >= _SURE_AFTER_STEPS and not (track.stray or track.stale)
        sure = steady and min(bad, moving) > _SURE_LOG_ODDS
        episode.sure_until_s = wall_s + _SURE_FOR_S if sure else 0.0
    return doubted(suspect, moving > 0), score


def doubted(suspect: Suspect, moving: bool) -> Finding:
    """Name a fresh fix that is not believed."""
    track = suspect.track
    if checks.is_torn(suspect):
        return Finding.TORN
    return Finding.OFFSET if moving and (track.stray or track.displaced) else Finding.JUMP


def _believed(suspect: Suspect, moving: bool) -> Finding:
    if checks.far_from_repairs(suspect):
        return Finding.REANCHORED if moving else Finding.REANCHORED_BY_JUMP
    return Finding.GOOD if moving else Finding.RETURNED
