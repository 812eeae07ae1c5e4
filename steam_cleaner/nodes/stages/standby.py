"""Lets the predictor run alone, without keeping a second track when it has a filter."""

from collections import deque
from math import nan

from steam_cleaner.core.cleaner import Cleaner
from steam_cleaner.core.fix import Fix, Result
from steam_cleaner.core.intake.validity import HIGHEST_ALTITUDE_M, defect_of

_NOWHERE = Fix(nan, nan, nan)
_HISTORY = 500
"""Ten seconds at 50 Hz."""


class Standby:
    """Holds the latest fixes, and starts a track from them when one shows that no filter is there.

    A good fix looks the same with a filter and without. A filter never passes a defective one.
    """

    def __init__(self, cleaner: Cleaner) -> None:
        self._cleaner = cleaner
        self._held: deque[Fix] = deque(maxlen=_HISTORY)
        self._alone = False

    def bridge(self, fix: Fix) -> Result | None:
        """Take a fix that has no verdict. Return None if it just passes."""
        if not self._alone:
            if not self._is_defective(fix):
                self._held.append(fix)
                return None
            self._alone = True
            while self._held:
                self._cleaner.bridge(self._held.popleft())
        return self._cleaner.bridge(fix)

    def stand_down(self) -> None:
        """Call on hearing a verdict."""
        self._held.clear()
        if self._alone:
            self._alone = False
            self._cleaner.reset()

    def _is_defective(self, fix: Fix) -> bool:
        previous = self._held[-1] if self._held else _NOWHERE
        lost_altitude = (
            abs(previous.alt) < HIGHEST_ALTITUDE_M and not abs(fix.alt) < HIGHEST_ALTITUDE_M
        )
        return lost_altitude or defect_of(fix, previous, self._cleaner.parameters) is not None
