"""A measurement as one track sees it."""

from typing import NamedTuple

from steam_cleaner.core.intake.measurement import Measurement


class Observation(NamedTuple):
    measurement: Measurement
    position: complex
    """On this track's channel. An altitude lies on the real axis."""
    stale: bool
    floor_m: float
    """The smallest innovation that can be a fault."""
    test_ratio: float
    """How far the receiver's step is from a straight line. Under 1 is usual."""
    plain: bool
    """Whether it plainly follows on from a believed fix, so that no network need see it."""
