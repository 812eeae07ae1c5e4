"""When each fix of a log is played, and what `/clock` says then."""

from collections.abc import Iterator, Sequence
from math import inf, isfinite
from typing import NamedTuple

from steam_cleaner.core.fix import Fix

LONGEST_WAIT_S = 10.0
"""Longer gaps are cut short, or a clock that leaps from boot time to UTC would stall for years."""


class Cue(NamedTuple):
    number: int
    """The fix's place in the log."""
    wait: float
    """Seconds of the log after the cue before."""
    clock: float
    alone: bool
    """The stamp does not advance, so the chain needs `/clock` to stand still for this fix."""


def cues(fixes: Sequence[Fix]) -> Iterator[Cue]:
    """Follow the record time where the log has one, and else the stamps."""
    last_clock, last_stamp = 0.0, -inf
    for number, fix in enumerate(fixes):
        clock = next((time for time in (fix.received, fix.time) if isfinite(time)), last_clock)
        wait = min(max(clock - last_clock, 0.0), LONGEST_WAIT_S) if number else 0.0
        yield Cue(number, wait, clock, alone=not fix.time > last_stamp)
        last_clock, last_stamp = clock, fix.time
