"""The fields of the receivers' own message types, for the bags that do not define them.

Humble's SQLite bags hold no definitions. A layout fits if it uses up all of a message's bytes.
"""

from steam_cleaner.messages.receivers import GPSFIX, GPSRAW, SENSOR_GPS

_HEADER = "std_msgs/Header header"

_PX4_WHOLE_POSITION = "int32 lat lon alt alt_ellipsoid"
_PX4_POSITION = "float64 latitude_deg longitude_deg altitude_msl_m altitude_ellipsoid_m"
_PX4 = (
    "uint64 timestamp timestamp_sample; uint32 device_id; {position};"
    "float32 s_variance_m_s c_variance_rad; uint8 fix_type; float32 eph epv hdop vdop;"
    "int32 noise_per_ms; uint16 automatic_gain_control; uint8 jamming_state;"
    "int32 jamming_indicator; uint8 spoofing_state {state};"
    "float32 vel_m_s vel_n_m_s vel_e_m_s vel_d_m_s cog_rad; bool vel_ned_valid;"
    "int32 timestamp_time_relative; uint64 time_utc_usec; uint8 satellites_used; {error};"
    "float32 heading heading_offset heading_accuracy rtcm_injection_rate;"
    "uint8 selected_rtcm_instance;"
)
_PX4_RTCM = "bool rtcm_crc_failed; uint8 rtcm_msg_used;"
_PX4_1_17 = (
    _PX4.format(position=_PX4_POSITION, state="authentication_state", error="uint32 system_error")
    + _PX4_RTCM
)

GPS_STATUS = "gps_msgs/msg/GPSStatus"
_LAYOUTS = {
    # Longest first: a shorter one also fits if no more than the padding is left over.
    SENSOR_GPS: (
        _PX4_1_17 + "float32 antenna_offset_x antenna_offset_y antenna_offset_z",
        _PX4_1_17,
        _PX4.format(position=_PX4_POSITION, state="", error="") + _PX4_RTCM,
        _PX4.format(position=_PX4_WHOLE_POSITION, state="", error=""),
    ),
    GPSFIX: (
        f"{_HEADER}; gps_msgs/GPSStatus status; float64 latitude longitude altitude track speed"
        " climb pitch roll dip time gdop pdop hdop vdop tdop err err_horz err_vert err_track"
        " err_speed err_climb err_time err_pitch err_roll err_dip;"
        "float64[9] position_covariance; uint8 position_covariance_type",
    ),
    GPS_STATUS: (
        f"{_HEADER}; uint16 satellites_used; int32[] satellite_used_prn; uint16 satellites_visible;"
        "int32[] satellite_visible_prn satellite_visible_z satellite_visible_azimuth"
        " satellite_visible_snr; int16 status;"
        "uint16 motion_source orientation_source position_source",
    ),
    GPSRAW: (
        f"{_HEADER}; uint8 fix_type; int32 lat lon alt; uint16 eph epv vel cog;"
        "uint8 satellites_visible; int32 alt_ellipsoid; uint32 h_acc v_acc vel_acc; int32 hdg_acc;"
        "uint16 yaw; uint8 dgps_numch; uint32 dgps_age",
    ),
}


def definitions(message_type: str) -> list[str]:
    """Each layout that a type has had, as a bag would define it."""
    found = [_as_msg(layout) for layout in _LAYOUTS.get(message_type, ())]
    if message_type == GPSFIX:
        return [f"{found[0]}{'=' * 80}\nMSG: gps_msgs/GPSStatus\n{definitions(GPS_STATUS)[0]}"]
    return found


def _as_msg(layout: str) -> str:
    groups = filter(None, map(str.split, layout.split(";")))
    return "".join(f"{kind} {name}\n" for kind, *names in groups for name in names)
