"""Converts a ROS 1 bag's topics to ROS 2, which serializes messages differently."""

from rosbags.convert.converter import LATCH, STATIC_MSGTYPE_RENAMES
from rosbags.interfaces import (
    Connection,
    ConnectionExtRosbag2,
    MessageDefinition,
    MessageDefinitionFormat,
)
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from steam_cleaner.logs.bags.storage import Bag, standard_types

HEADER = "std_msgs/msg/Header"


class Upgrade:
    def __init__(self, bag: Bag) -> None:
        definitions = {}
        for name, text in {item.msgtype: item.msgdef.data for item in bag.connections}.items():
            definitions.update(get_types_from_msg(text, name))
        definitions[HEADER] = standard_types().fielddefs[HEADER]  # ROS 2's has no `seq`.
        self._types = get_typestore(Stores.EMPTY)
        self._types.register(definitions)

    def connection(self, source: Connection) -> Connection:
        text, _ = self._types.generate_msgdef(source.msgtype, ros_version=2)
        return source._replace(
            msgtype=STATIC_MSGTYPE_RENAMES.get(source.msgtype, source.msgtype),
            msgdef=MessageDefinition(MessageDefinitionFormat.MSG, text),
            digest="",
            ext=ConnectionExtRosbag2("cdr", LATCH if getattr(source.ext, "latching", 0) else []),
        )

    def message(self, source: Connection, data: bytes) -> memoryview:
        return self._types.ros1_to_cdr(data, source.msgtype)
