"""Tells when a chain is connected from end to end, so that the first fixes are not lost."""

from collections.abc import Iterable
from posixpath import join
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray

from steam_cleaner.nodes import topics
from steam_cleaner.nodes.heartbeat import Heartbeat


class Readiness:
    """Listens, through `node`, until each stage says that it has a publisher and a subscriber."""

    def __init__(self, node: Any, stages: Iterable[str], namespace: str = "") -> None:
        self._node = node
        self._awaited = set(stages)
        self._subscription = node.create_subscription(
            DiagnosticArray, join(namespace, topics.HEARTBEAT), self._on_heartbeat, 10
        )

    @property
    def ready(self) -> bool:
        return not self._awaited

    def close(self) -> None:
        self._node.destroy_subscription(self._subscription)

    def _on_heartbeat(self, array: Any) -> None:
        for beat in map(Heartbeat.from_status, topics.from_array(array)):
            if beat.publishers and beat.subscribers:
                self._awaited.discard(beat.node)
