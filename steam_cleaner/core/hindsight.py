"""Signs in the recent track that a jump undoes an earlier fault, so that the jump is the truth.

A run-off that snaps back began with a kink in velocity, of just the size that builds up the jump
by now. An offset that went unnoticed began with the opposite jump. Neither could be told from
flight at the time, but each can be searched for once the jump says what to look for.
"""

from bisect import bisect_left
from cmath import phase
from math import asinh, exp, hypot, log, sinh

import numpy as np
from numpy.typing import NDArray

from steam_cleaner.core.history import History

MEMORY_S = 20.0

_MOST_POINTS = 240
STRIDES = (1, 2, 4)  # in fixes: short for a smooth receiver, long for a noisy one
_BASELINE_LAGS = (1, 2, 4, 8)
_NEIGHBOURS = np.array([1, 1, 1, 1, 0, 0, 0, 1, 1, 1, 1]) / 8  # leaves out an event's own echo
_REACH = len(_NEIGHBOURS) // 2
_FAST_MPS = 12.0
_HALTED = 4.0  # times slower than before
_SAME_COURSE_RAD = 0.3
_COURSES = 24  # that are tried, at most
_NOISE_FLOOR = 1e-5

_MATCH_NAMES = ("match", "evidence", "age", "clarity", "size", "noise")
FEATURE_NAMES = (
    *(f"kink_{stride}_{name}" for stride in STRIDES for name in _MATCH_NAMES),
    *(f"step_{name}" for name in _MATCH_NAMES),
    *(f"detour_{lag}_{axis}" for lag in _BASELINE_LAGS for axis in ("along", "across")),
    "coast_match",
    "coast_age",
    "slowed",
)
_KINK_SIZES = tuple(FEATURE_NAMES.index(f"kink_{stride}_size") for stride in STRIDES)


def best_kinks(features: list[float]) -> list[tuple[float, float]]:
    """Return the size and the noise, in m/s, of the kink that `look_back` found at each stride."""
    return [(sinh(features[index]) / 10, exp(features[index + 1])) for index in _KINK_SIZES]


def look_back(history: History, now_s: float, jump: complex, displacement: complex) -> list[float]:
    """Return the features for `jump`, the miss of a forecast that moved by `displacement`."""
    first = max(bisect_left(history.times, now_s - MEMORY_S), len(history.times) - _MOST_POINTS)
    size_m = abs(jump)
    age_s = now_s - np.array(history.times[first:])
    points = np.array(history.points[first:]) * (size_m / jump)  # the jump is now along +x

    # One search in each row: a kink at each stride, then a step. Each starts in its first column.
    shape = len(STRIDES) + 1, len(points) + _REACH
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
        return [*features, 0.0, 0.0, 0.0]

    # A receiver that lost lock and drifted to a halt comes back where its earlier motion led.
    velocity = (points[2:] - points[:-2]) / (age_s[:-2] - age_s[2:])
    landed = points[-1] + displacement * (size_m / jump) + size_m
    distance = np.abs(points[2:] + velocity * age_s[2:] - landed)
    best = int(distance.argmin())
    slowed = (abs(velocity[best]) + 0.5) / (abs(velocity[-1]) + 0.5)
    return [*features, log(distance[best] / size_m + 0.05), log(age_s[best + 2] + 0.1), log(slowed)]


def resumes_course(history: History, now_s: float, jump: complex, climb_mps: float) -> bool:
    """Whether a fast vehicle seems to have halted, and `jump` leads on along its former course.

    That is what a receiver does when it loses the sky, drifts to a stop, and finds itself again.
    An aircraft that flies straight up or down has not halted.
    """
    least_mps = max(_FAST_MPS, _HALTED * hypot(abs(history.velocity), climb_mps))
    times = history.times
    first = max(bisect_left(times, now_s - MEMORY_S), 1)
    for end in range(len(times) - 1, first, -1 - (len(times) - first) // _COURSES):
        velocity = history.mean_velocity(end)
        reaches = abs(velocity) > max(least_mps, abs(jump) / (now_s - times[end] + 1e-3))
        if reaches and abs(phase(jump / velocity)) < _SAME_COURSE_RAD:
            return True
    return False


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
            features += [0.0] * len(_MATCH_NAMES)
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
    for lag in _BASELINE_LAGS:
        end = max(len(points) - 1 - lag, 1)
        start = max(end - (lag + 1) // 2, 0)
        velocity = (points[end] - points[start]) / (times[end] - times[start])
        detour = (points[end] + velocity * (now_s - times[end]) - expected) / jump
        features += [asinh(2 * detour.real), asinh(2 * abs(detour.imag))]
    return features
