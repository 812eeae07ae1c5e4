"""CSV and GPX output. Bags have a file of their own."""

import csv
from math import nan
from pathlib import Path

import gpxpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from steam_cleaner import Fix, Result
from steam_cleaner.logs import Log, read_log
from steam_cleaner.logs.maps import gpx_writer
from steam_cleaner.logs.tables import writer as csv_writer


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.tuples(*[st.floats(allow_nan=False)] * 4), st.floats(allow_nan=False))
def test_csv_loses_no_precision(tmp_path_factory, raw, repaired_lat):
    path, fix = tmp_path_factory.mktemp("csv") / "a.csv", Fix(*raw)
    results = [Result(fix), Result(fix._replace(lat=repaired_lat), "repaired", "jump", 0.5)]
    csv_writer.write(path, Log([fix, fix]), results)
    passed, repaired = csv.DictReader(path.read_text().splitlines())
    assert tuple(float(passed[name]) for name in ("time", "lat", "lon", "alt")) == raw
    assert (float(repaired["lat"]), float(repaired["raw_lat"])) == (repaired_lat, fix.lat)


def test_csv_leaves_what_is_missing_empty(tmp_path):
    fixes = [Fix(0.0, nan, nan, nan, -1), Fix(1.0, 1.0, 2.0, eph=1.5)]
    results = [Result(fixes[0], "rejected", "no_fix"), Result(fixes[1], "passed", "reanchored")]
    csv_writer.write(tmp_path / "a.csv", Log(fixes), results)
    assert (tmp_path / "a.csv").read_text().splitlines()[1:] == [
        "0.0,,,,-1,rejected,no_fix,0.0,0.0,,,,,",
        "1.0,1.0,2.0,,0,passed,reanchored,0.0,0.0,1.0,2.0,,1.5,",
    ]


def test_gpx_holds_the_clean_track_and_breaks_at_a_rejection(tmp_path, flight):
    results = list(map(Result, flight))
    results[10] = Result(flight[10]._replace(lat=47.123456789012), "repaired", "jump")
    results[20] = Result(flight[20]._replace(status=-1), "rejected", "frozen")
    path = tmp_path / "a.gpx"
    assert gpx_writer.write(path, Log(flight, path=Path("<b> & é.csv")), results) == []

    (track,) = gpxpy.parse(path.read_text("utf-8")).tracks
    assert track.name == "<b> & é"
    assert [len(segment.points) for segment in track.segments] == [20, 79]
    assert track.segments[0].points[10].type == "repaired"
    kept = [result.fix for result in results if result.action != "rejected"]
    for fix, expected in zip(read_log(path).fixes, kept, strict=True):
        assert fix[1:4] == expected[1:4]
        assert fix.time == pytest.approx(expected.time, rel=0, abs=1e-5)


def test_gpx_says_when_it_has_no_date(tmp_path):
    fixes = [Fix(0.0, 1.0, 2.0), Fix(1.0, 1.0, 2.0)]
    assert "1970" in gpx_writer.write(tmp_path / "a.gpx", Log(fixes), map(Result, fixes))[0]
