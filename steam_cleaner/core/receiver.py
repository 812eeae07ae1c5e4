"""One receiver's stages, in the order that a fix goes through them."""

from collections import Counter

from steam_cleaner.core.aids.monitor import AidMonitor
from steam_cleaner.core.assessor import Assessor
from steam_cleaner.core.decision import PLAIN
from steam_cleaner.core.detection.channels import Channels
from steam_cleaner.core.detection.detector import Opinion
from steam_cleaner.core.fix import Fix
from steam_cleaner.core.intake.intake import Intake
from steam_cleaner.core.intake.measurement import Measurement
from steam_cleaner.core.model import Model
from steam_cleaner.core.parameters import Parameters
from steam_cleaner.core.repair import Assessment
from steam_cleaner.core.tracking.track import Track

_FRAME_RADIUS_M = 20_000.0  # beyond it, the plane is moved to the vehicle


class Receiver:
    """All that is kept about one receiver. Each stage owns its own state."""

    def __init__(self, model: Model, notices: Counter[str]) -> None:
        self._model = model
        self.intake = Intake(notices)
        self.aids = AidMonitor()
        self.measurement: Measurement | None = None
        """The latest."""
        self._start_tracks()

    def assess(
        self, fix: Fix, parameters: Parameters, opinion: Opinion | None
    ) -> Assessment | None:
        """Return the assessment of a fix, or None if it is simply good.

        With no `opinion`, every valid fix is believed.
        """
        measurement = self.intake.take(fix, self.horizontal.history, parameters)
        if measurement is None:
            return self._assessor.again(fix)
        self.measurement = measurement
        if measurement.late:
            return self._assessor.late(measurement)
        if measurement.afresh:
            self._start_tracks()
            self.aids.restart()

        horizontal, vertical, altitude = self.horizontal, self.vertical, measurement.altitude
        level = horizontal.observe(measurement, measurement.position, not measurement.defect)
        height = vertical.observe(measurement, complex(altitude), altitude == altitude)
        own = self._channels.decide(level, height, parameters, opinion)
        decision = self.aids.review(measurement, own, parameters)
        assessment = self._assessor.assess(level, height, decision, self.intake.frame)

        if decision is PLAIN:
            horizontal.accept(level)
            if altitude == altitude:
                vertical.accept(height)
        else:
            horizontal.settle(level, own.horizontal, decision.horizontal)
            if altitude == altitude or decision.vertical.finding.flagged:
                vertical.settle(height, own.vertical, decision.vertical)
        if abs(level.position) > _FRAME_RADIUS_M:
            self._recentre(level.position)
        return assessment

    def _start_tracks(self) -> None:
        self.horizontal = Track(self._model, is_altitude=False)
        self.vertical = Track(self._model, is_altitude=True)
        self._channels = Channels(self.horizontal, self.vertical, self.intake)
        self._assessor = Assessor(self.horizontal, self.vertical)

    def _recentre(self, position: complex) -> None:
        track = self.horizontal
        if not (track.episode or track.tentative) and track.history.link == position:
            turn = self.intake.recentre()
            track.rebase(turn)
            self.aids.rebase(position, turn)
