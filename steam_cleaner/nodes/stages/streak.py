"""Times an unbroken run of fixes."""

from steam_cleaner.core.fix import Fix

_LONGEST_STEP_S = 5.0
"""Stamps further apart than this have jumped, or span a gap. Receipt time is right for both."""


class Streak:
    """How long fixes have been of some kind: by their stamps, so that a fast replay agrees."""

    def __init__(self) -> None:
        self.age_s = 0.0
        self._last: Fix | None = None

    def add(self, fix: Fix, continues: bool) -> None:
        last, self._last = self._last, fix
        if not continues or last is None:
            self.age_s = 0.0
        elif 0 < (step := fix.time - last.time) < _LONGEST_STEP_S:
            self.age_s += step
        else:
            self.age_s += max(fix.received - last.received, 0.0)
