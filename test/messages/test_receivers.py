from math import isnan, nan
from types import SimpleNamespace as Message

import numpy as np
import pytest

from steam_cleaner.core.aids.samples import Velocity
from steam_cleaner.core.fix import Fix
from steam_cleaner.messages import receivers

HEADER = Message(stamp=Message(sec=100, nanosec=500_000_000), frame_id="gps")
STAMPS = {"timestamp": 100_600_000, "timestamp_sample": 100_500_000}
PX4 = {"fix_type": 3, "eph": 1.5, "epv": 2.5, "satellites_used": 14, "vel_ned_valid": True}
PX4 |= {"jamming_state": 1, "spoofing_state": 1}
NED = {"vel_n_m_s": 4.0, "vel_e_m_s": -3.0, "vel_d_m_s": -1.0, "s_variance_m_s": 0.25}


def px4_1_14(**changes):
    place = {"lat": 473_977_000, "lon": 85_456_000, "alt": 488_000, "alt_ellipsoid": 535_000}
    return receivers.read_sensor_gps(Message(**STAMPS | PX4 | NED | place | changes))


def px4_1_15(**changes):
    place = {"latitude_deg": 47.3977, "longitude_deg": 8.5456}
    place |= {"altitude_msl_m": 488.0, "altitude_ellipsoid_m": 535.0}
    return receivers.read_sensor_gps(Message(**STAMPS | PX4 | NED | place | changes))


def px4_1_17(**changes):
    return px4_1_15(authentication_state=0, **changes)


def vehicle_gnss(**changes):
    fields = {"latitude": 47.3977, "longitude": 8.5456, "authentication_state": 0}
    fields |= {"altitude_msl": 488.0, "altitude_ellipsoid": 535.0, "speed_accuracy": 0.25}
    fields |= {"vel_north": 4.0, "vel_east": -3.0, "vel_down": -1.0}
    report = Message(**PX4 | fields | changes, timestamp=7, timestamp_sample=5)
    return receivers.read_vehicle_gnss(Message(**STAMPS, receiver=report))


def gpsraw(**changes):
    fields = {"fix_type": 3, "lat": 473_977_000, "lon": 85_456_000, "satellites_visible": 14}
    fields |= {"alt": 488_000, "alt_ellipsoid": 535_000, "h_acc": 1500, "v_acc": 2500}
    fields |= {"eph": 80, "epv": 120, "vel": 500, "cog": 32313, "vel_acc": 250}
    return receivers.read_gpsraw(Message(header=HEADER, **fields | changes))


def gpsfix(status=0, **changes):
    fields = {"latitude": 47.3977, "longitude": 8.5456, "altitude": 535.0}
    fields |= {"speed": 5.0, "track": 323.13, "climb": 1.0, "position_covariance": np.zeros(9)}
    fields |= {"err": 3.675, "err_horz": 0.0, "err_vert": 4.9, "err_speed": 0.49}
    status = Message(status=status, satellites_used=14)
    return receivers.read_gpsfix(Message(header=HEADER, status=status, **fields | changes))


@pytest.mark.parametrize("read", [px4_1_14, px4_1_15, px4_1_17, vehicle_gnss, gpsraw, gpsfix])
def test_every_type_tells_the_same_story(read):
    fix, velocity, *rest = read()

    expected = Fix(100.5, 47.3977, 8.5456, 535.0, 0, 1.5, 2.5, "gps")
    assert fix == pytest.approx(expected, abs=1e-9, nan_ok=True)
    climb = nan if read is gpsraw else 1.0
    assert velocity == pytest.approx(Velocity(100.5, -3, 4, climb, 0.25), abs=1e-3, nan_ok=True)
    assert rest == [14, 3, False]


def test_statuses_follow_the_fix_type():
    assert [px4_1_15(fix_type=n).fix.status for n in range(9)] == [-1, -1, -1, 0, 1, 2, 2, -1, -1]
    assert [gpsraw(fix_type=n).fix.status for n in range(9)] == [-1, -1, -1, 0, 1, 2, 2, 0, 0]
    assert [gpsfix(n).fix.status for n in (-1, 0, 1, 2, 18, 19, 20, 33)] == [
        -1,
        0,
        1,
        2,
        1,
        2,
        2,
        1,
    ]


@pytest.mark.parametrize(
    ("read", "jamming", "spoofing", "expected"),
    [
        (px4_1_14, 2, 1, ""),
        (px4_1_14, 3, 1, "jamming"),
        (px4_1_15, 3, 2, "spoofing"),
        (px4_1_17, 2, 2, ""),
        (px4_1_17, 1, 3, "spoofing"),
        (vehicle_gnss, 3, 2, "jamming"),
    ],
)
def test_interference_means_what_each_release_means(read, jamming, spoofing, expected):
    assert read(jamming_state=jamming, spoofing_state=spoofing).fix.interference == expected


@pytest.mark.parametrize("unset", [0, 60_000_000])
def test_a_sample_time_that_was_never_set_is_not_used(unset):
    assert px4_1_15(timestamp_sample=unset).fix.time == 100.6


def test_a_velocity_that_the_receiver_does_not_have_is_left_out():
    readings = [px4_1_15(vel_ned_valid=False), px4_1_15(fix_type=8), gpsraw(cog=65535)]
    readings += [gpsraw(fix_type=1), gpsfix(track=nan)]
    assert [reading.velocity for reading in readings] == [None] * 5


def test_unknown_values_are_not_taken_for_measurements():
    for reading in (
        gpsraw(alt_ellipsoid=0, h_acc=0),
        gpsraw(alt_ellipsoid=2**31 - 1, h_acc=2**32 - 1),
        px4_1_15(altitude_ellipsoid_m=0.0, eph=0.0),
    ):
        assert (reading.fix.alt, reading.sea_level, isnan(reading.fix.eph)) == (488.0, True, True)
    assert gpsraw(satellites_visible=255).satellites is None


def test_a_covariance_comes_before_the_stated_errors():
    assert gpsfix(position_covariance=np.diag([4.0, 4.0, 9.0]).ravel()).fix[5:7] == (2.0, 3.0)
