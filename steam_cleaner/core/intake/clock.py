"""The time that really passed between fixes, given stamps that jitter, bunch, stick and leap."""

from collections import deque
from math import nan

from steam_cleaner.core.fix import Fix

_ASSUMED_PERIOD_S = 1.0  # until stamps say otherwise
_LONGEST_INTERVAL_S = 3600.0  # so that a wild stamp cannot eat the precision of later sums
_SHORTEST_TICK_S = 0.002  # no receiver is faster, so fixes stamped closer came out of a buffer
_BUFFER_S = 0.015  # and those closer than this did, if others are ten times as far apart
_RECENT = 16  # intervals in the median that notices a change of rate
_RATE_CHANGE = 0.25  # how far that median must stray from the period, as a share of it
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
        self.time_s = self.stamp_s = 0.0
        """As in `Measurement`."""
        self.period_s = _ASSUMED_PERIOD_S
        self.jitter = 0.0
        self.miscounted = False
        """Whether the time counted so far has just turned out to be far from the truth."""
        self.stuck = False
        """Whether the stamps have stopped, or barely crawl."""
        self.loose = False
        """Whether the stamps say little of when each fix was measured, as in bursts."""
        self._stamp_s = self._received_s = nan
        self._periods: deque[float] = deque(maxlen=_RECENT)
        self._intervals: deque[float] = deque(maxlen=2 * _RECENT)
        self._burst = 1  # fixes since the last proper interval
        self._buffered = 0  # a bit for each recent fix that came out of a buffer
        self._burst_s = 0.0
        self._fixes = self._crawled = (
            0  # all that were offered, and those in a row with no interval
        )
        self._count = self._period_weight = 0
        self._counts_ticks = False
        self._lag_s = 0.0
        self._last_step, self._last_interval_s = 0j, _ASSUMED_PERIOD_S
        self._tick_roughness = self._stamp_roughness = 0.0

    def interval_to(self, fix: Fix, repeats: bool) -> float:
        """Return the seconds since the last measurement, which are negative if time went back.

        `repeats` says that the fix has the same content as that one.
        """
        interval_s = (fix.time - self._stamp_s) * 1e6
        self._fixes += 1
        if 0.5 <= abs(interval_s) < 1e30:  # whole microseconds hide the rounding of large stamps
            interval_s = (interval_s + 0.5) // 1 / 1e6
            self._crawled = self._crawled + 1 if abs(interval_s) < _SHORTEST_TICK_S else 0
            self.stuck = self._crawled > _RECENT
            if not self.stuck:
                return interval_s if interval_s < _LONGEST_INTERVAL_S else _LONGEST_INTERVAL_S
        elif repeats and not self.stuck and fix.time == self._stamp_s != 0:
            return 0.0
        lone = self._count and not self.stuck  # one repeated stamp is taken as one tick
        self.stuck = self.stamp_s > 0
        waited_s = fix.received - self._received_s
        if lone or not 0 <= waited_s < 1e30:
            return self.period_s
        return min(max(waited_s, 1e-6), _LONGEST_INTERVAL_S)

    def elapsed(self, interval_s: float) -> float:
        """Return the best guess at how long the vehicle moved during `interval_s`."""
        if interval_s < _BUFFER_S and self._is_buffered(interval_s):
            return self.period_s
        if self.loose and interval_s < _RECENT * self.period_s / 2:
            return self.period_s  # the wait was for the whole of the next burst
        return self._ticks(interval_s + self._lag_s) if self._counts_ticks else interval_s

    def doubtful(self, interval_s: float) -> bool:
        """Whether a stamp could be wrong. One right on the tick of an even stream cannot."""
        return self.jitter >= _EVEN or abs(interval_s - self.period_s) >= _EVEN * self.period_s

    def alternatives(self, interval_s: float) -> tuple[float, ...]:
        """Return other spans that `interval_s` could stand for, if a stamp is wrong."""
        period_s, ticks_s = self.period_s, self._ticks(interval_s + self._lag_s)
        if self.jitter < _EVEN and abs(interval_s - ticks_s) < _EVEN * period_s:
            return (period_s,)  # stamps so even are wrong only when the clock itself is set
        return interval_s, period_s, ticks_s, ticks_s + period_s, max(ticks_s - period_s, period_s)

    def longest_s(self, interval_s: float) -> float:
        """Return the longest that `interval_s` could stand for, if stamps are `loose`."""
        return _RECENT * self.period_s if self.stuck else max(interval_s, self._burst_s)

    def advance(self, fix: Fix, interval_s: float, elapsed_s: float, step: complex | None) -> bool:
        """Move on to `fix`, and return whether its stamp leapt.

        `step` leads to it from the fix before, if both are fresh. Only those show the rate.
        """
        first, self.miscounted = not self.stamp_s, False
        self._stamp_s, self._received_s = fix.time, fix.received
        self.time_s += elapsed_s
        period_s = self.period_s
        buffered = interval_s < _BUFFER_S and self._is_buffered(interval_s)
        leapt = abs(interval_s - elapsed_s) > _LEAP_TICKS * period_s
        waited_s = elapsed_s if leapt or buffered or self.loose else interval_s
        self.stamp_s += waited_s if waited_s > _SHORTEST_TICK_S else _SHORTEST_TICK_S
        if first or step is None:
            return False
        self._intervals.append(interval_s)
        if buffered:
            self._burst += 1
            if self._periods:
                self._periods[-1] = self._burst_s / self._burst
        else:
            self._learn_rate(interval_s, elapsed_s, step, leapt)
        self._buffered = (2 * self._buffered + buffered) % (1 << 2 * _RECENT)
        self.loose = self._buffered.bit_count() > 2 or (self.stuck and fix.received != fix.received)
        if self.loose:
            self.jitter = _STEADY_JITTER
        # Stamps that only crawl were made as a file was written, and may hide any gap.
        crawling = self._crawled > min(_RECENT, self._fixes // 2)
        self.miscounted |= crawling and fix.received != fix.received
        return leapt and self._count > _RECENT // 2 and self.jitter < _STEADY_JITTER

    def _is_buffered(self, interval_s: float) -> bool:
        if interval_s < _SHORTEST_TICK_S:
            return True
        return sum(other_s > 10 * interval_s for other_s in self._intervals) > 1

    def _ticks(self, interval_s: float) -> float:
        ticks = interval_s / self.period_s + 1 - _ROUND_UP_FROM
        return self.period_s if ticks < 2 else int(ticks) * self.period_s

    def _learn_rate(self, interval_s: float, elapsed_s: float, step: complex, leapt: bool) -> None:
        period_s, after_burst = self.period_s, self._burst > 1
        if not self._lag_s and abs(interval_s - period_s) <= _EVEN * period_s:
            self.jitter *= _EVIDENCE_MEMORY
        elif not (leapt or after_burst) and interval_s < _RECENT * period_s:
            self._learn_jitter(interval_s, elapsed_s, step)
        self._last_step, self._last_interval_s = step, interval_s
        self._periods.append(interval_s / self._burst)
        self._burst_s, self._burst = interval_s, 1
        self._count += 1
        if self._count < _RECENT or after_burst or not self._count % _RECENT:
            median_s = sorted(self._periods)[len(self._periods) // 2]
            if self._count < _RECENT or abs(median_s / period_s - 1) > _RATE_CHANGE:
                counted = self._counts_ticks or after_burst
                self.miscounted = counted and not 0.5 < median_s / period_s < 2
                self.period_s, self._period_weight, self._lag_s = median_s, 0, 0.0

    def _learn_jitter(self, interval_s: float, elapsed_s: float, step: complex) -> None:
        period_s, ticks_s = self.period_s, self._ticks(elapsed_s)
        excess_s = interval_s - ticks_s
        self.jitter += (abs(excess_s) / period_s - self.jitter) * (1 - _EVIDENCE_MEMORY)
        lag_s = min(max((self._lag_s + excess_s) * _LAG_MEMORY, -period_s / 2), period_s)
        self._lag_s = lag_s if abs(lag_s) > _EVEN * period_s else 0.0

        last, last_s = self._last_step, self._last_interval_s
        by_stamp = abs(step / interval_s - last / last_s)
        by_tick = abs(step / self._ticks(interval_s) - last / self._ticks(last_s))
        if total := by_stamp + by_tick:  # weighed by speed, but no one glitch decides
            weight = min(abs(step), abs(last), total * period_s) / total
            self._stamp_roughness = self._stamp_roughness * _EVIDENCE_MEMORY + by_stamp * weight
            self._tick_roughness = self._tick_roughness * _EVIDENCE_MEMORY + by_tick * weight
            self._counts_ticks = self._tick_roughness < 0.9 * self._stamp_roughness

        if self._period_weight < _PERIOD_MEMORY:
            self._period_weight += 1
        self.period_s += excess_s * period_s / ticks_s / (self._period_weight + _RECENT)
