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
