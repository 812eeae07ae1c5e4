"""Runs nodes as processes in a private ROS graph, for the demo, the tests and the benchmarks."""

import json
import os
import secrets
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from posixpath import join
from tempfile import TemporaryDirectory
from time import monotonic
from typing import Any

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import NavSatFix

from steam_cleaner.messages import Status
from steam_cleaner.nodes import topics
from steam_cleaner.nodes.heartbeat import FILTER, PREDICTOR
from steam_cleaner.nodes.middleware import PROFILE_VARIABLES
from steam_cleaner.nodes.readiness import Readiness

THREE_NODES = (FILTER, PREDICTOR, "diagnostics_node")

_DOMAINS = range(50, 100)
"""Rarely chosen by people, and below the domains whose ports Linux hands out to others."""

_WAYS_OUT = (
    "CYCLONEDDS_URI",
    *PROFILE_VARIABLES.values(),
    "ROS_DISCOVERY_SERVER",
    "ROS_STATIC_PEERS",
)
"""Settings that could carry made-up fixes to a real vehicle."""

_PATIENCE_S = 60.0


def isolate() -> None:
    """Keep this process and its children on loopback, in a domain of their own."""
    for variable in _WAYS_OUT:
        os.environ.pop(variable, None)
    others = [str(domain) for domain in _DOMAINS if str(domain) != os.environ.get("ROS_DOMAIN_ID")]
    os.environ["ROS_DOMAIN_ID"] = secrets.choice(others)
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"


class Sandbox:
    """A namespace, the processes started in it, and a node from which to talk to them."""

    def __enter__(self) -> "Sandbox":
        with ExitStack() as stack:
            self.folder = Path(stack.enter_context(TemporaryDirectory(prefix="steam_cleaner_")))
            self.namespace = f"/sandbox_{secrets.token_hex(4)}"
            self._outputs: dict[subprocess.Popen[bytes], Path] = {}
            isolate()
            self.environment = {**os.environ, "ROS_LOG_DIR": str(self.folder)}
            self.context = rclpy.Context()
            rclpy.init(args=["--ros-args", "--disable-external-lib-logs"], context=self.context)
            stack.callback(self.context.try_shutdown)
            self.node = rclpy.create_node("sandbox", namespace=self.namespace, context=self.context)
            stack.callback(self.node.destroy_node)
            self.executor = SingleThreadedExecutor(context=self.context)
            stack.callback(self.executor.shutdown)
            self.executor.add_node(self.node)
            stack.callback(self._stop_all)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def run(self, *command: str) -> "subprocess.Popen[bytes]":
        """Start any command, which will be stopped with the sandbox."""
        path = self.folder / f"output_{len(self._outputs)}.txt"
        with path.open("wb") as output:
            process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                env=self.environment,
            )
        self._outputs[process] = path
        return process

    def start(self, executable: str, *remaps: str, **values: object) -> "subprocess.Popen[bytes]":
        """Start one of this package's executables, with remapping rules and parameters."""
        arguments = ["--ros-args"]
        for rule in [*remaps, f"__ns:={self.namespace}"]:
            arguments += ["-r", rule]
        for name, value in values.items():
            arguments += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
        return self.run(sys.executable, "-m", "steam_cleaner.nodes", executable, *arguments)

    def output(self, process: "subprocess.Popen[bytes]") -> str:
        return self._outputs[process].read_text(errors="replace")

    def driver(self, topic: str = topics.FIX) -> Any:
        """Make a best-effort publisher of fixes, as MAVROS has."""
        qos = QoSProfile(depth=topics.QUEUE_DEPTH, reliability=ReliabilityPolicy.BEST_EFFORT)
        return self.node.create_publisher(NavSatFix, topic, qos)

    def collect(self, topic: str, *, fixes: bool = True) -> list[Any]:
        """Return a list that gains each fix, or else `DiagnosticArray`, heard on `topic`."""
        heard: list[Any] = []
        message_type = NavSatFix if fixes else DiagnosticArray
        self.node.create_subscription(message_type, topic, heard.append, topics.QUEUE_DEPTH)
        return heard

    def watch_diagnostics(self, namespace: str = "") -> dict[str, Status]:
        """Return a table that holds the latest status of each part of one chain."""
        latest: dict[str, Status] = {}
        prefix = f"{join(self.namespace, namespace, 'steam_cleaner')}: ".lstrip("/")

        def update(array: Any) -> None:
            for status in topics.from_array(array):
                if status.name.startswith(prefix):
                    latest[status.name.removeprefix(prefix)] = status

        self.node.create_subscription(DiagnosticArray, topics.DIAGNOSTICS, update, 10)
        return latest

    def wait_for(self, condition: Callable[[], object], timeout_s: float = _PATIENCE_S) -> None:
        """Handle messages until `condition` holds."""
        deadline = monotonic() + timeout_s
        while not condition():
            if monotonic() > deadline:
                outputs = "".join(map(self.output, self._outputs))
                raise TimeoutError(f"gave up after {timeout_s:g} s. The nodes said:\n{outputs}")
            self.executor.spin_once(timeout_sec=0.02)

    def wait_for_chain(self, *stages: str, namespace: str = "") -> None:
        """Wait until each stage, by default both, has a publisher and a subscriber."""
        readiness = Readiness(self.node, stages or (FILTER, PREDICTOR), namespace)
        self.wait_for(lambda: readiness.ready)
        readiness.close()

    def _stop_all(self) -> None:
        for process in self._outputs:
            process.send_signal(signal.SIGINT)
        for process in self._outputs:
            try:
                process.wait(_PATIENCE_S)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
