"""Reads and writes `builtin_interfaces/Time`."""

from math import floor
from typing import Any

from steam_cleaner.core.fix import stamp_to_seconds

_STAMP_LIMIT_S = 2**31 - 1


def read_stamp(stamp: Any) -> float:
    return stamp_to_seconds(stamp.sec, stamp.nanosec)


def write_stamp(stamp: Any, seconds: float) -> None:
    """Set `stamp`, to zero if it cannot hold `seconds`."""
    if not abs(seconds) < _STAMP_LIMIT_S:
        seconds = 0.0
    whole = floor(seconds)
    carry, stamp.nanosec = divmod(round((seconds - whole) * 1e9), 1_000_000_000)
    stamp.sec = whole + carry
