"""CSV, GPX, GeoJSON and KML output. Bags have a file of their own."""

import csv
from math import nan
from pathlib import Path
from types import SimpleNamespace

import gpxpy
import pyogrio.raw
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from steam_cleaner import Fix, Result
from steam_cleaner.logs import Log, read_log
from steam_cleaner.logs.maps import geojson_writer, gpx_writer, kml_writer
from steam_cleaner.logs.maps.tracks import tracks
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
    assert "1970" in gpx_writer.write(tmp_path / "a.gpx", Log(fixes), list(map(Result, fixes)))[0]


@pytest.fixture
def cleaned(flight):
    """A repair, and a lone good fix between two rejections."""
    flight[10] = flight[10]._replace(lat=47.5)
    flight[20] = flight[20]._replace(lat=nan, lon=nan, status=-1)
    results = list(map(Result, flight))
    results[10] = Result(
        flight[10]._replace(lat=47.3978), "repaired", "jump", moved=9.0, proposed="repaired"
    )
    for at in (20, 22):
        results[at] = Result(
            flight[at]._replace(status=-1), "rejected", "no_fix", proposed="rejected"
        )
    return Log(flight, path=Path("<b> & é.csv")), results


def lines_of(wkb):
    """The points of each line in a MultiLineString, as longitude and latitude."""
    return [[point[:2] for point in line.coords] for line in shapely.from_wkb(wkb).geoms]


@pytest.mark.parametrize("writer", [geojson_writer, kml_writer])
def test_gdal_reads_both_tracks_and_the_episodes(tmp_path, cleaned, writer):
    log, results = cleaned
    path = tmp_path / ("a.kml" if writer is kml_writer else "a.geojson")
    episodes = [SimpleNamespace(first=10, last=10), SimpleNamespace(first=20, last=22)]
    writer.write(path, log, results, episodes)
    meta, _, shapes, columns = pyogrio.raw.read(path)
    table = dict(zip(meta["fields"], map(list, columns), strict=True))
    assert table.get("Name", table.get("reason"))[2:] == ["jump", "no_fix"]
    raw, clean, spike, _ = map(lines_of, shapes)
    assert [len(line) for line in raw] == [20, 79]
    assert [len(line) for line in clean] == [20, 2, 77]
    assert (raw[0][10], clean[0][10]) == ((log.fixes[10].lon, 47.5), (log.fixes[10].lon, 47.3978))
    assert spike == [raw[0][9:12]]


def test_gdal_reads_gpx_with_a_lone_fix(tmp_path, cleaned):
    gpx_writer.write(tmp_path / "a.gpx", *cleaned)
    (shape,) = pyogrio.raw.read(tmp_path / "a.gpx", layer="tracks")[2]
    assert [len(line) for line in lines_of(shape)] == [20, 2, 77]


def test_gdal_reads_csv_as_points(tmp_path, cleaned):
    csv_writer.write(tmp_path / "a.csv", *cleaned)
    shapes = pyogrio.raw.read(tmp_path / "a.csv", X_POSSIBLE_NAMES="lon", Y_POSSIBLE_NAMES="lat")[2]
    assert (len(shapes), shapely.from_wkb(shapes[10]).y) == (100, 47.3978)


def test_a_line_is_cut_at_the_antimeridian():
    fixes = [Fix(at, 1.0, lon) for at, lon in enumerate([179.8, 179.9, -179.9, -179.8])]
    raw, _ = tracks(Log(fixes), list(map(Result, fixes)), [])
    assert raw.lines == [fixes[:2], fixes[2:]]
