"""Learns how rough a track is at each moment, and finds the steps that break that pattern.

The two depend on each other, so they are found in turns. A broken step is set free: it is given
so large a variance that it says nothing about the noise, or about its neighbours.
"""

from typing import NamedTuple

import numpy as np

from steam_cleaner.smoothing.arrays import (
    Flags,
    Floats,
    Points,
    axes_of,
    is_peak,
    power,
    steps_of,
    sum_around,
)
from steam_cleaner.smoothing.process import (
    ACCELERATION,
    WALK,
    WHITE,
    Process,
    Solution,
    Test,
    blocks,
    differences,
)

_BREAK_SIGMAS = 3.5
_TURNS, _WARM_TURNS = 7, 4  # from a guess, and from an earlier fit
_SETTLING_TURNS = 2  # until then the levels are too crude to find new breaks by
_SETTLING_SIGMAS = 2.0
_SMALLEST_BREAK = 0.1  # of the smallest fault
_FREEDOM = 100.0  # a free step's variance, over that of what its neighbours say of it
_LEAST_LEVELS = np.array([[1e-6], [1e-5], [1e-4], [1e-4]])  # so that a noiseless track has some
_LEAST_VARIANCE_M2 = 1e-6
_MOST_ENERGY = 16.0  # no one fix counts for more than this many variances

# A level is learned over a narrow window and drawn towards that of a wide one, which is drawn
# towards the whole block's. Each window spans the longer of some seconds and some fixes, each way.
_NARROW, _NARROW_PRIOR = (1.5, 2), 6.0
_WIDE, _WIDE_PRIOR = (10.0, 20), 2.0

_USUAL_KINKS = 6.0  # a step is suspect if it is this many times as sharp as the median
_REVERSAL = 0.5  # and lies beyond both its neighbours by this share of their difference


class Trace(NamedTuple):
    """Fixes on one channel, with times that increase."""

    time_s: Floats
    track: Points
    suspected: Flags
    """Steps that start out as breaks."""


class Noise(NamedTuple):
    levels: Floats
    """The variance of each of the process's noises, at each fix."""
    broken: Flags
    """Steps that the noise does not explain."""
    steps: Test
    fixes: Test
    kinks: Floats
    """How sharply the velocity changes during each step, in variances."""

    @property
    def jumps(self) -> Points:
        return self.steps.miss * self.broken


def learn_noise(
    trace: Trace,
    floor_m: float,
    grid_m: float,
    levels: Floats | None = None,
    blind: Flags | None = None,
) -> Noise:
    """Fit a track. Faults are larger than `floor_m`, and coordinates are rounded to `grid_m`.

    Given the `levels` of an earlier fit, its breaks are the suspected steps, and none are guessed.
    Steps that are `blind` stay free.
    """
    count = len(trace.time_s)
    blind = np.zeros(count, bool) if blind is None else blind
    steps, fixes = (Test(np.empty_like(trace.track), np.empty(count)) for _ in range(2))
    noise = Noise(np.empty((4, count)), np.empty(count, bool), steps, fixes, np.empty(count))
    for block, padded, within in blocks(count):
        part = Trace._make(column[padded] for column in trace)
        fit = _fit(
            part, floor_m, grid_m, None if levels is None else levels[:, padded], blind[padded]
        )
        for whole, piece in zip(_columns(noise), _columns(fit), strict=True):
            whole[..., block] = piece[..., within]
    return noise


def freedom_m2(variance_m2: Floats, span_s: Floats) -> Floats:
    """Return the variance that frees a step. It is bounded, since free steps widen each other."""
    return _FREEDOM * np.minimum(variance_m2, 1 + (10 * span_s) ** 2 + span_s**4)


def sharp_steps(time_s: Floats, track: Points, floor_m: float) -> Flags:
    """Find steps unlike both their neighbours. In a manoeuvre, however hard, each lies between."""
    span_s = np.diff(time_s)
    velocity = np.diff(track) / span_s
    change, chord, span_s = np.diff(velocity)[:-1], velocity[2:] - velocity[:-2], span_s[1:-1]
    along = np.clip((change * chord.conj()).real / (power(chord) + 1e-12), 0, 1)
    beyond_m = np.abs(change - along * chord) * span_s
    least_m = max(floor_m / 2, _USUAL_KINKS * float(np.median(np.abs(change) * span_s)))
    return np.pad(beyond_m > np.maximum(least_m, _REVERSAL * np.abs(chord) * span_s), (2, 1))


def _columns(noise: Noise) -> tuple[Points, ...]:
    return noise.levels, noise.broken, *noise.steps, *noise.fixes, noise.kinks


def _fit(trace: Trace, floor_m: float, grid_m: float, levels: Floats | None, blind: Flags) -> Noise:
    time_s, track, suspected = trace
    process = Process(time_s)
    span_s, steps = process.span_s, steps_of(track)
    broken = blind | suspected | (levels is None and sharp_steps(time_s, track, floor_m))
    broken[0] = False
    jumps, free_m2 = _guess_jumps(process, steps, broken), broken * _FREEDOM * (0.1 + span_s**2)
    turns, settling = (_TURNS, _SETTLING_TURNS) if levels is None else (_WARM_TURNS, 0)
    if levels is None:
        levels = _guess_levels(process, np.cumsum(steps - jumps))
    period_s = float(np.median(span_s))
    narrow, wide = (max(round(reach_s / period_s), least) for reach_s, least in (_NARROW, _WIDE))
    least_levels = _LEAST_LEVELS.copy()
    least_levels[WHITE] += grid_m**2 / 12
    for turn in range(turns):
        loose = np.maximum(levels, least_levels)
        solution = process.solve(_freed(loose, free_m2 / span_s), np.cumsum(steps - jumps))
        levels = _relearn(loose, solution, axes_of(track), narrow, wide)
        miss, variance_m2 = solution.of_steps()
        miss, variance_m2 = miss + jumps, np.maximum(variance_m2 - free_m2, _LEAST_VARIANCE_M2)
        ratio = power(miss) / variance_m2 * (power(miss) > (_SMALLEST_BREAK * floor_m) ** 2)
        if turn < settling:
            broken &= ratio > _SETTLING_SIGMAS**2
        else:  # a break that is not yet free also makes its neighbours look broken
            broken = (ratio > _BREAK_SIGMAS**2) & (broken | is_peak(ratio * ~broken, 2))
        broken |= blind
        broken[0] = False
        jumps, free_m2 = miss * broken, broken * freedom_m2(variance_m2, span_s)
    levels = np.maximum(levels, least_levels)
    kinks = solution.energy[ACCELERATION] / solution.information[ACCELERATION]
    return Noise(levels, broken, Test(miss, variance_m2), solution.of_fixes(), kinks)


def _freed(levels: Floats, walk: Floats) -> Floats:
    freed = levels.copy()
    freed[WALK] += walk
    return freed


def _guess_jumps(process: Process, steps: Points, broken: Flags) -> Points:
    span_s, kept = process.span_s, np.flatnonzero(~broken)[1:]
    if not len(kept):
        return steps * broken
    middle_s = process.time_s - span_s / 2
    velocity = np.interp(middle_s, middle_s[kept], steps[kept] / span_s[kept])
    return (steps - span_s * velocity) * broken


def _guess_levels(process: Process, track: Points) -> Floats:
    """Give each noise an equal share of the usual roughness."""
    usual = np.quantile(power(differences(process.time_s, track)), 0.75) / axes_of(track)
    per_level = np.median(process.shares[:, :4].sum(axis=1), axis=1)[:, None]
    return np.asarray(usual / 4 / per_level * np.ones(len(track)))


def _relearn(levels: Floats, solution: Solution, axes: int, narrow: int, wide: int) -> Floats:
    """MacKay's update: a variance is the energy of its estimates over their degrees of freedom."""
    freedom = axes * levels * solution.information
    surprise = solution.energy / solution.information / axes
    energy = levels * freedom * np.minimum(surprise, _MOST_ENERGY)
    wide_energy, wide_freedom = sum_around(energy, wide), sum_around(freedom, wide) + 1e-12
    log_level = np.log(np.maximum(wide_energy / wide_freedom, _LEAST_LEVELS))
    usual = np.exp(np.average(log_level, axis=1, weights=np.minimum(wide_freedom, _WIDE_PRIOR)))
    around = (wide_energy + _WIDE_PRIOR * usual[:, None]) / (wide_freedom + _WIDE_PRIOR)
    energy = sum_around(energy, narrow) + _NARROW_PRIOR * around
    return np.asarray(energy / (sum_around(freedom, narrow) + _NARROW_PRIOR))
