"""The physical limits. They hold whatever the detector's network says."""

from bisect import bisect_left
from cmath import phase
from collections.abc import Callable
from itertools import pairwise
from math import hypot

from steam_cleaner.core.detection.lookback import MEMORY_S
from steam_cleaner.core.detection.suspect import Suspect
from steam_cleaner.core.intake.coordinates import COARSEST_STEP_M
from steam_cleaner.core.intake.measurement import Measurement
from steam_cleaner.core.motion.history import SMALLEST_JUMP_M
from steam_cleaner.core.parameters import Parameters
from steam_cleaner.core.tracking.observation import Observation
from steam_cleaner.core.tracking.track import LONGEST_SILENCE_S, Track

CRUISE_SPEED_MPS = 3.0
"""A slower vehicle may really have stopped dead, so its repeated position is never rejected."""

_LEAST_SIGMAS = 3.0  # anything nearer is noise
_CLEAR_OF_NOISE = 8.0  # times the usual innovation
_HARDEST_MPS2 = 120.0  # a catapult or a net, for a fraction of a second
_HARDEST_MPS = 50.0  # the most that it changes the velocity from one fix to the next
_SUSTAINED_MPS2 = 40.0  # a racer or a booster, for seconds
_MOST_GAINED_MPS = 350.0  # the speed of sound
_WALKING_MPS = 0.7  # under this, a receiver may start to hold its position on purpose
_SHORTEST_STOP_S = 0.12  # half the time that a net takes
_SLOW_PERIOD_S = 0.3  # a faster receiver soon says more about a jump
_HALTED = 4.0  # times slower than before
_SAME_COURSE_RAD = 0.3
_CIRCLE_95 = 2.448  # sigmas that hold 95% of a round normal distribution
_SHARP_IMPROVEMENT = 4.0  # in stated accuracy, at which the receiver knows better than we did


def stopped_dead(suspect: Suspect) -> bool:
    """The position has begun to repeat, and neither braking nor quantisation explains that.

    A position repeats exactly only if the vehicle had stopped by the fix before. However hard it
    braked, the step to that fix was shorter than those before it.
    """
    if suspect.repeats != 1:
        return False
    history, tentative = suspect.track.history, suspect.track.tentative
    last, before = history.velocity, history.mean_velocity(-2)
    step_s = history.times[-1] - history.times[-2]
    if tentative and tentative.time_s > history.times[-1]:
        step_s = tentative.time_s - history.times[-1]
        last, before = (tentative.position - history.link) / step_s, history.mean_velocity(-1)
    unbraked_mps = abs(before) * step_s / (step_s + _SHORTEST_STOP_S)
    braked = abs(last) < unbraked_mps - history.cross_noise_m / step_s
    # A receiver whose altitude goes on changing is alive, and more likely to be right.
    alive = not suspect.digits.alt_stale and suspect.other[0].history.ready
    under_way = (
        abs(before)
        > (CRUISE_SPEED_MPS if alive else _WALKING_MPS) + _LEAST_SIGMAS * history.cross_noise_m
    )
    return under_way and not braked and suspect.missed_steps(before) > _LEAST_SIGMAS


def out_of_reach(suspect: Suspect) -> bool:
    """No vehicle could have come so far during a silence."""
    span_s, speed_mps = suspect.outlook.horizon_s, abs(suspect.track.history.velocity)
    reach_m = (speed_mps + min(_SUSTAINED_MPS2 * span_s / 2, _MOST_GAINED_MPS)) * span_s
    return abs(suspect.seen.position - suspect.outlook.last) > reach_m + suspect.sigma_m


def too_fast(track: Track, seen: Observation, start: complex, parameters: Parameters) -> bool:
    """To come from `start`, at the last point, takes more than `max_speed` or `max_climb`."""
    limit_mps = parameters.max_climb if track.is_altitude else parameters.max_speed
    if not (limit_mps and track.history.ready):
        return False
    step, span_s = seen.position - start, track.outlook(seen).horizon_s
    # Over the last second too, since at a high rate one step is small beside the floor.
    longer = step + track.history.mean_velocity(-1)
    return max(abs(step), abs(longer) - limit_mps) - seen.floor_m > limit_mps * span_s


def belies_its_accuracy(suspect: Suspect) -> bool:
    """A receiver that states centimetres has jumped, by less than others do in sound flight."""
    small = suspect.seen.floor_m < suspect.size_m < SMALLEST_JUMP_M and not suspect.seen.stale
    episode, history = suspect.track.episode, suspect.track.history
    if episode and episode.jumps:
        return small and suspect.mahalanobis > _LEAST_SIGMAS
    noise_m = max(history.along_noise_m + history.cross_noise_m, suspect.sigma_m)
    return small and suspect.size_m > _CLEAR_OF_NOISE * noise_m


def too_far_for_a_late_fix(track: Track, measurement: Measurement) -> bool:
    """The vehicle was nowhere near this fix at the time of its stamp, a moment ago."""
    history = track.history
    if not history.ready or -measurement.elapsed_s > LONGEST_SILENCE_S:
        return False
    span_s = abs(history.times[-1] - measurement.time_s)
    reach_m = (abs(history.velocity) + _SUSTAINED_MPS2 * span_s / 2) * span_s + 2 * SMALLEST_JUMP_M
    return abs(measurement.position - history.points[-1] - track.shift) > reach_m


def usual(suspect: Suspect) -> bool:
    """Nothing is in dispute, and the forecast explains the fix, though a straight line did not."""
    return suspect.mahalanobis < _LEAST_SIGMAS and not (suspect.track.episode or suspect.seen.stale)


def too_small(suspect: Suspect) -> bool:
    """Sound receivers make such steps, or the coordinates are no finer."""
    size_m = suspect.size_m
    if size_m < suspect.seen.floor_m:
        return True
    if size_m > _LEAST_SIGMAS * COARSEST_STEP_M:
        return False
    unknown_m = 0.0 if suspect.is_altitude else COARSEST_STEP_M
    return size_m < (2 * abs(suspect.quantisation_m) or unknown_m)


def accuracy_improved(suspect: Suspect) -> bool:
    """The status or the stated accuracy is much better, and the old figure covers the jump."""
    stated_m, anchor_m, anchor = suspect.stated_m, suspect.anchor_stated_m, suspect.track.anchor
    upgraded = (
        anchor is not None and 0 <= anchor.measurement.fix.status < suspect.measurement.fix.status
    )
    sharply = upgraded or 0 < _SHARP_IMPROVEMENT * stated_m <= anchor_m
    return sharply and suspect.size_m <= 2 * _CIRCLE_95 * anchor_m


def only_coarse(suspect: Suspect) -> bool:
    """The fix says that it is this coarse, and a repair would be less certain."""
    covered = suspect.size_m <= _CIRCLE_95 * suspect.stated_m
    return covered and hypot(suspect.anchor_stated_m, suspect.sigma_m) >= suspect.stated_m


def way_back(suspect: Suspect) -> bool:
    """The fix leads back to a track that we left in the last few minutes."""
    time_s = suspect.measurement.time_s
    return suspect.track.is_way_back(suspect.innovation, suspect.sigma_m, time_s)


def unconfirmed_anchor(suspect: Suspect) -> bool:
    """Our own track is only a few seconds old, and as likely to be the wrong one."""
    return suspect.track.held_s < LONGEST_SILENCE_S and not suspect.seen.stale


def resumes_course(suspect: Suspect) -> bool:
    """A fast vehicle seems to have halted, and the fix leads on along its former course.

    That is what a slow receiver does when it loses the sky, drifts to a stop, and finds itself.
    """
    track, jump, now_s = suspect.track, suspect.innovation, suspect.measurement.time_s
    if track.episode or suspect.is_altitude or suspect.measurement.period_s < _SLOW_PERIOD_S:
        return False
    history = track.history
    # An aircraft that flies straight up or down has not halted.
    speed_mps = hypot(abs(history.velocity), abs(suspect.other[0].history.velocity))
    for end in range(max(bisect_left(history.times, now_s - MEMORY_S), 1), len(history.times)):
        velocity, age_s = history.mean_velocity(end), now_s - history.times[end]
        halted = abs(velocity) > _HALTED * max(speed_mps, CRUISE_SPEED_MPS)
        on_course = halted and abs(phase(jump / velocity)) < _SAME_COURSE_RAD
        if on_course and abs(velocity) < suspect.size_m < abs(velocity) * age_s:
            return True
    return False


def simply_flight(suspect: Suspect) -> bool:
    """The receiver's fixes agree with each other, and join our track by a possible manoeuvre."""
    seen, tentative = suspect.seen, suspect.track.tentative
    if (
        tentative
        and tentative.believed
        and tentative.bend_m(seen.position, seen.measurement.time_s) < seen.floor_m
    ):
        return True
    fixes = len(suspect.track.rival(suspect.seen)) - 2
    enough = fixes > 1 if suspect.repeats else fixes > 2 and not suspect.seen.stale
    return enough and may_be_flight(suspect)


def may_be_flight(suspect: Suspect) -> bool:
    """Whether an episode's first fixes have so far shown no more than a change of velocity.

    A jump shows as one step that is unlike the steps on both sides of it. In a manoeuvre, however
    hard, each step lies between its neighbours.
    """
    rival = suspect.track.rival(suspect.seen)
    spans = [(later[0] - earlier[0], later[1] - earlier[1]) for earlier, later in pairwise(rival)]
    if not rival or min(span_s for span_s, _ in spans) <= 0:
        return False
    changes = []
    for (before_s, before), (span_s, step) in pairwise(spans):
        changes.append(step / span_s - before / before_s)
        if abs(changes[-1]) > min(_HARDEST_MPS2 * span_s, _HARDEST_MPS):
            return False
    # A jump takes back all of the change that it made, so the line is drawn at half.
    allowed_mps = (max(map(abs, changes[:2])) + suspect.seen.floor_m / 2 / spans[-1][0]) / 2
    undone_mps = (
        -(later / earlier).real * abs(earlier) for earlier, later in pairwise(changes) if earlier
    )
    return max(undone_mps, default=0.0) < allowed_mps


MUST_BELIEVE: tuple[Callable[[Suspect], bool], ...] = (
    unconfirmed_anchor,
    way_back,
    accuracy_improved,
    only_coarse,
    resumes_course,
    simply_flight,
    too_small,
)
"""A fresh fix that meets any of these is passed."""
