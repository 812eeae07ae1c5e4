"""What PX4, ArduPilot and MAVLink logs have in common: fix types, two clocks, two receivers."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from steam_cleaner.core.fix import STATUS_FIX, STATUS_NO_FIX
from steam_cleaner.logs.columns import choose, is_coarse
from steam_cleaner.logs.log import EARLIEST_UTC_S, ReadOptions

if TYPE_CHECKING:
    from steam_cleaner.logs.log import Floats

FIX_3D, FIX_DGPS, FIX_RTK_FLOAT, FIX_RTK_FIXED = 3, 4, 5, 6
STATUS_SBAS_FIX, STATUS_GBAS_FIX = 1, 2
WEEK_S = 7 * 86_400
LEAP_SECONDS_AT = (1_136_073_600, 1_230_768_000, 1_341_100_800, 1_435_708_800, 1_483_228_800)
"""When UTC fell a further second behind GPS time: 2006, 2009, 2012, 2015 and 2017."""
LEAP_SECONDS_BEFORE = 13


def status_of(fix_type: Floats) -> Any:
    """Map MAVLink's `GPS_FIX_TYPE` to `NavSatStatus`. A 2D fix is no fix, as it is to MAVROS."""
    return np.select(
        [(fix_type == FIX_RTK_FLOAT) | (fix_type == FIX_RTK_FIXED), fix_type == FIX_DGPS],
        [STATUS_GBAS_FIX, STATUS_SBAS_FIX],
        np.where(fix_type >= FIX_3D, STATUS_FIX, STATUS_NO_FIX),
    )


def stated(accuracy_m: Floats) -> Floats:
    """Autopilots log an unknown accuracy as 0."""
    return np.where(accuracy_m > 0, accuracy_m, np.nan)


def gps_to_utc(week: Floats, week_ms: Floats) -> Floats:
    """Seconds since 1970 from a GPS week and its milliseconds, or NaN while the week is unknown."""
    gps_ms = (EARLIEST_UTC_S + week * WEEK_S) * 1000 + week_ms
    leaps = LEAP_SECONDS_BEFORE + np.searchsorted(LEAP_SECONDS_AT, gps_ms / 1000)
    return np.where(week > 0, (gps_ms - leaps * 1000) / 1000, np.nan)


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


def choose_receiver(statuses: Mapping[int, Any], options: ReadOptions, notes: list[str]) -> int:
    """Pick among receivers, given each one's statuses: the first that ever had a fix."""
    counts = {number: int((statuses[number] >= STATUS_FIX).sum()) for number in sorted(statuses)}
    working = [number for number, count in counts.items() if count] or list(counts)
    return int(choose(counts, working[:1], options.receiver, "receiver", notes))
