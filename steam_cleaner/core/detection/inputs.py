"""What the detector's network is told about a suspect fix.

Every feature is a size, a ratio or an angle between two vectors, so none changes when the flight
is moved, rotated or mirrored. The numbers here belong to the stored format, and are not for tuning.
"""

from math import asinh, log, log1p, sqrt

from steam_cleaner.core import features
from steam_cleaner.core.detection import lookback
from steam_cleaner.core.detection.limits import may_be_flight
from steam_cleaner.core.detection.suspect import Suspect
from steam_cleaner.core.tracking.episode import Episode, Onset
from steam_cleaner.core.tracking.outlook import TINY_M

_LARGEST_M = 2000.0  # no larger innovation looks any different
_LARGEST_RATIO = 300.0
_NOT_SEARCHED = [0.0] * len((*features.LOOKBACK, *features.STRAIGHTNESS))


def describe(suspect: Suspect) -> list[float]:
    """Return the features, in the order of `FEATURE_NAMES`."""
    episode = suspect.track.episode
    return [
        *_innovation(suspect),
        *_motion(suspect),
        *_tentative(suspect),
        *(_episode(suspect, episode) if episode else [0.0] * len(features.EPISODE)),
        *_staleness(suspect),
        *_accuracy(suspect),
        *_departure(suspect),
        bool(suspect.looked_back),
        *(suspect.looked_back or _NOT_SEARCHED),
        log1p(min(suspect.track.held_s, lookback.MEMORY_S)),
        _squash(suspect.size_m / suspect.seen.floor_m),
        may_be_flight(suspect),
        *_tentative_track(suspect),
    ]


def _innovation(suspect: Suspect) -> list[float]:
    turned = suspect.turned
    tick_m = abs(suspect.track.history.velocity) * suspect.measurement.period_s + TINY_M
    return [
        _log_size(suspect.size_m),
        _squash(suspect.mahalanobis),
        _squash(turned.real / suspect.sigma_along_m),
        _squash(abs(turned.imag) / suspect.sigma_cross_m),
        _squash(turned.real / tick_m),
    ]


def _motion(suspect: Suspect) -> list[float]:
    track, outlook, measurement = suspect.track, suspect.outlook, suspect.measurement
    forecast, horizon_s = outlook.forecast, outlook.horizon_s
    step, step_sigma_m = outlook.step_innovation(None)
    other, other_seen = suspect.other
    other_m, other_sigma_m = 0.0, 1.0
    if (
        measurement.altitude == measurement.altitude
        and other.history.ready
        and not other_seen.plain
    ):
        other_outlook = other.outlook(other_seen)
        other_m, other_sigma_m = abs(other_outlook.innovation), other_outlook.sigma_m
    return [
        _log_size(abs(step)),
        _squash(abs(step) / (step_sigma_m + TINY_M)),
        _log_size(forecast.sigma_along_m),
        _log_size(forecast.sigma_cross_m),
        _log_size(suspect.sigma_m),
        log(abs(forecast.displacement) / horizon_s + 0.1),
        log(horizon_s + 0.01),
        log(min(horizon_s / measurement.period_s, _LARGEST_RATIO) + 0.1),
        log(min(len(track.history.times), 64)),
        _squash(other_seen.test_ratio),
        other.episode is not None,
        _squash(other_m / other_sigma_m),
        log1p(min(other_m, _LARGEST_M)),
        log1p(abs(other.history.velocity)),
        log1p(track.troubles(measurement.time_s)),
        *track.history.context(measurement.period_s, measurement.jitter),
    ]


def _tentative(suspect: Suspect) -> list[float]:
    tentative = suspect.track.tentative
    if tentative is None:
        return [0.0] * len(features.TENTATIVE)
    step, sigma_m = suspect.outlook.step_innovation(tentative)
    sigmas = step / (sigma_m + TINY_M)
    towards = (sigmas / suspect.innovation).real * suspect.size_m
    return [1.0, tentative.believed, _log_size(abs(step)), _squash(abs(sigmas)), _squash(towards)]


def _tentative_track(suspect: Suspect) -> list[float]:
    """Three fixes in a line are motion, however far from the forecast they lead."""
    tentative, history = suspect.track.tentative, suspect.track.history
    if tentative is None or tentative.velocity is None:
        return [0.0, 0.0, 0.0]
    bend_m = tentative.bend_m(suspect.seen.position, suspect.measurement.time_s)
    noise_m = history.along_noise_m + history.cross_noise_m + TINY_M
    return [1.0, _log_size(bend_m), _squash(bend_m / noise_m)]


def _episode(suspect: Suspect, episode: Episode) -> list[float]:
    track, stamp_s, tentative = suspect.track, suspect.measurement.stamp_s, suspect.track.tentative
    doubted = tentative if tentative and not tentative.believed else None
    kink_mps, kink_sigma_mps = suspect.outlook.kink(doubted)
    kink_mps *= suspect.size_m / suspect.innovation
    kink_sigma_mps += TINY_M
    kept = episode.innovation / suspect.innovation
    return [
        1.0,
        min(stamp_s - track.believed_s, 10.0),
        log1p(episode.jumps),
        log1p(min(episode.steps, 8)),
        log(min(stamp_s - track.fresh_s, 10.0) + 0.01),
        _squash(kept.real),
        _squash(5 * abs(kept - 1)),
        _log_size(abs(suspect.outlook.offset)),
        _squash(kink_mps.real / kink_sigma_mps),
        _squash(abs(kink_mps.imag) / kink_sigma_mps),
        _squash(10 * kink_mps.real / suspect.size_m),
        *_kinks_undone(suspect, kink_mps, kink_sigma_mps, episode.steps),
        *(_since(suspect, episode.onset) if episode.onset else [0.0] * len(features.ONSET)),
    ]


def _kinks_undone(suspect: Suspect, kink_mps: complex, sigma_mps: float, steps: int) -> list[float]:
    """A run-off that ends takes back the kink with which it began."""
    if not suspect.looked_back:
        return [0.0] * len(features.UNDONE)
    values = []
    before = lookback.best_kinks(suspect.looked_back)
    after = lookback.kinks_after(suspect.track.history, steps)
    for (size_mps, noise_mps), kink in zip(before, after, strict=True):
        values.append(_log_odds(kink_mps, size_mps, sigma_mps))
        if kink is None:
            values += [0.0, 0.0]
        else:
            kink *= suspect.size_m / suspect.innovation
            values += [_log_odds(kink, size_mps, noise_mps), _squash(kink.real / noise_mps)]
    return values


def _since(suspect: Suspect, onset: Onset) -> list[float]:
    """An offset that fades would have led our track away by about its own size."""
    history, innovation = suspect.track.history, suspect.innovation
    age_s = max(suspect.measurement.time_s - onset.time_s, 1e-3)
    travelled = suspect.outlook.coasted - onset.point
    detour = (travelled - onset.velocity * age_s) / innovation
    drift = (history.velocity - onset.velocity) / innovation
    noise_m = history.along_noise_m + history.cross_noise_m
    return [
        _log_size(suspect.size_m) - _log_size(abs(onset.innovation)),
        _squash(10 * drift.real),
        _squash(10 * abs(drift.imag)),
        _squash(5 * detour.real),
        _squash(5 * abs(detour.imag)),
        _squash(5 * (travelled / innovation).real),
        _squash(detour.real * suspect.size_m / age_s / (onset.sigma_mps + TINY_M)),
        _squash(4 * log((noise_m + TINY_M) / (onset.noise_m + TINY_M))),
    ]


def _staleness(suspect: Suspect) -> list[float]:
    digits, track, measurement = suspect.digits, suspect.track, suspect.measurement
    repeats, stale = measurement.repeats > 0, suspect.seen.stale
    if suspect.is_altitude:
        return [0.0, repeats, digits.alt_stale, *[0.0] * (len(features.STALENESS) - 3)]
    one_stale = stale and not repeats
    stale_sigmas = fresh_sigmas = 0.0
    if one_stale:
        fresh = suspect.fresh_axis
        stale_sigmas = suspect.mahalanobis_along(fresh * 1j)
        fresh_sigmas = suspect.mahalanobis_along(fresh)
    still_s = min(digits.still_s, 30.0)
    missed = track.moving_velocity * still_s - suspect.outlook.forecast.displacement
    return [
        one_stale,
        repeats,
        digits.alt_stale,
        _squash(stale_sigmas),
        _squash(fresh_sigmas),
        _squash(suspect.missed_steps(track.history.velocity)) if stale else 0.0,
        sqrt(digits.stale_share),
        sqrt(digits.repeat_share),
        log(still_s / measurement.period_s + 0.1),
        _squash(2 * (missed / suspect.innovation).real),
    ]


def _accuracy(suspect: Suspect) -> list[float]:
    if not (suspect.stated_m and suspect.anchor_stated_m):
        return [0.0] * len(features.ACCURACY)
    change = max(-3.0, min(log(suspect.stated_m / suspect.anchor_stated_m), 3.0))
    return [1.0, _squash(suspect.size_m / suspect.anchor_stated_m), change]


def _departure(suspect: Suspect) -> list[float]:
    now_s = suspect.measurement.time_s
    best, best_age_s, back = 0.0, 0.0, 0j
    for time_s, jump, _ in reversed(suspect.track.departures):
        if now_s - time_s > lookback.MEMORY_S:
            break
        back -= jump
        if (match := _log_odds(suspect.innovation, back, suspect.sigma_m)) > best:
            best, best_age_s = match, now_s - time_s
    return [best, log1p(best_age_s)]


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
