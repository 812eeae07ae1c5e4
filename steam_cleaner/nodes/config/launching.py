"""What the launch files share: their topics, and the checks that stop a launch gone wrong."""

import hashlib
import os
import socket
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from launch import LaunchDescription
from launch.actions import OpaqueFunction
from launch_ros.utilities import make_namespace_absolute, prefix_namespace

from steam_cleaner.core.errors import InputError
from steam_cleaner.nodes import topics
from steam_cleaner.nodes.config.parameter_files import nearest
from steam_cleaner.nodes.config.settings import IN_FLIGHT
from steam_cleaner.nodes.config.sources import NO_SOURCE, PX4_GNSS_TOPIC, SOURCES, Source

NO_TOPIC = "none"
"""Turns off an aid of the source's. The launch line cannot give an empty value."""


def describe(launch_file: str, actions: list[Any]) -> Any:
    """Make a launch description that refuses a word on the launch line that it would ignore."""

    def refuse_unknown_arguments(context: Any) -> None:
        # When another file includes this one, the launch line is that file's.
        if Path(launch_file).name not in (Path(word).name for word in sys.argv):
            return
        known = [argument.name for argument in LaunchDescription(actions).get_launch_arguments()]
        for word in context.argv:
            name = word.partition(":=")[0]
            if name in known:
                continue
            if name in IN_FLIGHT:
                raise InputError(f"{name} is a parameter: set it in the params_file")
            raise InputError(f"there is no argument {name}; the nearest is {nearest(name, known)}")

    return LaunchDescription([OpaqueFunction(function=refuse_unknown_arguments), *actions])


def full_namespace(context: Any) -> str:
    """The chain's namespace, within any that an including file has pushed. Empty for the root."""
    arguments = context.launch_configurations
    namespace = prefix_namespace(arguments.get("ros_namespace"), arguments["namespace"] or None)
    return str(make_namespace_absolute(namespace) or "").rstrip("/")


def chosen_source(context: Any) -> Source:
    name = context.launch_configurations["source"]
    if not name:
        return NO_SOURCE
    if name not in SOURCES:
        raise InputError(f"source must be one of {', '.join(SOURCES)}, not {name!r}")
    source = SOURCES[name]
    if source.package:
        try:
            types = import_module(f"{source.package}.msg")
        except ImportError as error:
            raise InputError(
                f"source:={name} needs {source.package}: install or build it, and source it"
            ) from error
        if hasattr(types, "VehicleGnss"):
            return source._replace(input=PX4_GNSS_TOPIC)
    return source


def remappings(context: Any) -> list[tuple[str, str]]:
    """Take each topic from its own argument, or else from the source."""
    arguments, source = context.launch_configurations, chosen_source(context)
    chosen = {
        topics.FIX: arguments["input"] or source.input,
        topics.CLEAN: arguments["output"],
        topics.VELOCITY: arguments["velocity"] or source.velocity,
        topics.PRESSURE: arguments["pressure"] or source.pressure,
        topics.ODOMETRY: arguments["odometry"],
    }
    return [(ours, theirs) for ours, theirs in chosen.items() if theirs not in ("", NO_TOPIC)]


def claim_namespace(namespace: str) -> socket.socket:
    """Refuse a second chain in one namespace, before it can publish on the first one's topics.

    The claim lasts until the socket is closed. It is a name in Linux's abstract namespace, which
    leaves no file behind and is freed even if the launch is killed.
    """
    graph = f"{os.environ.get('ROS_DOMAIN_ID') or 0} {namespace}"
    claim = socket.socket(socket.AF_UNIX)
    try:
        claim.bind(f"\0steam_cleaner {hashlib.sha256(graph.encode()).hexdigest()}")
    except OSError as error:
        claim.close()
        raise InputError(
            f"a chain is already running in the namespace {namespace or '/'}, and two would mix "
            "their fixes: give this one its own, with namespace:=NAME"
        ) from error
    return claim
