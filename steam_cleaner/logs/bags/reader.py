"""Reads a `sensor_msgs/NavSatFix` topic from a ROS 1 or ROS 2 bag."""

import re
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np

from steam_cleaner.core.errors import InputError
from steam_cleaner.logs.bags.navsatfix import unpack_fix
from steam_cleaner.logs.bags.storage import NAVSATFIX, Bag, standard_types
from steam_cleaner.logs.columns import choose
from steam_cleaner.logs.log import Log, ReadOptions

_DERIVED = re.compile(
    r"global_position/global|filtered|fused|ekf|/(clean|flagged)(_\d+)?$|origin|home|datum"
)
"""Names of topics that carry an estimate, a fixed point or our own output."""
_RAW = re.compile(r"(?<![a-z])raw")


def read(path: Path, options: ReadOptions) -> Log:
    with Bag(path) as bag:
        topic = _choose_topic(bag, options.topic)
        convert = partial(standard_types().ros1_to_cdr, typename=NAVSATFIX)
        recorded = [
            (time_ns, bytes(convert(data) if bag.is_ros1 else data))
            for _, time_ns, data in bag.messages(topic)
        ]
        fixes = [unpack_fix(data, False, time_ns / 1_000_000_000) for time_ns, data in recorded]
        separation = np.zeros(len(fixes))
        return Log(fixes, bag.notes, topic=topic, separation=separation, recorded=recorded)


def _choose_topic(bag: Bag, wanted: str) -> str:
    counts: Counter[str] = Counter()
    for connection in bag.connections:
        if connection.msgtype == NAVSATFIX and connection.msgcount:
            counts[connection.topic] += connection.msgcount
    if not counts:
        cause = "holds no GNSS fixes: no topic has sensor_msgs/NavSatFix messages."
        raise InputError(" ".join([cause, *bag.notes]).rstrip("."))
    measured = [topic for topic in counts if not _DERIVED.search(topic)]
    preferred = [topic for topic in measured if _RAW.search(topic)] or measured
    wanted = next((topic for topic in counts if topic.strip("/") == wanted.strip("/")), wanted)
    topic: str = choose(counts, preferred, wanted or None, "topic", bag.notes)
    if topic not in measured and not wanted:
        bag.notes.append(f"{topic} is the only GNSS topic, and may not be the raw receiver's.")
    return topic
