import log_makers as make
import pytest

from steam_cleaner.logs import read_log


@pytest.mark.parametrize("kind", ["GNS", "RMC", "GLL"])
def test_other_sentences_stand_in_for_gga(tmp_path, flight, kind):
    log = read_log(make.nmea(tmp_path / "a.log", flight, [kind, "GSA"]))
    assert [fix.lon for fix in log.fixes] == pytest.approx([fix.lon for fix in flight], abs=1e-8)
    assert {fix.status for fix in log.fixes} == {0}
    assert kind in log.notes[0]


@pytest.mark.parametrize("kinds", [["GGA"], ["GGA", "RMC"], ["RMC", "GGA"]])
def test_time_runs_on_past_midnight(tmp_path, kinds):
    flight = make.steady_flight(start_s=20_000 * 86_400 - 10)
    fixes = read_log(make.nmea(tmp_path / "a.log", flight, kinds)).fixes
    assert fixes[0].time == (flight[0].time if "RMC" in kinds else 86_390)
    assert fixes[-1].time - fixes[0].time == pytest.approx(19.8, abs=1e-5)


def test_noise_damage_and_repeats_are_left_out(tmp_path):
    body = "GGA,12000{},4700.0,N,00800.0,E,{},9,1,5,M,,M,,"
    lines = [
        "# a comment\n",
        make.sentence("GPGGA,,,,,,0,00,,,M,,M,,"),
        "\xb5b\x01\x07" + make.sentence("GP" + body.format(0, 4)),
        make.sentence("GN" + body.format(0, 4)),
        make.sentence("GP" + body.format(1, 1)).replace("4700", "4800"),
        "$GPGGA,120002,47" + make.sentence("GP" + body.format(3, 6)),
        make.sentence("GPZDA,120003,02,01,1971,,"),
    ]
    (tmp_path / "a.log").write_bytes("".join(lines).encode("latin-1"))
    log = read_log(tmp_path / "a.log")
    assert [fix.status for fix in log.fixes] == [-1, 2, -1]
    assert log.fixes[1][:4] == (366 * 86_400 + 43_200, 47, 8, 5)
    assert f"damaged in 2 places, the first at byte {len(''.join(lines[:4]))}." in log.notes[0]


def test_2d_and_simulated_fixes_are_no_fix(tmp_path):
    bodies = []
    for second, (quality, mode) in enumerate(["13", "12", "13", "83"]):
        bodies += [f"GPGGA,12000{second},4700.0,N,00800.0,E,{quality},9,1,5,M,,M,,"]
        bodies += [f"GPGSA,A,{mode},01,02,03,,,,,,,,,,2,1,1"]
    (tmp_path / "a.log").write_text("".join(map(make.sentence, bodies)))
    log = read_log(tmp_path / "a.log")
    assert [fix.status for fix in log.fixes] == [0, -1, 0, -1]
    assert [note[:16] for note in log.notes] == ["1 fixes are simu", "1 fixes are 2D, "]


def test_a_blank_first_sector_is_named(tmp_path, flight):
    path = make.nmea(tmp_path / "a.log", flight)
    path.write_bytes(bytes(512) + path.read_bytes()[512:])
    assert "damaged in 1 place at byte 0" in read_log(path).notes[0]
