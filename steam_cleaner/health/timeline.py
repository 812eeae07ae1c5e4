"""A log's time axis, which never runs backwards, and the gaps in it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from steam_cleaner.core.fix import Fix
from steam_cleaner.evaluation.columns import Columns, Mask
from steam_cleaner.logs.columns import clock_of
from steam_cleaner.simulation.signals import Real

SHORTEST_GAP_S = 2.0
GAP_PERIODS = 4.0
"""A gap is longer than both of these, so that a few skipped fixes are none.

The period here is the upper quartile of the steps, since some loggers record unevenly.
"""

_LATEST_FIX_S = 5.0
_LONGEST_GAP_S = 86_400.0  # a longer step back or forward than these two is a change of clock
_SLOW_STEPS = 5  # so many long steps of one length are a slower rate of logging
_SAME_LENGTH = 0.1
_UNDER_WAY_M = 0.5  # in one period, which receiver noise seldom gives twice alike


class Timeline(NamedTuple):
    clock: Real
    """Each fix's time on the log's own clock."""
    elapsed: Real
    """Seconds from the first fix of the log, with changes of clock closed up."""
    held_s: Real
    """How long each fix stands for: until the next, or for one period if a gap follows."""
    before_gap: Mask

    @property
    def duration_s(self) -> float:
        return float(self.elapsed[-1] + self.held_s[-1])


def timeline_of(fixes: Sequence[Fix], raw: Columns) -> Timeline:
    clock = clock_of(fixes)
    steps = np.diff(_without_strays(clock))
    steady = (steps > -_LATEST_FIX_S) & (steps < _LONGEST_GAP_S)
    forward = np.sort(steps[steady & (steps > 0)]) if (steady & (steps > 0)).any() else np.ones(1)
    period_s, slow_s = (float(forward[int(share * (len(forward) - 1))]) for share in (0.5, 0.75))
    long = steady & (steps > max(SHORTEST_GAP_S, GAP_PERIODS * slow_s))
    if long.any():
        steady &= ~_flown_in_one_step(raw, long)
        long &= steady & ~_in_a_slower_rate(steps)
    steps[~steady] = period_s
    elapsed = np.maximum.accumulate(np.append(0.0, np.cumsum(steps)))
    held_s = np.append(np.where(long, period_s, np.diff(elapsed)), period_s)
    return Timeline(clock, elapsed, held_s, np.append(long, False))


def _without_strays(clock: Real) -> Real:
    """A median of three leaves a rising clock as it is, and removes a lone wrong stamp."""
    if len(clock) < 3:
        return clock
    middle = np.sort([clock[:-2], clock[1:-1], clock[2:]], axis=0)[1]
    return np.concatenate([clock[:1], middle, clock[-1:]])


def _flown_in_one_step(raw: Columns, long: Mask) -> Mask:
    """Where a moving vehicle went just as far as in a short step on each side, the clock leapt."""
    with np.errstate(invalid="ignore", over="ignore"):
        moves = raw.steps_m()
        beside = np.pad(np.where(long, np.nan, moves), 1, constant_values=np.nan)
        change_m = np.maximum(np.abs(moves - beside[:-2]), np.abs(moves - beside[2:]))
        return np.asarray(long & (np.abs(moves) > _UNDER_WAY_M) & (change_m < np.abs(moves) / 4))


def _in_a_slower_rate(steps: Real) -> Mask:
    if len(steps) < _SLOW_STEPS:
        return np.zeros(len(steps), bool)
    windows = np.lib.stride_tricks.sliding_window_view(steps, _SLOW_STEPS)
    even = np.ptp(windows, axis=1) < _SAME_LENGTH * windows.min(axis=1)
    return np.asarray(np.convolve(even, np.ones(_SLOW_STEPS)) > 0)
