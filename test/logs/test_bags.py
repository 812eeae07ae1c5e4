import shutil
import sqlite3
import tracemalloc
from contextlib import closing
from math import isnan

import log_makers as make
import pytest
from rosbags import rosbag2
from rosbags.highlevel import AnyReader

from steam_cleaner import Cleaner, Result
from steam_cleaner.core.errors import InputError
from steam_cleaner.logs import ReadOptions, read_log
from steam_cleaner.logs.bags import writer as bag_writer

RAW, FUSED = "/mavros/global_position/raw/fix", "/mavros/global_position/global"


def positions(fixes):
    return [fix[:4] for fix in fixes]


def raw_messages(path):
    with rosbag2.Reader(path) as bag:
        return [(item.topic, item.msgtype, at, bytes(data)) for item, at, data in bag.messages()]


def decoded(path, topic):
    with AnyReader([path]) as bag:
        wanted = [item for item in bag.connections if item.topic == topic]
        assert wanted
        return [bag.deserialize(data, item.msgtype) for item, _, data in bag.messages(wanted)]


def clean(source, output):
    log = read_log(source)
    bag_writer.write(output, log, list(map(Cleaner().update, log.fixes)))
    return output


def as_humble_wrote_it(folder):
    """Remove the type definitions and their hashes."""
    with closing(sqlite3.connect(next(folder.glob("*.db3")))) as database:
        database.executescript("DROP TABLE message_definitions; UPDATE schema SET schema_version=3")
    (folder / "metadata.yaml").unlink()
    return folder


@pytest.fixture
def spiked(flight):
    flight[60] = flight[60]._replace(lat=flight[60].lat + 0.0005)
    return flight


@pytest.mark.parametrize("storage", ["sqlite3", "mcap"])
@pytest.mark.parametrize("compression", [None, "FILE", "MESSAGE"])
def test_reads_a_folder(tmp_path, flight, storage, compression):
    log = read_log(make.bag(tmp_path / "bag", flight, storage=storage, compression=compression))
    assert positions(log.fixes) == positions(flight)
    assert log.fixes[0].received == flight[0].time + 0.03


def test_reads_a_split_folder_with_no_metadata_and_no_types(tmp_path, flight):
    folder = tmp_path / "bag"
    folder.mkdir()
    for number, part in ((9, flight[:50]), (10, flight[50:])):
        source = as_humble_wrote_it(make.bag(tmp_path / f"part{number}", part))
        next(source.iterdir()).rename(folder / f"bag_{number}.db3")
    assert positions(read_log(folder).fixes) == positions(flight)


def test_reads_what_a_crash_left_in_the_write_ahead_log(tmp_path, flight):
    source = next(make.bag(tmp_path / "bag", flight).glob("*.db3"))
    with closing(sqlite3.connect(source)) as database:
        database.executescript(
            "PRAGMA journal_mode=WAL; INSERT INTO messages (topic_id, timestamp, data) "
            "SELECT topic_id, timestamp + 60000000000, data FROM messages"
        )
        for ending in ("", "-wal"):
            shutil.copy(f"{source}{ending}", tmp_path / f"crashed.db3{ending}")
    before = {path: path.read_bytes() for path in tmp_path.glob("crashed*")}
    assert len(read_log(tmp_path / "crashed.db3").fixes) == 200
    assert {path: path.read_bytes() for path in tmp_path.glob("crashed*")} == before


@pytest.mark.parametrize(
    ("name", "compression"), [("a.bag", "LZ4"), ("a.bag", "BZ2"), ("a", "STORAGE")]
)
def test_a_cut_compressed_bag_can_still_be_cleaned_into_a_bag(tmp_path, flight, name, compression):
    path = make.bag(
        tmp_path / name, flight, storage="mcap", other_bytes=30_000, compression=compression
    )
    file = next(path.glob("*.mcap")) if path.is_dir() else path
    file.write_bytes(file.read_bytes()[:2_000_000])
    log = read_log(path)
    assert 30 < len(log.fixes) < 70
    assert "cut short" in log.notes[0]
    assert len(decoded(clean(path, tmp_path / "out"), "/fix/clean")) == len(log.fixes)


def test_prefers_the_raw_topic_and_says_so(tmp_path, flight):
    path = make.bag(tmp_path / "bag", flight, topics=(FUSED, RAW, f"{RAW}/clean"))
    log = read_log(path)
    assert log.topic == RAW
    assert FUSED in log.notes[0]
    assert read_log(path, ReadOptions(topic=FUSED.strip("/"))).topic == FUSED


def test_two_receivers_need_a_choice(tmp_path, flight):
    path = make.bag(tmp_path / "bag", flight, topics=("/left/fix", "/right/fix"))
    with pytest.raises(InputError, match=r"/left/fix \(100 fixes\), /right/fix .*--topic"):
        read_log(path)
    with pytest.raises(InputError, match=r"no GNSS topic /camera\. It has: /left/fix"):
        read_log(path, ReadOptions(topic="/camera"))


@pytest.mark.parametrize("name", ["out #1?", "out.mcap", "out.db3"])
def test_written_fixes_read_back_in_order(tmp_path, flight, name):
    flight[5] = flight[5]._replace(time=0.0, status=-1)
    flight[6] = flight[6]._replace(eph=float("nan"), epv=float("nan"))
    bag_writer.write_fixes(tmp_path / name, flight)
    fixes = read_log(tmp_path / name).fixes
    assert [path.name for path in tmp_path.iterdir()] == [name]
    assert [fix[:5] for fix in fixes] == [fix[:5] for fix in flight]
    assert (fixes[0].eph, fixes[0].epv, isnan(fixes[6].eph)) == (1.5, 2.5, True)


@pytest.mark.parametrize("source", ["sqlite3", "mcap", "humble"])
def test_a_bag_from_a_bag_keeps_every_byte(tmp_path, spiked, source):
    path = make.bag(tmp_path / "in", spiked, storage=source.replace("humble", "sqlite3"))
    original = raw_messages(path)
    output = clean(as_humble_wrote_it(path) if source == "humble" else path, tmp_path / "out")

    messages = raw_messages(output)
    assert [item for item in messages if not item[0].startswith("/fix/")] == original
    raw, cleaned = ([item[2:] for item in messages if item[0] == t] for t in ("/fix", "/fix/clean"))
    assert [at for at in range(len(spiked)) if raw[at] != cleaned[at]] == [60]
    assert len(decoded(output, "/fix/clean")) == len(spiked)
    metadata = (output / "metadata.yaml").read_text()
    assert "version: 8" in metadata
    assert "storage_identifier: sqlite3" in metadata


@pytest.mark.parametrize("name", ["in", "in.bag", "in.csv"])
def test_a_bag_holds_the_repair_and_its_events(tmp_path, spiked, name):
    source = (make.csv if name == "in.csv" else make.bag)(tmp_path / name, spiked)
    output = clean(source, tmp_path / "out")
    raw, repaired = (decoded(output, topic)[60] for topic in ("/fix", "/fix/clean"))
    assert raw.latitude - repaired.latitude == pytest.approx(0.0005, abs=2e-5)
    assert repaired.position_covariance[0] > raw.position_covariance[0]
    events = decoded(output, "/fix/events")
    assert [event.status[0].name for event in events] == ["flagged", "repaired"]
    assert events[0].header.stamp == raw.header.stamp
    if name != "in.csv":
        pairs = zip(decoded(source, "/camera"), decoded(output, "/camera"), strict=True)
        assert all(bytes(before.data) == bytes(after.data) for before, after in pairs)


def test_cleaning_again_keeps_the_earlier_output(tmp_path, spiked):
    once = clean(make.bag(tmp_path / "in", spiked), tmp_path / "once")
    twice = clean(once, tmp_path / "twice")
    assert len(decoded(twice, "/fix/clean")) == len(decoded(twice, "/fix/clean_2")) == 100


@pytest.mark.parametrize(("name", "storage"), [("a", "sqlite3"), ("a", "mcap"), ("a.bag", "")])
def test_memory_does_not_follow_the_size_of_the_bag(tmp_path, flight, name, storage):
    path = make.bag(tmp_path / name, flight, storage=storage, other_bytes=600_000)
    clean(make.bag(tmp_path / f"warm{name}", flight[:2], storage=storage), tmp_path / "warm")
    tracemalloc.start()
    log = read_log(path)
    bag_writer.write(tmp_path / "out", log, list(map(Result, log.fixes)))
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 15e6
