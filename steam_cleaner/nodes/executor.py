"""An executor that hands a fix to its callback without delay."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from rclpy.executors import SingleThreadedExecutor, TimeoutException
from rclpy.impl.implementation_singleton import rclpy_implementation

_WAKE_NS = 100_000_000
"""Longest wait before looking for a reason to stop."""

_BURST = 32
"""Most messages taken from a backlog before timers and services get a turn."""


class FixExecutor(SingleThreadedExecutor):
    """Serves raw subscriptions directly, and leaves all else to the standard executor.

    The standard one builds a wait set and a task for every message, which costs more than
    cleaning does. A raw subscription's callback gets the message's DDS timestamps as a second
    argument when it is served directly, so it must accept one argument or two.
    """

    def spin_until(self, done: Callable[[], bool]) -> None:
        while not done():
            self._serve_raw_subscriptions(done)
            with suppress(TimeoutException):
                while True:
                    task, _, _ = self.wait_for_ready_callbacks(timeout_sec=0)
                    task()
                    task.result()

    def _serve_raw_subscriptions(self, done: Callable[[], bool]) -> None:
        """Return when other work is ready. Only such work may add or destroy an entity."""
        nodes = self.get_nodes()
        subscriptions = [item for node in nodes for item in node.subscriptions]
        timers = [item.handle for node in nodes for item in node.timers]
        services = [item.handle for node in nodes for item in node.services]
        raw = [item for item in subscriptions if item.raw]
        raw_pointers = {item.handle.pointer for item in raw}

        wait_set = rclpy_implementation.WaitSet(
            len(subscriptions), 0, len(timers), 0, len(services), 0, self.context.handle
        )
        entities = [
            *((wait_set.add_subscription, item.handle) for item in subscriptions),
            *((wait_set.add_timer, handle) for handle in timers),
            *((wait_set.add_service, handle) for handle in services),
        ]
        ready = wait_set.get_ready_entities
        while not done():
            wait_set.clear_entities()
            for add, handle in entities:
                add(handle)
            wait_set.wait(_WAKE_NS)
            if not raw_pointers.issuperset(ready("subscription")):
                return  # Before any fix, since this may be the /clock that goes with it.
            _drain(raw)
            if ready("timer") or ready("service"):
                return


def _drain(subscriptions: list[Any]) -> None:
    """Take from each in turn, so that a fix crosses a whole chain before the next one enters."""
    for _ in range(_BURST):
        idle = True
        for subscription in subscriptions:
            taken = subscription.handle.take_message(subscription.msg_type, True)
            if taken is not None:
                subscription.callback(*taken)
                idle = False
        if idle:
            return
