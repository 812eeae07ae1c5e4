"""What is wrong with a fix in itself, and what it says of its own accuracy."""

from steam_cleaner.core.fix import STATUS_UNKNOWN, Fix
from steam_cleaner.core.parameters import Parameters
from steam_cleaner.core.verdict import Finding

HIGHEST_ALTITUDE_M = 100_000.0

_USELESS_ACCURACY_M = 1e6  # drivers state such figures to say that they have none
_EPV_PER_EPH = 1.5  # typical of GNSS geometry
_NULL_ISLAND_DEG = 0.002  # 0,0 is a real place only for a vehicle that was just this near it


def has_no_fix(fix: Fix) -> bool:
    return fix.status < 0 and fix.status != STATUS_UNKNOWN


def defect_of(fix: Fix, previous: Fix, parameters: Parameters) -> Finding | None:
    """Return what makes `fix` unusable, if anything does. `previous` is the last valid one."""
    lat, lon, status = fix.lat, fix.lon, fix.status
    if status < 0 and status != STATUS_UNKNOWN:
        return Finding.NO_FIX
    if not (-90 <= lat <= 90 and -180 <= lon <= 180):
        return Finding.INVALID
    if lat == 0 == lon and not abs(previous.lat) + abs(previous.lon) < _NULL_ISLAND_DEG:
        return Finding.INVALID
    if 0 < parameters.max_eph < fix.eph or (
        parameters.min_status > 0 and status < parameters.min_status
    ):
        return Finding.TOO_POOR
    return None


def stated_sigma_m(fix: Fix, of_altitude: bool) -> float:
    """Return the accuracy that the receiver states on one channel, or 0 if it states none."""
    if of_altitude and 0 < fix.epv < _USELESS_ACCURACY_M:
        return fix.epv
    if 0 < fix.eph < _USELESS_ACCURACY_M:
        return fix.eph * _EPV_PER_EPH if of_altitude else fix.eph
    return 0.0
