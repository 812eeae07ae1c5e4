"""How much time really passed between two fixes, given stamps that jitter, stick and leap."""

from collections import deque
from math import nan

from steam_cleaner.core.fix import Fix

ASSUMED_PERIOD_S = 1.0
"""Used until stamps say otherwise."""
LONGEST_INTERVAL_S = 3600.0
"""Any longer gap is cut to this, so that a wild stamp cannot eat the precision of later sums."""
SHORTEST_WAIT_S = 0.005
"""Each fix runs the limits' clock by at least this, so that crawling stamps cannot lock us out."""

_RECENT = 16  # intervals in the median that notices a change of rate
_RATE_CHANGE = 0.25  # how far that median must stray from the period, as a share of it
_MISCOUNT = 2.0  # times too long, for a tick to have given the track a useless speed
_PERIOD_MEMORY = 256  # intervals; a wobbling period would look like a wobbling speed
_EVEN = 0.005  # stamps this close to a tick, as a share of the period, are taken as they are
_ROUND_UP_FROM = 0.65  # stamps come late more often than early
_LAG_MEMORY = 0.85
_EVIDENCE_MEMORY = 0.97
_STEADY_JITTER = 0.25  # a less steady stream has no tick for a stamp to leap from
_LEAP_TICKS = 1.5  # a stamp that is wrong by more than this has leapt; it is not jitter


class Clock:
    """The timeline of one receiver.

    A receiver ticks evenly, but many drivers stamp on receipt: 50 ms of jitter at 20 m/s looks
    like a jump of a metre. Other streams are uneven for real. The clock keeps score of which
    story makes the motion smoother, and counts whole ticks when that one wins.
    """

    def __init__(self) -> None:
        self.now_s = 0.0
        """Time as the vehicle's motion sees it."""
        self.wall_s = 0.0
        """Time as the stamps see it, which is what limits are measured in."""
        self.period_s = ASSUMED_PERIOD_S
        self.jitter = 0.0
        """How far stamps typically fall from a tick, in periods."""
        self.counts_ticks = False
        self.miscounted = False
        """Whether the rate has just turned out far higher than the ticks were counted at."""
        self.stamps_stuck = False
        self._stamp_s = self._received_s = nan
        self._intervals: deque[float] = deque(maxlen=_RECENT)
        self._count = self._period_weight = 0
        self._lag_s = 0.0
        self._last_step, self._last_interval_s = 0j, ASSUMED_PERIOD_S
        self._tick_roughness = self._stamp_roughness = 0.0

    def interval_to(self, fix: Fix, repeats: bool) -> float:
        """Return the seconds since the last fix: 0 for a duplicate, negative if time went back.

        `repeats` says that the fix has the same content as the last one.
        """
        interval_s = (fix.time - self._stamp_s) * 1e6
        if 0.5 <= abs(interval_s) < 1e30:  # whole microseconds hide the rounding of large stamps
            interval_s = (interval_s + 0.5) // 1 / 1e6
            self.stamps_stuck = False
            if repeats and abs(interval_s) < self.period_s / 4 and self._count:
                return 0.0
            return interval_s if interval_s < LONGEST_INTERVAL_S else LONGEST_INTERVAL_S
        if repeats and not self.stamps_stuck and fix.time == self._stamp_s != 0:
            return 0.0
        lone = self._count and not self.stamps_stuck  # one repeated stamp is taken as one tick
        self.stamps_stuck = self.wall_s > 0
        waited_s = fix.received - self._received_s
        if lone or not 0 <= waited_s < 1e30:
            return self.period_s
        if repeats and waited_s < self.period_s / 4 and self._count:
            return 0.0
        return min(max(waited_s, 1e-6), LONGEST_INTERVAL_S)

    def elapsed(self, interval_s: float) -> float:
        """Return the best guess at how long the vehicle moved during `interval_s`."""
        return self._ticks(interval_s + self._lag_s) if self.counts_ticks else interval_s

    def alternatives(self, interval_s: float) -> tuple[float, ...]:
        """Return other spans that `interval_s` could stand for, if a stamp is wrong."""
        period_s, ticks_s = self.period_s, self._ticks(interval_s + self._lag_s)
        if self.jitter < _EVEN and abs(interval_s - ticks_s) < _EVEN * period_s:
            return (period_s,)  # stamps so even are wrong only when the clock itself is set
        return interval_s, period_s, ticks_s, ticks_s + period_s, max(ticks_s - period_s, period_s)

    def advance(self, fix: Fix, interval_s: float, elapsed_s: float, step: complex) -> bool:
        """Move on to `fix`, which is `step` from the last. Return whether its stamp leapt."""
        first, self.miscounted = not self.wall_s, False
        self._stamp_s, self._received_s = fix.time, fix.received
        self.now_s += elapsed_s
        period_s = self.period_s
        leapt = abs(interval_s - elapsed_s) > _LEAP_TICKS * period_s
        waited_s = elapsed_s if leapt else interval_s
        self.wall_s += waited_s if waited_s > SHORTEST_WAIT_S else SHORTEST_WAIT_S
        if first:
            return False
        if self._lag_s or abs(interval_s - period_s) > _EVEN * period_s:
            if not leapt and interval_s < _RECENT * period_s:
                self._learn_jitter(interval_s, elapsed_s, step)
        else:
            self.jitter *= _EVIDENCE_MEMORY
        self._last_step, self._last_interval_s = step, interval_s
        self._intervals.append(interval_s)
        self._count += 1
        if self._count < _RECENT or not self._count % _RECENT:
            self._check_rate()
        return leapt and self._count > _RECENT // 2 and self.jitter < _STEADY_JITTER

    def _ticks(self, interval_s: float) -> float:
        ticks = interval_s / self.period_s + 1 - _ROUND_UP_FROM
        return self.period_s if ticks < 2 else int(ticks) * self.period_s

    def _learn_jitter(self, interval_s: float, elapsed_s: float, step: complex) -> None:
        period_s, ticks_s = self.period_s, self._ticks(elapsed_s)
        excess_s = interval_s - ticks_s
        self.jitter += (abs(excess_s) / period_s - self.jitter) * (1 - _EVIDENCE_MEMORY)
        lag_s = (self._lag_s + excess_s) * _LAG_MEMORY
        if not -period_s / 2 < lag_s < period_s:
            lag_s = period_s if lag_s > 0 else -period_s / 2
        self._lag_s = lag_s if abs(lag_s) > _EVEN * period_s else 0.0

        last, last_s = self._last_step, self._last_interval_s
        by_stamp = abs(step / interval_s - last / last_s)
        by_tick = abs(step / self._ticks(interval_s) - last / self._ticks(last_s))
        if total := by_stamp + by_tick:  # weighed by speed, but no one glitch decides
            weight = min(abs(step), abs(last), total * period_s) / total
            self._stamp_roughness = self._stamp_roughness * _EVIDENCE_MEMORY + by_stamp * weight
            self._tick_roughness = self._tick_roughness * _EVIDENCE_MEMORY + by_tick * weight
            self.counts_ticks = self._tick_roughness < 0.9 * self._stamp_roughness

        if self._period_weight < _PERIOD_MEMORY:
            self._period_weight += 1
        self.period_s += excess_s * period_s / ticks_s / (self._period_weight + _RECENT)

    def _check_rate(self) -> None:
        median_s = sorted(self._intervals)[len(self._intervals) // 2]
        if self._count < _RECENT or abs(median_s / self.period_s - 1) > _RATE_CHANGE:
            self.miscounted = self.counts_ticks and median_s * _MISCOUNT < self.period_s
            self.period_s, self._period_weight, self._lag_s = median_s, 0, 0.0
