"""Starts the chain, and brings back any node of it that dies."""

from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, RegisterEventHandler, Shutdown
from launch.conditions import IfCondition
from launch.event_handlers import OnProcessExit
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

from steam_cleaner.nodes.main import EXIT_BAD_INPUT

RESPAWN_DELAY_S = 0.25


def stop_if_misconfigured(event, _context):
    if event.returncode == EXIT_BAD_INPUT:
        return Shutdown(reason="a steam_cleaner node refused its parameters")
    return None


def start_nodes(context):
    def argument(name):
        return LaunchConfiguration(name).perform(context)

    def switch(name):
        return IfCondition(LaunchConfiguration(name)).evaluate(context)

    # launch_ros would only warn, and the vehicle would fly on defaults.
    params_file = Path(argument("params_file")).expanduser()
    if not params_file.is_file():
        raise FileNotFoundError(f"params_file {params_file} does not exist")

    separate = ["filter_node", "predictor_node", "diagnostics_node"]
    actions = []
    for executable in ["chain"] if switch("single_process") else separate:
        node = Node(
            package="steam_cleaner",
            executable=executable,
            namespace=argument("namespace") or None,
            parameters=[str(params_file), {"use_sim_time": switch("use_sim_time")}],
            remappings=[("fix", argument("input")), ("fix/clean", argument("output"))],
            output="screen",
            respawn=True,
            respawn_delay=RESPAWN_DELAY_S,
        )
        # The first exit only: a later one must never take a flying vehicle's launch down.
        first_exit = OnProcessExit(
            target_action=node, on_exit=stop_if_misconfigured, handle_once=True
        )
        actions += [RegisterEventHandler(first_exit), node]
    return actions


def generate_launch_description():
    share = Path(get_package_share_directory("steam_cleaner"))
    arguments = [
        ("input", "fix", "The receiver's NavSatFix topic."),
        ("output", "fix/clean", "The topic for cleaned fixes."),
        ("namespace", "", "The namespace of the nodes and of relative topics."),
        ("params_file", str(share / "config" / "steam_cleaner.yaml"), "Parameter YAML."),
        ("use_sim_time", "false", "Follow /clock."),
        ("single_process", "false", "Run the three nodes in one process."),
    ]
    return LaunchDescription(
        [
            *(
                DeclareLaunchArgument(name, default_value=default, description=description)
                for name, default, description in arguments
            ),
            OpaqueFunction(function=start_nodes),
        ]
    )
