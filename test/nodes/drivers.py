"""Publishes a flight as a driver would, with its topics, types, QoS, stamps and order.

    drivers.py DRIVER NAMESPACE FLIGHT

It advertises at once, and plays when the JSON file FLIGHT exists. Its rows hold `COLUMNS`.
"""

import json
import math
import sys
import time
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import rclpy
from geometry_msgs.msg import TwistStamped, TwistWithCovarianceStamped
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import FluidPressure, NavSatFix

from steam_cleaner.core.aids.samples import Barometer
from steam_cleaner.messages import write_stamp
from steam_cleaner.nodes.topics import import_type

COLUMNS = ("time", "lat", "lon", "alt", "east", "north", "up", "spoofed")
ROW_INTERVAL_S = 0.01
GEOID_M = 47.0

SENSOR = QoSProfile(depth=5, reliability=ReliabilityPolicy.BEST_EFFORT)
RELIABLE = QoSProfile(depth=10)
PX4 = QoSProfile(
    depth=1, reliability=ReliabilityPolicy.BEST_EFFORT, durability=DurabilityPolicy.TRANSIENT_LOCAL
)


def stamped(message, seconds, frame_id="gps"):
    write_stamp(message.header.stamp, seconds)
    message.header.frame_id = frame_id
    return message


def assign(message, **values):
    """Set those fields that this release of the type has."""
    for name, value in values.items():
        if hasattr(message, name):
            setattr(message, name, value)
    return message


def fix(row, frame_id="gps", north_deg=0.0):
    message = NavSatFix(latitude=row.lat + north_deg, longitude=row.lon, altitude=row.alt)
    message.status.status, message.position_covariance_type = 0, 2
    message.position_covariance[::4] = 1.0, 1.0, 4.0
    return stamped(message, row.time, frame_id)


def level_twist(row, late_s=0.0):
    message = TwistStamped()
    assign(message.twist.linear, x=row.east, y=row.north)
    return stamped(message, row.time + late_s)


def full_twist(row):
    message = TwistWithCovarianceStamped()
    assign(message.twist.twist.linear, x=row.east, y=row.north, z=row.up)
    message.twist.covariance[:15:7] = 0.04
    return stamped(message, row.time)


def pressure(row):
    return stamped(FluidPressure(fluid_pressure=Barometer(0.0, row.alt).pressure), row.time + 0.03)


def px4_report(message, row):
    assign(message, fix_type=3, eph=1.0, epv=2.0, satellites_used=14, vel_ned_valid=True)
    assign(message, spoofing_state=3 if row.spoofed else 1, jamming_state=1)
    assign(message, lat=round(row.lat * 1e7), latitude_deg=row.lat, latitude=row.lat)
    assign(message, lon=round(row.lon * 1e7), longitude_deg=row.lon, longitude=row.lon)
    assign(message, alt_ellipsoid=round(row.alt * 1e3), alt=round((row.alt - GEOID_M) * 1e3))
    assign(message, altitude_ellipsoid_m=row.alt, altitude_msl_m=row.alt - GEOID_M)
    assign(message, altitude_ellipsoid=row.alt, altitude_msl=row.alt - GEOID_M)
    assign(message, vel_e_m_s=row.east, vel_n_m_s=row.north, vel_d_m_s=-row.up, s_variance_m_s=0.2)
    return assign(
        message, vel_east=row.east, vel_north=row.north, vel_down=-row.up, speed_accuracy=0.2
    )


def sensor_gps(row):
    message = import_type("px4_msgs/msg/SensorGps")(timestamp=round(row.time * 1e6))
    return px4_report(message, row)


def vehicle_gnss(row):
    sampled = round(row.time * 1e6)
    message = import_type("px4_msgs/msg/VehicleGnss")(
        timestamp=sampled + 110_000, timestamp_sample=sampled
    )
    px4_report(message.receiver, row)
    return message


def course_deg(row):
    return math.degrees(math.atan2(row.east, row.north)) % 360


def gpsfix(row):
    message = import_type("gps_msgs/msg/GPSFix")(latitude=row.lat, longitude=row.lon)
    assign(message, altitude=row.alt, err=2.45, err_vert=3.92, err_speed=0.4, climb=row.up)
    assign(message, speed=math.hypot(row.east, row.north), track=course_deg(row))
    assign(message.status, status=0, satellites_used=14)
    return stamped(message, row.time)


def gpsraw(row):
    message = import_type("mavros_msgs/msg/GPSRAW")(fix_type=3, satellites_visible=14)
    assign(message, lat=round(row.lat * 1e7), lon=round(row.lon * 1e7))
    assign(message, alt_ellipsoid=round(row.alt * 1e3), alt=round((row.alt - GEOID_M) * 1e3))
    assign(message, vel=round(math.hypot(row.east, row.north) * 100), h_acc=1000, v_acc=2000)
    assign(message, cog=round(course_deg(row) * 100), vel_acc=200)
    return stamped(message, row.time)


DRIVERS = {
    "mavros": [
        ("mavros/global_position/raw/fix", SENSOR, fix),
        ("mavros/global_position/raw/gps_vel", SENSOR, level_twist),
        ("mavros/imu/static_pressure", SENSOR, pressure),
    ],
    "mavros_gps2": [("mavros/gpsstatus/gps2/raw", RELIABLE, gpsraw)],
    "px4": [("fmu/out/vehicle_gnss", PX4, vehicle_gnss)],
    "px4_sensor_gps": [("fmu/out/vehicle_gps_position", PX4, sensor_gps)],
    "ardupilot": [
        ("ap/navsat", SENSOR, lambda row: fix(row, "0")),
        ("ap/navsat", SENSOR, lambda row: fix(row, "1", north_deg=3e-5)),
    ],
    "ublox": [
        ("ublox_gps_node/fix", QoSProfile(depth=1), fix),
        ("ublox_gps_node/fix_velocity", QoSProfile(depth=1), full_twist),
    ],
    "septentrio": [("navsatfix", RELIABLE, fix), ("twist_gnss", RELIABLE, full_twist)],
    "nmea": [("fix", RELIABLE, fix), ("vel", RELIABLE, lambda row: level_twist(row, 0.02))],
    "gpsd": [("extended_fix", RELIABLE, gpsfix)],
}
"""What each driver publishes for one epoch, in order."""


def main(driver, namespace, flight):
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    node = rclpy.create_node("driver", namespace=namespace)
    blank = SimpleNamespace(**dict.fromkeys(COLUMNS, 0.0))
    publishers = {}
    for topic, qos, make in DRIVERS[driver]:
        if topic not in publishers:
            publishers[topic] = node.create_publisher(type(make(blank)), topic, qos)
    while not (flight.exists() and all(p.get_subscription_count() for p in publishers.values())):
        time.sleep(0.02)
    for row in json.loads(flight.read_text()):
        for topic, _, make in DRIVERS[driver]:
            publishers[topic].publish(make(SimpleNamespace(**row)))
        time.sleep(ROW_INTERVAL_S)
    time.sleep(600)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        main(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
