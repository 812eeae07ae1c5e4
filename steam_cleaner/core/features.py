"""What the detector's network is told about a suspect fix.

Every feature is a size, a ratio or an angle between two vectors, so none changes when the flight
is moved, rotated or mirrored.
"""

from math import asinh, hypot, log, log1p, sinh, sqrt

from steam_cleaner.core import hindsight
from steam_cleaner.core.stream import Stream
from steam_cleaner.core.track import Track

_TINY_M = 0.01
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
    "log_along_noise",
    "log_cross_noise",
    "log_agility",
    "log_period",
    "stamp_jitter",
    "is_altitude",
)
_STRAY_NAMES = ("after_stray", "stray_believed", "log_stray_slip", "stray_sigmas", "stray_towards")
_EPISODE_NAMES = (
    "in_episode",
    "episode_age",
    "log_episode_jumps",
    "log_silence",
    "miss_kept",
    "miss_turned",
    "miss_grown",
    "log_offset",
    "kink_sigmas",
    "kink_across_sigmas",
    "kink_rate",
    "kink_undoes_1",
    "kink_undoes_2",
    "kink_undoes_4",
    "drift_along",
    "drift_across",
)
_STALE_NAMES = (
    "one_stale",
    "both_stale",
    "altitude_stale",
    "stale_axis_sigmas",
    "fresh_axis_sigmas",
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


class Suspect:
    """A fix that the straight-line gate did not clear, measured against the forecast."""

    def __init__(self, stream: Stream, track: Track) -> None:
        self.stream, self.track = stream, track
        forecast, carried_m2 = track.forecast, track.carried_variance_m2
        self.miss = track.raw - track.expected or complex(1e-9)
        self.miss_m = abs(self.miss)
        self._sigma_along_m = sqrt(forecast.sigma_along_m**2 + carried_m2) + _TINY_M
        self._sigma_cross_m = sqrt(forecast.sigma_cross_m**2 + carried_m2) + _TINY_M
        self.sigma_m = sqrt(forecast.sigma_m**2 + carried_m2) + _TINY_M
        self._turned = self.miss / forecast.heading
        self.sigmas = hypot(
            self._turned.real / self._sigma_along_m, self._turned.imag / self._sigma_cross_m
        )
        self.is_altitude = track is stream.vertical
        self.stated_m, self.anchor_stated_m = stream.accuracies(track)

    def sigmas_along(self, axis: complex) -> float:
        """Return the miss along one direction, in sigmas."""
        turned = axis / self.track.forecast.heading
        sigma_m = hypot(turned.real * self._sigma_along_m, turned.imag * self._sigma_cross_m)
        return abs((self.miss / axis).real) / sigma_m

    def features(self) -> list[float]:
        looked_back = self._hindsight()
        return [
            *self._miss(),
            *self._motion(),
            *self._stray(),
            *self._episode(looked_back),
            *self._staleness(),
            *self._accuracy(),
            *self._former_track(),
            bool(looked_back),
            *(looked_back or _NO_HINDSIGHT),
        ]

    def _miss(self) -> list[float]:
        track, turned = self.track, self._turned
        tick_m = abs(track.history.velocity) * track.clock.period_s + _TINY_M
        return [
            _log_size(self.miss_m),
            _squash(self.sigmas),
            _squash(turned.real / self._sigma_along_m),
            _squash(abs(turned.imag) / self._sigma_cross_m),
            _squash(turned.real / tick_m),
        ]

    def _motion(self) -> list[float]:
        stream, track = self.stream, self.track
        other = stream.horizontal if self.is_altitude else stream.vertical
        forecast, horizon_s = track.forecast, track.horizon_s
        slip, sigma_m = track.slip_from_link()
        return [
            _log_size(abs(slip)),
            _squash(abs(slip) / (sigma_m + _TINY_M)),
            _log_size(forecast.sigma_along_m),
            _log_size(forecast.sigma_cross_m),
            _log_size(self.sigma_m),
            log(abs(forecast.displacement) / horizon_s + 0.1),
            log(horizon_s + 0.01),
            log(min(horizon_s / track.clock.period_s, _LARGEST_RATIO) + 0.1),
            log(min(len(track.history.times), 64)),
            _squash(other.surprise),
            other.episode is not None,
            *track.history.context(),
        ]

    def _stray(self) -> list[float]:
        stray = self.track.stray
        if stray is None:
            return [0.0] * len(_STRAY_NAMES)
        slip, sigma_m = self.track.slip_from_stray(stray)
        sigmas = slip / (sigma_m + _TINY_M)
        towards = (sigmas / self.miss).real * self.miss_m
        return [1.0, stray.believed, _log_size(abs(slip)), _squash(abs(sigmas)), _squash(towards)]

    def _episode(self, looked_back: list[float]) -> list[float]:
        track, miss = self.track, self.miss
        episode, clock = track.episode, track.clock
        if episode is None:
            return [0.0] * len(_EPISODE_NAMES)
        kink_mps, kink_sigma_mps = episode.kink_mps, episode.kink_sigma_mps
        if track.stray and not track.stray.believed:
            slip, sigma_m = track.slip_from_stray(track.stray)
            step_s = max(clock.now_s - track.stray.time_s, 1e-3)
            kink_mps, kink_sigma_mps = slip / step_s, sigma_m / step_s
        kink_mps *= self.miss_m / miss
        kink_sigma_mps += _TINY_M
        # A run-off that ends takes back the kink with which it began.
        undone = [
            _log_odds(kink_mps, sinh(looked_back[index]) / 10, kink_sigma_mps) if looked_back else 0
            for index in hindsight.KINK_SIZES
        ]
        kept = episode.last_miss / miss
        drift = (track.history.velocity - episode.first_velocity) / miss if episode.jumps else 0j
        return [
            1.0,
            min(clock.wall_s - track.believed_wall_s, 10.0),
            log1p(episode.jumps),
            log(min(clock.wall_s - track.fresh_wall_s, 10.0) + 0.01),
            _squash(kept.real),
            _squash(5 * abs(kept - 1)),
            _log_size(self.miss_m) - _log_size(abs(episode.first_miss) or self.miss_m),
            _log_size(abs(track.offset)),
            _squash(kink_mps.real / kink_sigma_mps),
            _squash(abs(kink_mps.imag) / kink_sigma_mps),
            _squash(10 * kink_mps.real / self.miss_m),
            *undone,
            _squash(10 * drift.real),
            _squash(10 * abs(drift.imag)),
        ]

    def _staleness(self) -> list[float]:
        stream, track = self.stream, self.track
        altitude_stale = stream.fix.alt == stream.previous.alt
        if self.is_altitude:
            return [0.0, stream.repeats, altitude_stale, *[0.0] * (len(_STALE_NAMES) - 3)]
        one_stale = stream.lat_stale != stream.lon_stale
        stale_sigmas = fresh_sigmas = 0.0
        if one_stale:
            fresh = stream.fresh_axis()
            stale_sigmas, fresh_sigmas = self.sigmas_along(fresh * 1j), self.sigmas_along(fresh)
        still_s = min(track.clock.wall_s - stream.moved_wall_s, 30.0)
        missed = stream.moving_velocity * still_s - track.forecast.displacement
        return [
            one_stale,
            stream.repeats,
            altitude_stale,
            _squash(stale_sigmas),
            _squash(fresh_sigmas),
            sqrt(stream.stale_share),
            sqrt(stream.repeat_share),
            log(still_s / track.clock.period_s + 0.1),
            _squash(2 * (missed / self.miss).real),
        ]

    def _accuracy(self) -> list[float]:
        if not (self.stated_m and self.anchor_stated_m):
            return [0.0] * len(_ACCURACY_NAMES)
        change = max(-3.0, min(log(self.stated_m / self.anchor_stated_m), 3.0))
        return [1.0, _squash(self.miss_m / self.anchor_stated_m), change]

    def _former_track(self) -> list[float]:
        now_s = self.track.clock.now_s
        best, best_age_s, back = 0.0, 0.0, 0j
        for time_s, jump in reversed(self.track.former):
            if now_s - time_s > hindsight.MEMORY_S:
                break
            back -= jump
            if (match := _log_odds(self.miss, back, self.sigma_m)) > best:
                best, best_age_s = match, now_s - time_s
        return [best, log1p(best_age_s)]

    def _hindsight(self) -> list[float]:
        """Search the past once for each jump, but not for each fix of a scatter."""
        track = self.track
        jump, found = track.hindsight
        if track.episode and abs(self.miss - jump) < _NEW_JUMP * self.miss_m + 2 * self.sigma_m:
            return found
        scattered = track.episode and abs(track.episode.last_miss / self.miss - 1) > _NEW_JUMP
        if (scattered and track.episode and track.episode.jumps) or self.stream.repeats:
            return []
        now_s, displacement = track.clock.now_s, track.forecast.displacement
        found = hindsight.look_back(track.history, now_s, self.miss, displacement)
        track.hindsight = self.miss, found
        return found


_NO_HINDSIGHT = [0.0] * len(hindsight.FEATURE_NAMES)


def _log_size(size_m: float) -> float:
    return log(size_m + _TINY_M) if size_m < _LARGEST_M else log(_LARGEST_M)


def _squash(ratio: float) -> float:
    if -_LARGEST_RATIO < ratio < _LARGEST_RATIO:
        return asinh(ratio)
    return asinh(_LARGEST_RATIO if ratio > 0 else -_LARGEST_RATIO)


def _log_odds(seen: complex, sought: complex, sigma: float) -> float:
    """How much better `sought` explains `seen` than nothing does, given heavy-tailed noise."""
    noise = 2 * sigma * sigma
    odds = (noise + abs(seen) ** 2) / (noise + abs(seen - sought) ** 2)
    return max(-8.0, min(log(odds), 8.0))
