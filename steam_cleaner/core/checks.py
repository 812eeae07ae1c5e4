"""Physical checks on a suspect fix. They hold whatever the detector's network says."""

from math import hypot

from steam_cleaner.core.episode import Episode
from steam_cleaner.core.hindsight import resumes_course
from steam_cleaner.core.suspect import Suspect
from steam_cleaner.core.track import SMALLEST_STALE_M

LEAST_SIGMAS = 3.0
"""A miss inside this many sigmas of the forecast is no reason to start doubting the receiver."""
REACHABLE_SIGMAS = 8.0
"""Even a hard manoeuvre stays within this many."""
FAST_PERIOD_S = 0.3
"""A faster receiver will soon say more about a jump, so it costs little to doubt it till then."""

_AGREEMENT_SIGMAS = 4.0  # beyond this, going back to the receiver is a jump in our output
_CIRCLE_95 = 2.448  # sigmas that hold 95% of a round normal distribution
_SHARP_IMPROVEMENT = 4.0  # in stated accuracy, at which the receiver knows better than we did
_DEAD_STOP_SIGMAS = 6.0  # a stop that the forecast missed by this much was not braking
_DEAD_STOP_GRAINS = 3.0  # and a step of this many units of rounding does not round to nothing
_BRAKING_MPS2 = 9.0
_SPEED_LAG_S = 0.5  # the age of a speed that is averaged over a second
_HABITUAL_REPEATS = 0.1  # a driver that repeats this share of its fixes just outpaces its receiver
_PARKED_S = 2.0  # a position must repeat for this long before we re-anchor on it
_RETURN_SHARE = 0.25  # a miss that falls to this share of the last one has come back to us
_RETURN_SIGMAS = 2.0
_SWERVE_MPS2 = 6.0  # that the forecast may have failed to foresee
_LOST_LOCK_M = 20.0  # a smaller jump costs too little to be worth a rule


def stopped_dead(suspect: Suspect) -> bool:
    """Whether a repeated position is beyond what braking or rounding could explain."""
    track, stream = suspect.track, suspect.stream
    if not track.cruising or stream.stale_grains() <= _DEAD_STOP_GRAINS:
        return False
    slip, sigma_m = track.slip_from_link()
    if track.episode or abs(slip) > _DEAD_STOP_SIGMAS * sigma_m:
        return True
    # A noisy receiver hides one missing step, but not that the vehicle was too fast to stop.
    stoppable_mps = _BRAKING_MPS2 * (track.clock.period_s + _SPEED_LAG_S)
    too_fast = abs(track.history.mean_velocity(-1)) > stoppable_mps
    return too_fast and stream.repeat_share < _HABITUAL_REPEATS


def just_stopped(suspect: Suspect) -> bool:
    """Whether to believe this repeated position would be to re-anchor on what may be a freeze."""
    stream = suspect.stream
    return far_from_repairs(suspect) and stream.clock.wall_s - stream.moved_wall_s < _PARKED_S


def unremarkable(suspect: Suspect) -> bool:
    """Whether the forecast explains the fix, though a straight line did not."""
    track = suspect.track
    return suspect.sigmas < LEAST_SIGMAS and not (track.episode or track.stray or track.stale)


def must_believe(suspect: Suspect) -> bool:
    """Whether physics, or the receiver's stated accuracy, forbids replacing the fix."""
    track = suspect.track
    if track.stale:
        return suspect.miss_m < SMALLEST_STALE_M
    if suspect.miss_m < track.smallest_jump_m or _accuracy_explains(suspect):
        return True
    if track.episode:
        return _has_returned(suspect, track.episode)
    if suspect.sigmas < LEAST_SIGMAS:
        return True
    fast = track.clock.period_s < FAST_PERIOD_S
    if fast or suspect.is_altitude or suspect.miss_m < _LOST_LOCK_M:
        return False
    climb_mps = suspect.stream.vertical.history.velocity.real
    return resumes_course(track.history, track.clock.now_s, suspect.miss, climb_mps)


def _has_returned(suspect: Suspect, episode: Episode) -> bool:
    """Whether the fix has jumped back to about where the vehicle can be."""
    swerve_m = _SWERVE_MPS2 / 2 * min(suspect.track.horizon_s, 1.0) ** 2
    reach_m = suspect.track.smallest_jump_m + _RETURN_SIGMAS * suspect.sigma_m + swerve_m
    return suspect.miss_m < min(reach_m, _RETURN_SHARE * abs(episode.last_miss))


def _accuracy_explains(suspect: Suspect) -> bool:
    """Whether the fix is only coarse and says so, or our anchor was and the fix no longer is."""
    miss_m, stated_m, anchor_m = suspect.miss_m, suspect.stated_m, suspect.anchor_stated_m
    if not stated_m:
        return False
    only_coarse = miss_m <= _CIRCLE_95 * stated_m and hypot(anchor_m, suspect.sigma_m) >= stated_m
    recovered = anchor_m >= _SHARP_IMPROVEMENT * stated_m and miss_m <= 2 * _CIRCLE_95 * anchor_m
    return only_coarse or recovered


def is_torn(suspect: Suspect) -> bool:
    stream = suspect.stream
    return (
        suspect.track.stale
        and not stream.repeats
        and suspect.sigmas_along(stream.fresh_axis()) < REACHABLE_SIGMAS
        and not suspect.track.displaced
    )


def far_from_repairs(suspect: Suspect) -> bool:
    """Whether our output would jump, were it to go from the repairs to this fix."""
    track = suspect.track
    disputed = track.episode is not None and track.episode.jumps > 0
    return (
        disputed and suspect.miss_m > track.smallest_jump_m and suspect.sigmas > _AGREEMENT_SIGMAS
    )
