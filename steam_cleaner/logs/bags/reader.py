"""Reads a receiver's topic, and its aids, from a ROS 1 or ROS 2 bag."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, compress
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from steam_cleaner.core.aids.samples import Velocity
from steam_cleaner.core.fix import Fix
from steam_cleaner.logs import aids, fix_types
from steam_cleaner.logs.bags import selection
from steam_cleaner.logs.bags.storage import Bag
from steam_cleaner.logs.bags.topic import ROS1, Topic
from steam_cleaner.logs.bags.types import UNDECODABLE, decoder, standard_types
from steam_cleaner.logs.choice import rows_of_frame
from steam_cleaner.logs.clocks import spell
from steam_cleaner.logs.columns import RECEIVER_STATE
from steam_cleaner.logs.log import Log, ReadOptions
from steam_cleaner.messages import AID_ADAPTERS, RECEIVER_ADAPTERS
from steam_cleaner.messages.receivers import GPSFIX, NAVSATFIX, SENSOR_GPS, VEHICLE_GNSS

TRIAL_MESSAGES = 10
"""This many are tried against the known layouts of a type that the bag does not define."""

Adapter = Callable[[Any, float], Any]
"""Reads a message, given the time at which it was recorded."""


class Messages(NamedTuple):
    """One topic's messages, as columns."""

    places: list[int]
    """Where each comes among the messages of every topic."""
    times_ns: list[int]
    data: list[bytes]

    def at(self, rows: Sequence[int]) -> "Messages":
        if len(rows) == len(self.places):
            return self
        return Messages._make([column[row] for row in rows] for column in self)


def read(path: Path, options: ReadOptions) -> Log:
    wanted = partial(selection.is_wanted, options=options)
    bag = Bag(path, wanted)
    collected, topics = _collect(bag), bag.findings.topics.values()
    notes = bag.notes({topic.name for topic in topics if wanted(topic)})
    counts = {topic: len(messages.data) for topic, messages in collected.items()}
    topic = selection.fix_topic(counts, options.topic, notes)

    messages, readings = _decode(topic, collected[topic], _receiver_adapter(topic.type), notes)
    if not readings:
        return Log([], notes)
    frames = [reading.fix.frame_id for reading in readings]
    status = np.array([reading.fix.status for reading in readings])
    rows = rows_of_frame(frames, status, options, notes).tolist()
    messages, readings = messages.at(rows), [readings[row] for row in rows]
    log = _log(readings, notes)
    log.topic, log.bag_topics = topic.name, [item.name for item in topics]
    if topic.type == NAVSATFIX:
        log.recorded = _Recorded(topic, messages)

    present = [item for item in topics if item in collected or not wanted(item)]
    for aid in selection.AID_TYPES if options.aids else ():
        if aid == "velocity" and topic.type != NAVSATFIX and not options.velocity_topic:
            log.aids += _series(topic, messages, [item.velocity for item in readings], messages)
        elif source := selection.aid_topic(aid, topic, present, options, notes):
            samples = _decode(source, collected[source], partial(_read_aid, source.type), notes)
            log.aids += _series(source, *samples, messages)
    return log


def _collect(bag: Bag) -> dict[Topic, Messages]:
    """Each topic's messages, in the order in which the bag is played."""
    collected: dict[Topic, Messages] = defaultdict(lambda: Messages([], [], []))
    played = chain.from_iterable(
        sorted(bag.messages_of(file), key=itemgetter(1)) for file in bag.files
    )
    for place, (topic, time_ns, data) in enumerate(played):
        places, times_ns, contents = collected[topic]
        places.append(place)
        times_ns.append(time_ns)
        contents.append(data)
    return dict(collected)


def _decode(
    topic: Topic, messages: Messages, adapter: Adapter, notes: list[str]
) -> tuple[Messages, list[Any]]:
    """Return the messages that are sound, and what `adapter` makes of each."""
    decode = decoder(topic, messages.data[:TRIAL_MESSAGES])
    contents, sound, failed = [], [], []
    for row, (_, time_ns, data) in enumerate(zip(*messages, strict=True)):
        try:
            contents.append(adapter(decode(data, topic.type), time_ns / 1_000_000_000))
            sound.append(row)
        except UNDECODABLE:
            failed.append(time_ns / 1e9)
    if failed:
        notes.append(
            f"{len(failed):,} messages on {topic.name} are damaged, and are left out. "
            f"The first was recorded at {spell(failed[0])}."
        )
    return messages.at(sound), contents


class _Px4Reading(NamedTuple):
    """A `Reading`, with the states of interference that only PX4's types have."""

    fix: Fix
    velocity: Velocity | None
    satellites: int | None
    fix_type: int
    sea_level: bool
    jamming: int
    spoofing: int


def _receiver_adapter(message_type: str) -> Adapter:
    adapter = RECEIVER_ADAPTERS[message_type]

    def read_px4(message: Any, received: float) -> _Px4Reading:
        fix, velocity, satellites, _, sea_level = adapter(message, received)
        report = getattr(message, "receiver", message)
        fix_type = fix_types.FROM_PX4.get(report.fix_type, report.fix_type)
        spoofing = fix_types.DETECTED if fix.interference == "spoofing" else report.spoofing_state
        states = report.jamming_state, spoofing
        return _Px4Reading(fix, velocity, satellites, fix_type, sea_level, *states)

    return read_px4 if message_type in (SENSOR_GPS, VEHICLE_GNSS) else adapter


def _read_aid(message_type: str, message: Any, received: float) -> Any:
    if message_type == GPSFIX:
        return RECEIVER_ADAPTERS[GPSFIX](message, received).velocity
    return AID_ADAPTERS[message_type](message)


def _log(readings: list[Any], notes: list[str]) -> Log:
    columns = dict(zip(readings[0]._fields, zip(*readings, strict=True), strict=True))
    state: dict[str, Any] = {
        name: np.array(values, float)
        for name, values in columns.items()
        if name in RECEIVER_STATE and set(values) != {None}
    }
    separation = None if all(columns["sea_level"]) else np.zeros(len(readings))
    return Log(list(columns["fix"]), notes, separation=separation, **state)


@dataclass
class _Recorded:
    """`Log.recorded`. A ROS 1 bag's messages are converted only if they are asked for."""

    topic: Topic
    messages: Messages

    def __iter__(self) -> Iterator[tuple[int, bytes]]:
        _, times_ns, data = self.messages
        if self.topic.serialization == ROS1:
            data = [bytes(standard_types().ros1_to_cdr(item, NAVSATFIX)) for item in data]
        return zip(times_ns, data, strict=True)


def _series(
    topic: Topic, messages: Messages, samples: list[Any], fixes: Messages
) -> list[aids.AidSeries]:
    places, samples = list(compress(messages.places, samples)), list(filter(None, samples))
    if not samples:
        return []
    arrival, columns = aids.arrival_among(places, fixes.places), np.array(samples, float).T
    return aids.series(type(samples[0]), topic.name, *columns, arrival=arrival)
