"""An example to copy: MAVROS -> steam_cleaner -> navsat_transform_node -> ekf_node.

MAVROS must already be running, and robot_localization installed.
"""

from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue


def generate_launch_description():
    share = Path(get_package_share_directory("steam_cleaner"))
    use_sim_time = ParameterValue(LaunchConfiguration("use_sim_time"), value_type=bool)

    def localization(executable, name, remappings):
        return Node(
            package="robot_localization",
            executable=executable,
            name=name,
            namespace=LaunchConfiguration("namespace"),
            parameters=[LaunchConfiguration("params_file"), {"use_sim_time": use_sim_time}],
            remappings=[("imu", "mavros/imu/data"), *remappings],
            output="screen",
        )

    return LaunchDescription(
        [
            # The raw fix: global_position/global has already been through the autopilot's filter.
            DeclareLaunchArgument("input", default_value="mavros/global_position/raw/fix"),
            DeclareLaunchArgument(
                "params_file", default_value=str(share / "config" / "mavros_navsat.yaml")
            ),
            IncludeLaunchDescription(
                PythonLaunchDescriptionSource(str(share / "launch" / "steam_cleaner.launch.py"))
            ),
            localization(
                "navsat_transform_node",
                "navsat_transform",
                [("gps/fix", LaunchConfiguration("output"))],
            ),
            localization("ekf_node", "ekf", []),
        ]
    )
