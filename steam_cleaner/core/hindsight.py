"""Signs in the recent track that a jump undoes an earlier fault, so that the jump is the truth.

A run-off that snaps back began with a kink in velocity, of just the size that builds up the jump
by now. An offset that went unnoticed began with the opposite jump. Neither could be told from
flight at the time, but each can be searched for once the jump says what to look for.
"""

from bisect import bisect_left
from math import asinh, log

import numpy as np
from numpy.typing import NDArray

from steam_cleaner.core.history import History

MEMORY_S = 20.0

_MOST_POINTS = 240
_STRIDES = (1, 2, 4)  # in fixes: short for a smooth receiver, long for a noisy one
_BASELINE_LAGS = (1, 2, 4, 8)
_NEIGHBOURS = np.array([1, 1, 1, 1, 0, 0, 0, 1, 1, 1, 1]) / 8  # leaves out an event's own echo
_NOISE_FLOOR = 1e-5

_MATCH_NAMES = ("match", "age", "clarity", "size")
FEATURE_NAMES = (
    *(f"kink_{stride}_{name}" for stride in _STRIDES for name in _MATCH_NAMES),
    *(f"step_{name}" for name in _MATCH_NAMES),
    *(f"detour_{lag}_{axis}" for lag in _BASELINE_LAGS for axis in ("along", "across")),
)
KINK_SIZES = tuple(FEATURE_NAMES.index(f"kink_{stride}_size") for stride in _STRIDES)


def look_back(history: History, now_s: float, jump: complex, displacement: complex) -> list[float]:
    """Return the features for `jump`, the miss of a forecast that moved by `displacement`."""
    first = max(bisect_left(history.times, now_s - MEMORY_S), len(history.times) - _MOST_POINTS)
    size_m = abs(jump)
    age_s = now_s - np.array(history.times[first:])
    points = np.array(history.points[first:]) * (size_m / jump)  # the jump is now along +x

    features: list[float] = []
    for stride in _STRIDES:
        if len(points) <= 4 * stride:
            features += [0.0] * len(_MATCH_NAMES)
            continue
        chord_s = age_s[:-stride] - age_s[stride:]
        velocity = (points[stride:] - points[:-stride]) / chord_s
        span_s = chord_s[stride:] + chord_s[:-stride]
        kink = _excess((velocity[stride:] - velocity[:-stride]) / span_s, stride)
        kink *= span_s[stride:-stride]
        ages_s = age_s[2 * stride : -2 * stride]
        features += _best_match(kink, -size_m / ages_s, ages_s)

    if len(points) > 3:
        chord_s = age_s[:-1] - age_s[1:]
        step = _excess((points[1:] - points[:-1]) / chord_s, 1) * chord_s[1:-1]
        features += _best_match(step, np.full(len(step), -size_m), age_s[2:-1])
    else:
        features += [0.0] * len(_MATCH_NAMES)
    return features + _detours(history, now_s, jump, displacement)


def _excess(values: NDArray[np.complex128], stride: int) -> NDArray[np.complex128]:
    """Return each value less the mean of its two neighbours, which removes smooth manoeuvres."""
    return values[stride:-stride] - (values[: -2 * stride] + values[2 * stride :]) / 2


def _best_match(
    seen: NDArray[np.complex128], sought: NDArray[np.float64], ages_s: NDArray[np.float64]
) -> list[float]:
    """Find where `seen` is best explained by `sought`, given heavy-tailed local noise."""
    power = seen.real**2 + seen.imag**2
    reach = len(_NEIGHBOURS) // 2
    local = np.convolve(power, _NEIGHBOURS)[reach:-reach]
    noise = local + (np.sort(power)[len(power) // 2] + _NOISE_FLOOR)
    odds = (noise + power) / (noise + power + sought * (sought - 2 * seen.real))
    best = int(odds.argmax())
    return [
        log(odds[best]),
        log(ages_s[best] + 0.1),
        min(float(np.log1p(sought * sought / noise).mean()), 10.0),
        asinh(-10 * sought[best]),
    ]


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
