"""Starts the chain, and brings back any node of it that dies."""

import atexit
import shutil
from pathlib import Path
from tempfile import mkdtemp

from ament_index_python.packages import get_package_share_directory
from launch.actions import DeclareLaunchArgument, OpaqueFunction, RegisterEventHandler
from launch.conditions import IfCondition
from launch.event_handlers import OnProcessExit, OnShutdown
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

from steam_cleaner.core.errors import InputError
from steam_cleaner.nodes.config import launching, overrides, parameter_files
from steam_cleaner.nodes.config.sources import SOURCES
from steam_cleaner.nodes.main import EXIT_BAD_INPUT

RESPAWN_DELAY_S = 0.25


def stop_if_misconfigured(event, context):
    # An exception, because a launch that ends by `Shutdown` exits with 0.
    if event.returncode == EXIT_BAD_INPUT and not context.is_shutdown:
        raise InputError(f"{event.process_name} refused to start, for the reason that it gave")


def switch(context, name):
    return IfCondition(LaunchConfiguration(name)).evaluate(context)


def filter_overrides(context, params_file):
    """What the launch line sets, and the source's receiver unless the file names one."""
    arguments, values = context.launch_configurations, {}
    if arguments["monitor_only"]:
        values["monitor_only"] = switch(context, "monitor_only")
    node_path = f"{launching.full_namespace(context)}/filter_node"
    chosen_in_file = any(
        setting.name == "receiver" and setting.text and setting.applies_to(node_path)
        for setting in parameter_files.read_file(params_file)
    )
    default = "" if chosen_in_file else launching.chosen_source(context).receiver
    if receiver := arguments["receiver"] or default:
        values["receiver"] = receiver
    return values


def start_nodes(context):
    arguments = context.launch_configurations
    # launch_ros would only warn, and the vehicle would fly on defaults.
    params_file = Path(arguments["params_file"]).expanduser()
    if not params_file.is_file():
        raise InputError(f"params_file {params_file} does not exist")

    # What a respawned node must find unchanged, even if the file has been edited since.
    folder = mkdtemp(prefix="steam_cleaner_")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    params_copy = shutil.copyfile(params_file, Path(folder, "parameters.yaml"))
    overrides.remember(folder, "filter_node", filter_overrides(context, params_file))

    claim = launching.claim_namespace(launching.full_namespace(context))
    actions = [RegisterEventHandler(OnShutdown(on_shutdown=lambda *_: claim.close()))]

    separate = ["filter_node", "predictor_node", "diagnostics_node"]
    for executable in ["chain"] if switch(context, "single_process") else separate:
        node = Node(
            package="steam_cleaner",
            executable=executable,
            namespace=arguments["namespace"] or None,
            parameters=[str(params_copy), {"use_sim_time": switch(context, "use_sim_time")}],
            remappings=launching.remappings(context),
            additional_env={overrides.FOLDER_VARIABLE: folder},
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
        ("source", "", f"The driver, which sets the input and its aids: {', '.join(SOURCES)}."),
        ("input", "", "The receiver's topic. By default the source's, or else fix."),
        ("velocity", "", "The topic of the receiver's own velocity, or none."),
        ("pressure", "", "The topic of the static pressure, or none."),
        ("odometry", "", "The topic of odometry that does not use GNSS."),
        ("receiver", "", "The frame id to clean, where receivers share the input."),
        ("output", "fix/clean", "The topic for cleaned fixes."),
        ("monitor_only", "", "Report everything and change nothing. Outranks params_file."),
        ("namespace", "", "The namespace of the nodes and of relative topics."),
        ("params_file", str(share / "config" / "steam_cleaner.yaml"), "Parameter YAML."),
        ("use_sim_time", "false", "Follow /clock."),
        ("single_process", "false", "Run the three nodes in one process."),
    ]
    return launching.describe(
        __file__,
        [
            *(
                DeclareLaunchArgument(name, default_value=default, description=description)
                for name, default, description in arguments
            ),
            OpaqueFunction(function=start_nodes),
        ],
    )
