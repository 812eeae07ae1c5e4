"""The CSV exports that are known by their header. Each holds the same two fixes."""

from math import nan

import numpy as np
import pytest
from fuzzing import is_our_fault, mutated
from log_makers import START_UTC_S

from steam_cleaner.core.errors import InputError
from steam_cleaner.logs import ReadOptions, read_log

# Two fixes at 47.5, 8.5 and 304.8 m, a second apart, flying east at 10 m/s and climbing at 2 m/s.
EXPORTS = {
    "QGroundControl": (
        "Timestamp,altitudeRelative,altitudeAMSL,clock.currentTime,gps.lat,gps.lon,gps.lock,"
        "gps.count,gps2.lat,gps2.lon,gps2.lock,gps2.count",
        "2024-03-25 14:10:0{n}.000,1,304.8,00:00:00,47.5,8.5,3,9,--.--,--.--,0,0",
    ),
    "INAV": (
        "time (us),GPS_fixType,GPS_numSat,GPS_coord[0],GPS_coord[1],GPS_altitude,GPS_eph,"
        "GPS_velned[0],GPS_velned[1],GPS_velned[2],GPS_home_lat,GPS_home_lon,BaroAlt (cm)",
        "{n}000000,2,9,47.5,8.5,304.8,150,0,1000,-200,1,1,700",
    ),
    "EdgeTX": (
        "Date,Time,Alt(m),RSSI(dB),GPS,GSpd(kmh),Hdg(°),GAlt(ft),Sats",
        "2024-03-25,14:10:0{n}.000,7,60,47.5 8.5,36,90,1000,9",
    ),
    "Airdata": (
        "time(millisecond),datetime(utc),latitude,longitude,height_above_takeoff(feet),"
        "altitude_above_seaLevel(feet),satellites, xSpeed(mph), ySpeed(mph), zSpeed(mph)",
        "5{n}000,2024-03-25 14:10:0{n},47.5,8.5,3,1000,9,0,22.3694,-4.4739",
    ),
    "DJI": (
        "CUSTOM.updateTime,OSD.latitude,OSD.longitude,OSD.altitude [m],OSD.xSpeed [m/s],"
        "OSD.ySpeed [m/s],OSD.zSpeed [m/s],OSD.gpsNum,GIMBAL.timeStamp,SMART_BATTERY.status,"
        "HOME.latitude,HOME.longitude",
        "2024/03/25 14:10:0{n}.000,47.5,8.5,304.8,0,10,-2,9,77,-1,1,1",
    ),
    "DJI in local time": (
        "sep=,\nCUSTOM.date [local],CUSTOM.updateTime [local],OSD.latitude,OSD.longitude,"
        "OSD.altitude [ft],OSD.gpsNum",
        "3/25/2024,2:10:0{n}.00 PM,47.5,8.5,1000,9",
    ),
    "FlySight": (
        "time,lat,lon,hMSL,velN,velE,velD,hAcc,gpsFix,numSV\n"
        ",(deg),(deg),(m),(m/s),(m/s),(m/s),(m),,",
        "2024-03-25T14:10:0{n}.00Z,47.5,8.5,304.8,0,10,-2,1.5,3,9",
    ),
    "FlySight 2": (
        "$FLYS,1\n$COL,GNSS,time,lat,lon,hMSL,velN,velE,velD,hAcc,numSV\n"
        "$UNIT,GNSS,,deg,deg,m,m/s,m/s,m/s,m,\n$DATA",
        "$GNSS,2024-03-25T14:10:0{n}.000Z,47.5,8.5,304.8,0,10,-2,1.5,9",
    ),
    "GnssLogger": (
        "# Raw,TimeNanos\n# Fix,Provider,LatitudeDegrees,LongitudeDegrees,AltitudeMeters,SpeedMps,"
        "AccuracyMeters,BearingDegrees,UnixTimeMillis\n#",
        "Raw,1,2,3,4,5,6,7,8,9,10\nFix,NLP,1,1,1,0,99,0,1\n"
        "Fix,GPS,47.5,8.5,304.8,10,1.5,90,171137580{n}000",
    ),
    "MAVLink": (
        "time_usec,fix_type,lat,lon,alt,eph,vel,cog,satellites_visible,h_acc",
        "{n}000000,3,475000000,85000000,304800,80,1000,9000,9,1500",
    ),
    "PX4": (
        "timestamp,time_utc_usec,latitude_deg,longitude_deg,altitude_msl_m,eph,fix_type,"
        "vel_n_m_s,vel_e_m_s,vel_d_m_s,satellites_used",
        "{n}000000,171137580{n}000000,47.5,8.5,304.8,1.5,3,0,10,-2,9",
    ),
}
UNDATED = ("INAV", "MAVLink")
NO_ACCURACY = ("QGroundControl", "EdgeTX", "Airdata", "DJI", "DJI in local time")
NO_VELOCITY = ("QGroundControl", "DJI in local time")
NO_CLIMB = ("EdgeTX", "GnssLogger", "MAVLink")


def export(name):
    header, row = EXPORTS[name]
    return "\n".join([header, row.format(n=0), row.format(n=1), ""])


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (tmp_path / "a.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_log(tmp_path / "a.csv", ReadOptions(**options))

    return read


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_is_read_with_no_options(read, name):
    log = read(export(name))
    start_s, eph = 0 if name in UNDATED else START_UTC_S, nan if name in NO_ACCURACY else 1.5
    expected = [(start_s + at, 47.5, 8.5, 304.8, 0, eph) for at in (0, 1)]
    np.testing.assert_allclose([fix[:6] for fix in log.fixes], expected, rtol=0, atol=1e-6)
    assert name == "GnssLogger" or log.satellites.tolist() == [9, 9]

    aids = {aid.name: aid.values[1, 1:4].tolist() for aid in log.aids}
    expected = {} if name in NO_VELOCITY else {"velocity": [10, 0, nan if name in NO_CLIMB else 2]}
    expected |= {"barometer": [7]} if name in ("INAV", "EdgeTX") else {}
    assert aids == {key: pytest.approx(row, abs=1e-3, nan_ok=True) for key, row in expected.items()}


@pytest.mark.parametrize(
    ("name", "sound", "lost"),
    [
        ("QGroundControl", "8.5,3,", "8.5,1,"),
        ("INAV", ",2,9,", ",1,9,"),
        ("EdgeTX", "47.5 8.5", ""),
        ("FlySight", ",3,9", ",2,9"),
        ("PX4", "1.5,3,", "1.5,8,"),
    ],
)
def test_each_exports_own_sign_of_no_fix(read, name, sound, lost):
    assert [fix.status for fix in read(export(name).replace(sound, lost, 1)).fixes] == [-1, 0]


def test_naming_the_fix_types_column_keeps_its_meaning(read):
    assert read(export("INAV"), status_column="GPS_fixType").fixes[0].status == 0


def test_qgroundcontrols_second_receiver(read):
    text = export("QGroundControl").replace("--.--,--.--,0", "1,2,6")
    assert read(text, receiver=1).fixes[0][1:5] == (1, 2, 304.8, 2)


def test_a_course_that_may_be_a_tenth_of_the_truth_is_no_aid(read):
    log = read(export("EdgeTX").replace(",36,90,", ",36,9,"))
    assert [aid.name for aid in log.aids] == ["barometer"]
    assert any("Took no velocity" in note for note in log.notes)


@pytest.mark.parametrize("name", EXPORTS)
def test_fuzzing(read, name):
    rng = np.random.default_rng(2)
    for _ in range(25):
        try:
            assert read(mutated(export(name).encode(), rng)).fixes
        except InputError as error:
            assert not is_our_fault(error), error


@pytest.mark.parametrize("name", EXPORTS)
def test_a_markdown_fence_round_an_export_makes_no_difference(read, name):
    fenced, plain = read(f"```csv\n{export(name)}```\n"), read(export(name))
    assert (repr(fenced.fixes), fenced.notes) == (repr(plain.fixes), plain.notes)
