"""How the filter's assessment of a fix travels inside that fix's own NavSatFix.

Being one message, the two cannot be parted or reordered, and the predictor needs no state. The
verdict is the high byte of `status.service`. The correction takes the place of the covariance's
cross terms, and only ever under `STATUS_NO_FIX`, where no consumer may use them.
"""

from math import isnan, nan
from struct import Struct
from typing import Any, Final

from steam_cleaner.core.fix import STATUS_NO_FIX, Fix
from steam_cleaner.core.repair import Assessment, Correction
from steam_cleaner.core.verdict import Verdict
from steam_cleaner.messages.navsatfix import write_fix

_VERDICT_SHIFT: Final = 8
_SERVICE_MASK: Final = 0xFF
_HAS_CORRECTION: Final = 0x80
"""Set in `position_covariance_type`, so that a driver's cross terms are never taken for one."""

_CROSS_TERMS: Final = [1, 2, 3, 5, 6, 7]
_EAST_NORTH, _NORTH_EAST = 1, 3
_AS_CORRECTION, _AS_CROSS_TERMS = Struct("<2d8f"), Struct("<6d")


def write(message: Any, fix: Fix, assessment: Assessment) -> bool:
    """Add to `message`, which holds `fix`, its assessment. Return whether that changed it."""
    verdict, status = assessment.verdict, message.status
    service = status.service & _SERVICE_MASK | verdict.to_byte() << _VERDICT_SHIFT
    changed: bool = service != status.service
    if changed:
        status.service = service
    if assessment.fix is not fix:
        write_fix(message, assessment.fix)
        changed = True
    if verdict.flagged and not verdict.monitor_only:
        status.status = STATUS_NO_FIX
        message.position_covariance_type &= ~_HAS_CORRECTION
        if assessment.correction:
            _write_correction(message, assessment.correction)
        changed = True
    return changed


def read(message: Any, fix: Fix) -> Assessment | None:
    """Return what `write` added, as far as a repair needs it. None if the fix has no verdict."""
    byte = message.status.service >> _VERDICT_SHIFT
    verdict = Verdict.from_byte(byte)
    if not byte or (verdict.flagged and not verdict.monitor_only and fix.status != STATUS_NO_FIX):
        return None  # No filter writes the second. They are a driver's own bits.
    correction = _read_correction(message) if _has_correction(message) else None
    if correction and isnan(correction.lat):
        correction = correction._replace(lon=nan)
    return Assessment(fix, verdict, 0.0, correction, 0.0)


def clear(message: Any) -> bool:
    """Make `message` an ordinary NavSatFix again. Return whether that changed it."""
    if message.status.service <= _SERVICE_MASK:
        return False
    if _has_correction(message):
        correction, covariance = _read_correction(message), message.position_covariance
        covariance[_CROSS_TERMS] = 0.0
        if isnan(correction.lat):
            covariance[_EAST_NORTH] = covariance[_NORTH_EAST] = correction.lon
        message.position_covariance_type &= ~_HAS_CORRECTION
    message.status.service &= _SERVICE_MASK
    return True


def _has_correction(message: Any) -> bool:
    verdict = Verdict.from_byte(message.status.service >> _VERDICT_SHIFT)
    acted_on = verdict.flagged and not verdict.monitor_only
    marked = message.position_covariance_type & _HAS_CORRECTION
    return bool(acted_on and marked and message.status.status == STATUS_NO_FIX)


def _write_correction(message: Any, correction: Correction) -> None:
    covariance = message.position_covariance
    if isnan(correction.lat):
        # A repair of altitude alone keeps the east-north term, and has no longitude to send.
        correction = correction._replace(lon=covariance[_EAST_NORTH])
    covariance[_CROSS_TERMS] = _AS_CROSS_TERMS.unpack(_AS_CORRECTION.pack(*correction))
    message.position_covariance_type |= _HAS_CORRECTION


def _read_correction(message: Any) -> Correction:
    cross_terms = message.position_covariance[_CROSS_TERMS]
    return Correction(*_AS_CORRECTION.unpack(_AS_CROSS_TERMS.pack(*cross_terms)))
