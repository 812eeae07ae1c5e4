"""Makes Fast DDS recover quickly when a subscriber restarts or a packet is lost.

A reliable subscriber that lacks a message holds back all later ones until the publisher's next
DDS heartbeat. By default that comes every 3 s, and a respawned predictor needs up to three. No
ROS setting reaches that period, so a profile sets it to 0.1 s. Discovery is left alone.
"""

import os
from pathlib import Path

import rclpy

PROFILE_VARIABLES = {2: "FASTRTPS_DEFAULT_PROFILES_FILE", 3: "FASTDDS_DEFAULT_PROFILES_FILE"}
"""Each major version of Fast DDS reads its own variable, and spells the setting its own way."""

_KILTED_RCLPY = 9
"""The first release with Fast DDS 3."""


def hasten_recovery() -> None:
    """Call before ROS starts. A profile of the user's own is left in force."""
    if any(os.environ.get(variable) for variable in PROFILE_VARIABLES.values()):
        return
    # The version is read off the folder's name, since importlib.metadata costs a node 2 MiB.
    for metadata in Path(rclpy.__file__).parents[1].glob("rclpy-*-info"):
        release = int(metadata.name.removeprefix("rclpy-").partition(".")[0])
        major = 3 if release >= _KILTED_RCLPY else 2
        os.environ[PROFILE_VARIABLES[major]] = str(Path(__file__).with_name(f"fastdds_{major}.xml"))
