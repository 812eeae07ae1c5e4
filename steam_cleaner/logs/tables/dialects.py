"""The exports that are known by their header, and what each means by its columns' names."""

from collections.abc import Mapping
from typing import NamedTuple

from steam_cleaner.logs import fix_types


class Dialect(NamedTuple):
    name: str
    marks: str
    """Names that are all in such a header, and seldom together in any other."""
    columns: Mapping[str, str]
    """Each role's names, best first, as `name` or `name:unit`. The header's own unit comes first.

    A role that is left out goes by the plain names. One with no names is never read.
    """
    fix_types: Mapping[int, int] = {}
    """Its fix types, where they differ from MAVLink's."""
    ellipsoidal: bool = False
    """Whether its altitude is above the ellipsoid."""
    local_time: bool = False
    date_order: str = ""
    course_in_doubt: bool = False
    """Whether some versions write a tenth of the course, as OpenTX does with Crossfire."""
    row_tag: str = ""
    """The first cell of each row of fixes, in a file that holds other records too."""
    header_tag: str = ""
    """A cell before the names that has no column under it."""
    receiver: int | None = None
    """The receiver that these columns belong to, if there is a set of columns for each."""


PLAIN = Dialect("", "", {})

_DJI = {
    "lat": "OSD.latitude",
    "lon": "OSD.longitude",
    "alt": "OSD.altitude OSD.height",
    "time": "CUSTOM.updateTime CUSTOM.dateTime OSD.flyTime",
    "satellites": "OSD.gpsNum",
    "vel_north": "OSD.xSpeed",
    "vel_east": "OSD.ySpeed",
    "vel_down": "OSD.zSpeed",
}
_FLYSIGHT = {
    "alt": "hMSL:m",
    "fix_type": "gpsFix",
    "satellites": "numSV",
    "vel_north": "velN",
    "vel_east": "velE",
    "vel_down": "velD",
    "speed_accuracy": "sAcc",
}
_FROM_UBLOX = {4: fix_types.FIX_3D, 5: fix_types.NO_FIX}
_FROM_INAV = {0: fix_types.NO_FIX, 1: fix_types.FIX_2D, 2: fix_types.FIX_3D}


def _qgroundcontrol(receiver: int, group: str) -> Dialect:
    """Its speeds are the autopilot's estimates, and so are no aid."""
    names = {"lat": "lat", "lon": "lon", "fix_type": "lock", "satellites": "count"}
    columns = {role: f"{group}.{name}" for role, name in names.items()}
    columns |= {"alt": "altitudeAMSL:m", "time": "Timestamp"}
    marks = f"{group}.lock {group}.lat"
    return Dialect(
        "QGroundControl", marks, columns, fix_types.FROM_PX4, local_time=True, receiver=receiver
    )


DIALECTS = (
    Dialect("a NavSatFix topic", "latitude position_covariance_type", {}, ellipsoidal=True),
    Dialect(
        "PX4",
        "time_utc_usec fix_type",
        {
            "time": "timestamp:us",
            "alt": "alt altitude_msl_m:m altitude_msl:m",
            "ellipsoid": "alt_ellipsoid altitude_ellipsoid_m altitude_ellipsoid",
            "vel_north": "vel_n_m_s vel_north",
            "vel_east": "vel_e_m_s vel_east",
            "vel_down": "vel_d_m_s vel_down",
            "vel_valid": "vel_ned_valid",
            "speed_accuracy": "s_variance_m_s speed_accuracy",
            "jamming": "jamming_state",
            "spoofing": "spoofing_state",
            "authentication": "authentication_state",
        },
        fix_types.FROM_PX4,
    ),
    Dialect(
        "ArduPilot",
        "Status NSats",
        {
            "status": "",
            "fix_type": "Status",
            "receiver": "I Instance",
            "week": "GWk Week",
            "week_ms": "GMS TimeMS Time",
            "speed": "Spd",
            "course": "GCrs",
            "vel_down": "VZ",
        },
    ),
    Dialect(
        "MAVLink",
        "satellites_visible fix_type",
        {
            # Its own eph and epv are dilutions of precision.
            "eph": "h_acc:mm",
            "epv": "v_acc:mm",
            "ellipsoid": "alt_ellipsoid",
            "speed": "vel:cm/s",
            "course": "cog:cdeg",
            "speed_accuracy": "vel_acc:mm/s",
        },
    ),
    _qgroundcontrol(0, "gps"),
    _qgroundcontrol(1, "gps2"),
    Dialect(
        "INAV",
        "GPS_fixType GPS_coord[0]",
        {
            "lat": "GPS_coord[0]",
            "lon": "GPS_coord[1]",
            "alt": "GPS_altitude:m",
            "time": "time:us",
            "satellites": "GPS_numSat",
            "eph": "GPS_eph:cm",
            "epv": "GPS_epv:cm",
            "vel_north": "GPS_velned[0]:cm/s",
            "vel_east": "GPS_velned[1]:cm/s",
            "vel_down": "GPS_velned[2]:cm/s",
            "speed": "GPS_speed:cm/s",
            "course": "GPS_ground_course",
            "baro_alt": "BaroAlt:cm",
        },
        _FROM_INAV,
    ),
    Dialect(
        "EdgeTX",
        "Date Time GPS",
        # Alt is the receiver's, unless there is a GAlt or a second Alt: then it is the barometer's.
        {"lat": "GPS", "lon": "GPS", "alt": "GAlt Alt", "baro_alt": "Alt"}
        | {"speed": "GSpd", "course": "Hdg"},
        course_in_doubt=True,
        local_time=True,
    ),
    Dialect(
        "Airdata",
        "time datetime latitude satellites",
        {
            "time": "time",
            "dated_by": "datetime",
            "alt": "altitude_above_seaLevel altitude height_above_takeoff",
            "vel_north": "xSpeed",
            "vel_east": "ySpeed",
            "vel_down": "zSpeed",
        },
    ),
    Dialect(
        "a DJI flight record",
        "OSD.latitude CUSTOM.date",
        _DJI | {"date": "CUSTOM.date"},
        local_time=True,
        date_order="mdy",
    ),
    Dialect("a DJI flight record", "OSD.latitude", _DJI),
    Dialect("FlySight 2", "$COL GNSS hMSL", _FLYSIGHT, row_tag="$GNSS", header_tag="$COL"),
    Dialect("FlySight", "hMSL velN", _FLYSIGHT, _FROM_UBLOX),
    Dialect(
        "GnssLogger",
        "Fix Provider",
        {
            "provider": "Provider",
            "time": "UnixTimeMillis:ms TimeInMs:ms",
            "alt": "AltitudeMeters:m Altitude:m",
            "speed": "SpeedMps",
            "course": "BearingDegrees",
            "speed_accuracy": "SpeedAccuracyMps",
        },
        ellipsoidal=True,
        row_tag="Fix",
    ),
)
"""The first that fits is taken."""
