"""Leaves out the tests of an extra that is not installed, as under `colcon test` on a vehicle.

`make test` installs every extra, so it leaves out nothing.
"""

import signal
from importlib.util import find_spec
from pathlib import Path

LOGS = ("gpxpy", "mcap", "pymavlink", "pynmea2", "pyubx2", "pyulog", "rosbags")
NEEDS = {
    "cli": (*LOGS, "plotly"),
    "evaluation": ("filterpy",),
    "logs": (*LOGS, "pyogrio", "shapely"),
    "nodes": ("rclpy",),
    "report": ("plotly",),
    "test_api.py": ("pandas",),
    "training": ("tensorflow",),
}

MISSING = {
    folder: missing
    for folder, libraries in NEEDS.items()
    if (missing := [library for library in libraries if find_spec(library) is None])
}

collect_ignore = [str(Path(__file__).parent / folder) for folder in MISSING]


def pytest_configure():
    """A shell makes its background jobs ignore Ctrl-C, which the processes under test inherit."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_terminal_summary(terminalreporter):
    for folder, libraries in MISSING.items():
        terminalreporter.write_line(f"Left out test/{folder}, for want of {', '.join(libraries)}.")
