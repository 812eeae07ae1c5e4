"""Reads the messages of a ROS 2 bag's SQLite file, whole or damaged.

`rosbags` refuses a file that a crash has left, and one with a type that has no definition.
"""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from itertools import chain
from pathlib import Path

from steam_cleaner.logs.bags.topic import Findings, Message, Topic, Wanted

PAGE_BYTES = 4096
STRIDE_GROWTH = 100
"""The search past damage tries this many rows one by one, and then strides on by 1%."""

Row = tuple[int, Message]


def messages(path: Path, wanted: Wanted, findings: Findings) -> Iterator[Message]:
    with ExitStack() as stack:
        database = stack.enter_context(closing(_connect(path, stack)))
        try:
            database.execute(
                "PRAGMA writable_schema = ON"
            )  # Accepts a file shorter than it claims.
            topics = {number: findings.register(topic) for number, topic in _topics(database)}
        except (sqlite3.DatabaseError, KeyError) as error:
            findings.notes.append(f"{path.name} has no list of topics that can be read: {error}.")
            return
        unwanted = [number for number, topic in topics.items() if not wanted(topic)]
        yield from _rows(database, topics, unwanted, path, findings.notes)


def _connect(path: Path, stack: ExitStack) -> sqlite3.Connection:
    journal = Path(f"{path}-wal")
    if not (journal.is_file() and journal.stat().st_size):
        return sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)
    # The latest messages are in the write-ahead log. Replaying it changes the database.
    folder = stack.enter_context(tempfile.TemporaryDirectory())
    for file in (path, journal):
        shutil.copyfile(file, Path(folder, file.name))
    return sqlite3.connect(Path(folder, path.name))


def _topics(database: sqlite3.Connection) -> Iterator[tuple[int, Topic]]:
    definitions = {}
    with suppress(sqlite3.DatabaseError):  # Humble's bags have none.
        query = "SELECT topic_type, encoded_message_definition FROM message_definitions"
        definitions = dict(database.execute(query))
    cursor = database.execute("SELECT * FROM topics")
    for values in cursor:
        row = dict(zip((column[0] for column in cursor.description), values, strict=True))
        extras = row.get("type_description_hash", ""), row.get("offered_qos_profiles", "")
        definition = definitions.get(row["type"], "")
        yield (
            row["id"],
            Topic(row["name"], row["type"], row["serialization_format"], definition, *extras),
        )


def _rows(
    database: sqlite3.Connection,
    topics: dict[int, Topic],
    unwanted: list[int],
    path: Path,
    notes: list[str],
) -> Iterator[Message]:
    after = last = skipped = 0  # The last row that was tried, and the last that was given
    failed_at: list[int] = []
    most_rows = path.stat().st_size
    while after - last <= most_rows:
        try:
            rows = _sound_rows(database, topics, unwanted, after)
            if after > last:
                # Go on only from beyond the damaged page, and without its first row, which may
                # have lost its end.
                ahead = _pageful(rows)
                if not ahead:
                    break
                skipped += ahead[0][0] - last
                after = last = ahead[0][0]
                rows = chain(ahead[1:], rows)
            for last, message in rows:
                after = last
                yield message
            break
        except (sqlite3.DatabaseError, UnicodeDecodeError):
            failed_at += [last] * (after == last)
            after += 1 + (after - last) // STRIDE_GROWTH
    if after > last:
        notes.append(f"{path.name} is cut short, and was read up to message {failed_at.pop():,}.")
    if failed_at:
        notes.append(
            f"{path.name} is damaged, first after message {failed_at[0]:,}. It was read past the "
            f"damage, leaving out up to {skipped:,} messages."
        )


def _sound_rows(
    database: sqlite3.Connection, topics: dict[int, Topic], unwanted: list[int], after: int
) -> Iterator[Row]:
    # Asked in this way, a row that damage has blanked is seen, and not passed over.
    query = (
        "SELECT id, topic_id, timestamp, data FROM messages NOT INDEXED WHERE id > ? AND "
        f"coalesce(topic_id, -1) NOT IN ({', '.join('?' * len(unwanted))}) ORDER BY id"
    )
    for number, topic_id, time_ns, data in database.execute(query, (after, *unwanted)):
        sound = topic_id in topics and isinstance(data, bytes) and isinstance(time_ns, int)
        if not sound or number <= after:
            raise sqlite3.DatabaseError
        after = number
        yield number, (topics[topic_id], time_ns, data)


def _pageful(rows: Iterator[Row]) -> list[Row]:
    taken, size = [], 0
    while size <= PAGE_BYTES and (row := next(rows, None)):
        taken.append(row)
        size += len(row[1][2])
    return taken
