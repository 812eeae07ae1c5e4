"""What the filter and the predictor share: one fix in, one fix out, whatever goes wrong."""

import traceback
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from time import monotonic, time, time_ns
from typing import Any, ClassVar, NamedTuple

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import NavSatFix

from steam_cleaner.core.cleaner import Cleaner
from steam_cleaner.core.errors import InputError
from steam_cleaner.core.fix import STATUS_UNKNOWN, Fix
from steam_cleaner.core.parameters import Parameters
from steam_cleaner.messages import Status, read_fix
from steam_cleaner.nodes import heartbeat, topics
from steam_cleaner.nodes.base import BaseNode
from steam_cleaner.nodes.heartbeat import Heartbeat


class Handled(NamedTuple):
    """What a stage did with one message."""

    changed: bool = False
    outcome: str = "passed"
    event: Status | None = None


class Stage(BaseNode):
    """Passes each fix from `source` through `handle_fix` to `sink`.

    Fixes are taken serialized, so an unchanged one goes on as the very bytes that came in.
    """

    source: ClassVar[str]
    sink: ClassVar[str]
    latency_from: ClassVar[str]
    """The DDS timestamp at which this stage's share of the chain's latency begins."""

    def __init__(self, name: str, **options: Any) -> None:
        super().__init__(name, **options)
        self._refuse_feedback()
        self.cleaner = Cleaner(Parameters(**self.values))
        self._kind = name
        self._started = time()
        self._sim_time = self.get_parameter("use_sim_time").value

        self._tally = Heartbeat()
        self._beat_at = self._fix_at = monotonic()
        self._clock_at_beat = self._now()
        self._notices_at_beat: Counter[str] = Counter()
        self._last_outcome = ""
        self._repair_began = self._received = 0.0

        self._output = topics.advertise(self, NavSatFix, self.sink)
        self._events = topics.advertise(self, DiagnosticArray, topics.EVENTS)
        self._heartbeats = topics.advertise(self, DiagnosticArray, topics.HEARTBEAT)
        self._input = topics.subscribe(
            self,
            NavSatFix,
            self.source,
            self._on_fix,
            best_effort=self.source == topics.FIX,
            raw=True,
        )
        self.every(heartbeat.PERIOD_S, self._beat)
        settings = ", ".join(f"{key}={v}" for key, v in self.values.items() if key != "model")
        self.get_logger().info(
            f"{self._input.topic_name} -> {self._output.topic_name}; {settings}; "
            f"model: {self.cleaner.model.name}"
        )

    def handle_fix(self, message: Any, fix: Fix) -> Handled:
        """Clean `fix`, and change `message`, which it was read from, to suit."""
        raise NotImplementedError

    def apply_parameters(self) -> None:
        self.cleaner.parameters = Parameters(**self.values)

    def _refuse_feedback(self) -> None:
        source = self.resolve_topic_name(self.source)
        if source in map(self.resolve_topic_name, (self.sink, topics.CLEAN)):
            raise InputError(f"{source} is both an input and an output; remap one of them")

    def _now(self) -> float:
        """Seconds on the node's clock, or on the wall clock until `/clock` has been heard."""
        return float(self._sim_time and self.get_clock().now().nanoseconds / 1e9) or time()

    def _on_fix(self, data: bytes, timestamps: dict[str, int] | None = None) -> None:
        # Not every executor and middleware supplies the timestamps.
        began_ns = (timestamps and timestamps[self.latency_from]) or time_ns()
        self._received = self._now()
        try:
            message = deserialize_message(data, NavSatFix)
            fix = read_fix(message, self._received)
            changed, outcome, event = self.handle_fix(message, fix)
            output = serialize_message(message) if changed else data
        except Exception:
            self._let_through(data)
            return
        self._output.publish(output)
        latency = max(time_ns() - began_ns, 0) / 1e9

        if event:
            self._events.publish(topics.to_array([event], message.header.stamp, fix.frame_id))
        tally = self._tally
        tally.frame_ids[fix.frame_id] += 1
        tally.unknown_status += fix.status == STATUS_UNKNOWN
        tally.latency_total += latency
        tally.latency_max = max(tally.latency_max, latency)
        self._count(outcome)

    def _let_through(self, data: bytes) -> None:
        """After a failure in our own code, send the fix on as received, and start afresh."""
        self._tally.failures += 1
        self._tally.failure = traceback.format_exc()
        with suppress(Exception):  # The failure may have been in reading it.
            message = deserialize_message(data, NavSatFix)
            message.status.service &= topics.SERVICE_MASK
            data = serialize_message(message)
        self._output.publish(data)
        self._count("passed")
        self.cleaner.reset()

    def _count(self, outcome: str) -> None:
        self._tally.outcomes[outcome] += 1
        if outcome == "passed" or not self._last_outcome:
            self._repair_began = self._received
        self._last_outcome = outcome
        self._fix_at = monotonic()

    def _beat(self) -> None:
        now, clock = monotonic(), self._now()
        beat = replace(
            self._tally,
            node=self._kind,
            started=self._started,
            model=self.cleaner.model.name,
            parameters=self.values,
            input_topic=self._input.topic_name,
            publishers=self.count_publishers(self._input.topic_name),
            subscribers=self._output.get_subscription_count(),
            clock_paused=clock == self._clock_at_beat,
            silence=now - self._fix_at,
            last_outcome=self._last_outcome,
            repair_age=max(self._received - self._repair_began, 0.0),
            period=now - self._beat_at,
            notices=self.cleaner.notices - self._notices_at_beat,
        )
        self._heartbeats.publish(
            topics.to_array([beat.to_status()], self.get_clock().now().to_msg(), "")
        )
        self._tally, self._beat_at, self._clock_at_beat = Heartbeat(), now, clock
        self._notices_at_beat = self.cleaner.notices.copy()
        self._sim_time = self.get_parameter("use_sim_time").value

        # Logging is slow, so it is done here and not on a fix's path.
        if beat.failures:
            self.complain("failure", f"A fix went on uncleaned. {beat.failure}", error=True)
        for notice in beat.notices.keys() & heartbeat.NOTICES.keys():
            self.complain(notice, heartbeat.NOTICES[notice])
