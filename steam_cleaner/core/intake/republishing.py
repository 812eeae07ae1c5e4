"""Tells a fix that a driver has merely sent again from a new measurement of the same position."""

_RECENT = 48  # fresh fixes that the habit is judged by
_HABIT = 2  # of those were sent again: freezes do not come so often
_HOLD_PERIODS = 2.5  # a fix may be held over one that the receiver skipped
_LONGEST_HOLD_S = 2.5
_EARLY_PERIODS = 0.6  # no measurement follows the last so soon, however the stamps jitter


class Republishing:
    """Many drivers send the latest fix on a timer of their own, with a fresh stamp each time.

    Such a repeat says nothing of motion. It is a measurement only once a fresh fix is overdue.
    """

    def __init__(self) -> None:
        self._held = self._fresh_fixes = 0  # a bit for each recent fresh fix that was sent again
        self._overdue = False
        self._held_s = self._fresh_interval_s = 0.0

    @property
    def habitual(self) -> bool:
        """Whether this driver sends fixes again. That is presumed until it has shown otherwise."""
        return self._held.bit_count() >= min(_HABIT, self._fresh_fixes // 2)

    def note_fresh(self, interval_s: float) -> None:
        self._fresh_interval_s, self._held_s = self._held_s + interval_s, 0.0
        self._held = (self._held << 1) % (1 << _RECENT)
        self._fresh_fixes += 1
        self._overdue = False

    def is_new(self, interval_s: float, period_s: float) -> bool:
        """Whether a repeat, `interval_s` after the last measurement, is itself one."""
        if not self.habitual:
            due_s = _EARLY_PERIODS * period_s
        elif self._overdue:
            due_s = period_s * (1 + _EARLY_PERIODS) / 2
        else:
            due_s = min(_HOLD_PERIODS * max(period_s, self._fresh_interval_s), _LONGEST_HOLD_S)
        is_new = abs(interval_s) > due_s
        if not self._overdue:
            self._held |= 1
        elif is_new:  # so long a hold is a freeze or a standstill, and no sign of the habit
            self._held &= ~1
        self._overdue |= is_new
        self._held_s += interval_s * is_new
        return is_new
