"""The aids and the receiver's state, in every format that holds them. Bags have their own file."""

import log_makers as make
import numpy as np
import pytest

from steam_cleaner import Fix
from steam_cleaner.core.aids.samples import Barometer, Velocity
from steam_cleaner.logs import ReadOptions, read_log

WITH_BAROMETER = ["flight.ulg", "flight.bin", "flight.log", "flight.tlog"]
WITH_VELOCITY = [*WITH_BAROMETER, "flight.nmea", "flight.ubx", "flight.pos"]


def aided(folder, name, fixes, **options):
    return read_log(make.MAKERS[name](folder / name, fixes, aided=True), ReadOptions(**options))


@pytest.mark.parametrize("name", WITH_VELOCITY)
def test_each_valid_fix_comes_just_after_its_velocity(tmp_path, flight, name):
    flight[7] = flight[7]._replace(status=-1)
    inputs = [
        item for item in aided(tmp_path, name, flight).inputs() if type(item) is not Barometer
    ]
    assert [type(item) for item in inputs[12:17]] == [Velocity, Fix, Fix, Velocity, Fix]
    up = np.nan if name in ("flight.tlog", "flight.nmea") else make.UP
    accuracy = np.nan if name == "flight.nmea" else make.SPEED_ACCURACY
    expected = inputs[13].time, make.EAST, make.NORTH, up, accuracy
    np.testing.assert_allclose(inputs[12], expected, rtol=0, atol=0.01)


def test_nmea_with_no_rmc_takes_vtg(tmp_path, flight):
    (aid,) = read_log(make.nmea(tmp_path / "a", flight, ["GGA", "VTG", "GSA"], aided=True)).aids
    assert (aid.source, len(aid.values)) == ("VTG", len(flight))
    assert aid.values[5, 1:3] == pytest.approx([make.EAST, make.NORTH], abs=0.01)


@pytest.mark.parametrize("name", WITH_BAROMETER)
def test_the_barometer_comes_in_its_place_and_on_the_clock_of_the_fixes(tmp_path, flight, name):
    inputs = [item for item in aided(tmp_path, name, flight).inputs() if type(item) is not Velocity]
    assert [type(item) for item in inputs] == [Barometer, Fix] * len(flight)
    expected = [(fix.time, fix.alt) for fix in flight]
    np.testing.assert_allclose(inputs[::2], expected, rtol=0, atol=0.02)


@pytest.mark.parametrize("name", make.MAKERS)
def test_a_log_that_gives_no_speed_has_no_aids(tmp_path, flight, name):
    assert read_log(make.MAKERS[name](tmp_path / name, flight)).aids == []


def test_aids_can_be_left_out(tmp_path, flight):
    log = aided(tmp_path, "flight.ulg", flight, aids=False)
    assert list(log.inputs()) == log.fixes


@pytest.mark.parametrize("name", WITH_VELOCITY)
def test_satellites_fix_type_and_the_height_above_the_ellipsoid(tmp_path, flight, name):
    flight[1] = flight[1]._replace(status=2)
    log = aided(tmp_path, name, flight)
    assert set(log.satellites) == {make.SATELLITES}
    assert log.fix_type[:2].tolist() == [3, 6]
    navsat = log.as_navsat()
    lift_m = 0 if name == "flight.pos" else make.SEPARATION_M
    assert [fix.alt for fix in navsat.fixes] == pytest.approx([f.alt + lift_m for f in flight])
    assert (navsat.fixes[0].frame_id, navsat.notes) == ("gps", log.notes)


def test_a_log_with_no_such_height_says_so(tmp_path, flight):
    navsat = read_log(make.csv(tmp_path / "a.csv", flight)).as_navsat()
    assert navsat.fixes[0].alt == flight[0].alt
    assert "no height above the ellipsoid" in navsat.notes[-1]


def test_an_old_ulog_has_its_barometer_among_the_other_sensors(tmp_path, flight):
    path = make.ulog(tmp_path / "a.ulg", flight, aided=True, air_topic=b"sensor_combined")
    barometer = read_log(path).aids[1]
    assert (barometer.source, len(barometer.values)) == ("sensor_combined", len(flight))
