"""The accuracy that goes out on one channel."""

from math import hypot, inf, isnan, nan, sqrt

from steam_cleaner.core.decision import Estimate, Ruling
from steam_cleaner.core.fix import Fix
from steam_cleaner.core.intake.measurement import Measurement
from steam_cleaner.core.intake.validity import stated_sigma_m
from steam_cleaner.core.tracking.track import Track

WIDENING_S = 4.0
"""How long the covariance stays widened after a re-anchoring."""
UNSTATED_ACCURACY_M = 1.0
"""Stands in for the receiver's own accuracy in a covariance that we write, if it states none."""

_CORRELATION_S = 2.0  # about how long a filter downstream remembers
_SIGMA_MARGIN = 1.3  # errors have heavier tails than the normal that a sigma implies
_SMALLEST_SIGMA_M = 0.02


def usable(accuracy_m: float) -> float:
    """A covariance that we write is positive on every axis, since 0 reads as total trust."""
    return accuracy_m if 0 < accuracy_m < inf else UNSTATED_ACCURACY_M


def widened(fix: Fix, eph: float, epv: float) -> Fix:
    """Give a fix these accuracies. Where one is NaN, the fix's own stands."""
    if isnan(eph) and isnan(epv):
        return fix
    eph, epv = fix.eph if isnan(eph) else eph, fix.epv if isnan(epv) else epv
    return fix._replace(eph=usable(eph), epv=usable(epv))


def repair_sigma_m(estimate: Estimate | None) -> float:
    return _SIGMA_MARGIN * estimate.sigma_m + _SMALLEST_SIGMA_M if estimate else 0.0


class Covariance:
    """Widens the receiver's accuracy by a repair's uncertainty, and by our doubt of the ruling."""

    def __init__(self, track: Track) -> None:
        self._track = track
        self.fading_m = 0.0
        """The doubt at the last re-anchoring. It fades, to lead a filter across gently."""
        self._reanchored_s = 0.0

    def accuracy_m(self, measurement: Measurement, ruling: Ruling) -> float:
        """Return the sigma to publish, or NaN if the receiver's own stands."""
        track, stamp_s, doubt_m = self._track, measurement.stamp_s, ruling.doubt_m
        left = max(1 - (stamp_s - self._reanchored_s) / WIDENING_S, 0.0)
        if ruling.finding.reanchors and doubt_m > self.fading_m * left * left:
            self.fading_m, self._reanchored_s, doubt_m, left = doubt_m, stamp_s, 0.0, 1.0
        self.fading_m *= left > 0
        doubt_m = hypot(doubt_m, self.fading_m * left * left)
        fix = measurement.fix
        if ruling.estimate is None:
            own_m = fix.epv if track.is_altitude else fix.eph
            return hypot(usable(own_m), doubt_m) if doubt_m else nan

        # A run of repairs shares one error. A filter that averages n of them would think it had
        # cut that error's variance n times, so the published variance is n times as large.
        run_s = min(stamp_s - track.believed_s, _CORRELATION_S)
        repairs = max(1.0, run_s / measurement.period_s) if track.episode else 1.0
        own_m = stated_sigma_m(
            (track.anchor.measurement if track.anchor else measurement).fix, track.is_altitude
        )
        if not (own_m or measurement.defect):
            own_m = stated_sigma_m(fix, track.is_altitude)
        return hypot(usable(own_m), sqrt(repairs) * repair_sigma_m(ruling.estimate), doubt_m)
