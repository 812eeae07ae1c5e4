"""Stops a filter that has been started on the topics of one that is already running."""

from contextlib import suppress
from time import monotonic
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray

from steam_cleaner.core.errors import InputError
from steam_cleaner.nodes import topics
from steam_cleaner.nodes.heartbeat import FILTER, Heartbeat

_WATCH_S = 10.0
"""Ample for discovery. A filter that has run longer has a vehicle to serve, and never yields."""


class RivalWatch:
    """Goes by heartbeats, because a filter that was killed stays in the ROS graph for a while."""

    def __init__(self, node: Any, started: float) -> None:
        self._node, self._started, self._opened_at = node, started, monotonic()
        self._output_topic = node.resolve_topic_name(topics.FLAGGED)
        self._subscription = topics.subscribe(
            node, DiagnosticArray, topics.HEARTBEAT, self._on_heartbeat
        )

    def close_when_settled(self) -> None:
        if self._subscription and monotonic() - self._opened_at > _WATCH_S:
            self._node.destroy_subscription(self._subscription)
            self._subscription = None

    def _on_heartbeat(self, array: Any) -> None:
        beats = []
        with suppress(KeyError, TypeError, ValueError):  # The diagnostics node reports these.
            beats = [Heartbeat.from_status(status) for status in topics.from_array(array)]
        for beat in beats:
            is_rival = beat.node == FILTER and beat.output_topic == self._output_topic
            if is_rival and beat.started < self._started:
                raise InputError(
                    f"another filter already publishes {beat.input_topic} on {beat.output_topic}, "
                    "and two would mix their fixes: give this chain its own namespace"
                )
