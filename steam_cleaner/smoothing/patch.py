"""An estimate of the receiver's error over one fault."""

from typing import NamedTuple

from steam_cleaner.core.verdict import Finding
from steam_cleaner.smoothing.arrays import Floats, Points


class Patch(NamedTuple):
    finding: Finding
    rows: slice
    error: Points
    variance_m2: Floats
    """Of that error, per axis."""
    chance: Floats
    """That each fix is inside the fault, given that there is one."""
