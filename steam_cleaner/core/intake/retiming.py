"""Blames the stamp for a surprising step, where another span of time would explain it."""

from steam_cleaner.core.intake.clock import Clock
from steam_cleaner.core.motion.history import History

_CLEARLY_BETTER = 3.0  # times smaller, for a test ratio to overrule a stamp


def fits(motion: History, position: complex, time_s: float) -> bool:
    return motion.ready and motion.test_ratio(position, time_s) < 1


def retime(
    motion: History,
    position: complex,
    clock: Clock,
    interval_s: float,
    elapsed_s: float,
    after_repeat: bool,
) -> float:
    """Return how long the vehicle took to reach `position`. The clock's guess is `elapsed_s`.

    A lone repeat may have been the fix before sent again, which took no time at all.
    """
    if not motion.ready or (guess := motion.test_ratio(position, clock.time_s + elapsed_s)) < 1:
        return elapsed_s
    spans_s = clock.alternatives(interval_s) + (clock.period_s / 100,) * after_repeat
    if clock.loose and motion.velocity:  # then only progress along the track can tell
        flown_s = motion.time_to(position) - clock.time_s
        spans_s = (min(max(flown_s, clock.period_s / 3), clock.longest_s(interval_s)),)
    ratio, best_s = min((motion.test_ratio(position, clock.time_s + s), s) for s in spans_s)
    return best_s if ratio < max(guess / _CLEARLY_BETTER, clock.loose) else elapsed_s


def completes_torn(motion: History, position: complex, time_s: float, elapsed_s: float) -> bool:
    """Whether a fix that freshens the last one's stale coordinate is from the same instant."""
    if not (motion.ready and motion.velocity):
        return False
    ratio = motion.test_ratio(position, time_s + elapsed_s)
    no_further = motion.time_to(position) < time_s + 0.6 * elapsed_s
    return ratio >= 1 and motion.test_ratio(position, time_s) < ratio and no_further
