"""Reads the messages of an MCAP file, whole or damaged.

The `mcap` library reads its index and its records. Its own readers stop at damage, or pass over
it without a word, so the records are found here.
"""

import re
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO

from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode
from mcap.reader import SeekingReader
from mcap.records import Channel, Chunk, Message, Schema

from steam_cleaner.logs.bags import topic as bag
from steam_cleaner.logs.bags.compression import unpack
from steam_cleaner.logs.damage import Damage
from steam_cleaner.logs.framing import MAX_RECORD_BYTES, Bytes, FileBytes, Framing, walk

MAGIC_BYTES = 8
PREFIX = struct.Struct("<BQ")
"""A record's kind and the length of its body."""
PREFIX_BYTES = PREFIX.size
CHUNK_HEAD_BYTES = 49
"""Up to the records, in a chunk with no compression."""
CHUNK_CHECKSUM, COMPRESSION_NAME = slice(33, 37), slice(37, 41)
"""Where a chunk gives its checksum, and the length of its compression's name. Either may be 0."""

_MESSAGE, _CHUNK, _FOOTER = int(Opcode.MESSAGE), int(Opcode.CHUNK), int(Opcode.FOOTER)
_KINDS = frozenset(map(int, Opcode))
_MALFORMED = (McapError, struct.error, ValueError, OverflowError)


def _is_packed_chunk(head: bytes) -> bool:
    return head[0] == _CHUNK and any(head[COMPRESSION_NAME])


def _size(head: bytes) -> int:
    """The head of a plain chunk counts as a record, so that those in it are walked one by one."""
    if len(head) < PREFIX_BYTES:
        return 0
    kind, length = PREFIX.unpack_from(head)
    if kind not in _KINDS or not 0 < length < MAX_RECORD_BYTES:
        return 0
    if kind == _CHUNK and not _is_packed_chunk(head):
        return CHUNK_HEAD_BYTES
    return int(PREFIX_BYTES + length + MAGIC_BYTES * (kind == _FOOTER))


FRAMING = Framing(re.compile(rb"[\x01-\x0f](?!\0{4})....\0{4}", re.DOTALL), _size, _is_packed_chunk)


def messages(path: Path, wanted: bag.Wanted, findings: bag.Findings) -> Iterator[bag.Message]:
    with path.open("rb") as file:
        reader, data, damage = _Reader(wanted, findings), FileBytes(file), Damage(path.name)
        for start, end in reader.stretches(file, len(data)):
            yield from reader.read(data, start, end, damage)
        if not reader.has_footer:
            damage.add(len(data), len(data))
        findings.notes += damage.notes(len(data))
        if reader.failed_checksums and not damage:
            findings.notes.append(
                f"{path.name} is damaged: {reader.failed_checksums} chunks fail their checksum, "
                "and were read as they are."
            )


class _Reader:
    def __init__(self, wanted: bag.Wanted, findings: bag.Findings) -> None:
        self._wanted, self._findings = wanted, findings
        self._schemas: dict[int, Schema] = {}
        self._topics: dict[int, bag.Topic | None] = {}
        """By channel. `None` for one that is not wanted."""
        self.has_footer = False
        self.failed_checksums = 0

    def stretches(self, file: BinaryIO, size: int) -> Iterator[tuple[int, int]]:
        """Read the index, if there is one, and leave out the chunks that hold nothing wanted."""
        summary, start = None, MAGIC_BYTES
        file.seek(0)
        with suppress(*_MALFORMED, OSError, MemoryError):  # Damage can state any length.
            summary = SeekingReader(
                file, record_size_limit=min(size, MAX_RECORD_BYTES)
            ).get_summary()
        if summary:
            self._schemas |= summary.schemas
            counts = summary.statistics.channel_message_counts if summary.statistics else {}
            for channel in summary.channels.values():
                self._add(channel)
                self._findings.stated[channel.topic] += counts.get(channel.id, 0)
            for index in sorted(summary.chunk_indexes, key=lambda item: item.chunk_start_offset):
                channels = index.message_index_offsets
                if channels and not any(self._topics.get(number, True) for number in channels):
                    yield start, index.chunk_start_offset
                    start = index.chunk_start_offset + index.chunk_length
        yield start, size

    def read(self, data: Bytes, begin: int, stop: int, damage: Damage) -> Iterator[bag.Message]:
        for start, end, head in walk(data, begin, FRAMING, damage):
            if start >= stop:
                return
            try:
                if head[0] == _MESSAGE:
                    channel = int.from_bytes(head[PREFIX_BYTES : PREFIX_BYTES + 2], "little")
                    if topic := self._topics[channel]:
                        message = Message.read(_body(data, start, end), end - start - PREFIX_BYTES)
                        yield topic, message.log_time, message.data
                elif _is_packed_chunk(head):
                    yield from self._read_packed(data, start, end, damage)
                else:
                    self._read_other(data, start, end, head)
            except (*_MALFORMED, KeyError):
                damage.add(start, end)

    def _read_packed(
        self, data: Bytes, start: int, end: int, damage: Damage
    ) -> Iterator[bag.Message]:
        chunk, inner = Chunk.read(_body(data, start, end)), Damage()
        records, is_cut = unpack(chunk.data, chunk.compression), end > len(data)
        if not is_cut and not _fits(chunk, records):
            raise ValueError
        yield from self.read(records, 0, len(records), inner)
        if inner and not is_cut:
            damage.add(start, end)

    def _read_other(self, data: Bytes, start: int, end: int, head: bytes) -> None:
        if head[0] == Opcode.SCHEMA:
            schema = Schema.read(_body(data, start, end))
            self._schemas.setdefault(schema.id, schema)
        elif head[0] == Opcode.CHANNEL:
            self._add(Channel.read(_body(data, start, end)))
        elif head[0] == _CHUNK and any(head[CHUNK_CHECKSUM]):
            whole = start + PREFIX_BYTES + PREFIX.unpack_from(head)[1]
            if whole <= len(data):
                chunk = Chunk.read(_body(data, start, whole))
                self.failed_checksums += not _fits(chunk, chunk.data)
        self._findings.attachments += head[0] == Opcode.ATTACHMENT
        self.has_footer |= head[0] == _FOOTER

    def _add(self, channel: Channel) -> None:
        schema = self._schemas.get(channel.schema_id)
        is_ros = schema is not None and schema.encoding in ("ros1msg", "ros2msg", "ros2idl")
        topic = self._findings.register(
            bag.Topic(
                channel.topic,
                bag.ros2_type(schema.name) if schema else "",
                channel.message_encoding,
                schema.data.decode(errors="replace") if schema and is_ros else "",
                channel.metadata.get("topic_type_hash", ""),
                channel.metadata.get("offered_qos_profiles", ""),
            )
        )
        self._topics.setdefault(channel.id, topic if self._wanted(topic) else None)


def _body(data: Bytes, start: int, end: int) -> Any:
    return ReadDataStream(BytesIO(data[start + PREFIX_BYTES : end]))


def _fits(chunk: Chunk, records: bytes) -> bool:
    sound = not chunk.uncompressed_crc or zlib.crc32(records) == chunk.uncompressed_crc
    return sound and len(records) == chunk.uncompressed_size
