"""Where each aid puts the vehicle, with its lag, heading and scale fitted to the whole log.

The model is that of the core's `Calibration`, which has to learn as it flies.
"""

from typing import NamedTuple

import numpy as np

from steam_cleaner.core.aids.calibration import WINDOW_S
from steam_cleaner.core.aids.kinds import Kind
from steam_cleaner.smoothing.arrays import (
    Flags,
    Floats,
    Points,
    Rows,
    curve,
    power,
    steps_of,
    sum_around,
    totals_to,
)

_TURNS = 4
_LONGEST_LAG_S = 1.5
_HEADING_S = 25.0  # each way; odometry's heading wanders by a few degrees in a minute
_PRIOR_M = 3.0  # the gain over the whole log counts for this much travel, and 1 for that gain
_LEAST_NOISE_M = 0.1
_OUTLIER_MEDIANS = 3.0
_FEWEST_STEPS = 8


class Travel(NamedTuple):
    """What one aid said of each step of a leg."""

    kind: Kind
    steps: Points
    """In metres on the aid's own axes, and as late as the aid is."""
    blind: Flags
    """Where it was silent, stuck or known to be faulty."""
    late: Flags
    """Where its step is only extrapolated, to be put right by a later one."""


class Reckoning(NamedTuple):
    kind: Kind
    position: Points
    """On the track's axes, from any origin."""
    blind: Flags
    late: Flags

    def at(self, rows: Rows) -> "Reckoning":
        blind, late = (totals_to(flags, rows) > 0 for flags in (self.blind, self.late))
        return Reckoning(self.kind, self.position[rows], blind, late)


def reckon(travel: Travel, time_s: Floats, track: Points, sound: Flags) -> Reckoning | None:
    """Fit an aid to the `sound` fixes of a track. Return None if too few steps can be compared."""
    kind, steps, blind, late = travel
    compared = sound & np.roll(sound, 1) & ~blind
    compared[0] = False
    apart = np.diff(time_s, append=np.inf) > 0
    if min(compared.sum(), apart.sum()) < _FEWEST_STEPS:
        return None
    period_s = float(np.median(np.diff(time_s[apart])))
    reach, heading_reach = round(WINDOW_S / period_s / 2), round(_HEADING_S / period_s)
    span_s = steps_of(time_s)
    heard = ~blind & (span_s > 0)
    # Steps that are guessed across a silence keep the lag from dragging a kink into its edges.
    guessed = span_s * np.interp(time_s, time_s[heard], steps[heard] / span_s[heard])
    told_path = np.cumsum(np.where(blind, guessed, steps))[apart]
    seen = sum_around(steps_of(track) * compared, reach)
    gain: Points = np.ones(len(track), track.dtype)
    lag_s = 0.0
    for turn in range(_TURNS + 1):
        steps = steps_of(curve(time_s + lag_s, time_s[apart], told_path))
        if turn == _TURNS:
            break
        told = sum_around(steps * compared, reach)
        unturned = kind.any_heading and not turn
        miss_m = np.abs(np.abs(seen) - np.abs(told) if unturned else seen - gain * told)
        scale_m = _OUTLIER_MEDIANS * np.median(miss_m[compared]) + _LEAST_NOISE_M
        weight = compared / (1 + (miss_m / scale_m) ** 2) ** 2
        if kind.independent:
            gain = _gain(seen, told, weight * span_s, heading_reach, kind)
        change = np.gradient(steps[apart] / np.maximum(span_s[apart], period_s / 4))
        manoeuvre = gain * sum_around(np.interp(time_s, time_s[apart], change) * compared, reach)
        pull = weight @ ((seen - gain * told) * manoeuvre.conj()).real
        lag_s += pull / (weight @ power(manoeuvre) + scale_m**2)
        lag_s = float(np.clip(lag_s, -_LONGEST_LAG_S, _LONGEST_LAG_S))
    unheard = (time_s + lag_s > time_s[-1]) | (time_s - span_s + lag_s < time_s[0])
    blind = unheard | (sum_around(blind, int(np.ceil(abs(lag_s) / period_s - 0.2))) > 0)
    return Reckoning(kind, np.cumsum(gain * steps), blind, late)


def _gain(seen: Points, told: Points, weight: Floats, reach: int, kind: Kind) -> Points:
    """Return the factor, near each fix, that turns the aid's travel into the receiver's."""
    cross, energy, prior = weight * seen * told.conj(), weight * power(told), _PRIOR_M**2
    assumed = cross.sum() / (abs(cross.sum()) + 1e-9) if kind.any_heading else 1.0
    whole = (cross.sum() + prior * assumed) / (energy.sum() + prior)
    near = (sum_around(cross, reach) + prior * whole) / (sum_around(energy, reach) + prior)
    return near if kind.any_heading else np.full(len(seen), whole)
