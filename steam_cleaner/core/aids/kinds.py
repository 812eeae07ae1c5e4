"""What is assumed of each aid before anything has been learned about it."""

from typing import NamedTuple


class Kind(NamedTuple):
    """One aid on one channel."""

    name: str
    wander_m: float
    """How far it typically parts from a sound receiver in a second."""
    floor_m: float
    """Sound flights show disagreements up to this, however quiet they have been before."""
    stray_m: float
    """A sound receiver can slide this far from it in some seconds, and stay there."""
    log_odds: float
    """That a disagreement is the position's fault, before asking which of the two changed."""
    is_vertical: bool = False
    independent: bool = False
    """Whether it owes nothing to GNSS. The receiver's velocity can go wrong with its position."""
    any_heading: bool = False
    scale_error: float = 0.005
    """The share of the distance flown by which it may be off, for all its calibration."""

    @property
    def largest_error(self) -> float:
        """How many times larger an error may be than the aid's recent sum of it."""
        return 3.0 if self.independent else 10.0


VELOCITY = Kind("velocity", 0.3, 1.5, 6.5, 3.5)
CLIMB = Kind("velocity", 0.4, 3.0, 10.0, 3.5, is_vertical=True)
# Gusts and prop wash are commoner than faults of the altitude alone, and air that is 15 K warmer
# than standard makes every climb read 5% short.
BAROMETER = Kind(
    "barometer", 0.7, 4.0, 12.0, -1.0, is_vertical=True, independent=True, scale_error=0.05
)
ODOMETRY = Kind("odometry", 0.3, 1.2, 6.5, 4.0, independent=True, any_heading=True)
ODOMETRY_HEIGHT = Kind("odometry", 0.4, 3.0, 10.0, 1.0, True, independent=True, scale_error=0.05)
