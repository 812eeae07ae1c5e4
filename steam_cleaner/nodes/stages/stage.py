"""What the filter and the predictor share: one fix in, one fix out, whatever goes wrong."""

import traceback
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import fields, replace
from time import monotonic, time, time_ns
from typing import Any, ClassVar, NamedTuple

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.serialization import serialize_message
from sensor_msgs.msg import NavSatFix

from steam_cleaner.core.cleaner import Cleaner
from steam_cleaner.core.errors import InputError
from steam_cleaner.core.fix import STATUS_UNKNOWN, Fix, Result
from steam_cleaner.core.parameters import Parameters
from steam_cleaner.core.verdict import Finding
from steam_cleaner.messages import Status, flagged, read_fix
from steam_cleaner.messages.receivers import NAVSATFIX
from steam_cleaner.nodes import heartbeat, topics
from steam_cleaner.nodes.base import BaseNode
from steam_cleaner.nodes.heartbeat import Heartbeat
from steam_cleaner.nodes.stages.inlet import Arrival, Inlet
from steam_cleaner.nodes.stages.streak import Streak


class Handled(NamedTuple):
    """What a stage did with one message."""

    changed: bool = False
    outcome: str = heartbeat.PASSED
    events: tuple[Status | None, ...] = ()


class Stage(BaseNode):
    """Passes each fix from `source` through `handle_fix` to `sink`.

    Fixes are taken serialized, so an unchanged NavSatFix goes on as the very bytes that came in.
    """

    source: ClassVar[str]
    source_types: ClassVar[Collection[str]] = (NAVSATFIX,)
    sink: ClassVar[str]

    def __init__(self, name: str, **options: Any) -> None:
        super().__init__(name, **options)
        self._refuse_feedback()
        self.cleaner = Cleaner(self._cleaner_parameters())
        self.started = time()
        self._sim_time = self.get_parameter("use_sim_time").value

        self.tally = Heartbeat()
        self._beat_at = self._fix_at = monotonic()
        self._clock_at_beat = self.now()
        self._notices_at_beat: Counter[str] = Counter()
        self._last_outcome = ""
        self._repairs = Streak()

        self._output = topics.advertise(self, NavSatFix, self.sink)
        self._events = topics.advertise(self, DiagnosticArray, topics.EVENTS)
        self._heartbeats = topics.advertise(self, DiagnosticArray, topics.HEARTBEAT)
        self.inlet = Inlet(
            self,
            self.source,
            self.source_types,
            self._on_fix,
            best_effort=self.source == topics.FIX,
        )
        self.inlet.follow_publisher()
        if not (self.inlet.subscription or self.inlet.problem):
            self.inlet.open(NAVSATFIX)
        self.every(heartbeat.PERIOD_S, self._beat)
        settings = ", ".join(f"{key}={v}" for key, v in self.values.items() if key != "model")
        self.get_logger().info(
            f"{self.inlet.topic_name} -> {self._output.topic_name}; {settings}; "
            f"model: {self.cleaner.model.name}"
        )

    def read(self, message: Any) -> tuple[Any, Fix] | None:
        """Return a NavSatFix and its fix for a message from `source`, or None to drop it."""
        return message, read_fix(message, self.now())

    def handle_fix(self, message: Any, fix: Fix) -> Handled:
        """Clean `fix`, and change `message`, which holds it, to suit."""
        raise NotImplementedError

    def latency_began_ns(self, arrival: Arrival) -> int:
        """When this stage's share of the chain's latency began."""
        raise NotImplementedError

    def complete(self, beat: Heartbeat) -> Heartbeat:
        """Add what only this kind of stage knows."""
        return beat

    def apply_parameters(self) -> None:
        self.cleaner.parameters = self._cleaner_parameters()

    def now(self) -> float:
        """Seconds on the node's clock, or on the wall clock until `/clock` has been heard."""
        return float(self._sim_time and self.get_clock().now().nanoseconds / 1e9) or time()

    def _cleaner_parameters(self) -> Parameters:
        names = {item.name for item in fields(Parameters)}
        return Parameters(**{name: self.values[name] for name in names & self.values.keys()})

    def _refuse_feedback(self) -> None:
        source = self.resolve_topic_name(self.source)
        if source in map(self.resolve_topic_name, (self.sink, topics.CLEAN)):
            raise InputError(f"{source} is both an input and an output; remap one of them")

    def _on_fix(self, arrival: Arrival) -> None:
        tally = self.tally
        tally.lost += arrival.lost_before
        try:
            original = self.inlet.decode(arrival.data)
            if (taken := self.read(original)) is None:
                return
            message, fix = taken
            changed, outcome, events = self.handle_fix(message, fix)
            as_it_came = message is original and not changed
            output = arrival.data if as_it_came else serialize_message(message)
        except Exception:
            self._let_through(arrival.data)
            return
        self._output.publish(output)
        latency = max(time_ns() - self.latency_began_ns(arrival), 0) / 1e9

        for event in filter(None, events):
            self._events.publish(topics.to_array([event], message.header.stamp, fix.frame_id))
        tally.frame_ids[fix.frame_id] += 1
        tally.unknown_status += fix.status == STATUS_UNKNOWN
        tally.latency_total += latency
        tally.latency_max = max(tally.latency_max, latency)
        self._repairs.add(fix, not outcome.startswith(heartbeat.PASSED))
        self._count(outcome)

    def _let_through(self, data: bytes) -> None:
        """After a failure in our own code, send the fix on with no verdict, and start afresh."""
        self.tally.failures += 1
        self.tally.failure = traceback.format_exc()
        self.cleaner.reset()
        with suppress(Exception):  # The failure may have been in reading it.
            if taken := self.read(self.inlet.decode(data)):
                flagged.clear(taken[0])
                self._output.publish(taken[0])
                self._count(heartbeat.PASSED)

    def _count(self, outcome: str) -> None:
        self.tally.outcomes[outcome] += 1
        self._last_outcome = outcome
        self._fix_at = monotonic()

    def _beat(self) -> None:
        now, clock = monotonic(), self.now()
        publishers = self.count_publishers(self.inlet.topic_name)
        beat = replace(
            self.complete(self.tally),
            node=self.kind,
            started=self.started,
            model=self.cleaner.model.name,
            parameters=self.values,
            input_topic=self.inlet.topic_name,
            input_type=self.inlet.type_name,
            input_problem=self.inlet.problem,
            output_topic=self._output.topic_name,
            publishers=publishers,
            subscribers=self._output.get_subscription_count(),
            clock_paused=clock == self._clock_at_beat,
            silence=now - self._fix_at,
            last_outcome=self._last_outcome,
            repair_age=self._repairs.age_s,
            period=now - self._beat_at,
            notices=self.cleaner.notices - self._notices_at_beat,
            # Each publisher numbers its own messages, so a gap means nothing among several.
            lost=self.tally.lost if publishers <= 1 else 0,
        )
        self._heartbeats.publish(
            topics.to_array([beat.to_status()], self.get_clock().now().to_msg(), "")
        )
        self.tally, self._beat_at, self._clock_at_beat = Heartbeat(), now, clock
        self._notices_at_beat = self.cleaner.notices.copy()
        self._sim_time = self.get_parameter("use_sim_time").value

        # Logging is slow, so it is done here and not on a fix's path.
        if beat.failures:
            self.complain("failure", f"A fix could not be cleaned. {beat.failure}", error=True)
        if beat.input_problem:
            self.complain("input", beat.input_problem, error=True)
        for notice in beat.notices.keys() & heartbeat.NOTICES.keys():
            self.complain(notice, heartbeat.NOTICES[notice])


def outcome_of(result: Result) -> str:
    """Name what was done with a fix, or would have been, as `Heartbeat.outcomes` counts it."""
    if result.proposed == heartbeat.PASSED:
        degraded = result.verdict.horizontal is Finding.DEGRADED
        return heartbeat.DEGRADED if degraded else heartbeat.PASSED
    return f"{result.proposed} {result.verdict.reason}"
