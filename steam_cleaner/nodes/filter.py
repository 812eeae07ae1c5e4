"""The filter node, which keeps the track, judges each fix, and says how to repair a bad one."""

from collections.abc import Iterator
from dataclasses import replace
from math import isfinite
from typing import Any

from sensor_msgs.msg import NavSatFix

from steam_cleaner.core.aids.samples import Aid, Velocity
from steam_cleaner.core.fix import Fix
from steam_cleaner.core.repair import resolve
from steam_cleaner.core.verdict import ALL_GOOD
from steam_cleaner.messages import RECEIVER_ADAPTERS, flag_event, flagged, repair_event
from steam_cleaner.messages.navsatfix import fill_from_receiver
from steam_cleaner.messages.receivers import NAVSATFIX
from steam_cleaner.nodes import heartbeat, topics
from steam_cleaner.nodes.heartbeat import Heartbeat
from steam_cleaner.nodes.stages.aid_inlets import AidInlets
from steam_cleaner.nodes.stages.inlet import Arrival
from steam_cleaner.nodes.stages.rivals import RivalWatch
from steam_cleaner.nodes.stages.stage import Handled, Stage, outcome_of
from steam_cleaner.nodes.stages.streak import Streak

_FOLLOW_PERIOD_S = 0.1
"""How soon a new publisher of an aid, or of another type of fix, is subscribed to."""


class FilterNode(Stage):
    source = topics.FIX
    source_types = RECEIVER_ADAPTERS
    sink = topics.FLAGGED

    def __init__(self, **options: Any) -> None:
        super().__init__(heartbeat.FILTER, **options)
        self.apply_parameters()
        self._doubts = Streak()
        self._own_velocity: Velocity | None = None
        self._aids = AidInlets(self, self._on_aid)
        self._rivals = RivalWatch(self, self.started)
        self.every(_FOLLOW_PERIOD_S, self._follow_publishers)

    @property
    def subscriptions(self) -> Iterator[Any]:
        """With the fixes last, so that an executor first serves the aids that came with one."""
        fixes = self.inlet.subscription
        return iter(sorted(super().subscriptions, key=lambda item: item is fixes))

    def apply_parameters(self) -> None:
        super().apply_parameters()
        self._receiver = {name.strip() for name in self.values["receiver"].split(",")} - {""}

    def read(self, message: Any) -> tuple[Any, Fix] | None:
        reading = RECEIVER_ADAPTERS[self.inlet.type_name](message, self.now())
        fix = reading.fix
        if self._receiver and fix.frame_id not in self._receiver:
            self.tally.dropped_frame_ids[fix.frame_id] += 1
            return None
        if self.inlet.type_name == NAVSATFIX:
            return message, fix
        self._own_velocity = reading.velocity
        self.tally.satellites = reading.satellites
        fill_from_receiver(converted := NavSatFix(), message, fix)
        return converted, fix

    def handle_fix(self, message: Any, fix: Fix) -> Handled:
        if self._own_velocity:
            velocity, self._own_velocity = self._own_velocity, None
            self.cleaner.aid(velocity)
        assessment = self.cleaner.assess(fix)
        changed = flagged.write(message, fix, assessment)
        verdict = assessment.verdict
        if verdict == ALL_GOOD:
            self._doubts.add(fix, False)
            return Handled(changed)

        result = resolve(assessment, self.cleaner.parameters.bridge_dropouts)
        outcome = outcome_of(result)
        # A flagged fix amid degraded ones does not end the doubt.
        in_doubt = outcome == heartbeat.DEGRADED or (verdict.flagged and self._doubts.age_s > 0)
        self._doubts.add(fix, in_doubt)
        if outcome == heartbeat.DEGRADED:
            self.tally.interference = fix.interference
            self.tally.degraded_eph = assessment.fix.eph if isfinite(assessment.fix.eph) else None
        # The predictor reports what it does itself. Only we know the rest.
        event = repair_event(result) if verdict.monitor_only or not verdict.flagged else None
        return Handled(changed, outcome, (flag_event(result), event))

    def latency_began_ns(self, arrival: Arrival) -> int:
        # The driver may be on another computer, whose clock cannot be compared with ours.
        return arrival.received_ns

    def complete(self, beat: Heartbeat) -> Heartbeat:
        aids = self._aids.states(self.cleaner.aid_reports())
        if self.inlet.type_name not in ("", NAVSATFIX):
            aids["velocity"] = aids["velocity"]._replace(topic=self.inlet.topic_name)
        return replace(beat, aids=aids, degraded_age=self._doubts.age_s)

    def _on_aid(self, sample: Aid) -> None:
        # Every other type of input has its own velocity, and a topic's may be another receiver's.
        if self.inlet.type_name == NAVSATFIX or not isinstance(sample, Velocity):
            self.cleaner.aid(sample)

    def _follow_publishers(self) -> None:
        self.inlet.follow_publisher()
        self._aids.follow_publishers()
        self._rivals.close_when_settled()
