"""What the files of every kind of bag give."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

CDR, ROS1 = "cdr", "ros1"
LATCHED = """
- history: keep_last
  depth: 1
  reliability: reliable
  durability: transient_local
  deadline: &forever {sec: 2147483647, nsec: 4294967295}
  lifespan: *forever
  liveliness: automatic
  liveliness_lease_duration: *forever
  avoid_ros_namespace_conventions: false
"""
"""The QoS that does what a latched publisher did in ROS 1."""


class Topic(NamedTuple):
    name: str
    type: str
    """As ROS 2 spells it, with `/msg/` in the middle."""
    serialization: str = CDR
    definition: str = ""
    """Empty if the bag has none."""
    type_hash: str = ""
    qos: str = ""
    """The publishers' profiles, as rosbag2's YAML."""


Message = tuple[Topic, int, bytes]
"""A message's topic, its record time in nanoseconds, and its bytes."""
Wanted = Callable[[Topic], bool]


@dataclass
class Findings:
    """What is learned of a bag while its messages are read."""

    topics: dict[tuple[str, str], Topic] = field(default_factory=dict)
    """By name and type, with those that are empty or not wanted."""
    stated: Counter[str] = field(default_factory=Counter)
    """How many messages the files' own indexes list on each topic."""
    notes: list[str] = field(default_factory=list)
    attachments: int = 0

    def register(self, topic: Topic) -> Topic:
        """Return the one `Topic` that stands for this name and type."""
        return self.topics.setdefault((topic.name, topic.type), topic)


def ros2_type(name: str) -> str:
    return name.replace("/", "/msg/") if name.count("/") == 1 else name
