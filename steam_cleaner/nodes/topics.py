"""The topics, their quality of service, and the messages that are not fixes."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any, Final

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.exceptions import ParameterException
from rclpy.qos import QoSPolicyKind, QoSProfile, ReliabilityPolicy
from rclpy.qos_overriding_options import QoSOverridingOptions

from steam_cleaner.core.errors import InputError
from steam_cleaner.messages import Status

try:
    from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
except ImportError:  # Humble
    from rclpy.qos_event import PublisherEventCallbacks, SubscriptionEventCallbacks

FIX: Final = "fix"
FLAGGED: Final = "fix/flagged"
CLEAN: Final = "fix/clean"
EVENTS: Final = "fix/events"
HEARTBEAT: Final = "fix/heartbeat"
VELOCITY: Final = "aid/velocity"
PRESSURE: Final = "aid/pressure"
ODOMETRY: Final = "aid/odometry"
DIAGNOSTICS: Final = "/diagnostics"

QUEUE_DEPTH: Final = 1000
"""Holds a burst, or the fixes that arrive while a node is kept from running."""

_REPORT_DEPTH = 10
"""For the periodic reports. DDS keeps sent messages until a queue is full, and these are large."""

_WARNS_OF_MISMATCH = (FIX, FLAGGED, CLEAN)
"""rclpy's warnings cost every fix some time in the executor, so only these topics have them."""

_OVERRIDABLE = QoSOverridingOptions(
    [
        QoSPolicyKind.HISTORY,
        QoSPolicyKind.DEPTH,
        QoSPolicyKind.RELIABILITY,
        QoSPolicyKind.DURABILITY,
    ]
)


def import_type(type_name: str) -> Any:
    """Import a message type when it is first needed, since few vehicles have every package."""
    package, _, name = type_name.split("/")
    return getattr(import_module(f"{package}.msg"), name)


def advertise(node: Any, message_type: Any, topic: str) -> Any:
    """Publish reliably, which every kind of subscriber accepts."""
    qos = QoSProfile(depth=_REPORT_DEPTH if topic in (HEARTBEAT, DIAGNOSTICS) else QUEUE_DEPTH)
    events = PublisherEventCallbacks(use_default_callbacks=topic in _WARNS_OF_MISMATCH)
    with _qos_errors(topic):
        return node.create_publisher(
            message_type, topic, qos, event_callbacks=events, qos_overriding_options=_OVERRIDABLE
        )


def subscribe(
    node: Any,
    message_type: Any,
    topic: str,
    callback: Callable[..., None],
    *,
    best_effort: bool = False,
    raw: bool = False,
) -> Any:
    """Subscribe reliably, or best effort, which accepts every kind of publisher."""
    reliability = ReliabilityPolicy.BEST_EFFORT if best_effort else ReliabilityPolicy.RELIABLE
    qos = QoSProfile(depth=QUEUE_DEPTH, reliability=reliability)
    events = SubscriptionEventCallbacks(use_default_callbacks=topic in _WARNS_OF_MISMATCH)
    with _qos_errors(topic):
        return node.create_subscription(
            message_type,
            topic,
            callback,
            qos,
            event_callbacks=events,
            qos_overriding_options=_OVERRIDABLE,
            raw=raw,
        )


def to_array(statuses: Iterable[Status], stamp: Any, hardware_id: str) -> Any:
    array = DiagnosticArray()
    array.header.stamp = stamp
    array.status = [
        DiagnosticStatus(
            level=bytes([status.level]),
            name=status.name,
            message=status.message,
            hardware_id=hardware_id,
            values=[KeyValue(key=key, value=value) for key, value in status.values.items()],
        )
        for status in statuses
    ]
    return array


def from_array(array: Any) -> list[Status]:
    return [
        Status(item.level[0], item.name, item.message, {v.key: v.value for v in item.values})
        for item in array.status
    ]


@contextmanager
def _qos_errors(topic: str) -> Iterator[None]:
    try:
        yield
    except (ParameterException, RuntimeError, AssertionError, TypeError, ValueError) as error:
        reason = " ".join(str(error).split())
        raise InputError(f"cannot open {topic}; check its qos_overrides: {reason}") from error
