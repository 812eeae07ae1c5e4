"""Decodes a bag's messages, by the standard types or by the bag's own definitions."""

import struct
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.serde import SerdeError
from rosbags.typesys import (
    Stores,
    TypesysError,
    get_types_from_idl,
    get_types_from_msg,
    get_typestore,
)
from rosbags.typesys.store import Typestore

from steam_cleaner.core.errors import InputError
from steam_cleaner.logs.bags import layouts
from steam_cleaner.logs.bags.topic import ROS1, Topic

SHARED = (
    "std_msgs/msg/Header",
    "builtin_interfaces/msg/Time",
    "builtin_interfaces/msg/Duration",
)
IDL_START = "=" * 80 + "\nIDL: "
UNDECODABLE = (
    SerdeError,
    TypesysError,
    KeyError,
    IndexError,
    ValueError,
    AssertionError,
    struct.error,
)
"""What `rosbags` raises at bytes or a definition that make no sense."""


@cache
def standard_types() -> Typestore:
    """Humble's types. Those that we read are the same in every release."""
    return get_typestore(Stores.ROS2_HUMBLE)


@cache
def defined_types(message_type: str, definition: str) -> Typestore:
    """A type and those in it, with ROS 2's header, which has no `seq`."""
    fields: dict[str, Any] = {}
    if definition.startswith(IDL_START):
        for part in definition.split(IDL_START)[1:]:
            fields |= get_types_from_idl(part.partition("\n")[2])
    else:
        fields = dict(get_types_from_msg(definition, message_type))
    types = get_typestore(Stores.EMPTY)
    types.register(fields | {name: standard_types().fielddefs[name] for name in SHARED})
    return types


def build(types: Typestore, message_type: str, source: Any = None) -> Any:
    """Make a message with the fields of `source` that have the same names, and zeros elsewhere."""

    def field(kind: Nodetype, detail: Any, value: Any) -> Any:
        if kind == Nodetype.NAME:
            return build(types, detail, value)
        if kind == Nodetype.BASE:
            return value if value is not None else "" if detail[0] == "string" else 0
        (item_kind, item), size = detail
        items = [None] * size * (kind == Nodetype.ARRAY) if value is None else value
        if item_kind == Nodetype.NAME or item[0] == "string":
            return [field(item_kind, item, one) for one in items]
        number_type = "uint8" if item[0] in ("byte", "char") else item[0]
        return np.zeros(len(items), number_type) if value is None else value.astype(number_type)

    fields = types.fielddefs[message_type][1]
    values = (field(kind, detail, getattr(source, name, None)) for name, (kind, detail) in fields)
    return types.types[message_type](*values)


def decoder(topic: Topic, samples: list[bytes]) -> Callable[[bytes, str], Any]:
    """Return what decodes a topic's bytes, given their type's name."""
    if topic.serialization == ROS1 and topic.type in _ros1_types().types:
        return _ros1_types().deserialize_ros1
    types = _types_for(topic, samples)
    if topic.serialization == ROS1:
        return lambda data, name: types.deserialize_cdr(types.ros1_to_cdr(data, name), name)
    return types.deserialize_cdr


@cache
def _ros1_types() -> Typestore:
    return get_typestore(Stores.ROS1_NOETIC)


def _types_for(topic: Topic, samples: list[bytes]) -> Typestore:
    if topic.type in standard_types().types:
        return standard_types()
    if topic.definition:
        return defined_types(topic.type, topic.definition)
    for data in samples:
        for definition in layouts.definitions(topic.type):
            with suppress(*UNDECODABLE):
                types = defined_types(topic.type, definition)
                types.deserialize_cdr(data, topic.type)
                return types
    raise InputError(
        f"does not define {topic.type}, and {topic.name} fits no known layout of it. "
        "Record it as MCAP, which holds the definition"
    )
