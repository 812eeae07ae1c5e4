"""Where each driver publishes its fixes and aids. `source:=NAME` picks a row."""

from typing import Final, NamedTuple


class Source(NamedTuple):
    """One driver's topics, relative to the vehicle's namespace. Empty where it has none."""

    driver: str
    input: str
    velocity: str = ""
    pressure: str = ""
    receiver: str = ""
    """The default for the parameter of that name."""
    package: str = ""
    """The message package that the input needs, beyond those that come with ROS."""


SOURCES: Final = {
    "mavros": Source(
        "MAVROS",
        "mavros/global_position/raw/fix",
        velocity="mavros/global_position/raw/gps_vel",
        pressure="mavros/imu/static_pressure",
    ),
    "px4": Source("PX4 over uXRCE-DDS", "fmu/out/vehicle_gps_position", package="px4_msgs"),
    # Each name that ArduPilot has given or proposed for its first receiver.
    "ardupilot": Source("ArduPilot over DDS", "ap/navsat", receiver="0,GPS_0,WGS-84"),
    "ublox": Source("ublox_gps", "ublox_gps_node/fix", velocity="ublox_gps_node/fix_velocity"),
    "septentrio": Source("septentrio_gnss_driver", "navsatfix", velocity="twist_gnss"),
    "nmea": Source("nmea_navsat_driver", "fix", velocity="vel"),
    "gpsd": Source("gpsd_client", "extended_fix", package="gps_msgs"),
}

NO_SOURCE: Final = Source("", "fix")

PX4_GNSS_TOPIC: Final = "fmu/out/vehicle_gnss"
"""The input in the releases of PX4 that have `VehicleGnss`."""
