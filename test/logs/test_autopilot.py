"""The readers of PX4, ArduPilot and MAVLink logs."""

import re
import struct

import log_makers as make
import pytest
from pymavlink.dialects.v20 import development as mavlink

from steam_cleaner.core.errors import InputError
from steam_cleaner.logs import ReadOptions, read_log


def moved(flight, **changes):
    return [fix._replace(**{"lat": 10.0, **changes}) for fix in flight]


def times(fixes):
    return pytest.approx([fix.time for fix in fixes], rel=0, abs=1e-5)


def test_ulog_prefers_the_receiver_in_use_and_offers_the_others(tmp_path, flight):
    topics = {
        ("vehicle_gps_position", 0): flight,
        ("sensor_gps", 0): moved(flight),
        ("sensor_gps", 1): moved(flight, lat=11.0),
    }
    path = make.ulog(tmp_path / "a.ulg", flight, topics)
    log = read_log(path)
    assert log.fixes[0].lat == flight[0].lat
    assert "sensor_gps" in log.notes[0]
    assert read_log(path, ReadOptions(topic="sensor_gps")).fixes[0].lat == 10
    assert read_log(path, ReadOptions(receiver=1)).fixes[0].lat == 11


@pytest.mark.parametrize(
    ("topic", "names"),
    [
        ("sensor_gps", ("latitude_deg", "longitude_deg", "altitude_msl_m")),
        ("vehicle_gnss", ("receiver.latitude", "receiver.longitude", "receiver.altitude_msl")),
    ],
)
def test_newer_ulogs(tmp_path, flight, topic, names):
    path = make.ulog(tmp_path / "a.ulg", flight, {(topic, 0): flight}, ("double", *names))
    assert [fix[:7] for fix in read_log(path).fixes] == [fix[:7] for fix in flight]


@pytest.mark.parametrize("maker", [make.dataflash_binary, make.dataflash_text])
def test_ardupilot_takes_the_first_receiver_that_works(tmp_path, flight, maker):
    path = maker(tmp_path / "a", moved(flight, status=-1), flight, moved(flight, eph=9.0))
    log = read_log(path)
    assert (log.fixes[0].lat, log.fixes[0].eph) == (flight[0].lat, 1.5)
    assert "Read receiver 1" in log.notes[0]
    assert read_log(path, ReadOptions(receiver=2)).fixes[0].eph == 9
    with pytest.raises(InputError, match="no GNSS receiver 3"):
        read_log(path, ReadOptions(receiver=3))


def test_the_oldest_ardupilot_logs_have_only_the_time_of_the_week(tmp_path):
    (tmp_path / "a.log").write_text(
        "ArduCopter V3.0.1\nFMT, 128, 89, FMT, BBnNZ, Type,Length,Name,Format\n"
        "FMT, 130, 35, GPS, BILLee, Status,Time,Lat,Lng,RelAlt,Alt\n"
        "GPS, 3, 604799800, 44.1, -77.1, 3.0, 91.5\nGPS, 3, 0, 44.2, -77.2, 3.0, 91.6\n"
    )
    fixes = read_log(tmp_path / "a.log").fixes
    assert [fix[:4] for fix in fixes] == [
        (604799.8, 44.1, -77.1, 91.5),
        (604800, 44.2, -77.2, 91.6),
    ]


def test_damage_inside_an_ardupilot_log_is_one_note(tmp_path, flight, capfd):
    path = make.dataflash_binary(tmp_path / "a.bin", flight)
    content = path.read_bytes()
    at = content.index(b"\xa3\x95\x03", len(content) // 2)
    path.write_bytes(content[:at] + bytes(300) + content[at:])
    log = read_log(path)
    assert len(log.fixes) == len(flight)
    assert "damaged" in log.notes[0]
    assert capfd.readouterr() == ("", "")


def test_tlog_in_mavlink_1(tmp_path, flight):
    fixes = read_log(make.tlog(tmp_path / "a.tlog", flight, version=1)).fixes
    assert [fix[1:5] for fix in fixes] == [fix[1:5] for fix in flight]
    assert not any(fix.eph > 0 for fix in fixes), "its eph is a dilution of precision"


def test_tlog_keeps_time_across_a_reboot(tmp_path, flight):
    def stamp_us(fix):
        return round((fix.time - make.START_UTC_S + 1 + 500 * (fix in flight[:50])) * 1e6)

    fixes = read_log(make.tlog(tmp_path / "a.tlog", flight, stamp_us=stamp_us)).fixes
    assert [fix.time for fix in fixes] == times(flight)


def test_tlog_with_no_stamps_goes_by_receipt(tmp_path, flight):
    log = read_log(make.tlog(tmp_path / "a.tlog", flight, stamp_us=lambda _: 0))
    assert [fix.time for fix in log.fixes] == [fix.received for fix in log.fixes]
    assert "time of receipt" in log.notes[0]


def test_tlog_with_two_vehicles_needs_a_choice(tmp_path, flight):
    path = make.tlog(tmp_path / "a.tlog", flight, systems=(1, 7))
    with pytest.raises(InputError, match=r"1 \(100 fixes\), 7 \(100 fixes\).*--system"):
        read_log(path)
    assert len(read_log(path, ReadOptions(system=7)).fixes) == 100


def test_tlog_with_two_components_reads_one(tmp_path, flight):
    path = tmp_path / "a.tlog"
    second = make.tlog(path, moved(flight), component=220).read_bytes()
    path.write_bytes(second + make.tlog(path, flight).read_bytes())
    log = read_log(path)
    assert [fix.lat for fix in log.fixes] == [fix.lat for fix in flight]
    assert "--receiver" in log.notes[0]
    assert {fix.lat for fix in read_log(path, ReadOptions(receiver=1)).fixes} == {10}


def frames(*messages):
    link = mavlink.MAVLink(None, 1, 1)
    return b"".join(struct.pack(">Q", make.START_UTC_S * 10**6) + m.pack(link) for m in messages)


@pytest.mark.parametrize(("autopilot", "status"), [(12, -1), (3, 0)])
def test_fix_type_8_is_no_fix_only_from_px4(tmp_path, autopilot, status):
    heartbeat = mavlink.MAVLink_heartbeat_message(2, autopilot, 0, 0, 0, 3)
    fix = mavlink.MAVLink_gps_raw_int_message(1, 8, 10**8, 10**8, 0, 0, 0, 0, 0, 9)
    (tmp_path / "a.tlog").write_bytes(frames(heartbeat, fix))
    assert read_log(tmp_path / "a.tlog").fixes[0].status == status


def test_tlog_flags_interference_until_the_receiver_says_otherwise(tmp_path):
    def state(jamming, spoofing):
        return mavlink.MAVLink_gnss_integrity_message(0, 0, 0, jamming, spoofing, *[0] * 7)

    fix = mavlink.MAVLink_gps_raw_int_message(1, 3, 10**8, 10**8, 0, 0, 0, 0, 0, 9)
    content = frames(fix, state(3, 1), fix, fix, state(1, 3), fix, state(2, 2), fix)
    (tmp_path / "a.tlog").write_bytes(content)
    flags = [fix.interference for fix in read_log(tmp_path / "a.tlog").fixes]
    assert flags == ["", "jamming", "jamming", "spoofing", ""]


def test_px4s_extrapolated_position_is_no_fix(tmp_path, flight):
    path = make.ulog(
        tmp_path / "a.ulg", flight, fix_type=lambda fix: 8 if fix in flight[5:7] else 3
    )
    assert [fix.status for fix in read_log(path).fixes[4:8]] == [0, -1, -1, 0]


@pytest.mark.parametrize(
    ("since_1_17", "flags"),
    [(False, ["", "spoofing", "spoofing", "jamming"]), (True, ["", "", "spoofing", "jamming"])],
)
def test_ulog_interference_goes_by_the_version(tmp_path, flight, since_1_17, flags):
    states = dict(zip(flight, [(2, 1), (1, 2), (1, 3), (3, 1)], strict=False))
    fields = {"jamming_state": lambda f: states[f][0], "spoofing_state": lambda f: states[f][1]}
    fields |= {"authentication_state": lambda _: 0} if since_1_17 else {}
    log = read_log(make.ulog(tmp_path / "a.ulg", flight[:4], **fields))
    assert [fix.interference for fix in log.fixes] == flags
    assert log.jamming.tolist() == [2, 1, 1, 3]


@pytest.mark.parametrize(("first", "error"), [(0, -1), (50, -1), (0, 1)])
def test_a_week_that_changes_late_or_early_at_the_rollover(tmp_path, monkeypatch, first, error):
    rollover_s = 315_964_800 + 2400 * 604_800 - make.GPS_MINUS_UTC_S
    flight = make.steady_flight(start_s=rollover_s - 10)
    wrong, true = flight[50:54] if error < 0 else flight[49:50], make.week_and_ms
    monkeypatch.setattr(
        make, "week_and_ms", lambda fix: (true(fix)[0] + error * (fix in wrong), true(fix)[1])
    )
    fixes = read_log(make.dataflash_binary(tmp_path / "a.bin", flight[first:])).fixes
    assert [fix.time for fix in fixes] == times(flight[first:])


def test_a_marker_inside_a_record_is_no_damage(tmp_path, flight):
    path = make.dataflash_binary(tmp_path / "a.bin", flight)
    # The stamps of these records now look like the starts of others, of the same size.
    path.write_bytes(re.sub(rb"(?s)(\xa3\x95\x03)...", rb"\1\1", path.read_bytes()))
    log = read_log(path)
    assert (len(log.fixes), log.notes) == (len(flight), [])


def test_an_ardupilot_log_whose_first_record_is_lost(tmp_path, flight):
    path = make.dataflash_binary(tmp_path / "a.bin", flight)
    path.write_bytes(bytes(64) + path.read_bytes()[64:])
    log = read_log(path)
    assert [fix.lat for fix in log.fixes] == [fix.lat for fix in flight]
    assert "at byte 0" in log.notes[0]


@pytest.mark.parametrize("per_pascal", [0.01, 1], ids=["hectopascals", "pascals"])
@pytest.mark.parametrize("marked", [True, False])
def test_tlog_takes_each_fresh_pressure_of_highres_imu(tmp_path, flight, per_pascal, marked):
    link, content = mavlink.MAVLink(None, 1, 1), b""
    for fix in flight:
        now_us = round(fix.time * 1e6)
        boot_us, pressure = now_us - make.BOOT_UTC_S * 10**6, make.pascals(fix) * per_pascal
        updated = [0x3FF, 0x3F, 0x3F] if marked else [0]
        messages = [
            link.scaled_pressure_encode(boot_us // 1000, 0, 0, 0),  # A barometer that is not fitted
            *(link.highres_imu_encode(boot_us, *[0] * 9, pressure, 0, 0, 0, n) for n in updated),
            link.gps_raw_int_encode(boot_us, 3, round(fix.lat * 1e7), 10**8, *[0] * 6),
        ]
        content += b"".join(struct.pack(">Q", now_us) + item.pack(link) for item in messages)
    (tmp_path / "a.tlog").write_bytes(content)
    log = read_log(tmp_path / "a.tlog")
    (barometer,) = log.aids
    assert barometer.source == "HIGHRES_IMU"
    assert barometer.values[:, 0] == times(flight)
    assert barometer.values[:, 1] == pytest.approx([fix.alt for fix in flight], abs=0.02)
    assert list(log.inputs())[1::2] == log.fixes
