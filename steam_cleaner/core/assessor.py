"""Puts a decision in the receiver's own terms: a verdict, an accuracy, and a correction."""

from math import hypot, isnan, nan

from steam_cleaner.core.covariance import Covariance, repair_sigma_m, widened
from steam_cleaner.core.decision import PLAIN, Decision, Ruling
from steam_cleaner.core.detection.limits import too_far_for_a_late_fix
from steam_cleaner.core.fix import Fix
from steam_cleaner.core.geodesy import Frame
from steam_cleaner.core.intake.measurement import Measurement
from steam_cleaner.core.repair import Assessment, Correction
from steam_cleaner.core.tracking.observation import Observation
from steam_cleaner.core.tracking.track import Track
from steam_cleaner.core.verdict import Finding, Verdict


class Assessor:
    """Each method returns None for a fix that is simply good."""

    def __init__(self, horizontal: Track, vertical: Track) -> None:
        self._horizontal, self._vertical = horizontal, vertical
        self._across, self._up = Covariance(horizontal), Covariance(vertical)
        self._last: Assessment | None = None
        self._accuracy = nan, nan

    def assess(
        self, level: Observation, height: Observation, decision: Decision, frame: Frame
    ) -> Assessment | None:
        """Assess a measurement, before the tracks are settled by the decision on it."""
        if decision is PLAIN and not (self._across.fading_m or self._up.fading_m):
            self._last = None
            return None
        measurement, (horizontal, vertical) = level.measurement, decision
        self._accuracy = (
            self._across.accuracy_m(measurement, horizontal),
            self._up.accuracy_m(measurement, vertical),
        )
        verdict = Verdict.of(horizontal.finding, vertical.finding)
        score = max(horizontal.score, vertical.score)
        jump_m = hypot(
            _jump_m(self._horizontal, level, horizontal), _jump_m(self._vertical, height, vertical)
        )
        if verdict.flagged:
            correction = self._correction(level, decision, frame)
            self._last = Assessment(measurement.fix, verdict, score, correction, jump_m)
        else:
            self._last = Assessment(
                widened(measurement.fix, *self._accuracy), verdict, score, None, jump_m
            )
        return self._last

    def again(self, fix: Fix) -> Assessment | None:
        """Give a fix that was sent again its original's assessment, but report no jump twice."""
        last = self._last
        if last is None or last.verdict.flagged:
            return last and last._replace(fix=fix, jump_m=0.0)
        degraded = last.verdict.horizontal is Finding.DEGRADED
        return Assessment(
            widened(fix, *self._accuracy), Verdict(Finding.DEGRADED if degraded else Finding.GOOD)
        )

    def late(self, measurement: Measurement) -> Assessment | None:
        """A fix from the past cannot be repaired, so it is passed or rejected."""
        fix, finding = measurement.fix, measurement.defect
        if not finding and too_far_for_a_late_fix(self._horizontal, measurement):
            finding = Finding.LATE
        self._last = None
        if finding or isnan(measurement.altitude) != isnan(fix.alt):
            self._last = Assessment(fix, Verdict(finding or Finding.GOOD, Finding.INVALID), 1.0)
        return self._last

    def _correction(
        self, level: Observation, decision: Decision, frame: Frame
    ) -> Correction | None:
        (horizontal, vertical), altitude = decision, level.measurement.altitude
        lat = lon = nan
        heading, step = 1 + 0j, 0j
        if horizontal.estimate:
            history = self._horizontal.history
            last = self._horizontal.outlook(level).last if history.ready else level.position
            lat, lon = frame.unproject(last)
            east = frame.east_at(lat, lon)
            heading, step = history.heading / east, (horizontal.estimate.position - last) / east
        elif horizontal.finding.flagged or not (vertical.estimate or isnan(altitude)):
            return None
        alt = vertical.estimate.position.real if vertical.estimate else altitude
        sigmas = repair_sigma_m(horizontal.estimate), repair_sigma_m(vertical.estimate)
        return Correction.by_step(lat, lon, heading, step, alt, *sigmas, *self._accuracy)


def _jump_m(track: Track, seen: Observation, ruling: Ruling) -> float:
    if not ruling.finding.reanchors:
        return 0.0
    return abs(track.outlook(seen).innovation) if track.history.ready else ruling.doubt_m
