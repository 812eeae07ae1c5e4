"""Writes ROS 2 bags that Humble and Jazzy both play."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from math import isfinite
from pathlib import Path
from typing import Any, Final

import numpy as np
from rosbags.interfaces import (
    Connection,
    ConnectionExtRosbag2,
    MessageDefinition,
    MessageDefinitionFormat,
)
from rosbags.rosbag2 import CompressionMode, StoragePlugin, Writer
from rosbags.rosbag2.metadata import dump_qos_v8
from rosbags.rosbag2.storage_sqlite3 import Sqlite3Writer

from steam_cleaner.core.fix import Fix, Result
from steam_cleaner.logs.bags.storage import NAVSATFIX, Bag, standard_types
from steam_cleaner.logs.bags.upgrade import Upgrade
from steam_cleaner.logs.formats import BAG_SUFFIXES
from steam_cleaner.logs.log import Log
from steam_cleaner.messages import fill_message, flag_event, repair_event, write_fix, write_stamp

DIAGNOSTIC_ARRAY: Final = "diagnostic_msgs/msg/DiagnosticArray"
BAG_VERSION: Final = 8
"""The newest that Humble can parse."""
FIX_TOPIC = "/fix"
FRAME_ID = "gps"
SERVICE_GPS = 1


def write_fixes(path: Path, fixes: Iterable[Fix], topic: str = FIX_TOPIC) -> None:
    """Write fixes to a new bag: a folder, or one file if `path` ends in `.mcap` or `.db3`."""
    with _new_bag(Path(path)) as bag:
        connection = bag.connect(topic, NAVSATFIX)
        for time_ns, data in _serialized(fixes):
            bag.write(connection, time_ns, data)


def write(path: Path, log: Log, results: Iterable[Result]) -> list[str]:
    """Write the log's own messages, the clean fixes and the events. Return notes for the user."""
    with _new_bag(path) as bag:
        if log.topic:
            return _write_from_bag(bag, log, iter(results))
        raw, cleaned = bag.connect(FIX_TOPIC, NAVSATFIX), _CleanedTopics(bag, FIX_TOPIC)
        for (time_ns, data), result in zip(_serialized(log.fixes), results, strict=True):
            bag.write(raw, time_ns, data)
            cleaned.write(time_ns, data, result)
        return []


def _write_from_bag(bag: "_Writer", log: Log, results: Iterator[Result]) -> list[str]:
    with Bag(log.path) as source:
        upgrade = Upgrade(source) if source.is_ros1 else None
        copies = {
            (item.topic, item.msgtype): bag.connect_like(
                upgrade.connection(item) if upgrade else item
            )
            for item in source.connections
        }
        cleaned = _CleanedTopics(bag, log.topic)
        for connection, time_ns, data in source.messages():
            key = connection.topic, connection.msgtype
            message = upgrade.message(connection, data) if upgrade else data
            bag.write(copies[key], time_ns, message)
            if key == (log.topic, NAVSATFIX):
                cleaned.write(time_ns, message, next(results))
        return [note for note in source.notes if note not in log.notes]


class _Sqlite3Writer(Sqlite3Writer):
    """The library's own opens its path as a URI, which goes astray at a `#`, `?` or `%`."""

    def __init__(self, path: Path, compression: CompressionMode) -> None:
        self.path = path / f"{path.name}.db3"
        self.conn = sqlite3.connect(self.path)
        self.cursor = self.conn.executescript(self.SQLITE_SCHEMA)


class _Writer(Writer):
    STORAGE_PLUGINS = {**Writer.STORAGE_PLUGINS, StoragePlugin.SQLITE3: _Sqlite3Writer}  # noqa: RUF012

    def connect(self, topic: str, message_type: str) -> Connection:
        return self.add_connection(topic, message_type, typestore=standard_types())

    def connect_like(self, source: Connection) -> Connection:
        """Add another bag's topic, which may come with no type definition or hash."""
        assert self.storage
        assert isinstance(source.ext, ConnectionExtRosbag2)
        for known in self.connections:
            if (known.topic, known.msgtype) == (source.topic, source.msgtype):
                return known
        copy = source._replace(id=len(self.connections) + 1, owner=self)
        if not copy.msgdef.data:
            types = standard_types()
            standard = copy.msgtype in types.types
            text = types.generate_msgdef(copy.msgtype, ros_version=2)[0] if standard else ""
            copy = copy._replace(msgdef=MessageDefinition(MessageDefinitionFormat.MSG, text))
        if copy.msgtype not in self.added_types:
            self.storage.add_msgtype(copy)
            self.added_types.add(copy.msgtype)
        self.storage.add_connection(copy, dump_qos_v8(source.ext.offered_qos_profiles))
        self.connections.append(copy)
        self.counts[copy.id] = 0
        return copy


@contextmanager
def _new_bag(path: Path) -> Iterator[_Writer]:
    single_file = path.suffix in BAG_SUFFIXES
    folder = path.with_name(f"{path.name}.parts") if single_file else path
    storage = StoragePlugin.MCAP if path.suffix == ".mcap" else StoragePlugin.SQLITE3
    try:
        with _Writer(folder, version=BAG_VERSION, storage_plugin=storage) as writer:
            yield writer
    except sqlite3.OperationalError as error:  # Such as a full disk
        raise OSError(str(error)) from error
    if single_file:
        (folder / f"{folder.name}{path.suffix}").replace(path)
        writer.metapath.unlink()
        folder.rmdir()


class _CleanedTopics:
    """Writes what the nodes would have published for each fix."""

    def __init__(self, bag: _Writer, topic: str) -> None:
        self._bag = bag
        self._clean = bag.connect(self._unused(f"{topic}/clean"), NAVSATFIX)
        self._events = bag.connect(self._unused(f"{topic}/events"), DIAGNOSTIC_ARRAY)

    def _unused(self, topic: str) -> str:
        """A bag that was recorded with the nodes running has these topics already."""
        taken = {connection.topic for connection in self._bag.connections}
        names = (topic, *(f"{topic}_{number}" for number in range(2, len(taken) + 2)))
        return next(name for name in names if name not in taken)

    def write(self, time_ns: int, data: bytes | memoryview, result: Result) -> None:
        types = standard_types()
        message: Any = types.deserialize_cdr(data, NAVSATFIX)
        write_fix(message, result.fix)
        self._bag.write(self._clean, time_ns, types.serialize_cdr(message, NAVSATFIX))
        for event in filter(None, (flag_event(result), repair_event(result))):
            values = [_make("diagnostic_msgs/msg/KeyValue", *item) for item in event.values.items()]
            status = _make(
                "diagnostic_msgs/msg/DiagnosticStatus",
                *(event.level, event.name, event.message, message.header.frame_id, values),
            )
            header = _make("std_msgs/msg/Header", message.header.stamp, "")
            array = _make(DIAGNOSTIC_ARRAY, header, [status])
            self._bag.write(self._events, time_ns, types.serialize_cdr(array, DIAGNOSTIC_ARRAY))


def _make(message_type: str, *fields: Any) -> Any:
    return standard_types().types[message_type](*fields)


def _serialized(fixes: Iterable[Fix]) -> Iterator[tuple[int, memoryview]]:
    """Give each fix as a message, with a record time that rises so that their order is kept."""
    record_ns = -1
    for fix in fixes:
        stamp = _make("builtin_interfaces/msg/Time", 0, 0)
        write_stamp(stamp, fix.received if isfinite(fix.received) else fix.time)
        record_ns = max(record_ns + 1, stamp.sec * 1_000_000_000 + stamp.nanosec)
        header = _make("std_msgs/msg/Header", stamp, "")
        status = _make("sensor_msgs/msg/NavSatStatus", 0, SERVICE_GPS)
        message = _make(NAVSATFIX, header, status, 0.0, 0.0, 0.0, np.zeros(9), 0)
        fill_message(message, fix)
        header.frame_id = fix.frame_id or FRAME_ID
        yield record_ns, standard_types().serialize_cdr(message, NAVSATFIX)
