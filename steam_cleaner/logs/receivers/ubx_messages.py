"""Reads chosen UBX messages of a u-blox log, which may also hold NMEA and RTCM.

pyubx2 decodes them. Its own reader trusts a damaged length, and so skips good messages.
"""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

from pyubx2 import UBX_MSGIDS, UBXMessageError, UBXParseError, UBXReader, UBXTypeError

from steam_cleaner.logs.damage import Damage
from steam_cleaner.logs.framing import FileBytes, Framing, walk

UBX, RTCM = b"\xb5\x62", b"\xd3"
UBX_EXTRA_BYTES, RTCM_EXTRA_BYTES = 8, 6
MAX_UBX_BYTES, MAX_RTCM_BYTES = 16_384, 1023

_LINE = re.compile(rb"[$#!][ -~]*(\r?\n|\Z)|[ -~]*\r?\n")
"""A sentence, a comment, or the rest of one that is longer than a record's head."""
_POSITION_SENTENCE = re.compile(rb"\$..(GGA|GNS|RMC|GLL)")


class Contents(NamedTuple):
    messages: list[Any]
    sentences: list[int]
    """For each NMEA position of the commonest kind, how many of `messages` come before it."""
    notes: list[str]


def _size(head: bytes) -> int:
    if head.startswith(UBX):
        size = int.from_bytes(head[4:6], "little")
        return UBX_EXTRA_BYTES + size if size <= MAX_UBX_BYTES else 0
    if head.startswith(RTCM):
        size = int.from_bytes(head[1:3], "big")
        return RTCM_EXTRA_BYTES + size if size <= MAX_RTCM_BYTES else 0
    return line.end() if (line := _LINE.match(head)) else 0


def read_messages(path: Path, names: Collection[str]) -> Contents:
    starts = tuple({UBX + code[:2] for code, name in UBX_MSGIDS.items() if name in names})
    framing = Framing(re.compile(UBX + rb"|\$[A-Z]{5},"), _size)
    messages, damage = [], Damage()
    sentences: dict[bytes, list[int]] = {}
    with path.open("rb") as file:
        data = FileBytes(file)
        for start, end, head in walk(data, 0, framing, damage):
            if head.startswith(starts):
                try:
                    messages.append(UBXReader.parse(data[start:end]))
                except (UBXMessageError, UBXParseError, UBXTypeError):
                    damage.add(start, end)
            elif sentence := _POSITION_SENTENCE.match(head):
                sentences.setdefault(sentence[0], []).append(len(messages))
    return Contents(messages, max(sentences.values(), key=len, default=[]), damage.notes(len(data)))
