"""Reads and writes the aids' messages."""

from collections.abc import Callable
from math import inf, nan, sqrt
from typing import Any, Final

from steam_cleaner.core.aids.samples import Aid, Barometer, Odometry, Velocity
from steam_cleaner.messages.stamps import read_stamp, write_stamp

TWIST: Final = "geometry_msgs/msg/TwistStamped"
TWIST_WITH_COVARIANCE: Final = "geometry_msgs/msg/TwistWithCovarianceStamped"
PRESSURE: Final = "sensor_msgs/msg/FluidPressure"
ODOMETRY: Final = "nav_msgs/msg/Odometry"

_EAST_VARIANCE, _NORTH_VARIANCE, _UP_VARIANCE = 0, 7, 14
"""Places in a twist's 6 by 6 covariance."""

_AIR_HPA = 300.0, 1100.0
"""MAVROS passes on the hectopascals of HIGHRES_IMU unconverted. As pascals, these are 30 km up."""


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
    pressure, (low, high) = message.fluid_pressure, _AIR_HPA
    pascals = 100 * pressure if low < pressure < high else pressure
    return Barometer.from_pressure(read_stamp(message.header.stamp), pascals)


def read_odometry(message: Any) -> Odometry:
    position = message.pose.pose.position
    return Odometry(read_stamp(message.header.stamp), position.x, position.y, position.z)


def fill_aid_message(message: Any, sample: Aid) -> None:
    """Make a blank `message`, of the type that `WRITTEN_AS` gives, carry `sample`."""
    write_stamp(message.header.stamp, sample.time)
    if isinstance(sample, Velocity):
        linear = message.twist.twist.linear
        linear.x, linear.y, linear.z = sample.east, sample.north, sample.up
        if sample.accuracy > 0:
            variances = [_EAST_VARIANCE, _NORTH_VARIANCE, _UP_VARIANCE]
            message.twist.covariance[variances] = sample.accuracy * sample.accuracy
    elif isinstance(sample, Barometer):
        message.fluid_pressure = sample.pressure
    else:
        position = message.pose.pose.position
        position.x, position.y, position.z = sample.x, sample.y, sample.z


WRITTEN_AS: Final = {Velocity: TWIST_WITH_COVARIANCE, Barometer: PRESSURE, Odometry: ODOMETRY}

AID_ADAPTERS: Final[dict[str, Callable[[Any], Aid]]] = {
    TWIST: read_twist,
    TWIST_WITH_COVARIANCE: read_twist_with_covariance,
    PRESSURE: read_pressure,
    ODOMETRY: read_odometry,
}
