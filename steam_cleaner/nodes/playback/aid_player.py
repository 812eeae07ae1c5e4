"""Publishes a log's aids for the replay node, each in its place among the fixes."""

from time import sleep
from typing import Any

from steam_cleaner.core.aids.samples import Barometer, Odometry, Velocity
from steam_cleaner.core.fix import Fix
from steam_cleaner.logs import Log
from steam_cleaner.messages.aids import WRITTEN_AS, fill_aid_message
from steam_cleaner.nodes import topics

_TOPICS = {Velocity: topics.VELOCITY, Barometer: topics.PRESSURE, Odometry: topics.ODOMETRY}

_SPACING_S = 0.001
"""An executor takes one message from each topic in turn, so a fix would overtake a burst."""


class AidPlayer:
    def __init__(self, node: Any, log: Log) -> None:
        self._log = log
        self._publishers = {
            aid.kind: topics.advertise(
                node, topics.import_type(WRITTEN_AS[aid.kind]), _TOPICS[aid.kind]
            )
            for aid in log.aids
        }
        self.has_any = bool(self._publishers)
        self.rewind()

    @property
    def connected(self) -> bool:
        return all(publisher.get_subscription_count() for publisher in self._publishers.values())

    def rewind(self) -> None:
        self._inputs = self._log.inputs()

    def play_up_to_next_fix(self) -> None:
        just_sent: set[type] = set()
        while not isinstance(sample := next(self._inputs), Fix):
            if type(sample) in just_sent:
                sleep(_SPACING_S)
                just_sent.clear()
            just_sent.add(type(sample))
            publisher = self._publishers[type(sample)]
            fill_aid_message(message := publisher.msg_type(), sample)
            publisher.publish(message)
