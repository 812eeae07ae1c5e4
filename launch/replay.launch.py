"""Plays a recorded log through the chain. Takes every argument of steam_cleaner.launch.py too."""

from pathlib import Path

from launch.actions import (
    DeclareLaunchArgument,
    IncludeLaunchDescription,
    OpaqueFunction,
    Shutdown,
    TimerAction,
)
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from steam_cleaner.core.errors import InputError
from steam_cleaner.nodes.config import launching

CHAIN_TIMEOUT_S = 60.0
"""This file starts the chain, so it is worth waiting for."""

LAST_REPORT_S = 2.0
"""Time for /diagnostics to take in the end of the log."""


def stop_soon(event, context):
    if context.is_shutdown:
        return None
    if event.returncode:
        raise InputError("the replay failed, for the reason that replay_node gave")
    return TimerAction(period=LAST_REPORT_S, actions=[Shutdown(reason="the replay has ended")])


def start_replay(context):
    def typed(name, kind):
        return ParameterValue(LaunchConfiguration(name), value_type=kind)

    replay = Node(
        package="steam_cleaner",
        executable="replay_node",
        namespace=LaunchConfiguration("namespace"),
        parameters=[
            {
                "log": typed("log", str),
                "topic": typed("topic", str),
                "rate": typed("rate", float),
                "loop": typed("loop", bool),
                "aids": typed("aids", bool),
                "chain_timeout": CHAIN_TIMEOUT_S,
            }
        ],
        remappings=launching.remappings(context),
        output="screen",
        on_exit=stop_soon,
    )
    return [replay]


def generate_launch_description():
    chain = PythonLaunchDescriptionSource(str(Path(__file__).with_name("steam_cleaner.launch.py")))
    return launching.describe(
        __file__,
        [
            DeclareLaunchArgument("log", description="The log to play."),
            DeclareLaunchArgument("topic", default_value="", description="Its topic or receiver."),
            DeclareLaunchArgument("rate", default_value="1.0", description="Speed; 0 is flat out."),
            DeclareLaunchArgument("loop", default_value="false", description="Play it over again."),
            DeclareLaunchArgument("aids", default_value="true", description="Play its aids too."),
            DeclareLaunchArgument("use_sim_time", default_value="true", description="Use /clock."),
            IncludeLaunchDescription(chain),
            OpaqueFunction(function=start_replay),
        ],
    )
