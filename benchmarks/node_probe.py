"""Sends fixes into a chain and times what comes out, at as little cost of its own as it can."""

import re
import time
from pathlib import Path

from rclpy.serialization import serialize_message
from sensor_msgs.msg import NavSatFix

from steam_cleaner.messages import fill_message
from steam_cleaner.simulation.faults import add_faults
from steam_cleaner.simulation.flight import simulate

IDLE_TURNS = 3
"""An executor spends a turn or two between messages on its own upkeep."""


def faulty_flight(rng, duration_s, start_s=1_700_000_000.0):
    """Serialized fixes at 10 Hz, from a simulated flight with faults."""
    fixes = add_faults(simulate(rng, duration_s, rate=10.0, tidy=True), rng).fixes
    messages = []
    for fix in fixes:
        fill_message(message := NavSatFix(), fix._replace(time=fix.time - fixes[0].time + start_s))
        messages.append(serialize_message(message))
    return messages


def resident_mib(process, kind="VmRSS"):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(rf"{kind}:\s+(\d+)", status)[1]) / 1024


class Probe:
    """A best-effort publisher on `fix`, and a subscriber to `fix/clean`.

    Arrivals are timed by DDS, not by when they are read, which needs Iron or later.
    """

    def __init__(self, sandbox):
        self._publisher = sandbox.driver()
        self._executor, self._times_ns = sandbox.executor, []
        sandbox.node.create_subscription(NavSatFix, "fix/clean", self._on_fix, 100_000, raw=True)

    def _on_fix(self, _data, info):
        self._times_ns.append(info["received_timestamp"] or info["source_timestamp"])

    def connect(self, message, timeout_s=60.0):
        """Send `message` until it comes out."""
        deadline = time.monotonic() + timeout_s
        while not self.arrivals():
            if time.monotonic() > deadline:
                raise TimeoutError("nothing came through the chain")
            self.send(message)
            time.sleep(0.2)
        self.settle()

    def send(self, message):
        """Publish, and return the wall time of doing so in nanoseconds."""
        sent_ns = time.time_ns()
        self._publisher.publish(message)
        return sent_ns

    def arrivals(self):
        """When DDS received each fix that has come out since the last call."""
        idle_turns = 0
        while idle_turns < IDLE_TURNS:
            count = len(self._times_ns)
            self._executor.spin_once(timeout_sec=0)
            idle_turns = idle_turns + 1 if len(self._times_ns) == count else 0
        times_ns, self._times_ns = self._times_ns, []
        return times_ns

    def settle(self):
        """Wait until nothing more comes out, and return the arrivals until then."""
        times_ns = []
        while True:
            time.sleep(0.3)
            if not (more := self.arrivals()):
                return times_ns
            times_ns += more
