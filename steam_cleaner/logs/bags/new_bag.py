"""Opens a new ROS 2 bag that Humble and Jazzy both play, and adds topics to it."""

import re
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Final

from rosbags.interfaces import Connection
from rosbags.rosbag2 import StoragePlugin, Writer

from steam_cleaner.logs.bags.qos import offered_profiles
from steam_cleaner.logs.bags.topic import Topic
from steam_cleaner.logs.bags.types import UNDECODABLE, defined_types, standard_types
from steam_cleaner.logs.formats import BAG_SUFFIXES

BAG_VERSION: Final = 8
"""The newest that Humble can parse."""
NO_HASH = "RIHS01_" + "0" * 64

_URI_MARKS = re.compile("[#?%]")
"""The library opens an SQLite file by a URI, which goes astray at these."""


@contextmanager
def new_bag(path: Path) -> Iterator[Writer]:
    """A folder, or one file if `path` ends in `.mcap` or `.db3`."""
    storage = StoragePlugin.MCAP if path.suffix == ".mcap" else StoragePlugin.SQLITE3
    with ExitStack() as stack:
        path.parent.mkdir(parents=True, exist_ok=True)
        parent = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=path.parent)))
        folder = parent / _URI_MARKS.sub("_", path.name)
        if _URI_MARKS.search(str(parent)):
            link = Path(stack.enter_context(tempfile.TemporaryDirectory()), "link")
            link.symlink_to(parent.resolve())
            parent = link
        try:
            with Writer(
                parent / folder.name, version=BAG_VERSION, storage_plugin=storage
            ) as writer:
                yield writer
        except sqlite3.OperationalError as error:  # Such as a full disk
            raise OSError(str(error)) from error
        single_file = path.suffix in BAG_SUFFIXES
        (folder / f"{folder.name}{path.suffix}" if single_file else folder).rename(path)


def connect(bag: Writer, topic: Topic) -> Connection:
    """Add a topic, which may come with no definition or hash of its type."""
    for known in bag.connections:
        if (known.topic, known.msgtype) == (topic.name, topic.type):
            return known
    definition = topic.definition
    # `rosbags` refuses a whole bag for one hash that is not that of the definition beside it.
    type_hash = topic.type_hash if definition else ""
    if not definition and topic.type in standard_types().types:
        definition = standard_types().generate_msgdef(topic.type, ros_version=2)[0]
    with suppress(*UNDECODABLE):
        type_hash = type_hash or defined_types(topic.type, definition).hash_rihs01(topic.type)
    return bag.add_connection(
        topic.name,
        topic.type,
        msgdef=definition,
        rihs01=type_hash or NO_HASH,
        offered_qos_profiles=offered_profiles(topic.qos),
    )
