"""Gives each fix a time, from whatever clocks its log has."""

from datetime import datetime, timezone
from math import nan
from typing import Any

import numpy as np

from steam_cleaner.core.fix import STATUS_FIX, STATUS_NO_FIX
from steam_cleaner.logs.log import EARLIEST_UTC_S, LATEST_UTC_S, Floats, ReadOptions

MINUTE_S, HOUR_S, DAY_S, WEEK_S = 60, 3600, 86_400, 604_800
DEFAULT_RATE_HZ = 1.0
COARSE_SHARE = 0.3
"""Where this share of the moves take no time, the clock ticks more slowly than the receiver."""
LEAP_SECONDS_AT = (1_136_073_600, 1_230_768_000, 1_341_100_800, 1_435_708_800, 1_483_228_800)
"""When UTC fell a further second behind GPS time: 2006, 2009, 2012, 2015 and 2017."""
LEAP_SECONDS_BEFORE = 13
ROLLOVER_S = 60
"""The week's number and its time come in different messages, which are seconds apart at most."""
LOCAL_TIME = "The log's times are local, with no zone, and are read as if they were UTC."


def spell(time_s: float) -> str:
    """A time as the output gives it, with its date if it has one."""
    if not EARLIEST_UTC_S < time_s < LATEST_UTC_S:
        return f"time {time_s:.3f}"
    return f"time {time_s:.3f} ({datetime.fromtimestamp(time_s, timezone.utc):%Y-%m-%d %H:%M:%S})"


def without_leap_seconds(gps_ms: Floats) -> Floats:
    """Seconds of UTC since 1970, from milliseconds of GPS time since then."""
    leaps = LEAP_SECONDS_BEFORE + np.searchsorted(LEAP_SECONDS_AT, gps_ms / 1000)
    return np.asarray((gps_ms - leaps * 1000) / 1000)


def gps_to_utc(week: Floats, week_ms: Floats) -> Floats:
    """Seconds since 1970 from a GPS week and its milliseconds, or NaN while the week is unknown."""
    known = np.flatnonzero((week > 0) & np.isfinite(week_ms))
    weeks = np.full(len(week), nan)
    weeks[known] = _current_weeks(week[known], week_ms[known] / 1000)
    return without_leap_seconds((EARLIEST_UTC_S + weeks * WEEK_S) * 1000 + week_ms)


def _current_weeks(week: Floats, week_s: Floats) -> Floats:
    """Mend a week's number that changes a few fixes before or after its time starts again."""
    at_rollover = np.minimum(week_s, WEEK_S - week_s) < ROLLOVER_S
    step_s = np.diff(week * WEEK_S + week_s, prepend=nan)
    leaps = np.where(at_rollover & (np.abs(np.abs(step_s) - WEEK_S) < ROLLOVER_S), step_s, 0)
    errors = np.cumsum(np.sign(leaps))
    # A log that starts just after the rollover may start with the stale number.
    return np.asarray(week - errors + at_rollover[:1].sum() * errors[-1:].sum().clip(min=0))


def measurement_times(utc: Floats, boot: Floats, lat: Floats, lon: Floats, status: Any) -> Floats:
    """Prefer the receiver's clock, which ticks evenly, to the autopilot's time of receipt.

    Where the receiver has no time, the autopilot's clock is shifted to continue it.
    """
    known = np.flatnonzero((utc > EARLIEST_UTC_S) & (status >= STATUS_FIX))
    if len(known) == 0:
        return boot
    offsets = utc[known] - boot[known]
    if is_coarse(utc, lat, lon, status):
        return np.asarray(boot + np.median(offsets))
    latest = np.maximum(np.searchsorted(known, np.arange(len(utc)), side="right") - 1, 0)
    time = boot + offsets[latest]
    time[known] = utc[known]
    return np.asarray(time)


def anchored(elapsed: Floats, dates: Floats) -> Floats:
    """Date a fine clock that starts anywhere by one that is cut to whole seconds or minutes."""
    offsets = (dates - elapsed)[(dates > EARLIEST_UTC_S) & np.isfinite(elapsed)]
    if len(offsets) == 0:
        return elapsed
    offsets = offsets[np.abs(offsets - np.sort(offsets)[len(offsets) // 2]) <= MINUTE_S]
    # The first row keeps its stated time, unless later rows show that it has lost its seconds.
    offset = offsets[0] if offsets.max() < offsets[0] + 2 else offsets.max()
    return np.asarray(np.round(elapsed + offset, 6))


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
        time = interpolate(time, known)
        notes.append(
            f"{(~known).sum()} fixes have no time, and are spaced between their neighbours. "
            f"The first is at {spell(time[known.argmin()])}."
        )
    if is_coarse(time, lat, lon, status):
        repeats = np.flatnonzero(np.diff(time) == 0)
        notes.append(
            f"{len(repeats)} fixes have the time of the one before, and are spread evenly until "
            f"the next. The first is at {spell(time[repeats[0]])}."
        )
        time = spread(time)
    return time


def unwrap(time: Floats, period_s: float) -> Floats:
    """Let a time of day run on past midnight, or minutes and seconds past the hour."""
    known = np.isfinite(time)
    turns = np.round(np.diff(time[known], prepend=time[known][:1]) / period_s)
    unwrapped = time.copy()
    unwrapped[known] -= period_s * np.cumsum(turns)
    return unwrapped
