"""The predictor node, which applies to each flagged fix the correction that came with it."""

from typing import Any

from steam_cleaner.core.fix import Fix
from steam_cleaner.core.repair import resolve
from steam_cleaner.messages import flagged, repair_event, write_fix
from steam_cleaner.nodes import heartbeat, topics
from steam_cleaner.nodes.stages.inlet import Arrival
from steam_cleaner.nodes.stages.stage import Handled, Stage, outcome_of
from steam_cleaner.nodes.stages.standby import Standby


class PredictorNode(Stage):
    source = topics.FLAGGED
    sink = topics.CLEAN

    def __init__(self, **options: Any) -> None:
        super().__init__(heartbeat.PREDICTOR, **options)
        self._standby = Standby(self.cleaner)

    def handle_fix(self, message: Any, fix: Fix) -> Handled:
        assessment = flagged.read(message, fix)
        changed = flagged.clear(message)
        if assessment is None:
            result = self._standby.bridge(fix)
            if result is None:
                return Handled(changed)
        else:
            self._standby.stand_down()
            if assessment.verdict.monitor_only:
                return Handled(changed)
            result = resolve(assessment, self.cleaner.parameters.bridge_dropouts)
        if result.fix is not fix:
            write_fix(message, result.fix)
        # In a chain, the filter reports the fixes that it believes.
        event = repair_event(result) if assessment is None or result.verdict.flagged else None
        return Handled(changed or result.fix is not fix, outcome_of(result), (event,))

    def latency_began_ns(self, arrival: Arrival) -> int:
        return arrival.sent_ns
