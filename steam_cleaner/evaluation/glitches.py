"""Finds a log's own glitches with hindsight, by comparing each step with those on both sides.

No model has a say, so the cleaner is not judged only on the fixes that it already likes.
"""

import numpy as np

from steam_cleaner.evaluation.columns import Columns, runs
from steam_cleaner.simulation.signals import Plane, Real

_SMALLEST_GLITCH_M = 2.0
_SMALLEST_ALTITUDE_GLITCH_M = 4.0
_MANOEUVRE_MPS2 = 4.0  # a change of acceleration between two steps that any flight may show
_GLITCH_PER_USUAL = 6.0  # times the upper quartile of the slips nearby
_NEARBY_S, _NEARBY_STEPS = 30.0, 30  # to each side, whichever is more
_SMALLEST_STALE_M = 0.5
_COARSEST_GRAIN_M = 2.0  # IGC files round to 1.85 m
_STALE_PER_GRAIN = 3.0


def glitch_scores(run: Columns) -> Real:
    """Score each step of a run of valid fixes with rising stamps. 1 or more is a glitch."""
    step_s, step = np.diff(run.time), run.steps_m()
    period_s = float(np.median(step_s))
    reach = max(_NEARBY_STEPS, round(_NEARBY_S / period_s))
    expected = _expected(step, step_s)
    slip = (step - expected) * np.exp(-1j * np.angle(expected))
    allowed_m = _MANOEUVRE_MPS2 * step_s**2
    # Where stamps are uneven they may be wrong, which moves a fix along the track.
    uneven_s = np.pad(np.minimum(np.abs(step_s - period_s), period_s), 1, mode="edge")
    doubt = (uneven_s[:-2] + uneven_s[1:-1] + uneven_s[2:]) / np.minimum(step_s, period_s)

    along = _score(slip.real, _SMALLEST_GLITCH_M + allowed_m + doubt * np.abs(expected), reach)
    across = _score(slip.imag, _SMALLEST_GLITCH_M + allowed_m, reach)
    climb = np.nan_to_num(np.diff(run.alt)).astype(complex)
    expected_climb = _expected(climb, step_s)
    allowed_m += _SMALLEST_ALTITUDE_GLITCH_M + doubt * np.abs(expected_climb)
    vertical = _score((climb - expected_climb).real, allowed_m, reach)
    stale = np.maximum(_stale(step.real, expected.real), _stale(step.imag, expected.imag))
    scores: Real = np.max([np.hypot(along, across), vertical, stale], axis=0)
    for still in runs(step == 0):  # a freeze begins abruptly, and is a glitch while it lasts
        scores[still] = np.maximum(scores[still], scores[still][0])
    return scores


def _expected(step: Plane, step_s: Real) -> Plane:
    """Return each step as the velocities before and after it would have it."""
    steps = np.pad(step, 1, mode="reflect")
    spans_s = np.pad(step_s, 1, mode="reflect")
    return np.asarray((steps[:-2] + steps[2:]) / (spans_s[:-2] + spans_s[2:]) * step_s)


def _score(slip_m: Real, allowed_m: Real, reach: int) -> Real:
    size_m = np.abs(slip_m)
    usual_m = np.empty(len(size_m))
    block = reach // 2
    for start in range(0, len(size_m), block):
        nearby = size_m[max(start - reach, 0) : start + block + reach]
        rank = 3 * (len(nearby) - 1) // 4
        usual_m[start : start + block] = np.partition(nearby, rank)[rank]
    return np.asarray(size_m / (allowed_m + _GLITCH_PER_USUAL * usual_m))


def _stale(step_m: Real, expected_m: Real) -> Real:
    """Score a coordinate that repeats exactly, by how far it should have moved."""
    grain_m = np.abs(step_m[step_m != 0]).min(initial=_COARSEST_GRAIN_M)
    return np.asarray(
        (step_m == 0) * np.abs(expected_m) / (_SMALLEST_STALE_M + _STALE_PER_GRAIN * grain_m)
    )
