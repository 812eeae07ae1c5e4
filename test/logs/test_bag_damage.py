"""A bag gives all that can be read of it, and says what it has lost."""

import sqlite3
import struct
from contextlib import closing

import log_makers as make
import pytest
import zstandard
from mcap.reader import make_reader
from mcap.writer import CompressionType, Writer
from rosbags import rosbag2

from steam_cleaner import Result
from steam_cleaner.core.errors import InputError
from steam_cleaner.logs import read_log
from steam_cleaner.logs.bags import writer as bag_writer


def copied(source, output):
    log = read_log(source)
    notes = bag_writer.write(output, log, list(map(Result, log.fixes)))
    with rosbag2.Reader(output) as bag:
        return {item.topic: item.msgcount for item in bag.connections}, notes


def split(folder, flight, **options):
    """A bag of four files with no metadata, and their paths."""
    folder.mkdir()
    for number in range(4):
        part = make.bag(folder.with_name(f"part{number}"), flight[25 * number :][:25], **options)
        next(part.glob("*.db3")).rename(folder / f"run_{number}.db3")
    return sorted(folder.iterdir())


def rechunked(path, fixes, other=("json", "jsonschema"), **options):
    """An MCAP file of many chunks, as the `mcap` library writes it, with one other message."""
    source = make.MAKERS["flight.mcap"](path.with_name("source.mcap"), fixes)
    with source.open("rb") as old, path.open("wb") as new:
        writer, channels = Writer(new, chunk_size=2000, **options), {}
        writer.start("ros2")
        odd = writer.register_channel(
            "/odd", other[0], writer.register_schema("a/b/C", other[1], b"")
        )
        writer.add_message(odd, 1, b"\0\1\0\0", 1)
        for schema, channel, message in make_reader(old).iter_messages():
            if channel.id not in channels:
                number = writer.register_schema(schema.name, schema.encoding, schema.data)
                channels[channel.id] = writer.register_channel(channel.topic, "cdr", number)
            writer.add_message(channels[channel.id], message.log_time, message.data, 0)
        writer.finish()
    return path


def test_files_that_a_power_cut_left_packed_and_unpacked(tmp_path, flight):
    files = split(tmp_path / "bag", flight)
    for file in files[:3]:
        file.with_suffix(".db3.zstd").write_bytes(zstandard.compress(file.read_bytes()))
    files[2].with_suffix(".db3.zstd").write_bytes(b"\x28\xb5\x2f\xfd")
    files[0].unlink()
    files[1].unlink()
    log = read_log(tmp_path / "bag")
    assert ([fix.lat for fix in log.fixes], log.notes) == ([fix.lat for fix in flight], [])


def test_packed_messages_with_no_metadata(tmp_path, flight):
    split(tmp_path / "bag", flight, compression="MESSAGE")
    assert [fix.lat for fix in read_log(tmp_path / "bag").fixes] == [fix.lat for fix in flight]


def test_an_empty_file_among_others_is_named(tmp_path, flight):
    split(tmp_path / "bag", flight)[3].write_bytes(b"")
    log = read_log(tmp_path / "bag")
    assert (len(log.fixes), log.notes) == (75, ["run_3.db3 is empty or damaged, and is left out."])


def test_what_the_metadata_lists_is_compared_with_what_is_read(tmp_path, flight):
    folder = make.bag(tmp_path / "bag", flight)
    with closing(sqlite3.connect(folder / "bag.db3")) as database, database:
        database.execute("DELETE FROM messages WHERE id > 180")
    metadata = folder / "metadata.yaml"
    metadata.write_text(metadata.read_text().replace("- bag.db3", "- bag.db3\n  - bag_1.db3"))
    assert read_log(folder).notes == [
        "The bag lists files that are missing: bag_1.db3.",
        "Lost 10 of the 100 messages on /fix.",
    ]
    assert copied(folder, tmp_path / "out")[1] == ["Lost 10 of the 100 messages on /camera."]


def test_a_database_is_read_past_a_spoiled_page(tmp_path):
    flight = make.steady_flight(1000)
    file = make.bag(tmp_path / "bag", flight) / "bag.db3"
    content = bytearray(file.read_bytes())
    page = content.index(struct.pack("<d", flight[500].lat)) // 4096 * 4096
    content[page : page + 512] = bytes(512)
    file.write_bytes(content)
    log = read_log(file.parent)
    assert 950 < len(log.fixes) < 1000
    assert {fix[:4] for fix in log.fixes} < {fix[:4] for fix in flight}
    assert "bag.db3 is damaged, first after message" in log.notes[0]
    assert log.notes[1] == f"Lost {1000 - len(log.fixes)} of the 1,000 messages on /fix."


@pytest.mark.parametrize("compression", list(CompressionType))
def test_mcap_gives_every_chunk_that_can_be_read(tmp_path, compression):
    flight = make.steady_flight(1000)
    path = rechunked(tmp_path / "a.mcap", flight, compression=compression)
    assert read_log(path).notes == []
    content = bytearray(path.read_bytes())
    content[len(content) // 3 : len(content) // 3 + 512] = bytes(512)
    path.write_bytes(content)
    log = read_log(path)
    assert 970 < len(log.fixes) < 1000
    assert {fix[:4] for fix in log.fixes} < {fix[:4] for fix in flight}
    assert log.notes[-1] == f"Lost {1000 - len(log.fixes)} of the 1,000 messages on /fix."


def test_a_type_with_no_definition_is_copied(tmp_path, flight):
    path = rechunked(tmp_path / "a.mcap", flight, other=("cdr", "unknown"))
    counts, notes = copied(path, tmp_path / "out")
    assert (counts["/odd"], counts["/camera"], counts["/fix/clean"], notes) == (1, 100, 100, [])


def test_a_topic_that_ros_2_cannot_play_is_named(tmp_path, flight):
    counts, notes = copied(rechunked(tmp_path / "a.mcap", flight), tmp_path / "out")
    assert "/odd" not in counts
    assert notes == ["The new bag leaves out 1 messages on /odd: their serialization is json."]


def test_a_topic_whose_qos_was_edited_is_copied_with_it(tmp_path, flight):
    folder = make.bag(tmp_path / "bag", flight)
    forever = "{sec: 0, nsec: 0}"
    qos = (
        f"[{{history: keep_last, depth: 7, reliability: best_effort, durability: volatile, "
        f"deadline: {forever}, lifespan: {forever}, liveliness: automatic, "
        f"liveliness_lease_duration: {forever}, avoid_ros_namespace_conventions: false}}]"
    )
    metadata = folder / "metadata.yaml"
    metadata.write_text(metadata.read_text().replace("profiles: []", f"profiles: {qos}", 1))
    assert copied(folder, tmp_path / "out")[0]["/camera"] == 100
    with rosbag2.Reader(tmp_path / "out") as bag:
        assert bag.topics["/camera"].connections[0].ext.offered_qos_profiles[0].depth == 7


def test_a_ros_1_message_in_which_damage_starts_is_left_out(tmp_path, flight):
    path = make.bag(tmp_path / "a.bag", flight)
    content = bytearray(path.read_bytes())
    at = content.index(struct.pack("<d", flight[50].lat)) + 4
    content[at : at + 512] = bytes(512)
    path.write_bytes(content)
    assert {fix[:4] for fix in read_log(path).fixes} < {fix[:4] for fix in flight}


def test_junk_that_looks_like_a_long_record_hides_no_message(tmp_path, flight):
    path = make.MAKERS["flight.mcap"](tmp_path / "a.mcap", flight)
    content = bytearray(path.read_bytes())
    # A message's record starts 31 bytes before its CDR, and the latitude 28 bytes into that.
    first, last = (content.index(struct.pack("<d", flight[at].lat)) - 59 for at in (20, 80))
    content[first : first + 20] = bytes(11) + struct.pack("<BQ", 7, last - first - 20)
    path.write_bytes(content)
    assert len(read_log(path).fixes) == len(flight) - 1


def test_another_recording_in_a_bags_folder_is_named(tmp_path, flight):
    folder = make.bag(tmp_path / "bag", flight)
    (make.bag(tmp_path / "later", flight) / "later.db3").rename(folder / "later.db3")
    assert read_log(folder).notes == ["Left out files that the bag does not list: later.db3."]
    with pytest.raises(InputError, match="Name the folder"):
        read_log(folder / "metadata.yaml")
