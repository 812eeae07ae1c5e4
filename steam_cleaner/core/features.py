"""What the detector's network is told about a suspect fix.

Every feature is a size, a ratio or an angle between two vectors, so none changes when the flight
is moved, rotated or mirrored.
"""

from math import asinh, log, log1p, sqrt

from steam_cleaner.core import hindsight
from steam_cleaner.core.episode import Onset
from steam_cleaner.core.suspect import TINY_M, Suspect

_LARGEST_M = 2000.0  # no larger miss looks any different
_LARGEST_RATIO = 300.0
_NEW_JUMP = 0.3  # a miss that differs by this share is a new jump, with its own hindsight

_MISS_NAMES = ("log_miss", "miss_sigmas", "miss_along_sigmas", "miss_cross_sigmas", "miss_ticks")
_MOTION_NAMES = (
    "log_link_slip",
    "link_slip_sigmas",
    "log_sigma_along",
    "log_sigma_cross",
    "log_sigma",
    "log_speed",
    "log_horizon",
    "log_horizon_ticks",
    "log_points",
    "other_channel_surprise",
    "other_channel_doubted",
    "other_channel_sigmas",
    "log_other_channel_miss",
    "log_other_channel_speed",
    "log_troubles",
    "log_along_noise",
    "log_cross_noise",
    "log_agility",
    "log_period",
    "stamp_jitter",
    "is_altitude",
)
_STRAY_NAMES = ("after_stray", "stray_believed", "log_stray_slip", "stray_sigmas", "stray_towards")
_UNDONE_NAMES = tuple(
    f"kink_{stride}_{name}"
    for stride in hindsight.STRIDES
    for name in ("undone_at_once", "undone", "after")
)
_ONSET_NAMES = (
    "miss_grown",
    "drift_along",
    "drift_across",
    "detour_along",
    "detour_across",
    "travelled_along",
    "detour_sigmas",
    "noise_grown",
)
_EPISODE_NAMES = (
    "in_episode",
    "episode_age",
    "log_episode_jumps",
    "log_episode_steps",
    "log_silence",
    "miss_kept",
    "miss_turned",
    "log_offset",
    "kink_sigmas",
    "kink_across_sigmas",
    "kink_rate",
    *_UNDONE_NAMES,
    *_ONSET_NAMES,
)
_STALE_NAMES = (
    "one_stale",
    "both_stale",
    "altitude_stale",
    "stale_axis_sigmas",
    "fresh_axis_sigmas",
    "stale_step_grains",
    "stale_share",
    "repeat_share",
    "log_still_for",
    "catches_up",
)
_ACCURACY_NAMES = ("has_accuracy", "miss_over_accuracy", "accuracy_change")
_FORMER_NAMES = ("former_track_match", "former_track_age")

FEATURE_NAMES = (
    *_MISS_NAMES,
    *_MOTION_NAMES,
    *_STRAY_NAMES,
    *_EPISODE_NAMES,
    *_STALE_NAMES,
    *_ACCURACY_NAMES,
    *_FORMER_NAMES,
    "has_hindsight",
    *hindsight.FEATURE_NAMES,
)


_NO_HINDSIGHT = [0.0] * len(hindsight.FEATURE_NAMES)


def describe(suspect: Suspect) -> list[float]:
    """Return the features, in the order of `FEATURE_NAMES`."""
    looked_back = _hindsight(suspect)
    return [
        *_miss(suspect),
        *_motion(suspect),
        *_stray(suspect),
        *_episode(suspect, looked_back),
        *_staleness(suspect),
        *_accuracy(suspect),
        *_former_track(suspect),
        bool(looked_back),
        *(looked_back or _NO_HINDSIGHT),
    ]


def _miss(suspect: Suspect) -> list[float]:
    track, turned = suspect.track, suspect.turned
    tick_m = abs(track.history.velocity) * track.clock.period_s + TINY_M
    return [
        _log_size(suspect.miss_m),
        _squash(suspect.sigmas),
        _squash(turned.real / suspect.sigma_along_m),
        _squash(abs(turned.imag) / suspect.sigma_cross_m),
        _squash(turned.real / tick_m),
    ]


def _motion(suspect: Suspect) -> list[float]:
    stream, track = suspect.stream, suspect.track
    other = stream.horizontal if suspect.is_altitude else stream.vertical
    forecast, horizon_s = track.forecast, track.horizon_s
    slip, sigma_m = track.slip_from_link()
    other_miss_m, other_sigma_m = 0.0, 1.0
    if stream.has_altitude and not other.plain:
        other_miss_m = abs(other.raw - other.expected)
        other_sigma_m = sqrt(other.forecast.sigma_m**2 + other.carried_variance_m2) + TINY_M
    return [
        _log_size(abs(slip)),
        _squash(abs(slip) / (sigma_m + TINY_M)),
        _log_size(forecast.sigma_along_m),
        _log_size(forecast.sigma_cross_m),
        _log_size(suspect.sigma_m),
        log(abs(forecast.displacement) / horizon_s + 0.1),
        log(horizon_s + 0.01),
        log(min(horizon_s / track.clock.period_s, _LARGEST_RATIO) + 0.1),
        log(min(len(track.history.times), 64)),
        _squash(other.surprise),
        other.episode is not None,
        _squash(other_miss_m / other_sigma_m),
        log1p(min(other_miss_m, _LARGEST_M)),
        log1p(abs(other.history.velocity)),
        log1p(track.troubles),
        *track.history.context(),
    ]


def _stray(suspect: Suspect) -> list[float]:
    stray = suspect.track.stray
    if stray is None:
        return [0.0] * len(_STRAY_NAMES)
    slip, sigma_m = suspect.track.slip_from_stray(stray)
    sigmas = slip / (sigma_m + TINY_M)
    towards = (sigmas / suspect.miss).real * suspect.miss_m
    return [1.0, stray.believed, _log_size(abs(slip)), _squash(abs(sigmas)), _squash(towards)]


def _episode(suspect: Suspect, looked_back: list[float]) -> list[float]:
    track, miss = suspect.track, suspect.miss
    episode, clock = track.episode, track.clock
    if episode is None:
        return [0.0] * len(_EPISODE_NAMES)
    kink_mps, kink_sigma_mps = episode.kink_mps, episode.kink_sigma_mps
    if track.stray and not track.stray.believed:
        slip, sigma_m = track.slip_from_stray(track.stray)
        step_s = max(clock.now_s - track.stray.time_s, 1e-3)
        kink_mps, kink_sigma_mps = slip / step_s, sigma_m / step_s
    kink_mps *= suspect.miss_m / miss
    kink_sigma_mps += TINY_M
    kept = episode.last_miss / miss
    return [
        1.0,
        min(clock.wall_s - track.believed_wall_s, 10.0),
        log1p(episode.jumps),
        log1p(min(episode.steps, 8)),
        log(min(clock.wall_s - track.fresh_wall_s, 10.0) + 0.01),
        _squash(kept.real),
        _squash(5 * abs(kept - 1)),
        _log_size(abs(track.offset)),
        _squash(kink_mps.real / kink_sigma_mps),
        _squash(abs(kink_mps.imag) / kink_sigma_mps),
        _squash(10 * kink_mps.real / suspect.miss_m),
        *_kinks_undone(suspect, kink_mps, kink_sigma_mps, episode.steps, looked_back),
        *(_since(suspect, episode.onset) if episode.onset else [0.0] * len(_ONSET_NAMES)),
    ]


def _kinks_undone(
    suspect: Suspect, kink_mps: complex, sigma_mps: float, steps: int, looked_back: list[float]
) -> list[float]:
    """A run-off that ends takes back the kink with which it began."""
    if not looked_back:
        return [0.0] * len(_UNDONE_NAMES)
    features = []
    after = hindsight.kinks_after(suspect.track.history, steps)
    for (size_mps, noise_mps), kink in zip(hindsight.best_kinks(looked_back), after, strict=True):
        features.append(_log_odds(kink_mps, size_mps, sigma_mps))
        if kink is None:
            features += [0.0, 0.0]
        else:
            kink *= suspect.miss_m / suspect.miss
            features += [_log_odds(kink, size_mps, noise_mps), _squash(kink.real / noise_mps)]
    return features


def _since(suspect: Suspect, onset: Onset) -> list[float]:
    """An offset that fades would have led our track away by about its own size."""
    track, miss = suspect.track, suspect.miss
    history, age_s = track.history, max(track.clock.now_s - onset.time_s, 1e-3)
    travelled = history.points[-1] + track.forecast.displacement - onset.point
    detour = (travelled - onset.velocity * age_s) / miss
    drift = (history.velocity - onset.velocity) / miss
    noise_m = history.along_noise_m + history.cross_noise_m
    return [
        _log_size(suspect.miss_m) - _log_size(abs(onset.miss)),
        _squash(10 * drift.real),
        _squash(10 * abs(drift.imag)),
        _squash(5 * detour.real),
        _squash(5 * abs(detour.imag)),
        _squash(5 * (travelled / miss).real),
        _squash(detour.real * suspect.miss_m / age_s / (onset.sigma_mps + TINY_M)),
        _squash(4 * log((noise_m + TINY_M) / (onset.noise_m + TINY_M))),
    ]


def _staleness(suspect: Suspect) -> list[float]:
    stream, track = suspect.stream, suspect.track
    altitude_stale = stream.fix.alt == stream.previous.alt
    if suspect.is_altitude:
        return [0.0, stream.repeats, altitude_stale, *[0.0] * (len(_STALE_NAMES) - 3)]
    one_stale = track.stale and not stream.repeats
    stale_sigmas = fresh_sigmas = 0.0
    if one_stale:
        fresh = stream.fresh_axis()
        stale_sigmas, fresh_sigmas = suspect.sigmas_along(fresh * 1j), suspect.sigmas_along(fresh)
    still_s = min(track.clock.wall_s - stream.moved_wall_s, 30.0)
    missed = stream.moving_velocity * still_s - track.forecast.displacement
    return [
        one_stale,
        stream.repeats,
        altitude_stale,
        _squash(stale_sigmas),
        _squash(fresh_sigmas),
        _squash(stream.stale_grains()) if track.stale else 0.0,
        sqrt(stream.stale_share),
        sqrt(stream.repeat_share),
        log(still_s / track.clock.period_s + 0.1),
        _squash(2 * (missed / suspect.miss).real),
    ]


def _accuracy(suspect: Suspect) -> list[float]:
    if not (suspect.stated_m and suspect.anchor_stated_m):
        return [0.0] * len(_ACCURACY_NAMES)
    change = max(-3.0, min(log(suspect.stated_m / suspect.anchor_stated_m), 3.0))
    return [1.0, _squash(suspect.miss_m / suspect.anchor_stated_m), change]


def _former_track(suspect: Suspect) -> list[float]:
    now_s = suspect.track.clock.now_s
    best, best_age_s, back = 0.0, 0.0, 0j
    for time_s, jump in reversed(suspect.track.former):
        if now_s - time_s > hindsight.MEMORY_S:
            break
        back -= jump
        if (match := _log_odds(suspect.miss, back, suspect.sigma_m)) > best:
            best, best_age_s = match, now_s - time_s
    return [best, log1p(best_age_s)]


def _hindsight(suspect: Suspect) -> list[float]:
    """Search the past once for each jump, but not for each fix of a scatter."""
    track = suspect.track
    jump, found = track.hindsight
    if (
        track.episode
        and abs(suspect.miss - jump) < _NEW_JUMP * suspect.miss_m + 2 * suspect.sigma_m
    ):
        return found
    episode = track.episode
    scattered = episode and episode.jumps and abs(episode.last_miss / suspect.miss - 1) > _NEW_JUMP
    if scattered or suspect.stream.repeats:
        return []
    now_s, displacement = track.clock.now_s, track.forecast.displacement
    found = hindsight.look_back(track.history, now_s, suspect.miss, displacement)
    track.hindsight = suspect.miss, found
    return found


def _log_size(size_m: float) -> float:
    return log(size_m + TINY_M) if size_m < _LARGEST_M else log(_LARGEST_M)


def _squash(ratio: float) -> float:
    if -_LARGEST_RATIO < ratio < _LARGEST_RATIO:
        return asinh(ratio)
    return asinh(_LARGEST_RATIO if ratio > 0 else -_LARGEST_RATIO)


def _log_odds(seen: complex, sought: complex, sigma: float) -> float:
    """How much better `sought` explains `seen` than nothing does, given heavy-tailed noise."""
    noise = 2 * sigma * sigma
    odds = (noise + abs(seen) ** 2) / (noise + abs(seen - sought) ** 2)
    return max(-8.0, min(log(odds), 8.0))
