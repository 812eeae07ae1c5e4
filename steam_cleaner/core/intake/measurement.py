"""A new fix, in local metres and seconds."""

from typing import NamedTuple

from steam_cleaner.core.fix import Fix
from steam_cleaner.core.verdict import Finding


class Measurement(NamedTuple):
    fix: Fix
    time_s: float
    """Time as the vehicle's motion sees it, with jitter, bursts and leaps taken out."""
    stamp_s: float
    """Time as the stamps see it, but never going back. Limits are measured in it."""
    elapsed_s: float
    """Since the last measurement. 0 for the second half of a torn fix."""
    period_s: float
    jitter: float
    """How far stamps typically fall from the receiver's tick, in periods."""
    position: complex
    """East + j north. With a `defect`, it is that of the last valid fix."""
    altitude: float
    """NaN if there is none, or if it is absurd."""
    defect: Finding | None = None
    """What makes the fix unusable, whatever the track says."""
    repeats: int = 0
    """How many measurements in a row, up to this one, have left the position exactly as it was."""
    stale: bool = False
    """Whether a coordinate has repeated exactly, though the vehicle's motion should change it."""
    late: bool = False
    """Whether it is stamped before the fix ahead of it. Such a fix leaves the track alone."""
    afresh: bool = False
    """Whether earlier measurements were on another timeline, and must be forgotten."""
