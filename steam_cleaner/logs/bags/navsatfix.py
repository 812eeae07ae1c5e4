"""Unpacks a serialized `sensor_msgs/NavSatFix` straight into a `Fix`.

Building the message's four objects first takes three times as long. The layout has never changed,
and a test holds this equal to what `rosbags` and `messages.read_fix` give.
"""

from functools import cache
from struct import Struct

from steam_cleaner.core.fix import Fix, stamp_to_seconds, stated_accuracy

_FRAME_ID_LENGTH = slice(12, 16)
"""It follows the stamp, and four bytes: `seq` in ROS 1, and the byte order in ROS 2."""
_CDR_HEADER_BYTES = 4


@cache
def _layout(ros1: bool, little_endian: bool, length_bytes: bytes) -> Struct:
    """Stamp, frame id, status, position and covariance, with padding in place of the rest."""
    length = int.from_bytes(length_bytes, "little" if little_endian else "big")
    if ros1:
        return Struct(f"<4xII4x{length}sb2x12d")
    # CDR ends a string with a zero, and aligns each number to its own size.
    after_status = _FRAME_ID_LENGTH.stop - _CDR_HEADER_BYTES + length + 1
    after_service = after_status + after_status % 2 + 2
    gap = after_service + -after_service % 8 - after_status
    return Struct(f"{'<' if little_endian else '>'}4xiI4x{length - 1}sxb{gap}x12d")


def unpack_fix(data: bytes, ros1: bool, received: float) -> Fix:
    layout = _layout(ros1, ros1 or data[1] == 1, data[_FRAME_ID_LENGTH])
    sec, nanosec, frame_id, status, lat, lon, alt, *covariance = layout.unpack_from(data)
    eph, epv = stated_accuracy(covariance)
    time = stamp_to_seconds(sec, nanosec)
    return Fix(time, lat, lon, alt, status, eph, epv, frame_id.decode(), received)
