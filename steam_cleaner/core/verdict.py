"""What the detector concludes about a fix, and how that fits in one byte."""

from enum import IntEnum
from typing import NamedTuple


class Finding(IntEnum):
    """The state of the horizontal position, or of the altitude, which uses only the first eight.

    Each finding answers two questions: is the position believed, and is the receiver's step to
    it real motion? The predictor needs both, since a wrong position can still move correctly.
    """

    GOOD = 0
    """Believed, and reached by real motion."""
    RETURNED = 1
    """Believed, and reached by a jump, such as the one that ends a fault."""
    REANCHORED = 2
    """Believed although the repairs led elsewhere, and reached by real motion."""
    REANCHORED_BY_JUMP = 3
    """Believed although the repairs led elsewhere, and reached by a jump."""
    JUMP = 4
    """Wrong, and so is the step to it."""
    OFFSET = 5
    """Wrong, but moving with the vehicle."""
    FROZEN = 6
    """A repeat of the last position from a vehicle that has moved on."""
    INVALID = 7
    """Not a position: NaN, out of range, or 0,0."""
    TORN = 8
    """One of latitude and longitude is fresh and the other is stale."""
    NO_FIX = 9
    """The receiver itself says that it has no fix."""
    LATE = 10
    """Stamped before the fix ahead of it, and too far from the track to be an old good one."""
    RUN_OFF = 11
    """It has left a trusted aid."""
    DEGRADED = 12
    """Passed as it came, but in doubt. Its covariance says how much."""
    TOO_POOR = 13
    """Its status or stated accuracy is outside the user's limits."""

    def __init__(self, code: int) -> None:
        self.flagged = code > 3 and code != 12
        """Whether the receiver's position is kept from the output."""
        self.reanchors = code in (2, 3)


BY_MOTION = (Finding.GOOD, Finding.REANCHORED, Finding.DEGRADED)
"""Believed, and so is the step to it."""
DISPUTES = (Finding.JUMP, Finding.OFFSET, Finding.TORN, Finding.RUN_OFF)
"""A fresh, valid fix that is not believed."""
DEFECTS = (Finding.INVALID, Finding.NO_FIX, Finding.LATE, Finding.TOO_POOR)
"""Unusable, wherever the track is."""

_HORIZONTAL_MASK = 0x0F
_VERTICAL_SHIFT, _VERTICAL_MASK = 4, 0x07
_MONITOR_BIT = 0x80


class Verdict(NamedTuple):
    """The findings on both channels of a fix."""

    horizontal: Finding = Finding.GOOD
    vertical: Finding = Finding.GOOD
    monitor_only: bool = False

    @staticmethod
    def of(horizontal: Finding, vertical: Finding) -> "Verdict":
        """Join two findings. Only the horizontal has room for `DEGRADED`, so it speaks for both."""
        if vertical is not Finding.DEGRADED:
            return Verdict(horizontal, vertical)
        return Verdict(horizontal if horizontal.flagged else Finding.DEGRADED, Finding.GOOD)

    @property
    def flagged(self) -> bool:
        return self.horizontal.flagged or self.vertical.flagged

    @property
    def reanchored(self) -> bool:
        return self.horizontal.reanchors or self.vertical.reanchors

    @property
    def reason(self) -> str:
        """Why the fix is notable, in a word or two. Empty for an ordinary good fix."""
        if self.horizontal.flagged:
            return self.horizontal.name.lower()
        if self.vertical is Finding.INVALID:
            return "altitude_missing"
        if self.vertical.flagged:
            return f"altitude_{self.vertical.name.lower()}"
        if self.horizontal is Finding.DEGRADED:
            return "degraded"
        return "reanchored" if self.reanchored else ""

    def to_byte(self) -> int:
        """Pack into a byte, which is 0 for an ordinary good fix."""
        return self.horizontal | self.vertical << _VERTICAL_SHIFT | _MONITOR_BIT * self.monitor_only

    @staticmethod
    def from_byte(byte: int) -> "Verdict":
        """Unpack any byte. A horizontal code that is not assigned reads as `INVALID`."""
        return _BY_BYTE[byte]


def _unpack(byte: int) -> Verdict:
    code = byte & _HORIZONTAL_MASK
    horizontal = Finding(code) if code <= max(Finding) else Finding.INVALID
    vertical = Finding(byte >> _VERTICAL_SHIFT & _VERTICAL_MASK)
    return Verdict(horizontal, vertical, bool(byte & _MONITOR_BIT))


_BY_BYTE = tuple(map(_unpack, range(256)))

ALL_GOOD = Verdict.from_byte(0)
