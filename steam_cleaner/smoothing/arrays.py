"""Array types and the few operations on runs and neighbourhoods that this package shares."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Rows = NDArray[np.intp]
Points = NDArray[Any]
"""Complex for horizontal positions, east + j north, and real for altitudes."""


def power(values: Points) -> Floats:
    return np.asarray(values.real**2 + values.imag**2)


def axes_of(values: Points) -> int:
    return 2 if np.iscomplexobj(values) else 1


def steps_of(values: Points) -> Points:
    """Return the step into each value, which is 0 for the first."""
    return np.diff(values, prepend=values[:1])


def totals_to(values: Points, kept: Rows) -> Points:
    """Return what steps add up to from each kept fix to the next."""
    return steps_of(np.cumsum(values)[kept])


def runs(flags: Flags) -> list[tuple[int, int]]:
    """Return the start and the stop of each run of set flags."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def sum_around(values: Points, reach: int) -> Points:
    """Sum along the last axis, over `reach` neighbours on each side."""
    count = values.shape[-1]
    total = np.empty((*values.shape[:-1], count + 2 * reach + 1), np.result_type(values, float))
    total[..., : reach + 1] = 0
    np.cumsum(values, axis=-1, out=total[..., reach + 1 : reach + 1 + count])
    total[..., reach + 1 + count :] = total[..., reach + count, None]
    return total[..., 2 * reach + 1 :] - total[..., :count]


def is_peak(values: Floats, reach: int) -> Flags:
    """Whether no value within `reach` is larger."""
    peak = np.ones(len(values), bool)
    for shift in range(1, reach + 1):
        peak[shift:] &= values[shift:] > values[:-shift]
        peak[:-shift] &= values[:-shift] >= values[shift:]
    return peak


def curve(time_s: Floats, node_s: Floats, values: Points) -> Points:
    """Interpolate by Hermite's cubics."""
    slope = np.gradient(values, node_s)
    left = np.clip(np.searchsorted(node_s, time_s, side="right") - 1, 0, len(node_s) - 2)
    span_s, rise = node_s[left + 1] - node_s[left], values[left + 1] - values[left]
    phase = np.clip((time_s - node_s[left]) / span_s, 0, 1)
    bow = (1 - phase) * (slope[left] * span_s - rise) - phase * (slope[left + 1] * span_s - rise)
    return np.asarray(values[left] + phase * rise + phase * (1 - phase) * bow)
