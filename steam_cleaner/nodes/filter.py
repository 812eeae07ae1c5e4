"""The filter node, which runs the detector and marks the fixes that it does not believe."""

from typing import Any

from steam_cleaner.core.fix import STATUS_NO_FIX, Fix
from steam_cleaner.messages import flag_event
from steam_cleaner.nodes import heartbeat, topics
from steam_cleaner.nodes.stage import Handled, Stage


class FilterNode(Stage):
    source = topics.FIX
    sink = topics.FLAGGED
    # The driver may be on another computer, whose clock cannot be compared with ours.
    latency_from = "received_timestamp"

    def __init__(self, **options: Any) -> None:
        super().__init__(heartbeat.FILTER, **options)

    def handle_fix(self, message: Any, fix: Fix) -> Handled:
        result = self.cleaner.update(fix)
        verdict, status = result.verdict, message.status
        service = status.service & topics.SERVICE_MASK | verdict.to_byte() << topics.VERDICT_SHIFT
        changed = service != status.service
        if changed:
            status.service = service
        if not verdict.flagged:
            return Handled(changed)
        if not verdict.monitor_only:
            status.status = STATUS_NO_FIX
        return Handled(True, f"rejected {verdict.reason}", flag_event(result))
