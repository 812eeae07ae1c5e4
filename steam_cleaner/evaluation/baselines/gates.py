"""The baselines with no filter in them: no cleaning, a speed gate, and an offset tracker."""

from math import nan

import numpy as np

from steam_cleaner.evaluation.baselines.tuning import TIMEOUTS_S, Grid, Steps
from steam_cleaner.evaluation.trials import held
from steam_cleaner.simulation.signals import Plane, Real

SPEED_GRID: Grid = {"top_speed_mps": [2, 3, 5, 7, 10, 15, 20, 30, 45, 70, 100, 150, 250, 400]}
OFFSET_GRID: Grid = {
    "tolerance_m": [0.4, 1, 2, 4, 8, 20],
    "acceleration_mps2": [1, 3, 10, 30],
    "gain": [0.25, 0.5, 1],
    "timeout_s": TIMEOUTS_S,
}

_DOUBT_PER_GATE = 0.5  # a guessed step is usually well inside the gate
_STILL_M = 0.1


def no_cleaning(time: Real, raw: Plane) -> Steps:
    """Deliver every fix, and hold the last one through a dropout."""
    return ((fix, nan) for fix in held(raw)[1:])


def speed_gate(time: Real, raw: Plane, top_speed_mps: Real) -> Steps:
    """Refuse a fix that is too far from the last accepted one, and go straight on instead."""
    anchor, velocity, waited_s = raw[0], np.zeros_like(raw[0]), np.zeros(1)
    for step_s, fix in zip(np.diff(time), raw[1:], strict=True):
        waited_s = waited_s + step_s
        accept = np.abs(fix - anchor) <= top_speed_mps * waited_s
        velocity = np.where(accept, (fix - anchor) / waited_s, velocity)
        anchor, waited_s = np.where(accept, fix, anchor), np.where(accept, 0, waited_s)
        yield anchor + velocity * waited_s, nan


def offset_tracker(
    time: Real, raw: Plane, tolerance_m: Real, acceleration_mps2: Real, gain: Real, timeout_s: Real
) -> Steps:
    """Gate the receiver's steps and add up the sound ones, so that a jump's offset is carried."""
    ours, velocity = raw[0], np.zeros_like(raw[0])
    blind_s, disputed_s = np.full(1, np.inf), np.zeros(1)  # any first step is sound
    doubt_m = np.zeros(1)
    for step_s, fix, step in zip(np.diff(time), raw[1:], np.diff(raw, axis=0), strict=True):
        guess = velocity * step_s
        gate_m = tolerance_m + acceleration_mps2 * step_s * (step_s + blind_s)
        frozen = (step == 0) & (np.abs(guess) > _STILL_M)
        sound = (np.abs(step - guess) <= gate_m) & ~frozen
        smoothed = velocity + np.where(blind_s > 0, 1, gain) * (step / step_s - velocity)
        velocity = np.where(sound, smoothed, velocity)
        blind_s = np.where(sound, 0, blind_s + step_s)
        ours = ours + np.where(sound, step, guess)

        reach_m = np.where(disputed_s > 0, gate_m + doubt_m, np.where(sound, np.inf, 0))
        overdue = (disputed_s + step_s > timeout_s) & np.isfinite(fix)
        believe = ((np.abs(fix - ours) <= reach_m) & ~frozen) | overdue
        ours = np.where(believe, fix, ours)
        disputed_s = np.where(believe, 0, disputed_s + step_s)
        doubt_m = np.where(believe, 0, doubt_m + np.where(sound, 0, _DOUBT_PER_GATE * gate_m))
        yield ours, nan
