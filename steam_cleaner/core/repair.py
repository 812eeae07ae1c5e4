"""The predictor's half of the work, which keeps no state: it applies a correction to a fix."""

from array import array
from cmath import phase, rect
from math import hypot, isnan
from typing import NamedTuple

from steam_cleaner.core.covariance import usable
from steam_cleaner.core.fix import STATUS_FIX, STATUS_NO_FIX, Fix, Result
from steam_cleaner.core.geodesy import Frame
from steam_cleaner.core.verdict import ALL_GOOD, DEFECTS, Finding, Verdict


class Correction(NamedTuple):
    """All that is needed to repair one fix.

    The fields after `lon` are single precision, so that they cross the chain exactly.
    """

    lat: float
    """Of the last good position. NaN if only the altitude is repaired."""
    lon: float
    heading: float
    """The last good heading, in radians to the left of east."""
    angle_diff: float
    """The predicted turn from it, in radians to the left."""
    distance: float
    """Metres along the new heading."""
    alt: float
    """Used if the altitude is flagged. NaN if none can be given."""
    sigma: float
    sigma_alt: float
    eph: float
    """The accuracy to publish. NaN where the fix's own stands."""
    epv: float

    @staticmethod
    def by_step(
        lat: float, lon: float, heading: complex, step: complex, *rest: float
    ) -> "Correction":
        """Express a step in metres, east + j north, as a turn from a heading and a distance."""
        motion = phase(heading), phase(step / heading), abs(step)
        return Correction(lat, lon, *array("f", (*motion, *rest)))


class Assessment(NamedTuple):
    """The filter's half of the work on one fix."""

    fix: Fix
    """The fix as it came, or a copy with a wider covariance."""
    verdict: Verdict = ALL_GOOD
    score: float = 0.0
    correction: Correction | None = None
    """None unless the fix is flagged and can be repaired."""
    jump_m: float = 0.0
    """The size of a re-anchoring."""


def resolve(assessment: Assessment, bridge_dropouts: bool) -> Result:
    """Return the result for a fix. A flagged one may have `STATUS_NO_FIX` in place of its own."""
    fix, verdict, score, correction, jump_m = assessment
    if not verdict.flagged:
        return Result(fix, "passed", verdict.reason, 0.0, 0.0, verdict, score, 0.0, jump_m)
    if correction is None or (verdict.horizontal is Finding.NO_FIX and not bridge_dropouts):
        out = fix if fix.status == STATUS_NO_FIX else fix._replace(status=STATUS_NO_FIX)
        result = Result(
            out, "rejected", verdict.reason, 0.0, 0.0, verdict, score, proposed="rejected"
        )
    else:
        result = _repaired(assessment, correction)
    if not verdict.monitor_only:
        return result
    if fix.status == STATUS_NO_FIX:
        return result._replace(fix=fix, action="rejected", sigma=0.0, sigma_alt=0.0)
    return result._replace(fix=fix, action="passed", sigma=0.0, sigma_alt=0.0)


def _repaired(assessment: Assessment, correction: Correction) -> Result:
    fix, verdict, score, _, moved_m = assessment
    lat, lon, alt = fix.lat, fix.lon, fix.alt
    if not isnan(correction.lat):
        frame = Frame(correction.lat, correction.lon)
        step = rect(correction.distance, correction.heading + correction.angle_diff)
        if verdict.horizontal not in DEFECTS:
            moved_m = hypot(moved_m, abs(frame.project(lat, lon) - step))
        lat, lon = frame.unproject(step)
    if verdict.vertical.flagged:
        if verdict.vertical is not Finding.INVALID:
            moved_m = hypot(moved_m, correction.alt - alt)
        alt = correction.alt
    eph = usable(fix.eph if isnan(correction.eph) else correction.eph)
    epv = usable(fix.epv if isnan(correction.epv) else correction.epv)
    return Result(
        Fix(fix.time, lat, lon, alt, STATUS_FIX, eph, epv, *fix[7:]),
        "repaired",
        verdict.reason,
        correction.sigma,
        correction.sigma_alt,
        verdict,
        score,
        correction.angle_diff,
        moved_m,
        "repaired",
    )
