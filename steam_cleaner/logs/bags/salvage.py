"""Scans bag files that a crash left with no index, which `rosbags` will not open.

Each scanner yields messages from the start of a file, and raises when it reaches the cut.
"""

import bz2
import shutil
import sqlite3
import struct
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO

import lz4.frame
from rosbags.interfaces import (
    Connection,
    ConnectionExtRosbag2,
    MessageDefinition,
    MessageDefinitionFormat,
)
from rosbags.rosbag1 import reader as ros1
from rosbags.rosbag2 import storage_mcap as mcap
from rosbags.rosbag2.metadata import parse_qos

Message = tuple[Connection, int, bytes]
"""A message's connection, its record time in nanoseconds, and its bytes."""

NO_DEFINITION = MessageDefinition(MessageDefinitionFormat.NONE, "")
MAX_RECORD_BYTES = 2**30
"""A longer record is taken to be damage, and no memory is asked for it."""

_MCAP_MAGIC_BYTES = 8
_FOOTER, _SCHEMA, _CHANNEL, _MESSAGE, _CHUNK = 2, 3, 4, 5, 6
_MESSAGE_HEAD = struct.Struct("<HIQQ")
_CHUNK_HEAD_BYTES = 28


def scan(path: Path) -> Iterator[Message]:
    with path.open("rb") as file:
        magic = file.read(_MCAP_MAGIC_BYTES)
        if magic.startswith(b"\x89MCAP"):
            yield from _scan_mcap(file)
        elif magic.startswith(b"#ROSBAG"):
            file.readline()
            yield from _scan_ros1(file, path, {})
            raise EOFError  # A whole ROS 1 bag has an index, and is never scanned.
        else:
            yield from _scan_sqlite(path)


def _unpack(data: bytes, compression: str) -> BinaryIO:
    """Unpack as much of a chunk as there is. The last chunk may hold the whole flight."""
    zstd: Any = mcap.zstd  # type: ignore[attr-defined]
    unpackers = {
        "bz2": bz2.BZ2Decompressor,
        "lz4": lz4.frame.LZ4FrameDecompressor,
        "zstd": zstd.ZstdDecompressor,
    }
    plain = compression in ("", "none")
    return BytesIO(data if plain else unpackers[compression]().decompress(data))


def _mcap_records(file: BinaryIO) -> Iterator[tuple[int, bytes]]:
    while head := file.read(9):
        kind, size = struct.unpack("<BQ", head)
        body = file.read(min(size, MAX_RECORD_BYTES))
        if kind == _CHUNK:
            chunk = BytesIO(body)
            chunk.seek(_CHUNK_HEAD_BYTES)
            compression = mcap.read_string(chunk)
            yield from _mcap_records(_unpack(body[chunk.tell() + 8 :], compression))
        if len(body) < size or not kind:
            raise EOFError
        yield kind, body


def _scan_mcap(file: BinaryIO) -> Iterator[Message]:
    schemas: dict[int, mcap.Schema] = {}
    channels: dict[int, Connection] = {}
    for kind, body in _mcap_records(file):
        record = BytesIO(body)
        if kind == _MESSAGE:
            channel, _, time_ns, _ = _MESSAGE_HEAD.unpack_from(body)
            yield channels[channel], time_ns, body[_MESSAGE_HEAD.size :]
        elif kind == _SCHEMA:
            (number,) = struct.unpack("<H", record.read(2))
            schemas[number] = mcap.Schema(number, *(mcap.read_string(record) for _ in range(3)))
        elif kind == _CHANNEL:
            number, schema_number = struct.unpack("<HH", record.read(4))
            topic, encoding = mcap.read_string(record), mcap.read_string(record)
            extra = ConnectionExtRosbag2(encoding, mcap.get_qos(mcap.read_bytes(record)))
            schema = schemas.get(schema_number)
            name, definition = schema.name if schema else "", mcap.get_msgdef(schema)
            channels[number] = Connection(number, topic, name, definition, "", 0, extra, None)
        elif kind == _FOOTER:
            return
    raise EOFError


def _scan_ros1(file: BinaryIO, path: Path, connections: dict[int, Connection]) -> Iterator[Message]:
    parser = ros1.Reader(path)
    parser.bio = file
    while file.read(1):
        start = file.seek(-1, 1)
        header = ros1.Header.read(file)
        kind = header.get_uint8("op")
        if kind == ros1.RecordType.CONNECTION:
            file.seek(start)
            connection = parser.read_connection()._replace(owner=None)
            connections[connection.id] = connection
            continue
        size = min(ros1.read_uint32(file), MAX_RECORD_BYTES)
        if kind == ros1.RecordType.CHUNK:
            # A chunk that was still open at the crash has a size of 0.
            chunk = _unpack(file.read(size or MAX_RECORD_BYTES), header.get_string("compression"))
            yield from _scan_ros1(chunk, path, connections)
            continue
        data = ros1.read_bytes(file, size)
        if kind == ros1.RecordType.MSGDATA:
            yield connections[header.get_uint32("conn")], header.get_time("time"), data


def has_journal(path: Path) -> bool:
    """Whether a database's latest messages are still in its write-ahead log."""
    journal = Path(f"{path}-wal")
    return journal.is_file() and journal.stat().st_size > 0


def _scan_sqlite(path: Path) -> Iterator[Message]:
    with ExitStack() as stack:
        address = f"{path.resolve().as_uri()}?immutable=1"
        if has_journal(path):  # Replaying it changes the database, so that is done on a copy.
            copy = Path(stack.enter_context(tempfile.TemporaryDirectory()), "bag.db3")
            for ending in ("", "-wal"):
                shutil.copyfile(f"{path}{ending}", f"{copy}{ending}")
            address = copy.as_uri()
        database = stack.enter_context(closing(sqlite3.connect(address, uri=True)))
        database.execute("PRAGMA writable_schema = ON")  # Accepts a file shorter than it claims.
        database.row_factory = sqlite3.Row
        topics = {row["id"]: _topic(dict(row)) for row in database.execute("SELECT * FROM topics")}
        query = "SELECT topic_id, timestamp, data FROM messages ORDER BY id"
        for topic_id, time_ns, data in database.execute(query):
            yield topics[topic_id], time_ns, data


def _topic(row: dict[str, Any]) -> Connection:
    qos = parse_qos(row.get("offered_qos_profiles", ""))
    extra = ConnectionExtRosbag2(row["serialization_format"], qos)
    return Connection(row["id"], row["name"], row["type"], NO_DEFINITION, "", 0, extra, None)
