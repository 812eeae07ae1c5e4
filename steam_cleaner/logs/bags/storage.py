"""Opens a ROS 1 or ROS 2 bag, whole or damaged, as one stream of messages."""

import json
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from importlib import import_module
from math import inf
from pathlib import Path, PurePosixPath
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from steam_cleaner.logs.bags.compression import ZSTD_MAGIC, unpack, unpack_into
from steam_cleaner.logs.bags.topic import CDR, Findings, Message, Topic, Wanted
from steam_cleaner.logs.formats import BAG_METADATA, bag_files, bag_series

READERS = {b"\x89MCAP": "mcap_file", b"SQLite format 3": "sqlite_file", b"#ROSBAG V2": "ros1_file"}
"""The module of this package that reads the files with each start."""


class Bag:
    """One pass over a bag's wanted topics. It is read a chunk at a time, whatever its size."""

    def __init__(self, path: Path, wanted: Wanted) -> None:
        self.findings = Findings()
        self._wanted = wanted
        self._counts: Counter[str] = Counter()
        self._lost: Counter[str] = Counter()
        self._metadata = _Metadata(path, self.findings.notes)
        self.files = self._metadata.files(self.findings.notes) if path.is_dir() else [path]

    def messages(self) -> Iterator[Message]:
        for file in self.files:
            yield from self.messages_of(file)

    def messages_of(self, file: Path) -> Iterator[Message]:
        """Yield the messages of one of `files`, in the order in which it holds them."""
        with ExitStack() as stack:
            if _start(file).startswith(ZSTD_MAGIC):
                file = self._unpacked(file, stack)
            start = _start(file)
            name = next((name for magic, name in READERS.items() if start.startswith(magic)), "")
            if not name:
                self.findings.notes.append(f"{file.name} is empty or damaged, and is left out.")
                return
            reader = import_module(f"{__package__}.{name}")
            for topic, time_ns, data in reader.messages(file, self._wanted, self.findings):
                # A bag with no metadata does not say that it packs each message. No CDR starts so.
                if data.startswith(ZSTD_MAGIC) and topic.serialization == CDR:
                    data = unpack(data, "zstd")
                    if not data:
                        self._lost[topic.name] += 1
                        continue
                self._counts[topic.name] += 1
                yield topic, time_ns, data

    def as_played(self, topic: Topic) -> Topic:
        """A topic with the metadata's QoS. That is what is played, and people edit it."""
        return topic._replace(qos=self._metadata.qos.get(topic.name, topic.qos))

    def notes(self, topics: set[str]) -> list[str]:
        """Once all is read, say what was damaged, and which of these topics fall short."""
        stated = self.findings.stated | self._metadata.stated | (self._counts + self._lost)
        return self.findings.notes + [
            f"Lost {stated[name] - count:,} of the {stated[name]:,} messages on {name}."
            for name in sorted(topics)
            if (count := self._counts[name]) < stated[name]
        ]

    def _unpacked(self, file: Path, stack: ExitStack) -> Path:
        copy = Path(stack.enter_context(tempfile.TemporaryDirectory()), file.stem)
        with copy.open("wb") as target, file.open("rb") as source:
            if not unpack_into(target, source, "zstd", inf):
                self.findings.notes.append(
                    f"{file.name} is damaged, and was unpacked only in part."
                )
        return copy


def _start(file: Path) -> bytes:
    with file.open("rb") as stream:
        return stream.read(max(map(len, READERS)))


class _Metadata:
    """What a bag's folder says of itself, if it says anything."""

    def __init__(self, path: Path, notes: list[str]) -> None:
        self._folder = path
        self._listed: list[str] = []
        self.stated: Counter[str] = Counter()
        self.qos: dict[str, str] = {}
        if (path / BAG_METADATA).is_file():
            try:
                self._read(
                    YAML(typ="safe").load(path / BAG_METADATA)["rosbag2_bagfile_information"]
                )
            except (YAMLError, KeyError, TypeError, ValueError):
                notes.append(f"{BAG_METADATA} is damaged, so the bag's files were read without it.")

    def _read(self, information: Any) -> None:
        self._listed = [PurePosixPath(name).name for name in information["relative_file_paths"]]
        for entry in information["topics_with_message_count"] or ():
            topic = entry["topic_metadata"]
            self.stated[topic["name"]] += int(entry["message_count"])
            if (qos := topic.get("offered_qos_profiles")) is not None:
                self.qos[topic["name"]] = qos if isinstance(qos, str) else json.dumps(qos)

    def files(self, notes: list[str]) -> list[Path]:
        """The listed files, and any others of their series. A crash leaves the list short."""
        present = bag_files(self._folder)
        series = {bag_series(name) for name in self._listed}
        files = [file for file in present if bag_series(file.name) in series]
        if not files:
            return present
        if others := [file.name for file in present if file not in files]:
            notes.append(f"Left out files that the bag does not list: {', '.join(others)}.")
        found = {file.name.removesuffix(".zstd") for file in files}
        if missing := [name for name in self._listed if name.removesuffix(".zstd") not in found]:
            notes.append(f"The bag lists files that are missing: {', '.join(missing)}.")
        return files
