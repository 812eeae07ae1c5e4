"""The fix that goes out for a verdict: passed, repaired or rejected, with an honest covariance."""

from cmath import phase
from math import hypot, inf, nan, sqrt

from steam_cleaner.core.fix import STATUS_FIX, STATUS_NO_FIX, Fix, Result
from steam_cleaner.core.parameters import Parameters
from steam_cleaner.core.stream import Stream
from steam_cleaner.core.track import Estimate, Track
from steam_cleaner.core.verdict import FIRST_FLAGGED, REANCHORINGS, Finding, Verdict

WIDENING_S = 4.0
"""How long the covariance stays widened after a re-anchoring."""
CORRELATION_S = 2.0
"""About how long a filter downstream remembers. It takes that many repairs as independent."""
UNSTATED_ACCURACY_M = 1.0
"""Stands in for the receiver's own accuracy in a covariance that we write, if it states none."""

_SIGMA_MARGIN = 1.3  # errors have heavier tails than the normal that a sigma implies
_SMALLEST_SIGMA_M = 0.02


class Widening:
    """Extra uncertainty after a re-anchoring, so that a filter downstream is led and not yanked."""

    def __init__(self) -> None:
        self.jump_m = 0.0
        self._started_s = 0.0

    def start(self, jump_m: float, wall_s: float) -> None:
        self.jump_m, self._started_s = jump_m, wall_s

    def apply(self, sigma_m: float, wall_s: float) -> float:
        """Widen a stated sigma by the jump at first, and then by ever less."""
        left = 1 - (wall_s - self._started_s) / WIDENING_S
        if not 0 < left <= 1:  # or the clock has started afresh
            self.jump_m = 0.0
        if not self.jump_m:
            return sigma_m
        base_m = sigma_m if sigma_m > 0 else UNSTATED_ACCURACY_M
        return hypot(base_m, self.jump_m * left * left)


class Predictor:
    """Turns the verdicts on one stream into results."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._horizontal, self._vertical = Widening(), Widening()
        self.widening = False
        """Whether good fixes currently get a wider covariance."""

    def resolve(self, fix: Fix, verdict: Verdict, score: float, parameters: Parameters) -> Result:
        """Return the result for the fix that the stream has observed, but not yet settled."""
        stream = self._stream
        if stream.late or stream.duplicate:
            return (
                rejected(fix, verdict, score) if verdict.flagged else Result(fix, verdict=verdict)
            )
        if verdict.flagged:
            result = self._repair(fix, verdict, score, parameters)
        else:
            result = Result(fix, "passed", verdict.reason, verdict=verdict, score=score)
        if result.action == "rejected" or not (self.widening or verdict.reanchored):
            return result
        return self._widen(result)

    def _repair(self, fix: Fix, verdict: Verdict, score: float, parameters: Parameters) -> Result:
        stream = self._stream
        horizontal, vertical = stream.horizontal, stream.vertical
        lat, lon, alt, eph, epv = fix.lat, fix.lon, fix.alt, fix.eph, fix.epv
        sigma_m = sigma_alt_m = angle_diff = moved_m = 0.0
        if verdict.horizontal >= FIRST_FLAGGED:
            if not horizontal.can_repair(verdict.horizontal, parameters):
                return rejected(fix, verdict, score)
            torn = verdict.horizontal is Finding.TORN
            estimate = horizontal.estimate(verdict.horizontal, stream.fresh_axis() if torn else 0j)
            lat, lon = stream.frame.unproject(estimate.position)
            sigma_m, eph = self._uncertainty(horizontal, estimate)
            angle_diff = phase(horizontal.step_to(estimate) / horizontal.history.heading)
            moved_m = 0.0 if stream.defect else abs(estimate.position - horizontal.raw)
        if verdict.vertical >= FIRST_FLAGGED:
            if vertical.can_repair(verdict.vertical, parameters):
                estimate = vertical.estimate(verdict.vertical)
                alt = estimate.position.real
                sigma_alt_m, epv = self._uncertainty(vertical, estimate)
                moved_m = hypot(moved_m, alt - fix.alt if stream.has_altitude else 0.0)
            elif stream.has_altitude and not sigma_m:
                return rejected(fix, verdict, score)
            elif not stream.has_altitude:
                alt = nan
        eph, epv = _complete(eph, epv)
        repaired = Fix(fix.time, lat, lon, alt, STATUS_FIX, eph, epv, fix.frame_id, fix.received)
        return Result(
            repaired,
            "repaired",
            verdict.reason,
            sigma_m,
            sigma_alt_m,
            verdict,
            score,
            angle_diff,
            moved_m,
            "repaired",
        )

    def _uncertainty(self, track: Track, estimate: Estimate) -> tuple[float, float]:
        """Return the repair's own sigma, and the one to publish.

        A run of repairs shares one error. A filter that averages n of them would think it had
        cut that error's variance n times, so the published variance is n times as large.
        """
        clock = track.clock
        sigma_m = _SIGMA_MARGIN * estimate.sigma_m + _SMALLEST_SIGMA_M
        run_s = min(clock.wall_s - track.believed_wall_s, CORRELATION_S)
        repairs = max(1.0, run_s / clock.period_s) if track.episode else 1.0
        stated_m, anchor_m = self._stream.accuracies(track)
        receiver_m = anchor_m or (0.0 if self._stream.defect else stated_m) or UNSTATED_ACCURACY_M
        return sigma_m, sqrt(receiver_m**2 + repairs * sigma_m**2)

    def _widen(self, result: Result) -> Result:
        stream, verdict, fix = self._stream, result.verdict, result.fix
        wall_s, moved_m = stream.clock.wall_s, result.moved
        for finding, track, widening in (
            (verdict.horizontal, stream.horizontal, self._horizontal),
            (verdict.vertical, stream.vertical, self._vertical),
        ):
            if finding in REANCHORINGS and track.history.ready:
                widening.start(abs(track.raw - track.expected), wall_s)
                moved_m = hypot(moved_m, widening.jump_m)
        eph, epv = self._horizontal.apply(fix.eph, wall_s), self._vertical.apply(fix.epv, wall_s)
        self.widening = bool(self._horizontal.jump_m or self._vertical.jump_m)
        if not self.widening:
            return result
        eph, epv = _complete(eph, epv)
        return result._replace(fix=fix._replace(eph=eph, epv=epv), moved=moved_m)


def _complete(eph: float, epv: float) -> tuple[float, float]:
    """A covariance that we write is positive on every axis, since 0 reads as total trust."""
    return (
        eph if 0 < eph < inf else UNSTATED_ACCURACY_M,
        epv if 0 < epv < inf else UNSTATED_ACCURACY_M,
    )


def rejected(fix: Fix, verdict: Verdict, score: float) -> Result:
    out = fix if fix.status == STATUS_NO_FIX else fix._replace(status=STATUS_NO_FIX)
    return Result(out, "rejected", verdict.reason, 0.0, 0.0, verdict, score, proposed="rejected")
