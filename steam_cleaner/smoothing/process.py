"""A sound track as a Gaussian process, in a form that takes linear time.

A track is the sum of four noises: white noise on each fix, a random walk, white acceleration and
white jerk. The first two are mostly the receiver's, and the others mostly the vehicle's. Third
divided differences of such a track have a covariance with three bands beside its diagonal,
however unevenly it is sampled, so that each solve is one banded Cholesky factorisation.

Arrays have one entry per fix. An entry for a step describes the step into that fix.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from steam_cleaner.smoothing.arrays import Floats, Points, axes_of

WHITE, WALK, ACCELERATION, JERK = range(4)
ORDER = 3
"""Of the differences. A track needs more fixes than this."""

_SLOTS = ORDER + 1  # differences that one fix takes part in
_PAIRS = [(slot, slot + band) for band in range(_SLOTS) for slot in range(_SLOTS - band)]
_FIRST, _SECOND = np.array(_PAIRS).T
_TIMES_COUNTED = np.where(_FIRST == _SECOND, 1.0, 2.0)[:, None]
_GAUSS = ((0.5 - 0.15**0.5, 5 / 18), (0.5, 8 / 18), (0.5 + 0.15**0.5, 5 / 18))
_BLOCK, _MARGIN = 4096, 128  # fixes
_RIDGES = (1e-13, 1e-10, 1e-6, 1e-2, 1e2)  # added to the diagonal until rounding is overcome


class Test(NamedTuple):
    """What each fix, or each step, is off by if all the others are taken as they are."""

    miss: Points
    variance_m2: Floats
    """Per axis."""


class Process:
    """The covariance that each noise gives to the differences of a track with these times."""

    def __init__(self, time_s: Floats) -> None:
        self.time_s = time_s
        spans_s = np.diff(time_s)
        spans_s = np.concatenate([spans_s[:1], spans_s[:1], spans_s, spans_s[-1:], spans_s[-1:]])
        span_s = spans_s[1:-1]
        before_s, after_s = (spans_s[:-2] + span_s) / 2, (spans_s[2:] + span_s) / 2
        early = np.outer([1, -1, 0, 0], 1 / before_s)
        late = np.outer([0, 1, -1, 0], 1 / after_s)
        step = (early - late) / span_s
        self.span_s = span_s[:-1]
        self.step_loads = step[:, :-1]
        """What a metre of each step adds to the four differences that its fix takes part in."""
        self.fix_loads = self.step_loads - np.roll(step[:, 1:], 1, axis=0)
        jerk = np.zeros((len(_PAIRS), len(span_s)))
        for at, weight in _GAUSS:
            first, last = (1 - at) ** 2 * span_s / 2 / before_s, at**2 * span_s / 2 / after_s
            jerk += weight * _products(np.array([first, 1 - first - last, last, 0 * last]))
        acceleration = _products(early + late) / 4 + _products(early - late) / 12
        by_time = np.array([_products(step), acceleration, jerk])[..., :-1] * self.span_s
        self.shares = np.concatenate([_products(self.fix_loads)[None], by_time])
        """By noise, pair of differences and fix."""

    def covariance(self, levels: Floats) -> Floats:
        """Return the bands, in LAPACK's lower form, given each noise's variance at each fix."""
        products = np.einsum("cpn,cn->pn", self.shares, levels)
        count = len(self.time_s) - ORDER
        bands = np.zeros((_SLOTS, count))
        for (first, second), product in zip(_PAIRS, products, strict=True):
            bands[second - first] += product[ORDER - first : ORDER - first + count]
        return bands

    def solve(self, levels: Floats, track: Points) -> "Solution":
        return Solution(self, factorise(self.covariance(levels)), track)


class Solution:
    """How a track bears on each noise at each fix."""

    def __init__(self, process: Process, factor: Floats, track: Points) -> None:
        self._process, count = process, len(track)
        bends = _as_columns(differences(process.time_s, track))
        weights = _from_columns(_lapack().dpbtrs(factor, bends, lower=1)[0], track)
        weights = np.concatenate([np.zeros(ORDER), weights, np.zeros(ORDER)])
        self._weights = np.array([weights[slot : slot + count] for slot in range(_SLOTS)])
        inverse = np.zeros((_SLOTS, count + ORDER))
        inverse[:, ORDER:count] = _inverse_bands(factor)
        near = np.array([inverse[b - a, a : a + count] for a, b in _PAIRS]) * _TIMES_COUNTED
        self.information = np.maximum(np.einsum("cpn,pn->cn", process.shares, near), 1e-30)
        """By noise and fix: the expected `energy` per axis."""

    @cached_property
    def energy(self) -> Floats:
        """By noise and fix: times the noise's variance squared, it is its estimate squared."""
        weights = self._weights
        products = (weights[_FIRST] * weights[_SECOND].conj()).real * _TIMES_COUNTED
        return np.asarray(np.maximum(np.einsum("cpn,pn->cn", self._process.shares, products), 0))

    def of_steps(self) -> Test:
        variance_m2 = self._process.span_s / self.information[WALK]
        return Test(
            (self._process.step_loads * self._weights).sum(axis=0) * variance_m2, variance_m2
        )

    def of_fixes(self) -> Test:
        variance_m2 = 1 / self.information[WHITE]
        return Test(
            (self._process.fix_loads * self._weights).sum(axis=0) * variance_m2, variance_m2
        )


def blocks(count: int) -> Iterator[tuple[slice, slice, slice]]:
    """Cut a track up, to bound memory. Yield each block, it with margins, and it within those."""
    parts = -(-count // _BLOCK)
    for part in range(parts):
        start, stop = count * part // parts, count * (part + 1) // parts
        first = max(start - _MARGIN, 0)
        yield slice(start, stop), slice(first, stop + _MARGIN), slice(start - first, stop - first)


def differences(time_s: Floats, values: Points) -> Points:
    """Return the changes of acceleration along the last axis."""
    span_s = time_s[1:] - time_s[:-1]
    rate = (values[..., 1:] - values[..., :-1]) / span_s
    acceleration = (rate[..., 1:] - rate[..., :-1]) * (2 / (span_s[1:] + span_s[:-1]))
    return np.asarray(acceleration[..., 1:] - acceleration[..., :-1])


def factorise(bands: Floats) -> Floats:
    for ridge in _RIDGES:
        factor, failed = _lapack().dpbtrf(bands * [[1 + ridge], [1], [1], [1]], lower=1)
        if not failed:
            break
    return np.asarray(factor)


def whiten(factor: Floats, time_s: Floats, tracks: Floats) -> Floats:
    """Turn each row of `tracks` into residuals that are independent, of variance 1, if sound."""
    return np.asarray(_lapack().dtbtrs(factor, differences(time_s, tracks).T, uplo="L")[0].T)


def _lapack() -> Any:
    """Import SciPy on first use. That takes longer than a short log with no faults does."""
    from scipy.linalg import lapack

    return lapack


def _products(loads: Floats) -> Floats:
    return np.asarray(loads[_FIRST] * loads[_SECOND])


def _as_columns(values: Points) -> Floats:
    return np.ascontiguousarray(values).view(float).reshape(-1, axes_of(values))


def _from_columns(columns: Floats, like: Points) -> Points:
    return np.ascontiguousarray(columns).view(like.dtype)[:, 0]


def _inverse_bands(factor: Floats) -> Floats:
    """Return the same bands of the inverse, by Takahashi's recursion.

    Each entry is linear in later ones, so the recursion is itself one triangular banded solve.
    """
    count = factor.shape[1]
    ratios = factor[1:] / factor[0]
    for band in range(1, _SLOTS):
        ratios[band - 1, max(count - band, 0) :] = 0
    system = np.zeros((count, _SLOTS, _SLOTS * ORDER))
    for band in range(_SLOTS):
        for below in range(1, _SLOTS):
            later = _SLOTS * min(band, below) + abs(band - below)
            system[:, band, later - band] = ratios[below - 1]
    known = np.zeros((count, _SLOTS))
    known[:, 0] = factor[0] ** -2
    lower = system.reshape(count * _SLOTS, -1).T
    inverse = _lapack().dtbtrs(lower, known.reshape(-1, 1), uplo="L", trans="T", diag="U")[0]
    return np.asarray(inverse.reshape(count, _SLOTS).T)
