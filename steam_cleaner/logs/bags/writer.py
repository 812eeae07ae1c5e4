"""Writes a log, its clean fixes and their events as a ROS 2 bag."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from heapq import merge
from math import isfinite
from operator import itemgetter
from pathlib import Path
from typing import Any

from rosbags.interfaces import Connection
from rosbags.rosbag2 import Writer

from steam_cleaner.core.aids.samples import Aid, Barometer, Odometry, Velocity
from steam_cleaner.core.fix import Fix, Result
from steam_cleaner.logs.bags import serialize
from steam_cleaner.logs.bags.new_bag import connect, new_bag
from steam_cleaner.logs.bags.storage import Bag
from steam_cleaner.logs.bags.topic import CDR, ROS1, Topic
from steam_cleaner.logs.bags.types import UNDECODABLE
from steam_cleaner.logs.bags.upgrade import Upgrade
from steam_cleaner.logs.log import Log
from steam_cleaner.messages import aids
from steam_cleaner.messages.receivers import NAVSATFIX

FIX_TOPIC = "/fix"
AID_TOPICS = {Velocity: "/aid/velocity", Barometer: "/aid/pressure", Odometry: "/aid/odometry"}

Entry = tuple[Topic, int, Any]
"""A message to write: its topic, its record time in nanoseconds, and its bytes."""


def write_fixes(path: Path, inputs: Iterable[Fix | Aid], topic: str = FIX_TOPIC) -> None:
    """Write fixes, and any aid samples among them, to a new bag."""
    with new_bag(Path(path)) as bag:
        _write_all(bag, _as_messages(inputs, Topic(topic, NAVSATFIX)))


def write(path: Path, log: Log, results: Sequence[Result]) -> list[str]:
    """Write the log's own messages, the clean fixes and the events. Return notes for the user."""
    navsat = log.as_navsat()
    notes = navsat.notes[len(log.notes) :]
    lifts = [0.0] * len(log.fixes) if log.separation is None else log.separation.tolist()
    cleaned = (
        result.fix._replace(alt=result.fix.alt + lift)
        for result, lift in zip(results, lifts, strict=True)
    )
    raw = Topic(FIX_TOPIC, NAVSATFIX)
    with new_bag(path) as bag:
        if log.topic:
            copy = _Copy(log.path)
            originals = copy.messages()
            recorded = log.recorded or [entry[1:] for entry in _as_messages(navsat.fixes, raw)]
        else:
            entries = list(_as_messages(navsat.inputs(), raw))
            originals, recorded = iter(entries), [entry[1:] for entry in entries if entry[0] is raw]
        topics = _new_topics(log.topic or FIX_TOPIC, log.bag_topics)
        for topic in topics:
            connect(bag, topic)
        published = _published(*topics, zip(recorded, cleaned, results, strict=True))
        _write_all(bag, merge(originals, published, key=itemgetter(1)))
        if log.topic:
            notes += [note for note in copy.finish(bag) if note not in log.notes]
    return notes


def _write_all(bag: Writer, entries: Iterable[Entry]) -> None:
    connections: dict[Topic, Connection] = {}
    for topic, time_ns, data in entries:
        if topic not in connections:
            connections[topic] = connect(bag, topic)
        bag.write(connections[topic], time_ns, data)


def _as_messages(inputs: Iterable[Fix | Aid], fix_topic: Topic) -> Iterator[Entry]:
    """Give each input as a message, with a record time that rises so that their order is kept."""
    record_ns, waiting = -1, []
    for item in inputs:
        if not isinstance(item, Fix):
            waiting.append(item)
            continue
        fix_ns = serialize.nanoseconds(item.received if isfinite(item.received) else item.time)
        for ahead, sample in enumerate(waiting, -len(waiting)):
            early_ns = max(serialize.nanoseconds(item.time - sample.time), -ahead)
            record_ns = max(record_ns + 1, fix_ns - early_ns)
            topic = Topic(AID_TOPICS[type(sample)], aids.WRITTEN_AS[type(sample)])
            yield topic, record_ns, serialize.aid_message(sample, topic.type)
        record_ns, waiting = max(record_ns + 1, fix_ns), []
        yield fix_topic, record_ns, serialize.fix_message(item)


def _new_topics(source: str, taken: Sequence[str]) -> tuple[Topic, Topic]:
    """A bag that was recorded with the nodes running has the usual names already."""

    def unused(name: str) -> str:
        names = (name, *(f"{name}_{number}" for number in range(2, len(taken) + 2)))
        return next(name for name in names if name not in taken)

    clean, events = unused(f"{source}/clean"), unused(f"{source}/events")
    return Topic(clean, NAVSATFIX), Topic(events, serialize.DIAGNOSTIC_ARRAY)


def _published(
    clean: Topic, events: Topic, rows: Iterable[tuple[tuple[int, Any], Fix, Result]]
) -> Iterator[Entry]:
    """What the nodes would have published for each fix."""
    for (time_ns, data), fix, result in rows:
        message, event_messages = serialize.cleaned(data, fix, result)
        yield clean, time_ns, message
        yield from ((events, time_ns, event) for event in event_messages)


class _Copy:
    """Every message of a bag in ROS 2's form, and an account of those that have none."""

    def __init__(self, path: Path) -> None:
        self._source = Bag(path, lambda topic: True)
        self._forms: dict[Topic, Topic | None] = {}
        self._upgrades: dict[Topic, Upgrade] = {}
        self._left_out: Counter[Topic] = Counter()

    def messages(self) -> Iterator[Entry]:
        for topic, time_ns, data in self._source.messages():
            form, upgrade = self._form(topic), self._upgrades.get(topic)
            try:
                converted = upgrade.convert(data) if upgrade else data
            except (*UNDECODABLE, AttributeError, TypeError):
                form = None
            if form:
                yield form, time_ns, converted
            else:
                self._left_out[topic] += 1

    def _form(self, topic: Topic) -> Topic | None:
        """The topic as the new bag has it, if it can."""
        if topic not in self._forms:
            self._forms[topic] = (
                self._source.as_played(topic) if topic.serialization == CDR else None
            )
            if topic.serialization == ROS1:
                with suppress(*UNDECODABLE):
                    self._upgrades[topic] = Upgrade(topic)
                    self._forms[topic] = self._upgrades[topic].topic
        return self._forms[topic]

    def finish(self, bag: Writer) -> list[str]:
        """Add the topics that have no messages, and return notes on what is changed or left out."""
        findings = self._source.findings
        for form in filter(None, map(self._form, findings.topics.values())):
            connect(bag, form)
        notes = self._source.notes({name for name, _ in findings.topics})
        if reshaped := [topic.name for topic, item in self._upgrades.items() if item.is_reshaped]:
            notes.append(
                f"ROS 2 has other fields in the types of {', '.join(reshaped)}. In the new bag, "
                "those that it has added are zero, and those that it has dropped are left out."
            )
        for topic, count in self._left_out.items():
            cause = f"their serialization is {topic.serialization}"
            if topic.serialization == ROS1:
                cause = "they are damaged, or cannot be converted"
            notes.append(f"The new bag leaves out {count:,} messages on {topic.name}: {cause}.")
        if findings.attachments:
            notes.append(f"The new bag leaves out {findings.attachments} MCAP attachments.")
        return notes
