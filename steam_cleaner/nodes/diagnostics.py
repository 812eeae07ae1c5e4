"""The diagnostics node, which turns events and heartbeats into `/diagnostics`."""

from collections.abc import Callable
from functools import partial
from time import monotonic
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray

from steam_cleaner.messages import ERROR, WARN, Status
from steam_cleaner.nodes import topics
from steam_cleaner.nodes.base import BaseNode
from steam_cleaner.nodes.config.settings import DiagnosticsSettings
from steam_cleaner.nodes.health.ledger import Ledger
from steam_cleaner.nodes.health.report import DISCOVERY_S, Health
from steam_cleaner.nodes.heartbeat import Heartbeat

_PERIOD_S = 1.0


class DiagnosticsNode(BaseNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("diagnostics_node", **options)
        self.apply_parameters()
        self._ledger = Ledger(opened_at=monotonic())
        # Several vehicles share /diagnostics, so each name begins with the namespace.
        self._prefix = f"{self.get_namespace()}/".lstrip("/")
        self._output = topics.advertise(self, DiagnosticArray, topics.DIAGNOSTICS)
        for topic, record in [
            (topics.EVENTS, self._ledger.add_event),
            (topics.HEARTBEAT, self._add_heartbeat),
        ]:
            topics.subscribe(self, DiagnosticArray, topic, partial(self._on_array, topic, record))
        self.every(_PERIOD_S, self._publish)
        self.get_logger().info(f"Reporting on {self._output.topic_name}.")

    def apply_parameters(self) -> None:
        self._settings = DiagnosticsSettings(**self.values)

    def _add_heartbeat(self, status: Status, now: float) -> None:
        self._ledger.add_heartbeat(Heartbeat.from_status(status), now)

    def _on_array(self, topic: str, record: Callable[[Status, float], None], array: Any) -> None:
        for status in topics.from_array(array):
            try:
                record(status, monotonic())
            except (KeyError, TypeError, ValueError):
                self.complain(topic, f"Ignoring a message on {topic} that is not from this chain.")

    def _publish(self) -> None:
        now = monotonic()
        statuses = Health(self._ledger, self._settings, now).statuses()
        self._output.publish(
            topics.to_array(
                [s._replace(name=f"{self._prefix}steam_cleaner: {s.name}") for s in statuses],
                self.get_clock().now().to_msg(),
                self._settings.hardware_id or f"{self._prefix}gnss",
            )
        )
        if now - self._ledger.opened_at > DISCOVERY_S:
            for level, name, message, _ in statuses:
                if level in (WARN, ERROR):
                    self.complain(f"{name} {level}", message, error=level == ERROR)
