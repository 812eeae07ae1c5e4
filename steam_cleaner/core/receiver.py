"""One receiver's stages, in order: intake, tracks, detectors, aids and covariance."""

from collections import Counter
from math import hypot, isnan, nan

from steam_cleaner.core.aids.monitor import AidMonitor
from steam_cleaner.core.covariance import Covariance, repair_sigma_m, usable
from steam_cleaner.core.decision import BELIEVED, PLAIN, Decision, Ruling
from steam_cleaner.core.detection.detector import Detector, Opinion
from steam_cleaner.core.detection.limits import too_far_for_a_late_fix
from steam_cleaner.core.fix import Fix
from steam_cleaner.core.intake.intake import Intake
from steam_cleaner.core.intake.measurement import Measurement
from steam_cleaner.core.model import Model
from steam_cleaner.core.parameters import Parameters
from steam_cleaner.core.repair import Assessment, Correction
from steam_cleaner.core.tracking.episode import State
from steam_cleaner.core.tracking.observation import Observation
from steam_cleaner.core.tracking.track import Track
from steam_cleaner.core.verdict import Finding, Verdict

_FRAME_RADIUS_M = 20_000.0  # beyond it, the plane is moved to the vehicle


class Receiver:
    """All that is kept about one receiver. Each stage owns its own state."""

    def __init__(self, model: Model, notices: Counter[str]) -> None:
        self._model = model
        self.intake = Intake(notices)
        self.aids = AidMonitor()
        self.measurement: Measurement | None = None
        """The latest."""
        self._last: Assessment | None = None
        self._start_tracks()

    def _start_tracks(self) -> None:
        horizontal = self.horizontal = Track(self._model, is_altitude=False)
        vertical = self.vertical = Track(self._model, is_altitude=True)
        self._detectors = (
            Detector(horizontal, vertical, self.intake),
            Detector(vertical, horizontal, self.intake),
        )
        self._covariances = Covariance(horizontal), Covariance(vertical)
        self._widening = False

    def assess(
        self, fix: Fix, parameters: Parameters, opinion: Opinion | None
    ) -> Assessment | None:
        """Return the assessment of a fix, or None if it is simply good.

        With no `opinion`, every valid fix is believed.
        """
        measurement = self.intake.take(fix, self.horizontal.history, parameters)
        if measurement is None:
            return self._last and _again(self._last, fix)
        self.measurement = measurement
        if measurement.late:
            self._last = self._assess_late(measurement)
            return self._last
        if measurement.afresh:
            self._start_tracks()
            self.aids.restart()
        horizontal, vertical, altitude = self.horizontal, self.vertical, measurement.altitude
        level = horizontal.observe(measurement, measurement.position, not measurement.defect)
        height = vertical.observe(measurement, complex(altitude), altitude == altitude)

        no_altitude = fix.alt != fix.alt and not vertical.history.ready
        limited = parameters.max_speed or parameters.max_climb
        if level.plain and (height.plain or no_altitude) and not limited:
            own = PLAIN
        else:
            own = self._decide(level, height, parameters, opinion)
        decision = self.aids.review(measurement, own, parameters)

        if decision is PLAIN and not self._widening:
            self._last = None
            horizontal.accept(level)
            if not no_altitude:
                vertical.accept(height)
        else:
            self._last = self._describe(level, height, decision)
            _settle(horizontal, level, own.horizontal, decision.horizontal)
            if altitude == altitude or decision.vertical.finding.flagged:
                _settle(vertical, height, own.vertical, decision.vertical)
        if (
            abs(level.position) > _FRAME_RADIUS_M
            and horizontal.linked_s == horizontal.believed_s == measurement.stamp_s
        ):
            turn = self.intake.recentre()
            horizontal.rebase(turn)
            self.aids.rebase(level.position, turn)
        return self._last

    def _decide(
        self,
        level: Observation,
        height: Observation,
        parameters: Parameters,
        opinion: Opinion | None,
    ) -> Decision:
        across, up = self._detectors
        measurement = level.measurement
        if measurement.defect:
            horizontal = across.flag(level, measurement.defect, parameters)
            return Decision(horizontal, up.flag(height, Finding.INVALID, parameters))
        horizontal = across.judge(level, height, parameters, opinion) if opinion else BELIEVED
        if isnan(measurement.altitude):
            vertical = up.flag(height, Finding.INVALID, parameters)
            absurd = not isnan(measurement.fix.alt)
            return Decision(horizontal, vertical if vertical.estimate or absurd else BELIEVED)
        if horizontal.finding is Finding.FROZEN and self.intake.coordinates.digits().alt_stale:
            return Decision(horizontal, up.flag(height, Finding.FROZEN, parameters))
        vertical = up.judge(height, level, parameters, opinion) if opinion else BELIEVED
        return Decision(horizontal, vertical)

    def _describe(self, level: Observation, height: Observation, decision: Decision) -> Assessment:
        """Put a decision in the receiver's own terms, before the tracks are settled by it."""
        measurement, (horizontal, vertical) = level.measurement, decision
        eph, epv = (
            covariance.accuracy_m(measurement, ruling)
            for covariance, ruling in zip(self._covariances, decision, strict=True)
        )
        self._widening = any(covariance.fading_m for covariance in self._covariances)
        verdict = _verdict(horizontal.finding, vertical.finding)
        score = max(horizontal.score, vertical.score)
        jump_m = hypot(
            _jump_m(self.horizontal, level, horizontal), _jump_m(self.vertical, height, vertical)
        )
        if not verdict.flagged:
            return Assessment(_widened(measurement.fix, eph, epv), verdict, score, None, jump_m)

        lat = lon = nan
        heading, step = 1 + 0j, 0j
        if horizontal.estimate:
            history, frame = self.horizontal.history, self.intake.frame
            last = self.horizontal.outlook(level).last if history.ready else level.position
            lat, lon = frame.unproject(last)
            east = frame.east_at(lat, lon)
            heading, step = history.heading / east, (horizontal.estimate.position - last) / east
        elif horizontal.finding.flagged or not (vertical.estimate or isnan(measurement.altitude)):
            return Assessment(measurement.fix, verdict, score)
        alt = vertical.estimate.position.real if vertical.estimate else measurement.altitude
        sigmas = repair_sigma_m(horizontal.estimate), repair_sigma_m(vertical.estimate)
        correction = Correction.by_step(lat, lon, heading, step, alt, *sigmas, eph, epv)
        return Assessment(measurement.fix, verdict, score, correction, jump_m)

    def _assess_late(self, measurement: Measurement) -> Assessment | None:
        finding = measurement.defect
        if not finding and too_far_for_a_late_fix(self.horizontal, measurement):
            finding = Finding.LATE
        if finding or isnan(measurement.altitude) != isnan(measurement.fix.alt):
            return Assessment(
                measurement.fix, Verdict(finding or Finding.GOOD, Finding.INVALID), 1.0
            )
        return None


def _settle(track: Track, seen: Observation, own: Ruling, final: Ruling) -> None:
    finding = final.finding
    if finding is Finding.DEGRADED:  # it goes out as it came, so the track is to follow it
        finding = own.finding
        if finding is Finding.DEGRADED and track.state is State.FROZEN:
            finding = Finding.FROZEN
        elif finding.flagged:
            finding = (
                Finding.REANCHORED if finding is Finding.OFFSET else Finding.REANCHORED_BY_JUMP
            )
    track.settle(seen, finding, final.estimate if final.estimate is not own.estimate else None)


def _verdict(horizontal: Finding, vertical: Finding) -> Verdict:
    """Only the horizontal finding has room for `DEGRADED`, so that speaks for the whole fix."""
    if vertical is not Finding.DEGRADED:
        return Verdict(horizontal, vertical)
    return Verdict(horizontal if horizontal.flagged else Finding.DEGRADED, Finding.GOOD)


def _jump_m(track: Track, seen: Observation, ruling: Ruling) -> float:
    if not ruling.finding.reanchors:
        return 0.0
    return abs(track.outlook(seen).innovation) if track.history.ready else ruling.doubt_m


def _widened(fix: Fix, eph: float, epv: float) -> Fix:
    if isnan(eph) and isnan(epv):
        return fix
    eph, epv = fix.eph if isnan(eph) else eph, fix.epv if isnan(epv) else epv
    return fix._replace(eph=usable(eph), epv=usable(epv))


def _again(last: Assessment, fix: Fix) -> Assessment:
    """Give a fix that was sent again the assessment of its original, but report no jump twice."""
    verdict = last.verdict
    if verdict.flagged:
        return last._replace(fix=fix, jump_m=0.0)
    wider = [
        then if then > 0 and not then <= now else nan
        for then, now in zip(last.fix[5:7], fix[5:7], strict=True)
    ]
    degraded = verdict.horizontal is Finding.DEGRADED
    return Assessment(
        _widened(fix, *wider), Verdict(Finding.DEGRADED if degraded else Finding.GOOD)
    )
