"""Signs in the recent track that a jump undoes an earlier fault, so that the jump is the truth.

A run-off that snaps back began with a kink in velocity, of just the size that builds up the jump
by now. An offset that went unnoticed began with the opposite jump. Neither could be told from
flight at the time, but each can be searched for once the jump says what to look for.
"""

from bisect import bisect_left
from math import asinh, exp, log, sinh

import numpy as np
from numpy.typing import NDArray

from steam_cleaner.core.detection.suspect import Suspect
from steam_cleaner.core.features import DETOUR_LAGS, LOOKBACK, MATCH, STRAIGHTNESS, STRIDES
from steam_cleaner.core.motion.history import History

MEMORY_S = 20.0

_MOST_POINTS = 240
_NEIGHBOURS = np.array([1, 1, 1, 1, 0, 0, 0, 1, 1, 1, 1]) / 8  # leaves out an event's own echo
_NOISE_FLOOR = 1e-5
_NEW_JUMP = 0.3  # an innovation that differs by this share is a new jump, with its own search
_KINK_SIZES = tuple(LOOKBACK.index(f"kink_{stride}_size") for stride in STRIDES)


class Search:
    """Looks back once for each jump, but not for each fix of an offset or a scatter."""

    def __init__(self) -> None:
        self._believed_s, self._jump = -1.0, 0j
        self._found: list[float] = []

    def around(self, suspect: Suspect) -> list[float]:
        """Return the `LOOKBACK` and `STRAIGHTNESS` features, or none if no search is due."""
        track, jump = suspect.track, suspect.innovation
        if self._believed_s != track.believed_s:
            self._believed_s, self._jump, self._found = track.believed_s, 0j, []
        if episode := track.episode:
            if abs(jump - self._jump) < _NEW_JUMP * suspect.size_m + 2 * suspect.sigma_m:
                return self._found
            if episode.jumps and abs(episode.innovation / jump - 1) > _NEW_JUMP:
                return []
        if suspect.measurement.repeats:
            return []
        self._jump = jump
        displacement = suspect.outlook.forecast.displacement
        self._found = _look_back(track.history, suspect.measurement.time_s, jump, displacement)
        return self._found


def best_kinks(features: list[float]) -> list[tuple[float, float]]:
    """Return the size and the noise, in m/s, of the kink that the search found at each stride."""
    return [(sinh(features[index]) / 10, exp(features[index + 1])) for index in _KINK_SIZES]


def _look_back(history: History, now_s: float, jump: complex, displacement: complex) -> list[float]:
    """Return the features for `jump`, the innovation of a forecast that moved by `displacement`."""
    first = max(bisect_left(history.times, now_s - MEMORY_S), len(history.times) - _MOST_POINTS)
    size_m = abs(jump)
    age_s = now_s - np.array(history.times[first:])
    points = np.array(history.points[first:]) * (size_m / jump)  # the jump is now along +x

    # One search in each row: a kink at each stride, then a step. Each starts in its first column.
    shape = len(STRIDES) + 1, len(points) + len(_NEIGHBOURS) // 2
    seen, sought = np.zeros(shape, complex), np.zeros(shape)
    searches = []
    kink_mps = -size_m / np.maximum(age_s, 1e-9)
    for row, stride in enumerate(STRIDES):
        count = len(points) - 4 * stride
        searches.append((count, 2 * stride))
        if count > 0:
            chord_s = age_s[:-stride] - age_s[stride:]
            velocity = (points[stride:] - points[:-stride]) / chord_s
            span_s = chord_s[stride:] + chord_s[:-stride]
            kink = _excess((velocity[stride:] - velocity[:-stride]) / span_s, stride)
            seen[row, :count] = kink * span_s[stride:-stride]
            sought[row, :count] = kink_mps[2 * stride : -2 * stride]
    count = len(points) - 3
    searches.append((count, 2))
    if count > 0:
        chord_s = age_s[:-1] - age_s[1:]
        seen[-1, :count] = _excess((points[1:] - points[:-1]) / chord_s, 1) * chord_s[1:-1]
        sought[-1, :count] = -size_m

    features = _best_matches(seen, sought, searches, age_s)
    features += _detours(history, now_s, jump, displacement)
    if len(points) < 3:
        return [*features, *[0.0] * (3 + len(STRAIGHTNESS))]

    # A receiver that lost lock and drifted to a halt comes back where its earlier motion led.
    velocity = (points[2:] - points[:-2]) / (age_s[:-2] - age_s[2:])
    landed = points[-1] + displacement * (size_m / jump) + size_m
    distance = np.abs(points[2:] + velocity * age_s[2:] - landed)
    best = int(distance.argmin())
    slowed = (abs(velocity[best]) + 0.5) / (abs(velocity[-1]) + 0.5)
    features += log(distance[best] / size_m + 0.05), log(age_s[best + 2] + 0.1), log(slowed)
    return features + _straightness(points, age_s, size_m)


def _straightness(
    points: NDArray[np.complex128], age_s: NDArray[np.float64], size_m: float
) -> list[float]:
    """A receiver that has lost the sky extrapolates, so its track is straighter than flight is."""
    steps = points[1:] - points[:-1]
    bends_m = np.abs((steps[1:] * steps[:-1].conj()).imag) / (np.abs(steps[:-1]) + 1e-6)
    bend_m = float(bends_m[-2:].mean()) + 1e-3
    rough = np.flatnonzero(bends_m[:-1] > 4 * bend_m)
    end = int(rough[-1]) + 1 if len(rough) else 0
    before_m = float(bends_m[max(end - 8, 0) : end].mean()) if end else bend_m
    straight_s = age_s.item(end + 1) + 0.01
    return [
        log(bend_m),
        log(straight_s),
        log(before_m + 1e-3),
        log(2 * size_m / straight_s**2 + 0.01),
    ]


def kinks_after(history: History, steps: int) -> list[complex | None]:
    """Return the change of velocity across a jump `steps` ago, less the trend on both sides.

    There is one for each stride, or None if that needs more steps.
    """
    times, points = history.times, history.points
    landed = len(points) - 1 - steps

    def chord(start: int, end: int) -> tuple[float, complex]:
        span_s = times[end] - times[start]
        return times[start] + span_s / 2, (points[end] - points[start]) / span_s

    kinks: list[complex | None] = []
    for stride in STRIDES:
        left = landed - 1
        if steps < 2 * stride or left < 2 * stride:
            kinks.append(None)
            continue
        (t0, v0), (t1, v1), (t2, v2), (t3, v3) = (
            chord(start, start + stride)
            for start in (left - 2 * stride, left - stride, landed, landed + stride)
        )
        kinks.append(v2 - v1 - ((v1 - v0) / (t1 - t0) + (v3 - v2) / (t3 - t2)) * (t2 - t1) / 2)
    return kinks


def _excess(values: NDArray[np.complex128], stride: int) -> NDArray[np.complex128]:
    """Return each value less the mean of its two neighbours, which removes smooth manoeuvres."""
    return values[stride:-stride] - (values[: -2 * stride] + values[2 * stride :]) * 0.5


def _best_matches(
    seen: NDArray[np.complex128],
    sought: NDArray[np.float64],
    searches: list[tuple[int, int]],
    age_s: NDArray[np.float64],
) -> list[float]:
    """Find where each row of `seen` is best explained by `sought`, given heavy-tailed local noise.

    A search is the length of its row, after which come zeros, and the row's start in `age_s`.
    The rows go through NumPy together because its calls cost more than its arithmetic here.
    """
    power = seen.real**2 + seen.imag**2
    ranked = np.sort(power)
    noise = np.correlate(power.ravel(), _NEIGHBOURS, "same").reshape(power.shape)
    for row, (count, _) in enumerate(searches):
        noise[row] += ranked[row, -max((count + 1) // 2, 1)] + _NOISE_FLOOR
    total = noise + power
    odds = total / (total + sought * (sought - 2 * seen.real))
    odds *= sought != 0
    evidence = (odds * odds * odds).sum(axis=1).tolist()
    clarity = np.log1p(sought * sought / noise).sum(axis=1).tolist()
    features: list[float] = []
    for row, best in enumerate(odds.argmax(axis=1).tolist()):
        count, start = searches[row]
        if count <= 0:
            features += [0.0] * len(MATCH)
            continue
        features += (
            log(odds.item(row, best)),
            log(evidence[row] / count) / 3,
            log(age_s.item(start + best) + 0.1),
            min(clarity[row] / count, 10.0),
            asinh(-10 * sought.item(row, best)),
            log(noise.item(row, count - 1)) / 2,
        )
    return features


def _detours(history: History, now_s: float, jump: complex, displacement: complex) -> list[float]:
    """Say where straight lines from earlier points lead, in units of the jump: 1 is the fix."""
    times, points = history.times, history.points
    expected = points[-1] + displacement
    features = []
    for lag in DETOUR_LAGS:
        end = max(len(points) - 1 - lag, 1)
        start = max(end - (lag + 1) // 2, 0)
        velocity = (points[end] - points[start]) / (times[end] - times[start])
        detour = (points[end] + velocity * (now_s - times[end]) - expected) / jump
        features += [asinh(2 * detour.real), asinh(2 * abs(detour.imag))]
    return features
