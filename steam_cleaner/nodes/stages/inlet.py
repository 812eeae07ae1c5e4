"""A subscription that takes whichever of several message types its publisher has."""

from collections.abc import Callable, Collection
from time import time_ns
from typing import Any, NamedTuple

from rclpy.serialization import deserialize_message
from rclpy.subscription import Subscription

from steam_cleaner.core.errors import InputError
from steam_cleaner.nodes import topics

_HAS_MESSAGE_INFO = hasattr(Subscription, "CallbackType")
"""From Iron on, a callback may ask for a message's DDS timestamps and sequence number."""

_NO_NUMBER = 2**64 - 1


class Arrival(NamedTuple):
    """One message, as it came. The times are on the wall clock."""

    data: bytes
    sent_ns: int
    received_ns: int
    lost_before: int
    """Messages missing between the last one and this, as far as the middleware tells."""


class Inlet:
    """Passes on each message serialized, so that one that is malformed cannot end the process.

    DDS allows a topic one type in a process, so `follow_publisher` must be called now and then.
    """

    def __init__(
        self,
        node: Any,
        topic: str,
        type_names: Collection[str],
        callback: Callable[[Arrival], None],
        *,
        best_effort: bool = True,
    ) -> None:
        self._node, self._topic, self._type_names = node, topic, type_names
        self._callback, self._best_effort = callback, best_effort
        self._offered: set[str] = set()
        self._number = _NO_NUMBER
        self.topic_name: str = node.resolve_topic_name(topic)
        self.subscription: Any = None
        self.type_name = ""
        self.problem = ""
        """Why what is published cannot be read, for a person."""

    def open(self, type_name: str) -> None:
        try:
            message_type = topics.import_type(type_name)
        except (ImportError, AttributeError) as error:
            raise InputError(
                f"{self.topic_name} carries {type_name}, which is not installed; "
                "source its package before the launch"
            ) from error
        self.subscription = topics.subscribe(
            self._node,
            message_type,
            self._topic,
            self._on_message if _HAS_MESSAGE_INFO else lambda data: self._on_message(data, {}),
            best_effort=self._best_effort,
            raw=True,
        )
        self.type_name = type_name

    def follow_publisher(self) -> None:
        publishers = self._node.get_publishers_info_by_topic(self._topic)
        offered = {publisher.topic_type for publisher in publishers}
        if offered == self._offered:
            return
        self._offered, self.problem = offered, ""
        if not offered or self.type_name in offered:
            return
        if self.subscription:
            self._node.destroy_subscription(self.subscription)
            self.subscription, self.type_name = None, ""
        try:
            self.open(self._choose(offered))
        except InputError as error:
            self.problem = f"{error}."

    def decode(self, data: bytes) -> Any:
        return deserialize_message(data, self.subscription.msg_type)

    def _choose(self, offered: set[str]) -> str:
        for type_name in self._type_names:
            if type_name in offered:
                return type_name
        wanted = " or ".join(self._type_names)
        raise InputError(f"{self.topic_name} carries {min(offered)}, and should carry {wanted}")

    def _on_message(self, data: bytes, info: dict[str, Any]) -> None:
        last, self._number = self._number, info.get("publication_sequence_number") or _NO_NUMBER
        lost = self._number - last - 1 if last < self._number < _NO_NUMBER else 0
        now_ns = time_ns()
        sent_ns, received_ns = info.get("source_timestamp"), info.get("received_timestamp")
        self._callback(Arrival(data, sent_ns or now_ns, received_ns or now_ns, lost))
