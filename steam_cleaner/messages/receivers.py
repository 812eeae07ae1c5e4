"""Reads each type of message in which a receiver's fixes come."""

from collections.abc import Callable
from math import cos, inf, isfinite, nan, radians, sin
from typing import Any, Final, NamedTuple

from steam_cleaner.core.aids.samples import Velocity
from steam_cleaner.core.fix import STATUS_FIX, STATUS_NO_FIX, Fix
from steam_cleaner.messages.navsatfix import read_fix
from steam_cleaner.messages.stamps import read_stamp

NAVSATFIX: Final = "sensor_msgs/msg/NavSatFix"
SENSOR_GPS: Final = "px4_msgs/msg/SensorGps"
VEHICLE_GNSS: Final = "px4_msgs/msg/VehicleGnss"
GPSFIX: Final = "gps_msgs/msg/GPSFix"
GPSRAW: Final = "mavros_msgs/msg/GPSRAW"

PX4_FRAME_ID: Final = "gps"
"""PX4's messages have no header, and `navsat_transform_node` needs a frame."""

_STATUS_SBAS_FIX, _STATUS_GBAS_FIX = 1, 2
_PX4_STATUS = {3: STATUS_FIX, 4: _STATUS_SBAS_FIX, 5: _STATUS_GBAS_FIX, 6: _STATUS_GBAS_FIX}
"""By fix type. The others are none, 2D, and 8 for a position that is only extrapolated."""
_MAVLINK_STATUS = {**_PX4_STATUS, 7: STATUS_FIX, 8: STATUS_FIX}
"""MAVLink adds a surveyed position, and uses 8 for precise point positioning."""
_GPSFIX_TYPE = {-1: 1, 0: 3, 1: 4, 2: 4, 18: 4, 19: 6, 20: 5, 33: 4}
"""The fix type for each `gps_msgs/GPSStatus`."""

_INDICATED, _DETECTED = 2, 3
"""PX4's states of interference. From 1.17, and always for jamming, 2 leaves the fix sound."""
_LONGEST_DELAY_US = 1_000_000
"""A `timestamp_sample` further back was never set: the bridge shifts even a 0 to ROS time."""

_UINT8_MAX, _UINT16_MAX, _INT32_MAX, _UINT32_MAX = 2**8 - 1, 2**16 - 1, 2**31 - 1, 2**32 - 1
"""MAVLink's marks for a value that is unknown."""

_SIGMAS_IN_95_PERCENT, _SIGMAS_IN_95_PERCENT_CIRCLE = 1.96, 2.45
"""GPSFix states its errors at 95% confidence."""


class Reading(NamedTuple):
    """All that one message from a receiver says. Its velocity goes to the cleaner first."""

    fix: Fix
    velocity: Velocity | None = None
    satellites: int | None = None
    fix_type: int | None = None
    """As MAVLink and PX4 number them: 2 is 2D, 3 3D, 4 differential, 5 float and 6 fixed."""
    sea_level: bool = False
    """The receiver gave no height above the ellipsoid, so the altitude is above sea level."""


def read_navsatfix(message: Any, received: float = nan) -> Reading:
    return Reading(read_fix(message, received))


def read_sensor_gps(message: Any, received: float = nan) -> Reading:
    if hasattr(message, "latitude_deg"):
        place = message.latitude_deg, message.longitude_deg
        heights = message.altitude_ellipsoid_m, message.altitude_msl_m
    else:  # PX4 1.14
        place = message.lat / 1e7, message.lon / 1e7
        heights = message.alt_ellipsoid / 1e3, message.alt / 1e3
    motion = message.vel_e_m_s, message.vel_n_m_s, -message.vel_d_m_s, message.s_variance_m_s
    return _read_px4(_px4_time(message), message, place, heights, motion, received)


def read_vehicle_gnss(message: Any, received: float = nan) -> Reading:
    report = message.receiver
    place = report.latitude, report.longitude
    heights = report.altitude_ellipsoid, report.altitude_msl
    motion = report.vel_east, report.vel_north, -report.vel_down, report.speed_accuracy
    return _read_px4(_px4_time(message), report, place, heights, motion, received)


def read_gpsfix(message: Any, received: float = nan) -> Reading:
    """The altitude is the driver's own, on a datum that the message does not name."""
    fix = read_fix(message, received)
    fix_type = _GPSFIX_TYPE.get(fix.status)
    if fix.status > _STATUS_GBAS_FIX:  # NavSatStatus ends here
        fix = fix._replace(status=_PX4_STATUS.get(fix_type or 0, STATUS_FIX))
    if not isfinite(fix.eph):  # gpsd fills in no covariance, and puts its horizontal error in `err`
        eph = _stated(message.err_horz or message.err) / _SIGMAS_IN_95_PERCENT_CIRCLE
        fix = fix._replace(eph=eph, epv=_stated(message.err_vert) / _SIGMAS_IN_95_PERCENT)
    accuracy = _stated(message.err_speed) / _SIGMAS_IN_95_PERCENT
    velocity = _along_course(fix, message.speed, message.track, message.climb, accuracy)
    return Reading(fix, velocity, message.status.satellites_used, fix_type)


def read_gpsraw(message: Any, received: float = nan) -> Reading:
    """Its `eph` and `epv` are dilutions of precision. The accuracies are `h_acc` and `v_acc`."""
    sea_level = message.alt_ellipsoid in (0, _INT32_MAX)
    fix = Fix(
        read_stamp(message.header.stamp),
        message.lat / 1e7,
        message.lon / 1e7,
        (message.alt if sea_level else message.alt_ellipsoid) / 1e3,
        _MAVLINK_STATUS.get(message.fix_type, STATUS_NO_FIX),
        _stated(message.h_acc, _UINT32_MAX) / 1e3,
        _stated(message.v_acc, _UINT32_MAX) / 1e3,
        message.header.frame_id,
        received,
    )
    velocity = None
    if _UINT16_MAX not in (message.vel, message.cog):
        accuracy = _stated(message.vel_acc, _UINT32_MAX) / 1e3
        velocity = _along_course(fix, message.vel / 1e2, message.cog / 1e2, nan, accuracy)
    satellites = None if message.satellites_visible == _UINT8_MAX else message.satellites_visible
    return Reading(fix, velocity, satellites, message.fix_type, sea_level)


RECEIVER_ADAPTERS: Final[dict[str, Callable[[Any, float], Reading]]] = {
    NAVSATFIX: read_navsatfix,
    SENSOR_GPS: read_sensor_gps,
    VEHICLE_GNSS: read_vehicle_gnss,
    GPSFIX: read_gpsfix,
    GPSRAW: read_gpsraw,
}
"""Each takes a message and the time at which it was received."""


def px4_interference(jamming_state: int, spoofing_state: int, *, since_1_17: bool) -> str:
    """Return what `Fix.interference` should say."""
    if spoofing_state >= (_DETECTED if since_1_17 else _INDICATED):
        return "spoofing"
    return "jamming" if jamming_state >= _DETECTED else ""


def _read_px4(
    time: float,
    report: Any,
    place: tuple[float, float],
    heights: tuple[float, float],
    motion: tuple[float, float, float, float],
    received: float,
) -> Reading:
    """Read the fields whose names PX4 has never changed, given the values of the others."""
    above_ellipsoid, above_sea = heights
    sea_level = above_ellipsoid == 0 or not isfinite(above_ellipsoid)
    fix = Fix(
        time,
        *place,
        above_sea if sea_level else above_ellipsoid,
        _PX4_STATUS.get(report.fix_type, STATUS_NO_FIX),
        _stated(report.eph),
        _stated(report.epv),
        PX4_FRAME_ID,
        received,
        px4_interference(
            report.jamming_state,
            report.spoofing_state,
            since_1_17=hasattr(report, "authentication_state"),
        ),
    )
    east, north, up, accuracy = motion
    velocity = None
    if report.vel_ned_valid and fix.status != STATUS_NO_FIX:
        velocity = Velocity(time, east, north, up, _stated(accuracy))
    return Reading(fix, velocity, report.satellites_used, report.fix_type, sea_level)


def _px4_time(message: Any) -> float:
    """When the fix was measured, if PX4 knows, and else when it was published."""
    published, sampled = message.timestamp, message.timestamp_sample
    is_set = sampled and 0 <= published - sampled < _LONGEST_DELAY_US
    return float((sampled if is_set else published) / 1_000_000)


def _along_course(
    fix: Fix, speed: float, course_deg: float, climb: float, accuracy: float
) -> Velocity | None:
    if fix.status == STATUS_NO_FIX or not (isfinite(speed) and isfinite(course_deg)):
        return None
    course = radians(course_deg)
    return Velocity(fix.time, speed * sin(course), speed * cos(course), climb, accuracy)


def _stated(accuracy: float, unknown: float = inf) -> float:
    return accuracy if 0 < accuracy < unknown else nan
