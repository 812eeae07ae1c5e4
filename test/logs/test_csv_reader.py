import tracemalloc
from datetime import datetime, timedelta, timezone
from math import isnan

import pytest
from log_makers import START_UTC_S, csv, steady_flight, week_and_ms

from steam_cleaner.core.aids.samples import Barometer, Odometry, Velocity
from steam_cleaner.core.errors import InputError
from steam_cleaner.logs import ReadOptions, read_log
from steam_cleaner.logs.tables.lines import BATCH_LINES

PLAIN = "time,lat,lon,alt\n1000.5,47.3977,-8.5456,1488.25\n1000.7,47.3978,-8.5457,1488.5\n"
PLAIN_ROWS = [(1000.5, 47.3977, -8.5456, 1488.25), (1000.7, 47.3978, -8.5457, 1488.5)]
GERMAN = PLAIN.replace(",", ";").replace(".", ",")
FLIGHT = steady_flight(20)


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "log.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_log(path, ReadOptions(**options))

    return read


def table(header, row, fixes=FLIGHT):
    return "\n".join([header, *(",".join(map(str, row(fix))) for fix in fixes)]) + "\n"


def column(log, name):
    return [getattr(fix, name) for fix in log.fixes]


def assert_is_the_flight(log, start_s=START_UTC_S):
    times = [fix.time - START_UTC_S + start_s for fix in FLIGHT]
    assert column(log, "time") == pytest.approx(times, rel=0, abs=1e-3)
    for name in ("lat", "lon", "alt"):
        assert column(log, name) == pytest.approx([getattr(fix, name) for fix in FLIGHT], rel=1e-12)


SAVED_AS = {
    "semicolons": PLAIN.replace(",", ";"),
    "tabs": PLAIN.replace(",", "\t"),
    "spaces": PLAIN.replace(",", "  "),
    "padding": PLAIN.replace(",", " , "),
    "decimal commas": GERMAN,
    "thousands points": GERMAN.replace("1000", "1.000").replace("1488", "1.488"),
    "thousands commas": PLAIN.replace("1488.25", '"1,488.25"'),
    "upper case": PLAIN.upper(),
    "windows": "\ufeff" + PLAIN.replace("\n", "\r\n"),
    "old mac": PLAIN.replace("\n", "\r"),
    "utf-16": PLAIN.encode("utf-16"),
    "title": ("Flug über Zürich,,,\n\n" + PLAIN).encode("cp1252"),
    "separator line": "sep=;\n" + GERMAN,
    "comments": "# " + PLAIN.replace("\n1000.7", "\n# turn\n1000.7"),
    "empty rows": PLAIN.replace("\n", "\n,,,\n\n"),
    "header again": PLAIN.replace("\n1000.7", "\ntime,lat,lon,alt\n1000.7"),
    "row of units": PLAIN.replace("alt\n", "alt\ns,deg,deg,m\n"),
    "total": PLAIN + "Total,94.8,-17.1,2976.75\n",
    "a stray quote": PLAIN.replace("alt\n", "alt,note\n")
    .replace(".25\n", '.25,"5 inch\n')
    .replace(".5\n", ".5,\n"),
    "a cell of two lines": PLAIN.replace("alt\n", "alt,note\n").replace(
        ".25\n", '.25,"a\nb, c, d, e, f"\n'
    ),
    "no last newline": PLAIN.strip(),
    "zeros after a crash": PLAIN + "\0" * 500,
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_every_way_of_saving_gives_the_same_fixes(read, form):
    assert [fix[:4] for fix in read(SAVED_AS[form]).fixes] == PLAIN_ROWS


def test_an_empty_position_is_a_missing_fix(read):
    log = read("time,lat,lon,status,eph\n0,1,2,2,0.5\n1,,,0,\n2,nan,nan,0,\n3,1,2,,0\n")
    assert column(log, "status") == [2, -1, 0, 0]
    assert [isnan(eph) for eph in column(log, "eph")] == [False, True, True, True]


def test_with_no_time_the_rate_is_stated_and_empty_rows_keep_their_place(read):
    text = "long,lat\n-122.1,37.1\n,\n-122.3,37.3\n"
    log = read(text)
    assert [(fix.time, fix.status) for fix in log.fixes] == [(0, 0), (1, -1), (2, 0)]
    assert log.fixes[0][1:3] == (37.1, -122.1)
    assert "1 Hz" in log.notes[0]
    assert column(read(text, rate=5), "time") == [0, 0.2, 0.4]


def test_constant_stamps_are_kept_with_the_rate_behind_them(read):
    log = read("time,lat,lon\n0,1,2\n0,1.1,2\n", rate=4)
    assert (column(log, "time"), column(log, "received")) == ([0, 0], [0, 0.25])


def test_truth(read):
    log = read("time,lat,lon,true_lat,true_lon,true_alt\n0,1,2,3,4,5\n")
    assert log.truth.tolist() == [[3, 4, 5]]
    assert read(PLAIN).truth is None


def test_a_rows_aids_come_just_before_its_fix_with_its_stamp(read):
    log = read(
        "time,lat,lon,vel_east,vel_north,vel_up,speed_accuracy,baro_alt,odom_x,odom_y,odom_z\n"
        "5,1,2,3,4,5,0.5,100,7,8,9\n6,1,2,,,,,101,,,\n7,1,2,,,,,,,,\n"
    )
    aids = [Velocity(5, 3, 4, 5, 0.5), Barometer(5, 100), Odometry(5, 7, 8, 9)]
    expected = [*aids, log.fixes[0], Barometer(6, 101), *log.fixes[1:]]
    assert [(type(item), item) for item in log.inputs()] == [(type(e), e) for e in expected]
    assert read(PLAIN).aids == []


def test_a_column_of_another_group_is_not_taken(read):
    log = read("gimbal.time,battery.status,gps.lat,gps.lon,home.alt,gps.time\n9,-1,1,2,3,4\n")
    assert log.fixes[0][:3] == (4, 1, 2)
    assert (log.fixes[0].status, isnan(log.fixes[0].alt)) == (0, True)
    assert [note[:15] for note in log.notes[-2:]] == ["Found no status", "Found no altitu"]


def test_a_stamp_in_the_latitudes_group_is_better_than_the_record_time(read):
    header = (
        "time,/fix/header/stamp,/imu/header/stamp,/fix/status/status,/fix/latitude,/fix/longitude"
    )
    assert read(f"{header}\n1,2,3,1,47,8\n").fixes[0][:5:2] == (2, 8, 1)


def test_a_refusal_for_want_of_a_header_shows_the_first_line(read):
    with pytest.raises(InputError, match=r"names Breit and lon\. It starts with 'Breite,lon'"):
        read("Breite,lon\n1,2\n", lat_column="Breit")


ROSTOPIC = (
    "%time,field.header.stamp,field.header.frame_id,field.status.status,field.latitude,"
    "field.longitude,field.altitude," + ",".join(f"field.position_covariance{i}" for i in (0, 4, 8))
)


def test_rostopic(read):
    def row(fix):
        stamp_ns = round(fix.time * 10) * 10**8
        return stamp_ns + 10**7, stamp_ns, "gps", 1, *fix[1:4], 4.0, 9.0, 16.0

    log = read(table(ROSTOPIC, row))
    assert_is_the_flight(log)
    assert log.fixes[0][4:9] == (1, 3.0, 4.0, "gps", START_UTC_S + 0.01)


def test_rostopic_with_two_receivers_on_one_topic(read):
    rows = [
        f"{at}000,{at}000,{name},0,{lat},8,0,1,1,1" for at in range(9) for name, lat in ("a1", "b2")
    ]
    assert set(column(read("\n".join([ROSTOPIC, *rows])), "lat")) == {1}
    assert set(column(read("\n".join([ROSTOPIC, *rows]), receiver=1), "lat")) == {2}


def test_stamps_that_a_spreadsheet_rounded_are_named(read):
    text = table(ROSTOPIC, lambda fix: ("1.71138E+18", "1.71138E+18", "gps", 0, *fix[1:4], 1, 1, 1))
    log = read(text, rate=5)
    assert_is_the_flight(log, start_s=0)
    assert "spreadsheet has rounded" in log.notes[0]


def test_ulog2csv_whose_utc_ticks_once_a_second(read):
    def row(fix):
        boot_us = round((fix.time - START_UTC_S + 7) * 1e6)
        scaled = round(fix.lat * 1e7), round(fix.lon * 1e7), round(fix.alt * 1e3)
        return boot_us, int(fix.time) * 10**6, *scaled, 1.25, 6

    log = read(table("timestamp,time_utc_usec,lat,lon,alt,eph,fix_type", row))
    assert_is_the_flight(log, start_s=START_UTC_S - 0.4)
    assert log.fixes[0][4:6] == (2, 1.25)
    for assumed in ("1e-7 degrees", "alt is in mm"):
        assert assumed in " ".join(log.notes)


def test_ardupilot_with_two_receivers(read):
    header = "TimeUS,I,Status,GWk,GMS,NSats,Lat,Lng,Alt"
    first = table(header, lambda fix: (1, 0, 3, *week_and_ms(fix), 9, *fix[1:4]))
    text = first + table("", lambda fix: (1, 1, 4, *week_and_ms(fix), 9, 1, 2, 3))
    assert_is_the_flight(read(text))
    assert "--receiver" in read(text).notes[0]
    assert read(text, receiver=1).fixes[0][1:5] == (1, 2, 3, 1)


def test_dji_in_feet_and_milliseconds(read):
    def row(fix):
        elapsed_ms = round((fix.time - START_UTC_S) * 1000)
        return fix.lat, fix.lon, fix.alt / 0.3048, 999, elapsed_ms, "25/03/2024 14:10"

    header = "latitude,longitude,altitude(feet),max_altitude(feet),time(millisecond),datetime(utc)"
    log = read(table(header, row))
    assert_is_the_flight(log, start_s=0)
    assert log.notes == ["Found no status, so every position is taken as a fix."]


@pytest.mark.parametrize(
    ("spelling", "hours_ahead"),
    [
        ("%Y-%m-%dT%H:%M:%S.%fZ", 0),
        ("%Y-%m-%d %H:%M:%S.%f+02:00", 2),
        ("%d/%m/%Y %H:%M:%S.%f", 0),
        ("%m/%d/%y %I:%M:%S.%f %p", 0),
        ("%d.%m.%Y %H:%M:%S.%f", 0),
        ("%d-%b-%Y %H:%M:%S.%f", 0),
        ("%Y-%m-%d %H:%M:%S", 0),
    ],
)
def test_dates(read, spelling, hours_ahead):
    zone = timezone(timedelta(hours=hours_ahead))

    def row(fix):
        return datetime.fromtimestamp(fix.time, zone).strftime(spelling), *fix[1:4]

    assert_is_the_flight(read(table("time,lat,lon,alt", row)))


def test_spreadsheet_day_numbers(read):
    log = read(table("time,lat,lon,alt", lambda fix: (fix.time / 86400 + 25569, *fix[1:4])))
    assert_is_the_flight(log)
    assert column(read("date,time,lat,lon\n45376,14:10:00,1,2\n"), "time") == [START_UTC_S]


def test_a_time_of_day_runs_past_midnight(read):
    assert column(read("time,lat,lon\n23:59:59,1,2\n00:00:00,1,2\n"), "time") == [86399, 86400]


def test_an_ambiguous_date_needs_the_option(read):
    text = "date,time,lat,lon\n01/02/1971,00:00:01,1,2\n"
    with pytest.raises(InputError, match=r"line 2: date is '01/02/1971'.*--date-order"):
        read(text)
    assert column(read(text, date_order="mdy"), "time") == [366 * 86400 + 1]
    assert column(read(text, date_order="dmy"), "time") == [396 * 86400 + 1]


@pytest.mark.parametrize(("unit", "per_s"), [("s", 1), ("ms", 1e3), ("us", 1e6), ("ns", 1e9)])
@pytest.mark.parametrize("start_s", [0, 400_000, START_UTC_S])
def test_an_unstated_time_unit_is_inferred_and_said(read, unit, per_s, start_s):
    def row(fix):
        return round(fix.time - START_UTC_S + start_s, 1) * per_s, *fix[1:4]

    log = read(table("timestamp,lat,lon,alt", row))
    assert_is_the_flight(log, start_s)
    assert f"timestamp is in {unit}." in log.notes[0]


def test_options_name_columns_and_units(read):
    text = "Zeit,Breite,Länge,Höhe,status\n1500,47500000,8500000,1000,armed\n"
    names = {"time_column": "zeit", "lat_column": "Breite", "lon_column": "Länge"}
    units = {"time_unit": "ms", "position_unit": "1e-6deg", "alt_unit": "ft"}
    log = read(text, **names, **units, alt_column="Höhe", status_column="none")
    assert log.fixes[0][:5] == pytest.approx((1.5, 47.5, 8.5, 304.8, 0))
    with pytest.raises(InputError, match=r"no column 'h'\. It has: Zeit, Breite"):
        read(text, **names, alt_column="h")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (PLAIN.replace("47.3978", "abc"), "line 3: lat is 'abc'"),
        (PLAIN.replace("1000.7", "#REF!"), "line 3: time is '#REF!'"),
        (PLAIN.replace(".", ","), "line 2 has more cells"),
        ("lat,lon\n4723.86,832.73\n", "not in degrees"),
        ("lat,lon,status\n1,2,3\n", "--status-column none"),
        ("time,lat,lon\n12:00:00,1,2\nsoon,1,2\n", "line 3: time is 'soon'"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_place(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_lines_of_text_are_left_out_and_named(read):
    log = read(PLAIN.replace("\n1000.7", "\nGPS restarted\n1000.7") + "2 rows exported\n")
    assert [fix[:4] for fix in log.fixes] == PLAIN_ROWS
    assert log.notes[0] == "Left out 2 lines of text. The first is line 3."


def test_a_date_alone_is_a_missing_fix(read):
    log = read("time,lat,lon\n25 Mar 2024 14:10:00,47,8\n25 Mar 2024 14:10:01\n")
    assert [(fix.time - START_UTC_S, fix.status) for fix in log.fixes] == [(0, 0), (1, -1)]


def test_two_rows_that_are_joined_are_named(read):
    note = read(PLAIN + "1000.9,47.3979,-8.5458,1488" + "1001.1,47.398,-8.5459,1489\n").notes[0]
    assert "more cells than the header" in note
    assert note.endswith("line 4.")


@pytest.mark.parametrize("names", ["lat,N/S,lon,E/W", "latitude,lat_dir,longitude,lon_dir"])
def test_hemispheres_in_columns_of_their_own(read, names):
    log = read(f"{names}\n33.5,S,70.5,W\n-33.5,south,70.5,E\n33.5,N,70.5,w\n")
    assert [fix[1:3] for fix in log.fixes] == [(-33.5, -70.5), (-33.5, 70.5), (33.5, -70.5)]


@pytest.mark.parametrize("at", range(BATCH_LINES - 3, BATCH_LINES + 1))
def test_quotes_and_line_numbers_hold_from_one_batch_to_the_next(read, at):
    rows = [f"{n},47,8,fine\n" for n in range(2 * BATCH_LINES + 9)]
    rows[at : at + 2] = f'{at},47,8,"two\nlines"\n', f'{at + 1},47,8,"stray\n'
    text = "time,lat,lon,remark\n" + "".join(rows)
    log = read(text, keep_columns=True)
    assert [fix.time for fix in log.fixes] == list(range(len(rows)))
    assert log.other_columns[0][1][at : at + 3] == ["two\nlines", "stray", "fine"]
    with pytest.raises(InputError, match=f"line {len(rows) + 3}: lat is 'x'"):
        read(text + "0,x,8,\n")


def test_reading_takes_little_more_memory_than_the_fixes_keep(read, tmp_path):
    read(PLAIN)
    path = csv(tmp_path / "long.csv", steady_flight(20_000))
    tracemalloc.start()
    log = read_log(path)
    kept_bytes, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak_bytes < 2 * kept_bytes < 600 * len(log.fixes)
