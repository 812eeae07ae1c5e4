"""An aid's samples, turned into the distance travelled between one fix and the next.

A feed never waits. It extrapolates its newest sample to the fix's stamp, and takes that guess back
when the next sample comes, so that lateness does not add up.
"""

from abc import ABC, abstractmethod
from math import isnan, nan

STALE_S = 1.5
"""An aid that has been silent for this long is not extrapolated any further."""

_LARGEST = 1e8  # metres or m/s; anything more is a driver's way of saying that it does not know
_LEAD_S = 0.5  # the most that a sample on the fixes' clock can be ahead of its fix
_CURVE_SHARE = 0.15  # of a change of velocity between samples, by which the trapezoid rule errs
_UNSEEN_MPS2 = 1.0  # typical acceleration while nothing is heard
_OVERDUE_HOLDS = 0.9  # times the usual, so that one repeat of a lively value counts
_STUCK_HOLDS, _STUCK_FLOOR_S = 4.0, 0.3  # a coarse or idle sensor repeats a little by chance
_HOLD_MEMORY = 0.1  # weight of the latest change of value in how long values usually last


class Feed(ABC):
    """One aid on one channel. Horizontal values are complex, and vertical ones real."""

    def __init__(self) -> None:
        self.heard = False
        self.travel: complex = 0.0
        """Metres from the last fix to this one, in the aid's own axes."""
        self.rate: complex = 0.0
        """Metres per second, in the same axes."""
        self.slack_m = 0.0
        """The error that sampling alone may have put into `travel`."""
        self.stamped_s = nan
        """The time between the two fixes, going by their stamps."""
        self.silent_s = self.held_s = 0.0
        """How long there has been no sample, and no new value."""
        self._usual_hold_s = nan
        self._value: complex = nan
        self._used: complex = nan
        self._total: complex = 0.0
        self._count = 0
        self._has_rate = False
        self._time = self._used_time = self._stamp = nan
        self._age_s = self._clock_offset_s = 0.0

    @property
    def has_changed(self) -> bool:
        return not isnan(self._usual_hold_s)

    @property
    def stuck(self) -> bool:
        """Whether the value has lasted far longer than its values usually do."""
        return self.held_s > _STUCK_FLOOR_S + _STUCK_HOLDS * self._usual_hold_s

    @property
    def overdue(self) -> bool:
        """Whether the value would usually have changed by now."""
        return self.held_s >= _OVERDUE_HOLDS * self._usual_hold_s

    def hear(self, time: float, value: complex) -> None:
        if -_LARGEST < value.real + value.imag < _LARGEST > value.imag > -_LARGEST:
            self._time, self._value, self.heard = time, value, True
            self._total += value
            self._count += 1

    def advance(self, stamp: float, elapsed_s: float) -> bool:
        """Move on to a fix. Return whether the aid covers the whole way from the last one."""
        value, used, last_age_s = self._value, self._used, self._age_s
        covered = used == used
        self.stamped_s, self._stamp = stamp - self._stamp, stamp
        if not self._count:
            self.silent_s += elapsed_s
            covered = covered and self._has_rate and self.silent_s <= STALE_S
            self._age_s = last_age_s + elapsed_s if covered else 0.0
            if not covered:  # the next sample must not make up for what was never counted
                self._used = nan
            self.travel = self.rate * elapsed_s
            self.slack_m = _UNSEEN_MPS2 * self.silent_s * elapsed_s
            return covered

        age_s = stamp - self._time - self._clock_offset_s
        if not (self._time > self._used_time and self.stamped_s > 0):
            age_s = 0.0  # one of the two clocks is not running
        elif not -_LEAD_S < age_s < STALE_S:  # they are different clocks, or one has been set
            self._clock_offset_s, age_s = stamp - self._time - last_age_s, last_age_s
        if covered:
            self._measure(elapsed_s - age_s + last_age_s, age_s, last_age_s)
            held_s, usual_s = self.held_s + elapsed_s, self._usual_hold_s
            if value != used:
                usual_s += (min(held_s, _STUCK_HOLDS * usual_s) - usual_s) * _HOLD_MEMORY
                self._usual_hold_s, held_s = usual_s if usual_s == usual_s else held_s, 0.0
            self.held_s = held_s
        self._has_rate = covered or self._start()
        self._used, self._used_time, self._age_s = value, self._time, age_s
        self._total = self.silent_s = self._count = 0
        return covered

    def _start(self) -> bool:
        """Begin from the newest sample alone. Return whether that gives a rate."""
        return False

    @abstractmethod
    def _measure(self, span_s: float, age_s: float, last_age_s: float) -> None:
        """Set `travel`, `rate` and `slack_m`, from samples `span_s` apart and of these ages."""


class RateFeed(Feed):
    """A velocity, integrated by the trapezoid rule."""

    def _start(self) -> bool:
        self.rate = self._value
        return True

    def _measure(self, span_s: float, age_s: float, last_age_s: float) -> None:
        value, used, between_s = self._value, self._used, span_s / self._count
        flown = (self._total + (used - value) / 2) * between_s
        self.rate, self.travel = value, flown + value * age_s - used * last_age_s
        self.slack_m = _CURVE_SHARE * abs((value - used) * between_s)
        if between_s > STALE_S:
            self.slack_m += _UNSEEN_MPS2 * (between_s - STALE_S) * between_s / 4


class PositionFeed(Feed):
    """A position or an altitude, on any origin."""

    def _measure(self, span_s: float, age_s: float, last_age_s: float) -> None:
        moved, last_rate = self._value - self._used, self.rate
        if span_s > abs(age_s) / 2 + 1e-3:  # a shorter span would magnify the noise
            self.rate = moved / span_s
        self.travel, self.slack_m = moved + self.rate * age_s - last_rate * last_age_s, 0.0
