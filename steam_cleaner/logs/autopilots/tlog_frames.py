"""Reads chosen messages of a MAVLink telemetry log: frames, each after its time of receipt.

pymavlink decodes them. Its own reader is many times slower, and can lose its place at noise.
"""

from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pymavlink.dialects.v20 import development as mavlink

from steam_cleaner.logs.damage import Damage
from steam_cleaner.logs.framing import chained

STAMP_BYTES = 8
CHECKSUM_BYTES = 2
STAMP_SECOND_BYTE = 0x0F
"""Microseconds since 1970 start with a zero, and then no more than this until the year 2112."""


class Frame(NamedTuple):
    place: int
    received: float
    message: Any


def read_frames(path: Path, message_ids: Collection[int]) -> tuple[list[Frame], list[str]]:
    """Return the messages of these kinds, and notes on any damage."""
    data = np.memmap(path, np.uint8, "r").view(np.ndarray)
    markers = data[STAMP_BYTES : -mavlink.HEADER_LEN_V1 - 1]
    starts = np.flatnonzero(markers >= mavlink.PROTOCOL_MARKER_V2)
    starts = starts[(data[starts] == 0) & (data[starts + 1] <= STAMP_SECOND_BYTE)]
    starts = starts[markers[starts] <= mavlink.PROTOCOL_MARKER_V1]
    sizes, ids = _sizes_and_ids(data, starts + STAMP_BYTES)
    damage = Damage()
    sound = chained(data, starts, STAMP_BYTES + sizes, damage)

    frames, decoder = [], mavlink.MAVLink(None)
    wanted = np.isin(ids, list(message_ids))
    # A frame has a checksum, so one that lies in the midst of damage is still worth a try.
    starts, sizes = starts[wanted], sizes[wanted]
    in_order = np.searchsorted(sound, starts) < np.searchsorted(sound, starts, side="right")
    for start, size, in_sequence in zip(starts.tolist(), sizes.tolist(), in_order, strict=True):
        record = bytearray(data.data[start : start + STAMP_BYTES + size])
        try:
            message = decoder.decode(record[STAMP_BYTES:])
        except mavlink.MAVError:
            if in_sequence:
                damage.add(start, start + len(record))
        else:
            frames.append(Frame(start, int.from_bytes(record[:STAMP_BYTES], "big") / 1e6, message))
    return frames, damage.notes(len(data))


def _sizes_and_ids(data: Any, starts: Any) -> tuple[Any, Any]:
    def byte(offset: int) -> Any:
        return data.take(starts + offset, mode="clip").astype(int)

    first_version = byte(0) == mavlink.PROTOCOL_MARKER_V1
    signature = mavlink.MAVLINK_SIGNATURE_BLOCK_LEN * (byte(2) & mavlink.MAVLINK_IFLAG_SIGNED)
    extra = np.where(first_version, mavlink.HEADER_LEN_V1, mavlink.HEADER_LEN_V2 + signature)
    ids = np.where(first_version, byte(5), byte(7) | byte(8) << 8 | byte(9) << 16)
    return byte(1) + extra + CHECKSUM_BYTES, ids
