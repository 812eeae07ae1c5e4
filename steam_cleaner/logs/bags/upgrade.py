"""Converts a ROS 1 bag's topics to ROS 2, which serializes messages differently."""

from typing import Any

from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_typestore
from rosbags.typesys.store import Typestore

from steam_cleaner.logs.bags.topic import CDR, Topic
from steam_cleaner.logs.bags.types import build, defined_types, standard_types

RENAMED = {"tf/msg/tfMessage": "tf2_msgs/msg/TFMessage"}
ONE_BYTE = ("bool", "byte", "char", "int8", "octet", "uint8")


class Upgrade:
    """One topic's conversion. A standard type takes Humble's fields. Any other keeps its own."""

    def __init__(self, source: Topic) -> None:
        self._old_name, self._old = source.type, defined_types(source.type, source.definition)
        name = RENAMED.get(source.type, source.type)
        self._new = standard_types()
        if name not in self._new.types:
            self._new = get_typestore(Stores.EMPTY)
            self._new.register(self._old.fielddefs | standard_types().fielddefs)
        definition = self._new.generate_msgdef(name, ros_version=2)[0]
        self.topic = source._replace(type=name, serialization=CDR, definition=definition)
        self.is_reshaped = _shape(self._old, source.type) != _shape(self._new, name)
        """Whether ROS 2 has other fields, so that each must be carried over by its name."""

    def convert(self, data: bytes) -> memoryview:
        converted = self._old.ros1_to_cdr(data, self._old_name)
        if not self.is_reshaped:
            return converted
        old = self._old.deserialize_cdr(converted, self._old_name)
        return self._new.serialize_cdr(build(self._new, self.topic.type, old), self.topic.type)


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
