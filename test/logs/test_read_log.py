"""What holds for every format."""

import os
import re

import numpy as np
import pytest
from fuzzing import is_our_fault, mutated
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from log_makers import MAKERS, steady_flight

from steam_cleaner.core.errors import InputError
from steam_cleaner.logs import ReadOptions, read_log

every_format = pytest.mark.parametrize("name", MAKERS)


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    flight = steady_flight(1000)
    return {
        name: make(tmp_path_factory.mktemp("log") / name, flight) for name, make in MAKERS.items()
    }


def assert_same_track(fixes, expected):
    got, wanted = (np.array([fix[:5] for fix in track]) for track in (fixes, expected))
    assert got.shape == wanted.shape
    np.testing.assert_allclose(got[:, 0], wanted[:, 0], rtol=0, atol=1e-5)
    np.testing.assert_allclose(got[:, 1:], wanted[:, 1:], rtol=0, atol=1e-8)


@every_format
def test_gives_the_receivers_time_position_and_accuracy(samples, name):
    log = read_log(samples[name])
    assert_same_track(log.fixes, steady_flight(1000))
    assert log.notes == []
    if name != "flight.gpx":
        assert {fix.eph for fix in log.fixes} == {1.5}
    if name not in ("flight.gpx", "flight.csv"):
        assert {fix.epv for fix in log.fixes} == {2.5}


@pytest.mark.parametrize("name", [name for name in MAKERS if name != "flight.gpx"])
def test_keeps_the_status(tmp_path, flight, name):
    for at, status in ((0, -1), (40, -1), (41, 1), (42, 2)):
        flight[at] = flight[at]._replace(status=status)
    fixes = read_log(MAKERS[name](tmp_path / name, flight)).fixes
    assert [fix.status for fix in fixes] == [fix.status for fix in flight]
    assert [fix.time for fix in fixes] == pytest.approx(
        [fix.time for fix in flight], rel=0, abs=0.05
    )


@every_format
def test_the_content_decides_the_format_not_the_name(samples, tmp_path, name):
    renamed = tmp_path / "what #1?.dat"
    renamed.write_bytes(samples[name].read_bytes())
    log = read_log(renamed)
    assert_same_track(log.fixes, steady_flight(1000))
    assert log.notes == []


@every_format
def test_a_cut_log_gives_the_fixes_up_to_the_cut(samples, tmp_path, name):
    content = samples[name].read_bytes()
    cut = content.find(b"\n", len(content) // 2) + 20 if name == "flight.csv" else len(content) // 2
    (tmp_path / name).write_bytes(content[: cut + 3])
    log = read_log(tmp_path / name)
    assert 350 < len(log.fixes) < 650
    assert_same_track(log.fixes, steady_flight(len(log.fixes)))
    assert "cut short" in log.notes[0]


@pytest.mark.parametrize("name", ["flight.gpx", "flight.log", "flight.nmea", "flight.pos"])
@pytest.mark.parametrize(("encoding", "newline"), [("utf-16", "\r\n"), ("utf-8-sig", "\n")])
def test_text_as_windows_saves_it(samples, tmp_path, name, encoding, newline):
    (tmp_path / name).write_text(samples[name].read_text(), encoding, newline=newline)
    log = read_log(tmp_path / name)
    assert_same_track(log.fixes, steady_flight(1000))
    assert log.notes == []


JUNK = {"zeros": bytes(512), "noise": np.random.default_rng(0).bytes(512)}
# A database is damaged by the page. In CSV, a cell that is not a number stops the file.
SPOILED = [(name, junk) for name in MAKERS for junk in JUNK if name != "flight.db3"]
SPOILED.remove(("flight.csv", "noise"))


@pytest.mark.parametrize(("name", "junk"), SPOILED)
def test_a_spoiled_block_costs_a_few_fixes_and_is_named(samples, tmp_path, name, junk):
    content = bytearray(samples[name].read_bytes())
    at = len(content) // 2
    content[at : at + 512] = JUNK[junk]
    (tmp_path / name).write_bytes(content)
    log = read_log(tmp_path / name)
    assert 985 < len(log.fixes) < 1000
    by_time = {round(fix.time, 2): fix for fix in steady_flight(1000)}
    assert_same_track(log.fixes, [by_time[round(fix.time, 2)] for fix in log.fixes])
    assert re.search(r"damaged in \d+ places?.* at \w+ [\d,]+\..*leaving out [\d,]+ ", log.notes[0])


@pytest.mark.parametrize("name", MAKERS)
def test_a_tail_of_zeros_is_a_cut(samples, tmp_path, name):
    content = samples[name].read_bytes()
    half = len(content) // 2 + 3
    (tmp_path / name).write_bytes(content[:half] + bytes(half))
    log = read_log(tmp_path / name)
    assert 350 < len(log.fixes) < 650
    assert_same_track(log.fixes, steady_flight(len(log.fixes)))
    assert "cut short" in log.notes[0]


@every_format
@settings(max_examples=12, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(keep=st.floats(0, 0.05), place=st.floats(0, 1), junk=st.binary(max_size=40))
def test_damage_gives_fixes_or_one_line(samples, tmp_path, capfd, name, keep, place, junk):
    content = bytearray(samples[name].read_bytes())
    content = content[: int(keep * len(content))]
    at = int(place * len(content))
    content[at : at + len(junk)] = junk
    (tmp_path / name).write_bytes(content)
    try:
        assert read_log(tmp_path / name).fixes
    except InputError as error:
        assert str(error).startswith(str(tmp_path / name))
        assert "\n" not in str(error)
    assert capfd.readouterr() == ("", "")


@every_format
def test_fuzzing_ends_in_fixes_or_a_cause_and_never_in_a_fault_of_ours(tmp_path, name):
    content = MAKERS[name](tmp_path / name, steady_flight(20)).read_bytes()
    rng = np.random.default_rng(1)
    for _ in range(60):
        (tmp_path / name).write_bytes(mutated(content, rng))
        try:
            assert read_log(tmp_path / name).fixes
        except InputError as error:
            assert not is_our_fault(error), error


@pytest.mark.parametrize("name", ["flight.ulg", "flight.bin", "flight.gpx", "flight.bag"])
def test_a_log_with_no_gnss_is_refused(tmp_path, name):
    with pytest.raises(InputError, match="no GNSS fixes"):
        read_log(MAKERS[name](tmp_path / name, []))


def test_a_receiver_that_never_has_a_fix_is_named(tmp_path, flight):
    log = MAKERS["flight.bin"](tmp_path / "a.bin", [fix._replace(status=-1) for fix in flight])
    assert "never gives a valid position" in read_log(log).notes[-1]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.ulg", b"", "is empty"),
        ("a.csv", b" \n\n", "is empty"),
        ("a.ulg", np.random.default_rng(0).bytes(100_000), "not a log in a known format"),
        ("a.csv", b"x,y\n1,2\n", "--lat-column"),
        ("a.csv", b"lat,lon\n", "no rows"),
        ("a.xlsx", b"PK\x03\x04rest", "save it as CSV"),
        ("a.gpx", b"<gpx ><trk></gpx>", "cannot be read as GPX"),
    ],
    ids=range(7),
)
def test_bad_files_are_refused_with_their_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_log(tmp_path / name)


def test_what_is_no_file_is_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for name, cause in (("gone.csv", "No such file"), (".", "not a ROS 2 bag"), ("pipe", "a pipe")):
        with pytest.raises(InputError, match=cause):
            read_log(tmp_path / name)


def test_a_text_file_past_the_limit_is_refused_unread(tmp_path):
    (tmp_path / "a.csv").write_text("lat,lon\n1,2\n")
    os.truncate(tmp_path / "a.csv", 3 * 10**9)
    with pytest.raises(InputError, match="over 2 GB"):
        read_log(tmp_path / "a.csv")


@pytest.mark.parametrize("option", [{"rate": 0}, {"rate": float("nan")}, {"alt_unit": "yd"}])
def test_bad_options_are_refused(option):
    with pytest.raises(InputError, match=f"{next(iter(option))} must be"):
        ReadOptions(**option)
