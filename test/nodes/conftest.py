"""A receiver and a consumer on either side of real nodes, over real DDS."""

import hashlib
import json
import math
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from sensor_msgs.msg import NavSatFix

from steam_cleaner.core.geodesy import to_degrees, to_metres
from steam_cleaner.messages import OK, write_stamp
from steam_cleaner.nodes.diagnostics import DiagnosticsNode
from steam_cleaner.nodes.filter import FilterNode
from steam_cleaner.nodes.predictor import PredictorNode
from steam_cleaner.nodes.sandbox import Sandbox

METRES_PER_DEGREE = 111_200.0
HERE = Path(__file__).parent
LAT, LON = 47.4, 8.5
NODES = {"filter": FilterNode, "predictor": PredictorNode, "diagnostics": DiagnosticsNode}


class Receiver:
    """Makes the messages of a vehicle that flies north at 10 m/s, with fixes at 5 Hz."""

    def __init__(self):
        self.count = 0
        self._rng = np.random.default_rng(0)

    def fix(self, east_m=0.0):
        north_m, noise_m, up_m = self._rng.normal(0, 0.03, 3).tolist()
        message = NavSatFix(
            latitude=LAT + (2.0 * self.count + north_m) / METRES_PER_DEGREE,
            longitude=LON + (east_m + noise_m) / METRES_PER_DEGREE / math.cos(math.radians(LAT)),
            altitude=500.0 + up_m,
            position_covariance=[1.0, 0.1, 0.0, 0.1, 0.9, 0.0, 0.0, 0.0, 4.0],
            position_covariance_type=NavSatFix.COVARIANCE_TYPE_KNOWN,
        )
        write_stamp(message.header.stamp, 1_700_000_000 + self.count / 5)
        message.header.frame_id = "gps"
        message.status.status, message.status.service = 2, 0b0101
        self.count += 1
        return message

    def cruise(self, count=60):
        return [self.fix() for _ in range(count)]

    def spike(self):
        return self.fix(east_m=50.0)

    @staticmethod
    def error_m(message, number):
        """How far a message is from where the vehicle was at the fix of that number."""
        north_m = (message.latitude - LAT) * METRES_PER_DEGREE - 2.0 * number
        return math.hypot(north_m, Receiver.off_track_m(message))

    @staticmethod
    def off_track_m(message):
        return abs(message.longitude - LON) * METRES_PER_DEGREE * math.cos(math.radians(LAT))


class Circuit:
    """A climbing circle at 10 m/s and 5 Hz, as the rows that drivers.py plays."""

    RADIUS_M, SPEED, CLIMB = 120.0, 10.0, 0.5

    def __init__(self, count):
        rng = np.random.default_rng(0)
        seconds = np.arange(count) / 5
        turn = np.exp(1j * seconds * self.SPEED / self.RADIUS_M)
        self.truth = self.RADIUS_M * turn
        self.errors = rng.normal(0, 0.03, count) + 1j * rng.normal(0, 0.03, count)
        """East and north, as the real and imaginary parts. A test adds its fault."""
        self.spoofed = np.zeros(count, bool)
        velocity = 1j * self.SPEED * turn + rng.normal(0, 0.03, count)
        self.columns = {
            "time": 1_700_000_000 + seconds,
            "alt": 500 + self.CLIMB * seconds + rng.normal(0, 0.03, count),
            "east": velocity.real,
            "north": velocity.imag,
            "up": np.full(count, self.CLIMB),
        }

    def rows(self):
        lat, lon = to_degrees(self.truth + self.errors, LAT, LON)
        columns = {**self.columns, "lat": lat, "lon": lon, "spoofed": self.spoofed}
        rows = zip(*(column.tolist() for column in columns.values()), strict=True)
        return [dict(zip(columns, row, strict=True)) for row in rows]

    def errors_m(self, messages):
        lat, lon = np.array([(message.latitude, message.longitude) for message in messages]).T
        return abs(to_metres(lat, lon, LAT, LON) - self.truth)


class Rig(Sandbox):
    """A sandbox that can also hold nodes in this process, where they start faster."""

    def add(self, *kinds, remaps=(), namespace="", **values):
        nodes = [
            NODES[kind](
                context=self.context,
                namespace=f"{self.namespace}/{namespace}".rstrip("/"),
                cli_args=["--ros-args", *(word for rule in remaps for word in ("-r", rule))],
                parameter_overrides=[Parameter(name, value=v) for name, v in values.items()],
            )
            for kind in kinds
        ]
        for node in nodes:
            self._cleanup.callback(node.destroy_node)
            self.executor.add_node(node)
        return nodes

    def connect(self, *stages, source="fix", sink="fix/clean", namespace="", reliable=False):
        """Return a function that sends messages in, and returns what comes out for them."""
        publisher = self.publisher = (
            self.node.create_publisher(NavSatFix, source, 100) if reliable else self.driver(source)
        )
        heard = self._heard = self.collect(sink)
        self.wait_for_chain(*stages, namespace=namespace)
        self.wait_for(publisher.get_subscription_count)

        def send(messages):
            heard.clear()
            for sent, message in enumerate(messages):
                self.wait_for(lambda sent=sent: sent - len(heard) < 16)
                publisher.publish(message)
            self.wait_for(lambda: len(heard) >= len(messages))
            return list(heard)

        return send

    def remove(self, node):
        self.executor.remove_node(node)
        node.destroy_node()

    def fly(self, driver, circuit):
        """Play a circuit as a driver would, in a process of its own, and return the clean fixes."""
        clean, flight = self.collect("fix/clean"), self.folder / "flight.json"
        self.run(sys.executable, str(HERE / "drivers.py"), driver, self.namespace, str(flight))
        health = self.watch_diagnostics()
        self.wait_for_chain()
        # The diagnostics node counts only the fixes that come after it has found the others.
        self.wait_for(lambda: health and health["nodes"].level == OK)
        flight.with_suffix(".draft").write_text(json.dumps(rows := circuit.rows()))
        flight.with_suffix(".draft").rename(flight)
        self.wait_for(lambda: len(clean) >= len(rows))
        return clean

    def add_prefix(self, prefix):
        """Let the processes that are started from now on use the packages installed there."""
        folders = {"PYTHONPATH": "python", "LD_LIBRARY_PATH": "lib", "AMENT_PREFIX_PATH": ""}
        for variable, folder in folders.items():
            paths = [str(prefix / folder), self.environment.get(variable)]
            self.environment[variable] = os.pathsep.join(filter(None, paths))

    def wait_for_service(self, receiver):
        """Send good fixes until one comes out. A killed node counts as connected for a while."""
        for _ in range(300):
            self.publisher.publish(message := receiver.fix())
            with suppress(TimeoutError):
                self.wait_for(lambda sent=message: sent in self._heard, timeout_s=0.2)
                return
        raise TimeoutError("the chain did not come back")

    def call(self, service_type, name, **request):
        client = self.node.create_client(service_type, name)
        self.wait_for(client.service_is_ready)
        future = client.call_async(service_type.Request(**request))
        self.wait_for(future.done)
        return future.result()

    def set_parameter(self, node, name, value):
        parameters = [Parameter(name, value=value).to_parameter_msg()]
        return self.call(SetParameters, f"{node}/set_parameters", parameters=parameters).results[0]


@pytest.fixture
def rig():
    with Rig() as rig:
        yield rig


@pytest.fixture
def receiver():
    return Receiver()


@pytest.fixture
def circuit():
    return Circuit


@pytest.fixture(scope="session")
def driver_types(request):
    """The prefix of px4_msgs, gps_msgs and mavros_msgs, as we define them. They are built once."""
    folder = HERE / "driver_types"
    sources = [folder / "generate.py", *sorted(folder.glob("*/msg/*.msg"))]
    ros = f"{sys.prefix} {sys.version} {os.environ.get('ROS_DISTRO')}".encode()
    digest = hashlib.sha256(b"".join([ros, *map(Path.read_bytes, sources)])).hexdigest()
    prefix = request.config.cache.mkdir(f"driver_types_{digest[:12]}")
    if not (prefix / "built").exists():
        subprocess.run([sys.executable, sources[0], prefix, *folder.glob("*_msgs")], check=True)
        (prefix / "built").touch()
    return prefix
