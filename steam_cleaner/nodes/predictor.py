"""The predictor node, which replaces the fixes that the filter flagged."""

from dataclasses import replace
from typing import Any

from steam_cleaner.core.fix import STATUS_NO_FIX, Fix
from steam_cleaner.core.verdict import ALL_GOOD, Finding, Verdict
from steam_cleaner.messages import repair_event, write_fix
from steam_cleaner.nodes import heartbeat, topics
from steam_cleaner.nodes.stage import Handled, Stage


class PredictorNode(Stage):
    source = topics.FLAGGED
    sink = topics.CLEAN
    latency_from = "source_timestamp"

    def __init__(self, **options: Any) -> None:
        super().__init__(heartbeat.PREDICTOR, **options)

    def handle_fix(self, message: Any, fix: Fix) -> Handled:
        byte = message.status.service >> topics.VERDICT_SHIFT
        verdict = Verdict.from_byte(byte)
        if verdict.flagged and not verdict.monitor_only and fix.status != STATUS_NO_FIX:
            verdict = ALL_GOOD  # No filter writes this. They are a driver's own bits.
        masked = verdict.flagged and verdict.horizontal is not Finding.NO_FIX
        self.cleaner.parameters = replace(
            self.cleaner.parameters, monitor_only=verdict.monitor_only
        )
        result = self.cleaner.update(fix._replace(status=0) if masked else fix)
        if byte:
            message.status.service &= topics.SERVICE_MASK
        if result.fix is not fix:
            write_fix(message, result.fix)
        outcome = "passed" if result.proposed == "passed" else f"{result.proposed} {result.reason}"
        return Handled(bool(byte) or result.fix is not fix, outcome, repair_event(result))
