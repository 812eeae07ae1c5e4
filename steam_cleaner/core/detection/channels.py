"""Joins the rulings on the horizontal position and on the altitude."""

from math import isnan

from steam_cleaner.core.decision import BELIEVED, PLAIN, Decision
from steam_cleaner.core.detection.detector import Detector, Opinion
from steam_cleaner.core.intake.intake import Intake
from steam_cleaner.core.parameters import Parameters
from steam_cleaner.core.tracking.observation import Observation
from steam_cleaner.core.tracking.track import Track
from steam_cleaner.core.verdict import Finding


class Channels:
    """Each channel has its own detector, so a fault in altitude leaves the position alone."""

    def __init__(self, horizontal: Track, vertical: Track, intake: Intake) -> None:
        self._across = Detector(horizontal, vertical, intake)
        self._up = Detector(vertical, horizontal, intake)
        self._heights, self._intake = vertical.history, intake

    def decide(
        self,
        level: Observation,
        height: Observation,
        parameters: Parameters,
        opinion: Opinion | None,
    ) -> Decision:
        measurement, across, up = level.measurement, self._across, self._up
        if level.plain and not (parameters.max_speed or parameters.max_climb):
            if height.plain or (isnan(measurement.fix.alt) and not self._heights.ready):
                return PLAIN
        elif measurement.defect:
            horizontal = across.flag(level, measurement.defect, parameters)
            return Decision(horizontal, up.flag(height, Finding.INVALID, parameters))
        horizontal = across.judge(level, height, parameters, opinion) if opinion else BELIEVED
        if isnan(measurement.altitude):
            vertical = up.flag(height, Finding.INVALID, parameters)
            if not vertical.estimate and isnan(measurement.fix.alt):  # an absurd one is removed
                vertical = BELIEVED
        elif horizontal.finding is Finding.FROZEN and self._intake.coordinates.digits().alt_stale:
            vertical = up.flag(height, Finding.FROZEN, parameters)
        else:
            vertical = up.judge(height, level, parameters, opinion) if opinion else BELIEVED
        undisputed = opinion and horizontal is vertical is BELIEVED
        return PLAIN if undisputed else Decision(horizontal, vertical)
