"""A fault that an aid shows whole: the track leaves the aid's reckoning, and comes back to it.

It needs no jump at either end. An aid that glitches leaves a gap that never closes, and makes
the track rougher if it is followed, so both are tested. The receiver's own velocity may have gone
along with its position, and then shows only a share of the error.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from steam_cleaner.core.verdict import Finding
from steam_cleaner.smoothing.arrays import (
    Floats,
    Points,
    axes_of,
    power,
    runs,
    steps_of,
    sum_around,
)
from steam_cleaner.smoothing.noise import sharp_steps
from steam_cleaner.smoothing.odds import log_density
from steam_cleaner.smoothing.patch import Patch
from steam_cleaner.smoothing.reckoning import Reckoning

_REACH_S = 0.4  # each way, over which the two velocities are compared
_PARTING, _PARTED = 2.5, 5.0  # times the usual difference: where a stretch ends, and its core
_USUAL = 0.35  # the quantile that is the usual difference; a third of a log may be faults
_LEAST_MPS = 0.1  # of the usual difference
_ALONE = 3.0  # a difference this many times those beside it is a jump
_EDGE_SHARE = 0.02  # of a slide's greatest speed, below which it has ended
_STEADY = 0.3  # of a slide's path, that it must get from its start
_BLIND_MPS = 5.0  # how far the two may part while the aid says nothing
_MOST_BLIND = 0.2  # of a fault
_MOST_PIECES = 6  # slides and jumps in one fault
_LONGEST_PAUSE_S, _PAUSE_LOG_ODDS_PER_S = 8.0, 1.0  # between them
_SLID_SHARE = 0.12  # of its largest jump, that a fault must also have slid
_SMALLEST = 2.0  # times what a sound receiver strays from the aid
_FACTORS = np.r_[1.0, np.geomspace(1.6, 6.0, 16)]  # the error, over the part that a velocity shows
_FOLLOWED_SLIDE = 0.75  # of what a sound receiver strays: a smaller one is not multiplied
_FACTOR_LOG_PRIOR = -4.0  # of each but the first
_FOLLOWING_NOISE = 0.25  # of each step that a velocity has gone along with
_UNCLOSED = 0.03  # of the largest error, times the factor
_CALM_MPS2 = 0.5
_ENOUGH_LOG_ODDS = 5.0
_JUMP_LOG_ODDS = 3.0  # a jump is a fault in any case, and may as well be this one's end
_BRIDGE_MPS2 = 5.0  # a bridge is no rougher than this, however noisy the velocity
_MOST_LEFT = 0.7  # of the largest error, that may be left unclosed
_MOST_COUNTED_S = 10.0  # each second of roughness is one piece of evidence, up to this
_CLEAR_SIGMAS = 5.0  # of the slide, in the usual difference over as long
_FEWEST_STEPS = 4
_MOVED_SIGMAS, _LEAST_MOVE = 2.0, 0.2  # a fix at the edge is moved by more than these, of the floor
_TAIL = 4.0


class _Gaps(NamedTuple):
    """How a track's steps differ from an aid's."""

    span_s: Floats
    steps: Points
    sliding: Points
    """The part of those differences that is not a jump."""
    jumps: Points
    noise_m2: Floats
    reach: int
    """The fixes on each side that a velocity is averaged over."""


class Excursion(NamedTuple):
    log_odds: float
    rows: slice
    patch: Patch | None
    """None if the aid shows too little of the error, so that a bridge is surer."""


def find_excursions(
    time_s: Floats, track: Points, aid: Reckoning, floor_m: float, longest_s: float
) -> Iterator[Excursion]:
    if aid.blind.all():
        return
    span_s, steps = steps_of(time_s), steps_of(track)
    reach = round(_REACH_S / float(np.median(span_s[1:])))
    gap = (steps - steps_of(aid.position)) * ~aid.blind
    size_m = np.abs(gap)
    alone = size_m > _ALONE * np.maximum(np.roll(size_m, 1), np.roll(size_m, -1))
    around_m = np.median(sliding_window_view(np.pad(size_m, 3), 7), axis=1)
    sharp = sharp_steps(time_s, track, floor_m) & (size_m > _ALONE * around_m)
    jumped = (alone | sharp) & (size_m > floor_m)
    window_s = sum_around(span_s * ~jumped, reach) + 1e-3
    rate_mps = np.abs(sum_around(gap * ~jumped, reach)) / window_s
    usual_mps = max(float(np.quantile(rate_mps[~aid.blind], _USUAL)), _LEAST_MPS)
    noise_m2 = usual_mps**2 * window_s * span_s + aid.blind * (_BLIND_MPS * span_s) ** 2
    gaps = _Gaps(span_s, steps, gap * ~jumped, gap * jumped, noise_m2, reach)

    pieces = sorted([*_slides(gaps, rate_mps, usual_mps, aid.kind.floor_m), *runs(jumped)])
    done = 0
    for number, (start, stop) in enumerate(pieces):
        fits, paused_s = [], 0.0
        for next_start, next_stop in pieces[number : number + _MOST_PIECES] * (start >= done):
            paused_s += max(time_s[next_start - 1] - time_s[stop - 1], 0.0) * (next_start > stop)
            if next_stop <= stop and next_start > start:
                continue
            stop = max(stop, next_stop)
            if time_s[stop - 1] - time_s[start] > longest_s or paused_s > _LONGEST_PAUSE_S:
                break
            if fit := _fit(gaps, slice(start, stop), aid):
                fits.append(fit._replace(log_odds=fit.log_odds - _PAUSE_LOG_ODDS_PER_S * paused_s))
        best = max(fits, key=lambda fit: fit.log_odds, default=None)
        if best and best.log_odds > _ENOUGH_LOG_ODDS:
            done = best.rows.stop
            yield best


def _slides(
    gaps: _Gaps, rate_mps: Floats, usual_mps: float, least_m: float
) -> Iterator[tuple[int, int]]:
    """Yield each stretch in which the track moves steadily away from the aid, or back to it."""
    for start, stop in runs(rate_mps > _PARTING * usual_mps):
        fastest_mps = rate_mps[start:stop].max()
        if fastest_mps > _PARTED * usual_mps:
            core = start + np.flatnonzero(rate_mps[start:stop] > _EDGE_SHARE * fastest_mps)
            start, stop = max(core[0] - 1, 1), min(core[-1] + 2, len(rate_mps))
            sliding = gaps.sliding[start:stop]
            furthest_m = np.abs(np.cumsum(sliding)).max()
            if furthest_m > max(least_m, _STEADY * np.abs(sliding).sum()):
                yield int(start), int(stop)


def _fit(gaps: _Gaps, rows: slice, aid: Reckoning) -> Excursion | None:
    span_s, steps, sliding, jumps, noise_m2 = (column[rows] for column in gaps[:5])
    kind, axes, reach = aid.kind, axes_of(steps), gaps.reach
    slid_m, jumped_m = np.abs(np.cumsum(sliding)).max(), np.abs(jumps).max()
    least_m = _SMALLEST * (kind.floor_m if kind.independent and jumped_m else kind.stray_m)
    if slid_m < _SLID_SHARE * jumped_m or max(slid_m, jumped_m) < _SMALLEST * kind.floor_m:
        return None
    steady = (sliding[1:] @ sliding[:-1].conj()).real > _STEADY / 2 * power(sliding).sum()
    if not steady or slid_m**2 < _CLEAR_SIGMAS**2 * noise_m2.sum():
        return None
    if len(steps) < _FEWEST_STEPS or aid.blind[rows].mean() > _MOST_BLIND:
        return None

    # Each row tries one factor. What it leaves unclosed is shared out among the steps' noise.
    may_follow = not kind.independent and slid_m > _FOLLOWED_SLIDE * kind.stray_m
    factors = (_FACTORS if may_follow else _FACTORS[:1])[:, None]
    slides = jumps == 0
    averaged = slides * sum_around(sliding, reach) / sum_around(slides, reach).clip(1)
    errors = np.where(factors > 1, factors * averaged, sliding)
    noise_m2 = factors**2 * noise_m2 + power(_FOLLOWING_NOISE * (factors - 1) * errors) / axes
    errors, noise_m2 = np.cumsum(errors + jumps, axis=1), np.cumsum(noise_m2, axis=1)
    peak_m2, left, total_m2 = power(errors).max(axis=1)[:, None], errors[:, -1:], noise_m2[:, -1:]
    errors = errors - left * noise_m2 / total_m2
    closed = (power(left) < _MOST_LEFT**2 * peak_m2) & (peak_m2 > least_m**2)
    if not closed.any():
        return None

    closing_m2 = total_m2 + (_UNCLOSED * factors) ** 2 * peak_m2
    log_odds = log_density(power(left), closing_m2, axes, _TAIL)
    log_odds += kind.log_odds - log_density(power(left), peak_m2, axes, _TAIL)
    mended = steps - np.diff(errors, axis=1, prepend=0)
    counted = axes * min(span_s.sum(), _MOST_COUNTED_S) / 2
    before, after = (_roughness(path, span_s, reach) for path in (steps - jumps, mended))
    log_odds += _FACTOR_LOG_PRIOR * (factors > 1) + _JUMP_LOG_ODDS * (jumped_m > kind.stray_m)
    log_odds = np.where(closed, log_odds, -np.inf)[:, 0] + counted * (before - after)
    if best := int(log_odds.argmax()):
        spared = counted * max(after[best] - 2 * np.log(_BRIDGE_MPS2), 0.0)
        return Excursion(log_odds[best] + spared, rows, None)
    error, variance_m2 = errors[0], noise_m2[0] * (1 - noise_m2[0] / total_m2[0])
    clear = power(error) > _MOVED_SIGMAS**2 * variance_m2 + (_LEAST_MOVE * kind.floor_m) ** 2
    inside = np.maximum.accumulate(clear) & np.maximum.accumulate(clear[::-1])[::-1]
    patch = Patch(Finding.RUN_OFF, rows, error, variance_m2, inside.astype(float))
    return Excursion(log_odds[0], rows, patch)


def _roughness(steps: Points, span_s: Floats, reach: int) -> Floats:
    """Return the log of the mean square acceleration, over about a second at a time."""
    time_s = sum_around(span_s, reach) + 1e-3
    velocity, lag = sum_around(steps, reach) / time_s, min(2 * reach + 1, len(span_s) - 1)
    acceleration = (velocity[..., lag:] - velocity[..., :-lag]) / time_s[lag:]
    return np.asarray(np.log(power(acceleration).mean(axis=-1) + _CALM_MPS2**2))
