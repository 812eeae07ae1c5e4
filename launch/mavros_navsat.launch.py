"""An example to copy: MAVROS -> steam_cleaner -> robot_localization, with two filters.

One filter keeps `odom` continuous, as REP 105 asks, and the other adds GNSS to give `map`.
MAVROS must already be running, and robot_localization installed.
"""

from pathlib import Path

from ament_index_python.packages import get_package_share_directory, get_packages_with_prefixes
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, OpaqueFunction
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from steam_cleaner.core.errors import InputError
from steam_cleaner.nodes.config import launching


def require_robot_localization(_context):
    if "robot_localization" not in get_packages_with_prefixes():
        raise InputError("this example needs robot_localization: install it, and source it")


def start_localization(context):
    use_sim_time = ParameterValue(LaunchConfiguration("use_sim_time"), value_type=bool)
    # Vehicles share /tf, so each frame begins with the namespace.
    prefix = f"{launching.full_namespace(context)}/".lstrip("/")
    frames = {f"{name}_frame": prefix + name for name in ("map", "odom", "base_link")}

    def node(executable, name, remappings, **values):
        return Node(
            package="robot_localization",
            executable=executable,
            name=name,
            namespace=LaunchConfiguration("namespace"),
            parameters=[
                str(Path(context.launch_configurations["params_file"]).expanduser()),
                {"use_sim_time": use_sim_time, **values},
            ],
            remappings=[("imu", "mavros/imu/data"), *remappings],
            output="screen",
        )

    def ekf(world, output):
        remappings = [("odometry/filtered", output)]
        return node("ekf_node", f"ekf_{world}", remappings, **frames, world_frame=prefix + world)

    return [
        ekf("odom", "odometry/local"),
        ekf("map", "odometry/global"),
        node(
            "navsat_transform_node",
            "navsat_transform",
            [("gps/fix", LaunchConfiguration("output")), ("odometry/filtered", "odometry/global")],
        ),
    ]


def generate_launch_description():
    share = Path(get_package_share_directory("steam_cleaner"))
    return launching.describe(
        __file__,
        [
            OpaqueFunction(function=require_robot_localization),
            DeclareLaunchArgument("source", default_value="mavros"),
            DeclareLaunchArgument(
                "params_file", default_value=str(share / "config" / "mavros_navsat.yaml")
            ),
            IncludeLaunchDescription(
                PythonLaunchDescriptionSource(str(share / "launch" / "steam_cleaner.launch.py"))
            ),
            OpaqueFunction(function=start_localization),
        ],
    )
