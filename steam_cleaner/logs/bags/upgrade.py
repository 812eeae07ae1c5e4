"""Converts a ROS 1 bag's topics to ROS 2, which serializes messages differently."""

from typing import Any

from rosbags.interfaces import Nodetype
from rosbags.typesys.store import Typestore

from steam_cleaner.logs.bags.topic import CDR, Topic
from steam_cleaner.logs.bags.types import defined_types, standard_types

RENAMED = {"tf/msg/tfMessage": "tf2_msgs/msg/TFMessage"}
ONE_BYTE = ("bool", "byte", "char", "int8", "octet", "uint8")


def upgraded(topic: Topic) -> tuple[Topic, Typestore] | None:
    """Return the topic as ROS 2 has it, and the types whose `ros1_to_cdr` converts its messages.

    `None` if ROS 2 has other fields in that type, so that its programs could not read them.
    """
    types, standard = defined_types(topic.type, topic.definition), standard_types()
    name = RENAMED.get(topic.type, topic.type)
    pairs = [(part, RENAMED.get(part, part)) for part in types.fielddefs]
    if any(
        _shape(types, old) != _shape(standard, new) for old, new in pairs if new in standard.types
    ):
        return None
    source, source_name = (standard, name) if name in standard.types else (types, topic.type)
    definition = source.generate_msgdef(source_name, ros_version=2)[0]
    return topic._replace(type=name, serialization=CDR, definition=definition), types


def _shape(types: Typestore, name: str) -> list[Any]:
    """All that a type's bytes depend on: its fields' types, without their names or bounds."""

    def shape(description: Any) -> Any:
        kind, detail = description
        if kind == Nodetype.BASE:
            return "byte" if detail[0] in ONE_BYTE else detail[0].removeprefix("u")
        if kind == Nodetype.NAME:
            return _shape(types, detail)
        return shape(detail[0]), detail[1] if kind == Nodetype.ARRAY else None

    return [shape(description) for _, description in types.fielddefs[name][1]]
