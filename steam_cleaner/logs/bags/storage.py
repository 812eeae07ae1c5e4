"""Opens a ROS 1 or ROS 2 bag, whole or damaged, as one stream of messages."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import Any, Final

from rosbags import rosbag1, rosbag2
from rosbags.interfaces import Connection
from rosbags.typesys import Stores, get_typestore
from rosbags.typesys.store import Typestore

from steam_cleaner.logs.bags.salvage import Message, has_journal, scan
from steam_cleaner.logs.formats import ROS1_BAG, bag_files, identify

NAVSATFIX: Final = "sensor_msgs/msg/NavSatFix"


@cache
def standard_types() -> Typestore:
    """Humble's types. NavSatFix is the same in every release, so a bag need not define it."""
    return get_typestore(Stores.ROS2_HUMBLE)


class _Scanned:
    """Stands in for a reader of `rosbags`, on a file that it cannot open."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.damaged = False
        counts: Counter[int] = Counter()
        found: dict[int, Connection] = {}
        for connection, _, _ in self._scan():
            counts[connection.id] += 1
            found[connection.id] = connection
        self.connections = [item._replace(msgcount=counts[item.id]) for item in found.values()]

    def _scan(self) -> Iterator[Message]:
        try:
            yield from scan(self._path)
        except OSError:
            raise
        except Exception:  # Whatever lies at the cut is arbitrary, and so is the error.
            self.damaged = True

    def messages(self, connections: Collection[Connection]) -> Iterator[Message]:
        wanted = {connection.id for connection in connections}
        return (message for message in self._scan() if message[0].id in wanted)


class Bag(ExitStack):
    """An open bag. Messages are read a chunk at a time, so its size does not matter."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.is_ros1 = identify(path) is ROS1_BAG
        self.notes: list[str] = []
        self._readers = self._open(path)
        self.connections: list[Connection] = [
            connection for reader in self._readers for connection in reader.connections
        ]

    def _open(self, path: Path) -> list[Any]:
        files = bag_files(path) if path.is_dir() else [path]
        if not any(map(has_journal, files)):
            try:
                reader = rosbag1.Reader(path) if self.is_ros1 else rosbag2.Reader(path)
                return [self.enter_context(reader)]
            except Exception:  # No metadata, no index, or a name that the library cannot take.
                if not files:
                    raise
        if path.is_dir():
            return [reader for file in files for reader in self._open(file)]
        scanned = _Scanned(path)
        if scanned.damaged:
            self._note_damage(path.name)
        return [scanned]

    def _note_damage(self, name: str) -> None:
        self.notes.append(f"{name} is cut short or damaged, and was read up to that point.")

    def messages(self, topic: str | None = None) -> Iterator[Message]:
        """Yield the fixes on one topic, or else every message, in the order of recording."""
        for reader in self._readers:
            wanted = [
                connection
                for connection in reader.connections
                if topic is None or (connection.topic, connection.msgtype) == (topic, NAVSATFIX)
            ]
            try:
                yield from reader.messages(wanted) if wanted else ()
            except OSError:
                raise
            except Exception:
                self._note_damage("The bag")
