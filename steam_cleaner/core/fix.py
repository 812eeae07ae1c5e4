"""What goes into the cleaner and what comes out."""

from collections.abc import Sequence
from math import inf, nan, sqrt
from typing import Final, Literal, NamedTuple

from steam_cleaner.core.verdict import ALL_GOOD, Verdict

STATUS_UNKNOWN: Final = -2
STATUS_NO_FIX: Final = -1
STATUS_FIX: Final = 0

Action = Literal["passed", "repaired", "rejected"]


class Fix(NamedTuple):
    """One GNSS fix: the parts of `sensor_msgs/NavSatFix` that cleaning needs."""

    time: float
    """The stamp, in seconds on any clock."""
    lat: float
    lon: float
    alt: float = nan
    """Metres, on any datum."""
    status: int = STATUS_FIX
    """As in `NavSatStatus`."""
    eph: float = nan
    """Stated accuracy: one standard deviation per horizontal axis, in metres. NaN if unknown."""
    epv: float = nan
    """The same for altitude."""
    frame_id: str = ""
    """Fixes with different frames are taken to come from different receivers."""
    received: float = nan
    """When the fix arrived or was recorded, in seconds. Used only where stamps are unusable."""
    interference: str = ""
    """`jamming` or `spoofing`, if the receiver itself reports it."""


class Result(NamedTuple):
    """The cleaner's answer to one fix."""

    fix: Fix
    """The fix to use. If nothing changed, it is the very object that went in."""
    action: Action = "passed"
    reason: str = ""
    """Why the fix was flagged, or `reanchored` or `degraded`. Empty for an ordinary good fix."""
    sigma: float = 0.0
    """The repair's own uncertainty per horizontal axis, in metres. 0 if the receiver's is kept."""
    sigma_alt: float = 0.0
    verdict: Verdict = ALL_GOOD
    score: float = 0.0
    """The detector's belief that the fix is bad, from 0 to 1."""
    angle_diff: float = 0.0
    """The predicted turn from the last good heading, in radians, positive to the left."""
    moved: float = 0.0
    """Metres from the raw fix to its repair, or the size of the jump at a re-anchoring."""
    proposed: Action = "passed"
    """The action with `monitor_only` off."""


def stamp_to_seconds(sec: int, nanosec: int) -> float:
    """Convert a ROS stamp with one rounding, so that nodes and log readers agree exactly."""
    return (sec * 1_000_000_000 + nanosec) / 1_000_000_000


def stated_accuracy(covariance: Sequence[float]) -> tuple[float, float]:
    """Return `(eph, epv)` from a row-major 3 by 3 covariance, with NaN for what is unknown.

    The covariance type is not consulted, because drivers send zeros and -1 as `KNOWN`.
    """
    east, north, up = covariance[0], covariance[4], covariance[8]
    if not (0 < east < inf and 0 < north < inf):
        return nan, nan
    return sqrt(max(east, north)), sqrt(up) if 0 < up < inf else nan
