"""Reads a receiver's topic, and its aids, from a ROS 1 or ROS 2 bag."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from steam_cleaner.core.errors import InputError
from steam_cleaner.logs import aids, fix_types
from steam_cleaner.logs.bags import selection
from steam_cleaner.logs.bags.storage import Bag
from steam_cleaner.logs.bags.topic import Topic
from steam_cleaner.logs.bags.types import UNDECODABLE, codec
from steam_cleaner.logs.choice import rows_of_frame
from steam_cleaner.logs.clocks import spell
from steam_cleaner.logs.log import Log, ReadOptions
from steam_cleaner.messages import AID_ADAPTERS, RECEIVER_ADAPTERS, Reading
from steam_cleaner.messages.receivers import GPSFIX, NAVSATFIX, SENSOR_GPS, VEHICLE_GNSS

TRIAL_MESSAGES = 10
"""This many are tried against the known layouts of a type that the bag does not define."""


class Entry(NamedTuple):
    place: int
    """Where it comes among the messages of every topic."""
    time_ns: int
    data: bytes
    content: Any = None


def read(path: Path, options: ReadOptions) -> Log:
    bag = Bag(path, partial(selection.is_wanted, options=options))
    entries = _collect(bag)
    notes = bag.notes(
        {
            topic.name
            for topic in bag.findings.topics.values()
            if selection.is_wanted(topic, options)
        }
    )
    counts = {topic: len(items) for topic, items in entries.items()}
    topic = selection.fix_topic(counts, options.topic, notes)

    adapter = partial(_read_receiver, topic.type)
    fixes = _decode(topic, entries[topic], adapter, notes)
    if not fixes:
        return Log([], notes)
    frames, status = zip(
        *((item.content[0].fix.frame_id, item.content[0].fix.status) for item in fixes), strict=True
    )
    fixes = [fixes[row] for row in rows_of_frame(frames, np.array(status), options, notes)]
    log = _log(topic, fixes, notes)
    log.bag_topics = [name for name, _ in bag.findings.topics]

    places = [item.place for item in fixes]
    present = [
        item
        for item in bag.findings.topics.values()
        if item in entries or not selection.is_wanted(item, options)
    ]
    for aid in selection.AID_TYPES if options.aids else ():
        if aid == "velocity" and topic.type != NAVSATFIX and not options.velocity_topic:
            own = [item._replace(content=item.content[0].velocity) for item in fixes]
            log.aids += _series(topic, own, places)
        elif source := selection.aid_topic(aid, topic, present, options, notes):
            samples = _decode(source, entries[source], partial(_read_aid, source.type), notes)
            log.aids += _series(source, samples, places)
    return log


def _collect(bag: Bag) -> dict[Topic, list[Entry]]:
    """Each topic's messages, in the order in which the bag is played."""
    entries: dict[Topic, list[Entry]] = defaultdict(list)
    place = 0
    for file in bag.files:
        for topic, time_ns, data in sorted(bag.messages_of(file), key=itemgetter(1)):
            entries[topic].append(Entry(place := place + 1, time_ns, data))
    return dict(entries)


def _decode(
    topic: Topic, entries: list[Entry], adapter: Callable[[Any, float], Any], notes: list[str]
) -> list[Entry]:
    functions = codec(topic, [entry.data for entry in entries[:TRIAL_MESSAGES]])
    if not functions:
        raise InputError(
            f"does not define {topic.type}, and {topic.name} fits no known layout of it. "
            "Record it as MCAP, which holds the definition"
        )
    (to_cdr, decode), decoded, failed = functions, [], []
    for place, time_ns, data, _ in entries:
        try:
            cdr = to_cdr(data)
            decoded.append(
                Entry(place, time_ns, cdr, adapter(decode(cdr), time_ns / 1_000_000_000))
            )
        except UNDECODABLE:
            failed.append(time_ns / 1e9)
    if failed:
        notes.append(
            f"{len(failed):,} messages on {topic.name} are damaged, and are left out. "
            f"The first was recorded at {spell(failed[0])}."
        )
    return decoded


def _read_receiver(message_type: str, message: Any, received: float) -> tuple[Reading, Any, Any]:
    """A reading, and the states of jamming and spoofing if the type has them."""
    reading = RECEIVER_ADAPTERS[message_type](message, received)
    if message_type not in (SENSOR_GPS, VEHICLE_GNSS):
        return reading, None, None
    report = getattr(message, "receiver", message)
    fix_type = fix_types.FROM_PX4.get(report.fix_type, report.fix_type)
    spoofing = (
        fix_types.DETECTED if reading.fix.interference == "spoofing" else report.spoofing_state
    )
    return reading._replace(fix_type=fix_type), report.jamming_state, spoofing


def _read_aid(message_type: str, message: Any, received: float) -> Any:
    if message_type == GPSFIX:
        return RECEIVER_ADAPTERS[GPSFIX](message, received).velocity
    return AID_ADAPTERS[message_type](message)


def _log(topic: Topic, entries: list[Entry], notes: list[str]) -> Log:
    readings, jamming, spoofing = zip(*(entry.content for entry in entries), strict=True)
    state = {
        "satellites": [reading.satellites for reading in readings],
        "fix_type": [reading.fix_type for reading in readings],
        "jamming": jamming,
        "spoofing": spoofing,
    }
    log = Log([reading.fix for reading in readings], notes, topic=topic.name)
    for name, values in state.items():
        if any(value is not None for value in values):
            setattr(log, name, np.array(values, float))
    if not all(reading.sea_level for reading in readings):
        log.separation = np.zeros(len(readings))
    if topic.type == NAVSATFIX:
        log.recorded = [(entry.time_ns, entry.data) for entry in entries]
    return log


def _series(topic: Topic, entries: list[Entry], fix_places: list[int]) -> list[aids.AidSeries]:
    if not (entries := [entry for entry in entries if entry.content]):
        return []
    arrival = aids.arrival_among([entry.place for entry in entries], fix_places)
    columns = np.array([entry.content for entry in entries], float).T
    return aids.series(type(entries[0].content), topic.name, *columns, arrival=arrival)
