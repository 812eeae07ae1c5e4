"""Turns a reader's columns into fixes, with the rules that formats have in common."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import repeat
from math import nan
from typing import TYPE_CHECKING, Any

import numpy as np

from steam_cleaner.core.errors import InputError
from steam_cleaner.core.fix import STATUS_FIX, STATUS_NO_FIX, Fix
from steam_cleaner.logs.log import ReadOptions

if TYPE_CHECKING:
    from steam_cleaner.logs.log import Floats

DEFAULT_RATE_HZ = 1.0
COARSE_SHARE = 0.3
"""Where this share of the moves take no time, the clock ticks more slowly than the receiver."""


def to_fixes(time: Floats, lat: Floats, lon: Floats, **others: Any) -> list[Fix]:
    """Zip arrays, named like the fields of `Fix`, into fixes. `None` stands for the default."""
    given = {"time": time, "lat": lat, "lon": lon, **others}
    defaults = {"status": STATUS_FIX, "frame_id": ""}
    columns = [
        repeat(defaults.get(name, nan)) if given.get(name) is None else given[name].tolist()
        for name in Fix._fields
    ]
    return list(map(partial(tuple.__new__, Fix), zip(*columns, strict=False)))


def clock_of(fixes: Sequence[Fix]) -> Floats:
    """A time for each fix: its stamp, or else its time of receipt, or else its number."""
    for time in (np.array([fix.time for fix in fixes]), np.array([fix.received for fix in fixes])):
        if advances(time):
            known = np.isfinite(time)
            return time if known.all() else interpolate(time, known)
    return np.arange(len(fixes), dtype=float)


def even_times(count: int, options: ReadOptions, notes: list[str], cause: str) -> Floats:
    """Times at the stated rate, for a log that has none."""
    rate_hz = options.rate or DEFAULT_RATE_HZ
    advice = "" if options.rate else " Give another rate with --rate."
    notes.append(f"{cause}, so fixes are taken as {rate_hz:g} Hz.{advice}")
    return np.arange(count, dtype=float) / rate_hz


def advances(time: Floats) -> bool:
    """Whether a clock holds two different times, or at least one if that is all there could be."""
    known = time[np.isfinite(time)]
    return len(known) > 0 and (len(time) == 1 or bool(known.min() < known.max()))


def is_coarse(time: Floats, lat: Floats, lon: Floats, status: Any) -> bool:
    """Whether different positions often share a time, as at 5 Hz with whole seconds."""
    fixed = status != STATUS_NO_FIX
    moved = np.abs(np.diff(lat[fixed])) + np.abs(np.diff(lon[fixed])) > 0
    return bool((np.diff(time[fixed])[moved] == 0).sum() > COARSE_SHARE * moved.sum())


def interpolate(time: Floats, known: Any) -> Floats:
    """Keep the times that are `known`, and space the others evenly between and beyond them."""
    rows, anchors = np.arange(len(time)), np.flatnonzero(known)
    step_s = np.median(np.diff(time[anchors]) / np.diff(anchors)) if len(anchors) > 1 else 1.0
    beyond = rows - np.clip(rows, anchors[0], anchors[-1])
    return np.asarray(np.interp(rows, anchors, time[anchors]) + beyond * step_s)


def spread(time: Floats) -> Floats:
    """Share each tick of a coarse clock evenly among the fixes that carry it."""
    starts = np.flatnonzero(np.diff(time, prepend=nan) != 0)
    counts = np.diff(starts, append=len(time))
    tick_s = np.median(np.abs(np.diff(time[starts])))
    # The log starts and ends part-way through a tick, so those two borrow a neighbour's rate.
    slots = counts.copy()
    slots[0], slots[-1] = counts[:2].max(), counts[-2:].max()
    first_rows = starts.copy()
    first_rows[0] -= slots[0] - counts[0]
    place = np.arange(len(time)) - np.repeat(first_rows, counts)
    return np.asarray(time + tick_s * place / np.repeat(slots, counts))


def complete_times(
    time: Floats, lat: Floats, lon: Floats, status: Any, options: ReadOptions, notes: list[str]
) -> Floats:
    """Give every fix a time of its own, where clock readings are missing or coarse."""
    if not advances(time):
        return even_times(len(time), options, notes, "The log has no times that advance")
    known = np.isfinite(time)
    if not known.all():
        notes.append(
            f"{(~known).sum()} fixes have no time, and are spaced between their neighbours."
        )
        time = interpolate(time, known)
    if is_coarse(time, lat, lon, status):
        notes.append("Several fixes share each time, so they are spread evenly until the next.")
        time = spread(time)
    return time


def choose(
    candidates: Mapping[Any, int],
    preferred: Sequence[Any],
    wanted: Any,
    option: str,
    notes: list[str],
) -> Any:
    """Pick one of several sources, given each one's count of fixes and the ones to prefer.

    `wanted` is the user's choice, or `None`, and `option` is the name of the option that makes it.
    """
    listing = ", ".join(f"{name} ({count} fixes)" for name, count in candidates.items())
    if wanted is not None:
        if wanted not in candidates:
            raise InputError(f"has no GNSS {option} {wanted}. It has: {listing}")
        return wanted
    if len(candidates) == 1:
        return next(iter(candidates))
    if len(preferred) != 1:
        raise InputError(f"has several GNSS {option}s: {listing}. Choose one with --{option}")
    notes.append(f"Read {option} {preferred[0]}, out of {listing}. Choose another with --{option}.")
    return preferred[0]


def unwrap(time: Floats, period_s: float) -> Floats:
    """Let a time of day run on past midnight, or minutes and seconds past the hour."""
    known = np.isfinite(time)
    turns = np.round(np.diff(time[known], prepend=time[known][:1]) / period_s)
    unwrapped = time.copy()
    unwrapped[known] -= period_s * np.cumsum(turns)
    return unwrapped
