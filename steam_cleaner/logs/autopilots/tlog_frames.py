"""Reads chosen messages of a MAVLink telemetry log, in which each follows its time of receipt.

pymavlink decodes them. Its own reader is many times slower, and can lose its place at noise.
"""

from array import array
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pymavlink.dialects.v20 import development as mavlink

from steam_cleaner.logs.damage import Damage
from steam_cleaner.logs.framing import PLACE, Records, chained

RECEIVED = "received"
"""The field that is added for the time of receipt, in seconds."""
STAMP_BYTES = 8
CHECKSUM_BYTES = 2
STAMP_SECOND_BYTE = 0x0F
"""Microseconds since 1970 start with a zero, and then no more than this until the year 2112."""


class Stream(NamedTuple):
    """The messages of one kind from one sender."""

    system: int
    component: int
    name: str


def read_frames(
    path: Path, fields: Mapping[str, Sequence[str]]
) -> tuple[dict[Stream, Records], list[str]]:
    """Return these fields of the messages with these names, and notes on any damage."""
    data = np.memmap(path, np.uint8, "r").view(np.ndarray)
    markers = data[STAMP_BYTES : -mavlink.HEADER_LEN_V1 - 1]
    starts = np.flatnonzero(markers >= mavlink.PROTOCOL_MARKER_V2)
    starts = starts[(data[starts] == 0) & (data[starts + 1] <= STAMP_SECOND_BYTE)]
    starts = starts[markers[starts] <= mavlink.PROTOCOL_MARKER_V1]
    sizes, ids = _sizes_and_ids(data, starts + STAMP_BYTES)
    damage = Damage()
    sound = chained(data, starts, STAMP_BYTES + sizes, damage)

    wanted = np.isin(ids, [getattr(mavlink, f"MAVLINK_MSG_ID_{name}") for name in fields])
    # A frame has a checksum, so one that lies in the midst of damage is still worth a try.
    starts, sizes = starts[wanted], sizes[wanted]
    in_order = np.searchsorted(sound, starts) < np.searchsorted(sound, starts, side="right")
    rows: dict[tuple[int, int, str], array[float]] = defaultdict(lambda: array("d"))
    decoder, view = mavlink.MAVLink(None), data.data
    for start, size, in_sequence in zip(starts.tolist(), sizes.tolist(), in_order, strict=True):
        middle = start + STAMP_BYTES
        try:
            message = decoder.decode(bytearray(view[middle : middle + size]))
        except mavlink.MAVError:
            if in_sequence:
                damage.add(start, min(middle + size, len(data)))
        else:
            name, received = message.get_type(), int.from_bytes(view[start:middle], "big") / 1e6
            row = [start, received, *(getattr(message, field) for field in fields[name])]
            rows[message.get_srcSystem(), message.get_srcComponent(), name].extend(row)
    streams = {}
    for key, values in rows.items():
        names = [PLACE, RECEIVED, *fields[key[-1]]]
        columns = np.reshape(values, (-1, len(names))).T
        streams[Stream(*key)] = dict(zip(names, columns, strict=True))
    return streams, damage.notes(len(data))


def _sizes_and_ids(data: Any, starts: Any) -> tuple[Any, Any]:
    def byte(offset: int) -> Any:
        return data.take(starts + offset, mode="clip").astype(int)

    first_version = byte(0) == mavlink.PROTOCOL_MARKER_V1
    signature = mavlink.MAVLINK_SIGNATURE_BLOCK_LEN * (byte(2) & mavlink.MAVLINK_IFLAG_SIGNED)
    extra = np.where(first_version, mavlink.HEADER_LEN_V1, mavlink.HEADER_LEN_V2 + signature)
    ids = np.where(first_version, byte(5), byte(7) | byte(8) << 8 | byte(9) << 16)
    return byte(1) + extra + CHECKSUM_BYTES, ids
