"""What goes into hindsight on one channel, and what comes out."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from steam_cleaner.core.verdict import Finding
from steam_cleaner.smoothing.arrays import Flags, Floats, Points, Rows, power
from steam_cleaner.smoothing.patch import Patch
from steam_cleaner.smoothing.reckoning import Travel

Findings = NDArray[np.uint8]

_UNFORESEEN = 0.1  # of a run-off's largest error: its shape may be none that was tried


class Series(NamedTuple):
    """One channel of a leg: the horizontal position, or the altitude."""

    time_s: Floats
    track: Points
    usable: Flags
    live: Findings
    floor_m: float
    """Sound receivers make smaller jumps."""
    grid_m: float
    """The step to which the coordinates are rounded, or 0."""
    aids: list[Travel]


class Revision(NamedTuple):
    """What hindsight makes of each fix. One that was not usable has a position and no finding."""

    finding: Findings
    position: Points
    variance_m2: Floats
    """Of a repair, per axis, given that the finding is right."""
    doubt_m2: Floats
    """Allows for the finding being wrong."""
    jump_m: Floats
    """The size of a jump that is never undone."""
    blind_s: Floats
    """The time to the nearest fix that says where the vehicle was. Infinite beyond the ends."""

    @staticmethod
    def unchanged(track: Points) -> "Revision":
        return Revision(np.zeros(len(track), np.uint8), track.copy(), *np.zeros((4, len(track))))

    def apply(self, patch: Patch, rows: Rows, chance: float = 1.0) -> None:
        """Move the fixes that are more likely wrong than not, and doubt those that may be.

        The patch counts among the `rows`, and `chance` is that of its fault.
        """
        at, moved = rows[patch.rows], patch.chance > 0.5
        self.finding[at[moved]] = patch.finding
        self.position[at] -= patch.error * moved
        self.variance_m2[at] += patch.variance_m2 * moved
        self.doubt_m2[at] += (1 - chance * patch.chance * moved).clip(0) * power(patch.error)
        self.doubt_m2[at] += patch.variance_m2 * ~moved * (patch.chance > 0)
        if patch.finding is Finding.RUN_OFF:
            self.doubt_m2[at] += _UNFORESEEN**2 * power(patch.error).max() * moved
