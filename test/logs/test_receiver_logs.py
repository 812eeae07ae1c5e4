"""What is particular to u-blox logs, RTKLIB solutions, DJI subtitles and GPX."""

import struct
from math import radians

import log_makers as make
import numpy as np
import pytest
from fuzzing import is_our_fault, mutated

from steam_cleaner.core.errors import InputError
from steam_cleaner.logs import read_log


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "log").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_log(tmp_path / "log")

    return read


def nav_status(fix, spoofing):
    payload = struct.pack("<I4B8x", make.week_and_ms(fix)[1], 3, 1, 0, spoofing << 3)
    return make.ubx_frame(b"\x01\x03", payload)


def test_ubx_interference_holds_until_the_receiver_says_otherwise(read, flight):
    def mon_rf(*bands):
        blocks = b"".join(struct.pack("<BB22x", at, state) for at, state in enumerate(bands))
        return make.ubx_frame(b"\x0a\x38", bytes([0, len(bands), 0, 0]) + blocks)

    extras = [b"", mon_rf(1, 3), b"", mon_rf(1, 1), nav_status(flight[4], 2)]
    log = read(
        b"".join(make.nav_pvt(fix) + more for fix, more in zip(flight, extras, strict=False))
    )
    assert [fix.interference for fix in log.fixes] == ["", "jamming", "jamming", "", "spoofing"]


def test_ubx_2d_dead_reckoning_and_time_only_are_no_fix(read, flight):
    frames = [make.nav_pvt(flight[kind], fix_type=kind) for kind in range(1, 6)]
    assert [fix.status for fix in read(b"".join(frames)).fixes] == [-1, -1, 0, 0, -1]


def test_ubx_from_a_receiver_that_has_no_nav_pvt(read, flight):
    content = b""
    for fix in flight[:3]:
        week, week_ms = make.week_and_ms(fix)
        place = round(fix.lon * 1e7), round(fix.lat * 1e7), 535_000, 488_000, 1500, 2500
        content += make.ubx_frame(b"\x01\x02", struct.pack("<I6i", week_ms, *place))
        content += make.ubx_frame(b"\x01\x12", struct.pack("<I3i20x", week_ms, 550, -750, -50))
        content += make.ubx_frame(b"\x01\x06", struct.pack("<IihBB40x", week_ms, 0, week, 3, 13))
    log = read(content)
    assert log.fixes[2][:7] == (*flight[2][:3], 488, 0, 1.5, 2.5)
    assert log.aids[0].values[2, 1:4].tolist() == [-7.5, 5.5, 0.5]


def test_ubx_with_only_raw_measurements(read, tmp_path, flight):
    raw = make.ubx_frame(b"\x02\x15", bytes(16))
    with pytest.raises(InputError, match="Raw measurements need solving"):
        read(raw * 3)
    log = read(raw + make.nmea(tmp_path / "a", flight).read_bytes().replace(b"\n", b"\n" + raw))
    assert (len(log.fixes), log.notes) == (len(flight), [])


REST = "488.0 2 9 1.5 1.0 2.5 0 0 0 0.0 0.0\n"


@pytest.mark.parametrize(
    ("titles", "start"),
    [
        ("%  GPST latitude(deg)\n", "2307 137418.000 47.5 -0.25 "),
        ("%  UTC  latitude(deg)\n", "2024/03/25 14:10:00.000 47.5 -0.25 "),
        ("%  JST ,latitude(deg)\n", "2024/03/25 23:10:00.000, 47.5, -0.25, "),
        ("%  GPST latitude(d'\")\n", "2024/03/25 14:10:18.000 47 30 00.0 -0 15 00.0 "),
        ("", "2024/03/25 14:10:18.000 47.5 -0.25 "),
    ],
)
def test_each_form_of_an_rtklib_solution(read, titles, start):
    (fix,) = read(titles + start + REST).fixes
    assert fix[:7] == (make.START_UTC_S, 47.5, -0.25, 488, 2, 1.5, 2.5)


def test_an_rtklib_solution_in_other_coordinates_is_refused(read):
    with pytest.raises(InputError, match="Set its solution format to Lat/Lon/Height"):
        read("%  GPST x-ecef(m) y-ecef(m)\n2307 137418.000 4e6 6e5 " + REST)


SUBTITLES = {
    "listed": "HOME(1.0,2.0) 2024.03.25 14:10:0{n}\nGPS(8.5,47.5,16) BAROMETER:30.5\nISO:100",
    "matrice": "2024.03.25 14:10:0{n}\nGPS(47.5,8.5,0.0M) BAROMETER:30.5M",
    "phantom": "F/5.6, SS 400, GPS (8.5, 47.5, 15), HOME (1, 2, -5m), D 9m, H 30.5m, H.S 0m/s",
    "named": '<font size="28">FrameCnt: 1\n2024-03-25 14:10:0{n}.000\n[iso: 220] '
    "[latitude: 47.5] [longitude: 8.5] [rel_alt: 2.4 abs_alt: 30.5] </font>",
    "radians": "2024-03-25 14:10:0{n},000,123\n"
    f"[latitude : {radians(47.5)}] [longtitude : {radians(8.5)}] [altitude: 30.5]",
}


def subtitles(form):
    cue = "{n}\n00:00:0{n},000 --> 00:00:09,000\n"
    return "".join((cue + SUBTITLES[form] + "\n\n").format(n=n) for n in range(3))


@pytest.mark.parametrize("form", SUBTITLES)
@pytest.mark.parametrize("newline", ["\n", " \r\n", "\r"])
def test_each_models_subtitles(read, form, newline):
    start_s = 0 if form == "phantom" else make.START_UTC_S
    fixes = read(subtitles(form).replace("\n", newline)).fixes
    expected = [(start_s + n, 47.5, 8.5, 30.5, 0) for n in range(3)]
    np.testing.assert_allclose([fix[:5] for fix in fixes], expected, rtol=0, atol=1e-6)


def test_a_subtitle_that_is_cut_is_no_fix_and_is_named(read):
    text = subtitles("named")
    log = read(text[: text.rindex("8.5]") + 1])
    assert [fix.status for fix in log.fixes] == [0, 0, -1]
    assert "The first is number 3" in log.notes[0]


@pytest.mark.parametrize("form", SUBTITLES)
def test_fuzzing_subtitles(read, form):
    rng = np.random.default_rng(3)
    for _ in range(40):
        try:
            assert read(mutated(subtitles(form).encode(), rng)).fixes
        except InputError as error:
            assert not is_our_fault(error), error


def test_gpx_fix_types_speed_and_geoid(read):
    points = "".join(
        f'<trkpt lat="47" lon="8"><ele>5</ele><course>90</course><speed>3</speed>'
        f"<geoidheight>47</geoidheight><fix>{kind}</fix></trkpt>"
        for kind in ("3d", "2d", "rtk", "DGPS", "none")
    )
    log = read(f'<gpx version="1.0"><trk><trkseg>{points}</trkseg></trk></gpx>')
    assert [fix.status for fix in log.fixes] == [0, -1, 0, 1, -1]
    assert log.aids[0].values[:, 1].tolist() == [3, 3, 3]
    assert log.as_navsat().fixes[0].alt == 52


def hpposllh(fix, invalid=False):
    """The fix, moved 3e-9 degrees west, 4e-9 north and 0.7 mm down, and stated to 14.1 mm."""
    heights = round((fix.alt + make.SEPARATION_M) * 1e3), round(fix.alt * 1e3)
    place = round(fix.lon * 1e7), round(fix.lat * 1e7), *heights, -3, 4, -7, -7
    payload = struct.pack("<3xBI4i4b2I", invalid, make.week_and_ms(fix)[1], *place, 141, 200)
    return make.ubx_frame(b"\x01\x14", payload)


@pytest.mark.parametrize("order", [1, -1])
def test_ubx_takes_the_precise_position_unless_it_is_invalid(read, flight, order):
    pairs = ([make.nav_pvt(fix), hpposllh(fix, fix is flight[1])] for fix in flight[:2])
    log = read(b"".join(frame for pair in pairs for frame in pair[::order]))
    time, lat, lon, alt = flight[0][:4]
    expected = [(time, lat + 4e-9, lon - 3e-9, alt - 7e-4, 0, 0.0141, 0.02), flight[1][:7]]
    np.testing.assert_allclose([fix[:7] for fix in log.fixes], expected, rtol=0, atol=1e-10)
    assert log.separation == pytest.approx(make.SEPARATION_M)


def test_ubx_with_only_precise_positions_keeps_an_invalid_one_as_no_fix(read, flight):
    fixes = read(b"".join(hpposllh(fix, fix is flight[1]) for fix in flight[:3])).fixes
    assert [fix.status for fix in fixes] == [0, -1, 0]
    assert np.diff([fix.time for fix in fixes]) == pytest.approx(0.2)


MONITORS = {
    "MON-HW": lambda jam, spoof: (b"\x0a\x09", struct.pack("<22xB37x", jam << 2)),
    "MON-HW of u-blox 6": lambda jam, spoof: (b"\x0a\x09", struct.pack("<22xB45x", jam << 2)),
    "SEC-SIG 1": lambda jam, spoof: (
        b"\x27\x09",
        struct.pack("<3I", 1, jam * 2 + 1, spoof * 2 + 1),
    ),
    "SEC-SIG 2": lambda jam, spoof: (b"\x27\x09", bytes([2, 9 | jam << 1 | spoof << 4, 0, 0])),
}


@pytest.mark.parametrize("name", MONITORS)
def test_each_of_ubxs_reports_of_interference(read, flight, name):
    states = [(1, 1), (2, 1), (3, 1), (1, 2), (1, 1)]
    reports = (make.ubx_frame(*MONITORS[name](*state)) for state in states)
    log = read(b"".join(map(bytes.__add__, map(make.nav_pvt, flight), reports)))
    spoofing = "spoofing" * name.startswith("SEC-SIG")
    assert [fix.interference for fix in log.fixes] == ["", "", "jamming", spoofing, ""]
    assert (log.jamming.tolist(), log.notes) == ([1, 2, 3, 1, 1], [])


@pytest.mark.parametrize(("old", "new"), [("\n\n", "\n"), ("\n", "\r\r\n")])
def test_subtitles_whose_blank_lines_are_lost_or_doubled(read, old, new):
    text = subtitles("named")
    assert repr(read(text.replace(old, new)).fixes) == repr(read(text).fixes)


def test_gpx_with_a_blank_first_sector(read, tmp_path, flight):
    log = read(bytes(512) + make.gpx(tmp_path / "a", flight).read_bytes()[512:])
    assert [fix.lat for fix in log.fixes] == [fix.lat for fix in flight[4:]]
    assert "at character 0" in log.notes[0]


def test_nmea_from_before_ubx_was_turned_on_is_named(read, tmp_path, flight):
    sentences = make.nmea(tmp_path / "a", flight[:30]).read_bytes()
    log = read(sentences + b"".join(map(make.nav_pvt, flight[30:])))
    assert log.notes == ["Left out 30 NMEA positions from before or after those in UBX."]
