"""Reads the messages of a ROS 1 bag: with `rosbags`, and from where that fails, by a scan."""

import re
import struct
from collections import Counter
from collections.abc import Iterator
from itertools import chain, pairwise
from pathlib import Path

from rosbags import rosbag1

from steam_cleaner.logs.bags.compression import unpack
from steam_cleaner.logs.bags.topic import LATCHED, ROS1, Findings, Message, Topic, Wanted, ros2_type
from steam_cleaner.logs.damage import Damage
from steam_cleaner.logs.framing import MAX_RECORD_BYTES, Bytes, FileBytes, Framing, walk

MAGIC_BYTES = 13
LENGTH = struct.Struct("<I")
"""This comes before a record's header, each of the header's fields, and the record's data."""
HEAD_BYTES = 1024
"""A connection's header holds its topic's name."""
MESSAGE, CHUNK, CONNECTION = b"\2", b"\5", b"\7"


def messages(path: Path, wanted: Wanted, findings: Findings) -> Iterator[Message]:
    given: Counter[Topic] = Counter()
    known: dict[int, Topic] = {}
    try:
        with rosbag1.Reader(path) as reader:
            for item in reader.connections:
                qos = LATCHED * bool(getattr(item.ext, "latching", False))
                topic = Topic(item.topic, item.msgtype, ROS1, item.msgdef.data, qos=qos)
                known[item.id] = findings.register(topic)
                findings.stated[item.topic] += item.msgcount
            chosen = [item for item in reader.connections if wanted(known[item.id])]
            rows = reader.messages(chosen) if chosen else ()
            # Each waits for the next: where that fails, the damage may have started in this one.
            for row, _ in pairwise(chain(rows, [None])):
                assert row
                given[topic := known[row[0].id]] += 1
                yield topic, row[1], row[2]
        return
    except (MemoryError, PermissionError):
        raise
    except Exception:  # At damage, the library raises errors of every kind.
        pass
    with path.open("rb") as file:
        contents, damage = FileBytes(file), Damage(path.name)
        for message in _scan(contents, MAGIC_BYTES, known, findings, damage):
            given[message[0]] -= 1
            if given[message[0]] < 0 and wanted(message[0]):
                yield message
        no_index = f"{path.name} is cut short or has a damaged index, and was read without one."
        findings.notes += damage.notes(len(contents)) or [no_index]


def _fields(data: bytes) -> dict[bytes, bytes]:
    """Split a header into its `name=value` fields. A damaged one has none."""
    fields, at = {}, 0
    while at + LENGTH.size <= len(data):
        start = at + LENGTH.size
        at = start + LENGTH.unpack_from(data, at)[0]
        name, equals, fields[name] = data[start:at].partition(b"=")
        if not equals:
            return {}
    return fields if at == len(data) else {}


def _header(head: bytes) -> tuple[dict[bytes, bytes], int]:
    """A record's header, and where its data starts."""
    end = LENGTH.size + int.from_bytes(head[: LENGTH.size], "little")
    fits = end + LENGTH.size <= len(head)
    return _fields(head[LENGTH.size : end]) if fits else {}, end + LENGTH.size


def _is_packed_chunk(head: bytes) -> bool:
    return _header(head)[0].get(b"compression", b"none") != b"none"


def _size(head: bytes) -> int:
    """The head of a plain chunk counts as a record, so that those in it are walked one by one."""
    header, data_start = _header(head)
    if b"op" not in header:
        return 0
    length: int = LENGTH.unpack_from(head, data_start - LENGTH.size)[0]
    if header[b"op"] == CHUNK:  # One that was still open at a crash has a length of 0.
        length = (length or MAX_RECORD_BYTES) if _is_packed_chunk(head) else 0
    return data_start + length if length <= MAX_RECORD_BYTES else 0


FRAMING = Framing(
    re.compile(rb"..\0\0..\0\0[a-z_]{2,12}=", re.DOTALL), _size, _is_packed_chunk, HEAD_BYTES
)


def _scan(
    data: Bytes, begin: int, topics: dict[int, Topic], findings: Findings, damage: Damage
) -> Iterator[Message]:
    for start, end, head in walk(data, begin, FRAMING, damage):
        header, offset = _header(head)
        kind, body = header[b"op"], data[start + offset : end]
        number = int.from_bytes(header.get(b"conn", b""), "little")
        try:
            if kind == MESSAGE:
                seconds, nanoseconds = struct.unpack("<II", header[b"time"])
                yield topics[number], seconds * 1_000_000_000 + nanoseconds, body
            elif kind == CONNECTION:
                topics[number] = findings.register(_topic(header[b"topic"], _fields(body)))
            elif kind == CHUNK and body:
                records, inner = unpack(body, header[b"compression"].decode()), Damage()
                yield from _scan(records, 0, topics, findings, inner)
                if (inner or not records) and end <= len(data):
                    damage.add(start, end)
        except (KeyError, ValueError, struct.error):
            damage.add(start, end)


def _topic(name: bytes, fields: dict[bytes, bytes]) -> Topic:
    kind, definition = ros2_type(fields[b"type"].decode()), fields[b"message_definition"].decode()
    return Topic(
        name.decode(), kind, ROS1, definition, qos=LATCHED * (fields.get(b"latching") == b"1")
    )
