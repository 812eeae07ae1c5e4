"""How fixes, aids and results map onto ROS messages, for the nodes and the bag files alike.

Nothing here imports ROS. A `message` is any object with the fields of its type, whether rclpy or
rosbags made it. `RECEIVER_ADAPTERS` and `AID_ADAPTERS` hold one reader for each type.
"""

from steam_cleaner.messages.aids import AID_ADAPTERS
from steam_cleaner.messages.events import ERROR, OK, WARN, Status, flag_event, repair_event
from steam_cleaner.messages.navsatfix import fill_message, read_fix, write_fix
from steam_cleaner.messages.receivers import RECEIVER_ADAPTERS, Reading
from steam_cleaner.messages.stamps import write_stamp

__all__ = [
    "AID_ADAPTERS",
    "ERROR",
    "OK",
    "RECEIVER_ADAPTERS",
    "WARN",
    "Reading",
    "Status",
    "fill_message",
    "flag_event",
    "read_fix",
    "repair_event",
    "write_fix",
    "write_stamp",
]
