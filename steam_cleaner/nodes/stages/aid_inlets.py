"""The filter's subscriptions to the aids. Nothing that goes wrong with one reaches the fixes."""

from collections.abc import Callable, Iterable
from functools import partial
from math import isfinite
from typing import Any

from steam_cleaner.core.aids.monitor import AidReport
from steam_cleaner.core.aids.samples import Aid
from steam_cleaner.messages import AID_ADAPTERS, aids
from steam_cleaner.nodes import topics
from steam_cleaner.nodes.heartbeat import AidState
from steam_cleaner.nodes.stages.inlet import Arrival, Inlet

_AIDS = {
    "velocity": (topics.VELOCITY, (aids.TWIST_WITH_COVARIANCE, aids.TWIST)),
    "barometer": (topics.PRESSURE, (aids.PRESSURE,)),
    "odometry": (topics.ODOMETRY, (aids.ODOMETRY,)),
}


class AidInlets:
    """Subscribes to each aid once it has a publisher, and passes its samples to `deliver`."""

    def __init__(self, node: Any, deliver: Callable[[Aid], None]) -> None:
        self._deliver = deliver
        self._failures: dict[str, str] = {}
        self._inlets = {
            name: Inlet(node, topic, type_names, partial(self._on_sample, name))
            for name, (topic, type_names) in _AIDS.items()
        }

    def follow_publishers(self) -> None:
        for inlet in self._inlets.values():
            inlet.follow_publisher()

    def states(self, reports: Iterable[AidReport]) -> dict[str, AidState]:
        """Join the cleaner's `aid_reports` with what has gone wrong here since the last call."""
        heard = {report.name: report for report in reports}
        failures, self._failures = self._failures, {}
        states = {}
        for name, inlet in self._inlets.items():
            state = AidState(inlet.topic_name)
            if problem := inlet.problem or failures.get(name):
                state = state._replace(state="unreadable", cause=problem.rstrip("."))
            elif report := heard.get(name):
                ratio = float(report.test_ratio) if isfinite(report.test_ratio) else None
                state = state._replace(state=report.state, test_ratio=ratio, cause=report.cause)
            states[name] = state
        return states

    def _on_sample(self, name: str, arrival: Arrival) -> None:
        inlet = self._inlets[name]
        try:
            self._deliver(AID_ADAPTERS[inlet.type_name](inlet.decode(arrival.data)))
        except Exception as error:
            self._failures[name] = f"a sample failed with {type(error).__name__}: {error}"
