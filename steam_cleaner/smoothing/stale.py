"""Tells a frozen position from a standstill, by how the track goes on after it."""

import numpy as np

from steam_cleaner.core.intake.coordinates import COARSEST_STEP_M, OWN_ROUNDING_M
from steam_cleaner.core.motion.history import SMALLEST_JUMP_M
from steam_cleaner.smoothing.arrays import Flags, Floats, Points, runs
from steam_cleaner.smoothing.survey import Leg

_GRID_SHARE = 0.03  # of steps that repeat exactly, and that change by one step of the grid
_CLEARLY = 3.0
_UNDER_WAY = 0.2  # of the catch-up, that the speed before the freeze must account for


def quantisation_m(coordinates_m: list[Floats]) -> float:
    """Return the grid that the coordinates lie on, or 0. On one, steps often repeat exactly."""
    grid_m = 0.0
    for values in coordinates_m:
        changes = np.abs(np.diff(values, 2))
        real = changes[changes > OWN_ROUNDING_M]
        if 5 < len(real) < (1 - _GRID_SHARE) * len(changes):
            grid_m = max(grid_m, float(np.quantile(real, _GRID_SHARE)))
    return min(grid_m, COARSEST_STEP_M)


def find_frozen(leg: Leg, track: Points, said_live: Flags, grid_m: float) -> Flags:
    """A freeze ends with a jump that catches up with the vehicle, and a standstill does not."""
    time_s, frozen = leg.time_s, np.zeros(len(track), bool)
    for start, stop in runs(leg.repeats):
        verdict = said_live[start:stop].any()
        if start > 1 and stop < len(track) - 1 and leg.valid[start - 2 : stop + 2].all():
            before, after = (
                (track[at + 1] - track[at]) / (time_s[at + 1] - time_s[at] + 1e-9)
                for at in (start - 2, stop)
            )
            step, step_s = track[stop] - track[stop - 1], time_s[stop] - time_s[stop - 1]
            held_s = time_s[stop] - time_s[start - 1] + 1e-9
            if_still_m = abs(step - after * step_s)
            if_moving_m = abs(step / held_s - (before + after) / 2) * step_s
            clear = if_still_m > max(SMALLEST_JUMP_M, _CLEARLY * max(if_moving_m, grid_m))
            clear = clear and abs(before) * held_s > _UNDER_WAY * abs(step)
            verdict = clear or (verdict and if_still_m > if_moving_m)
        frozen[start:stop] = verdict
    return frozen
