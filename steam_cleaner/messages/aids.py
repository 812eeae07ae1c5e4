"""Reads the aids' messages."""

from collections.abc import Callable
from math import inf, nan, sqrt
from typing import Any, Final

from steam_cleaner.core.aids.samples import Aid, Barometer, Odometry, Velocity
from steam_cleaner.messages.stamps import read_stamp

TWIST: Final = "geometry_msgs/msg/TwistStamped"
TWIST_WITH_COVARIANCE: Final = "geometry_msgs/msg/TwistWithCovarianceStamped"
PRESSURE: Final = "sensor_msgs/msg/FluidPressure"
ODOMETRY: Final = "nav_msgs/msg/Odometry"

_EAST_VARIANCE, _NORTH_VARIANCE = 0, 7
"""Places in a twist's 6 by 6 covariance."""


def read_twist(message: Any) -> Velocity:
    """MAVROS and NMEA have no vertical speed and send exactly 0, which is not level flight."""
    linear = message.twist.linear
    return Velocity(read_stamp(message.header.stamp), linear.x, linear.y, linear.z or nan)


def read_twist_with_covariance(message: Any) -> Velocity:
    linear, covariance = message.twist.twist.linear, message.twist.covariance
    variance = max(covariance[_EAST_VARIANCE], covariance[_NORTH_VARIANCE])
    accuracy = sqrt(variance) if 0 < variance < inf else nan
    return Velocity(read_stamp(message.header.stamp), linear.x, linear.y, linear.z, accuracy)


def read_pressure(message: Any) -> Barometer:
    return Barometer.from_pressure(read_stamp(message.header.stamp), message.fluid_pressure)


def read_odometry(message: Any) -> Odometry:
    position = message.pose.pose.position
    return Odometry(read_stamp(message.header.stamp), position.x, position.y, position.z)


AID_ADAPTERS: Final[dict[str, Callable[[Any], Aid]]] = {
    TWIST: read_twist,
    TWIST_WITH_COVARIANCE: read_twist_with_covariance,
    PRESSURE: read_pressure,
    ODOMETRY: read_odometry,
}
