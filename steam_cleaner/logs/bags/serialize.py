"""Turns fixes, aid samples and events into the bytes of ROS 2 messages."""

from typing import Any, Final

from steam_cleaner.core.aids.samples import Aid
from steam_cleaner.core.fix import Fix, Result
from steam_cleaner.logs.bags.types import build, standard_types
from steam_cleaner.logs.log import FRAME_ID
from steam_cleaner.messages import fill_message, flag_event, repair_event, write_fix, write_stamp
from steam_cleaner.messages.aids import fill_aid_message
from steam_cleaner.messages.receivers import NAVSATFIX

DIAGNOSTIC_ARRAY: Final = "diagnostic_msgs/msg/DiagnosticArray"
SERVICE_GPS = 1


def nanoseconds(seconds: float) -> int:
    """As a stamp would hold them, and so 0 if it could not."""
    stamp = _make("builtin_interfaces/msg/Time", 0, 0)
    write_stamp(stamp, seconds)
    return int(stamp.sec * 1_000_000_000 + stamp.nanosec)


def fix_message(fix: Fix) -> memoryview:
    message = build(standard_types(), NAVSATFIX)
    fill_message(message, fix)
    message.status.service, message.header.frame_id = SERVICE_GPS, fix.frame_id or FRAME_ID
    return standard_types().serialize_cdr(message, NAVSATFIX)


def aid_message(sample: Aid, message_type: str) -> memoryview:
    message = build(standard_types(), message_type)
    fill_aid_message(message, sample)
    return standard_types().serialize_cdr(message, message_type)


def cleaned(raw: bytes, fix: Fix, result: Result) -> tuple[memoryview, list[memoryview]]:
    """The raw message with `fix` put into it, and the events of `result`."""
    types, events = standard_types(), []
    message: Any = types.deserialize_cdr(raw, NAVSATFIX)
    write_fix(message, fix)
    for event in filter(None, (flag_event(result), repair_event(result))):
        values = [_make("diagnostic_msgs/msg/KeyValue", *item) for item in event.values.items()]
        status = _make(
            "diagnostic_msgs/msg/DiagnosticStatus",
            *(event.level, event.name, event.message, message.header.frame_id, values),
        )
        header = _make("std_msgs/msg/Header", message.header.stamp, "")
        events.append(
            types.serialize_cdr(_make(DIAGNOSTIC_ARRAY, header, [status]), DIAGNOSTIC_ARRAY)
        )
    return types.serialize_cdr(message, NAVSATFIX), events


def _make(message_type: str, *fields: Any) -> Any:
    return standard_types().types[message_type](*fields)
