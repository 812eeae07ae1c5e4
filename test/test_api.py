import numpy as np
import pandas as pd
import pytest

from steam_cleaner import InputError, clean
from steam_cleaner.logs import read_log
from steam_cleaner.logs.tables.writer import HEADER

COLUMNS = HEADER.split(",")
DRIFT = slice(100, 130)


@pytest.fixture
def true():
    time, noise = np.arange(300) / 5, np.random.default_rng(0).normal(0, 1e-7, (2, 300))
    lat, lon = 47.4 + 1e-4 * time + noise[0], 8.5 + 2e-4 * np.sin(time / 4) + noise[1]
    return pd.DataFrame({"time": time, "lat": lat, "lon": lon, "alt": 400.0 + time})


@pytest.fixture
def frame(true):
    drift = np.zeros(300)
    drift[DRIFT] = np.arange(1, 31) * 4e-6
    return true.assign(lon=true.lon + drift)


def worst_m(table, true):
    return np.abs(np.asarray(table["lon"]) - true.lon.to_numpy()).max() * 75_000


def test_a_log_gives_the_csv_columns_with_hindsight_or_live(frame, true, tmp_path):
    frame.to_csv(path := tmp_path / "flight.csv", index=False)
    table = clean(path)
    assert list(table) == COLUMNS
    assert worst_m(table, true) < 1 < 8 < worst_m(clean(str(path), live=True), true)
    assert any("no status" in note for note in table.notes)
    pd.testing.assert_frame_equal(pd.DataFrame(clean(read_log(path))), pd.DataFrame(table))
    pd.testing.assert_frame_equal(clean(frame)[COLUMNS], pd.DataFrame(table))


def test_a_frame_keeps_its_index_and_its_other_columns(frame, true):
    frame = frame.assign(photo=pd.Categorical(["a,\nb"] * 300), reason="mine")
    frame.index = [f"row {number // 2}" for number in range(300)]
    before = frame.copy()
    out = clean(frame)
    pd.testing.assert_frame_equal(frame, before)
    pd.testing.assert_series_equal(out.photo, frame.photo)
    assert set(out.input_reason) == {"mine"} and set(out.reason) == {"", "run_off"}
    assert out.raw_lon.tolist() == frame.lon.tolist()
    assert out.lon[: DRIFT.start - 5].tolist() == frame.lon[: DRIFT.start - 5].tolist()
    assert worst_m(out, true) < 1


@pytest.mark.parametrize("kind", ["naive", "zoned", "elapsed"])
@pytest.mark.parametrize("place", ["time", "when", "index"])
def test_datetimes_work_as_times(frame, kind, place):
    times = pd.to_timedelta(frame.time, unit="s")
    if kind != "elapsed":
        times = (
            pd.Timestamp("2024-05-06 07:08", tz="Asia/Tokyo" * (kind == "zoned") or None) + times
        )
    dated = frame.drop(columns="time")
    dated = (
        dated.set_index(times.rename(None)) if place == "index" else dated.assign(**{place: times})
    )
    out = clean(dated)
    assert out.lon.to_numpy() == pytest.approx(clean(frame).lon.to_numpy(), abs=1e-8, rel=0)
    assert out.index.equals(dated.index)
    if place == "time":
        pd.testing.assert_series_equal(out.time, dated.time)
    else:
        assert np.diff(out.time) == pytest.approx(0.2, abs=1e-5)


def test_keywords_set_the_cleaner_and_the_reader(frame):
    frame.loc[200:204, ["lat", "lon"]] = np.nan
    frame = frame.rename(columns={"lat": "a", "lon": "b"})
    out = clean(frame, lat_column="a", lon_column="b", bridge_dropouts=True)
    assert set(out.action[200:205]) == {"repaired"}
    pd.testing.assert_series_equal(out.a, frame.a)


def test_rows_of_another_receiver_are_kept_and_left_empty(frame):
    both = pd.concat([frame.assign(frame_id="left"), frame[:9].assign(frame_id="right")])
    out = clean(both.sort_values("time", kind="stable"))
    assert out.action.notna().tolist() == (out.frame_id == "left").tolist()


def test_single_precision_is_not_changed(true):
    out = clean(single := true.astype("float32"), monitor_only=True)
    assert out.lat.tolist() == single.lat.tolist()


def test_bad_input_is_named(frame):
    with pytest.raises(InputError, match=r"no latitude and longitude.*time, alt"):
        clean(frame[["time", "alt"]])
    with pytest.raises(InputError, match="no rows"):
        clean(frame[:0])
    frame = frame.astype({"lat": object}).set_axis(range(1000, 1300))
    frame.loc[1007, "lat"] = "north"
    with pytest.raises(InputError, match="row 1007: lat is 'north'"):
        clean(frame)
    with pytest.raises(TypeError, match="no option 'bridge'"):
        clean(frame, bridge=True)
    with pytest.raises(TypeError, match="not list"):
        clean([1, 2])
