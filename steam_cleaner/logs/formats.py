"""Tells the formats apart by their content, and finds the logs in a folder."""

import re
from collections.abc import Iterable, Iterator
from math import inf
from pathlib import Path
from typing import NamedTuple

from steam_cleaner.core.errors import InputError
from steam_cleaner.logs.text import read_bytes


class Format(NamedTuple):
    name: str
    reader: str
    """The module of this package whose `read(path, options)` gives a `Log`."""
    signature: bytes = b""
    """A pattern that the start of such a file holds."""
    max_gigabytes: float = inf
    """A limit for the formats whose size is nearly all fixes, and so must fit in memory."""


ROS2_BAG = Format("a ROS 2 bag", "bags.reader", rb"\A(\x89MCAP|SQLite format 3\0)")
ROS1_BAG = Format("a ROS 1 bag", "bags.reader", rb"\A#ROSBAG")
CSV = Format("CSV", "tables.reader", max_gigabytes=2)
TLOG = Format("a MAVLink telemetry log", "autopilots.tlog", rb"(?s)\A\0[\0-\x0f].{6}[\xfd\xfe]")
FORMATS = (
    ROS2_BAG,
    ROS1_BAG,
    Format("a PX4 ULog", "autopilots.ulog", rb"\AULog\x01\x12\x35"),
    TLOG,
    Format(
        "an ArduPilot log",
        "autopilots.dataflash",
        rb"\xa3\x95\x80(?s:..)\w[\w\0]{3}[A-Za-z\0]{16}|(?m:^FMT, ?\d+,)",
    ),
    Format(
        "a u-blox log", "receivers.ubx", rb"\xb5\x62(\x01[\x01-\x61]|[\x02\x05\x0a].).[\0-\x1f]"
    ),
    Format("GPX", "maps.gpx_reader", rb"<\0?g\0?p\0?x\0?[\s>]|<trkpt\s", 0.5),
    Format("NMEA", "receivers.nmea", rb"\$[A-Z]{2}(GGA|RMC|GNS|GLL|GSV|GSA|TXT),", 2),
    Format(
        "an RTKLIB solution",
        "receivers.rtklib",
        rb"(\A|[\r\n])% *(GPST|UTC|JST)[\s,;]+(latitude\(|x-ecef|e-baseline)"
        rb"|\A\d{4}/\d\d/\d\d [\d:.]+( +-?[\d.]+){13}",
        2,
    ),
    Format(
        "DJI subtitles",
        "receivers.dji_subtitles",
        rb"\A\W*\d+\s+(\d\d:\d\d:\d\d,\d+ -->|[\d.:, ]+\s+\[latitude)",
        0.5,
    ),
)
SIGNATURE_BYTES = 32_768
"""Enough to get past the comments or the half sentence that a capture may start with."""

BAG_METADATA = "metadata.yaml"
BAG_SUFFIXES = (".mcap", ".db3")
_BAG_FILE = re.compile(r"\.(mcap|db3)(\.zstd)?$")
LOG_SUFFIXES = (
    *BAG_SUFFIXES,
    *(".bag", ".bin", ".csv", ".gpx", ".log", ".nmea", ".pos", ".srt", ".tlog", ".tsv", ".ubx"),
    *(".ulg", ".ulog"),
)
CLEANED_MARK = "_clean"
"""Ends the name of an output that is written beside its input."""
_ARCHIVES = (b"PK\x03\x04", b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"\xd0\xcf\x11\xe0")


def identify(path: Path) -> Format:
    """Name a log's format. Whatever has no signature is tried as CSV."""
    if path.is_dir():
        if not is_bag_folder(path):
            raise InputError("is a folder, but not a ROS 2 bag")
        return ROS2_BAG
    if path.exists() and not path.is_file():
        raise InputError("is a pipe or a device. Save it to a file first")
    if path.name == BAG_METADATA:
        raise InputError("only describes a ROS 2 bag. Name the folder that holds it")
    start = read_bytes(path, SIGNATURE_BYTES)
    if not start.strip():
        raise InputError("is empty")
    if start.startswith(_ARCHIVES):
        if _BAG_FILE.search(path.name):
            return ROS2_BAG
        raise InputError("is an archive or a workbook. Unpack it, or save it as CSV")
    for candidate in FORMATS:
        if re.search(candidate.signature, start):
            return candidate
    return TLOG if path.suffix.lower() == ".tlog" else CSV


def stem_of(path: Path) -> str:
    """A log's name without its suffix. A folder has none, even if its name holds a dot."""
    return path.resolve().name if path.is_dir() else path.stem


def bag_files(folder: Path) -> list[Path]:
    """The storage files in a folder, with `_2` ahead of `_10`.

    A recorder that stops while it packs a file leaves both forms, and the plain one is whole.
    """
    found = sorted((path for path in folder.iterdir() if _BAG_FILE.search(path.name)), reverse=True)
    files = {path.name.removesuffix(".zstd"): path for path in found if path.name[0] != "."}
    return [files[name] for name in sorted(files, key=lambda name: (len(name), name))]


def is_bag_folder(path: Path) -> bool:
    """Whether a folder is one ROS 2 bag. After a crash, it has numbered files but no metadata."""
    if not path.is_dir():
        return False
    entries = [entry.name for entry in path.iterdir() if not entry.name.startswith(".")]
    if BAG_METADATA in entries:
        return bool(bag_files(path))
    stems = {bag_series(file.name) for file in bag_files(path)}
    return len(stems) == 1 and (
        stems == {path.resolve().name}
        or all(re.search(r"_\d+\.(mcap|db3)(-\w+|\.zstd)?$", name) for name in entries)
    )


def bag_series(name: str) -> str:
    """What the names of one bag's numbered files have in common."""
    return re.sub(r"_\d+$", "", _BAG_FILE.sub("", name))


def find_logs(paths: Iterable[str | Path]) -> list[Path]:
    """Replace each folder that is not a bag by the logs in and below it. No log comes twice."""
    found: dict[Path, Path] = {}
    for path in map(Path, paths):
        logs = list(_walk(path)) if path.is_dir() and not is_bag_folder(path) else [path]
        if not logs:
            raise InputError(f"{path}: holds no logs ({', '.join(sorted(LOG_SUFFIXES))})")
        for log in logs:
            found.setdefault(log.resolve(), log)
    return list(found.values())


def _walk(folder: Path) -> Iterator[Path]:
    stems = {path: stem_of(path) for path in sorted(folder.iterdir())}
    originals = tuple(stem for stem in stems.values() if not stem.endswith(CLEANED_MARK))
    for path, stem in stems.items():
        if stem.startswith(".") or (stem.endswith(CLEANED_MARK) and stem.startswith(originals)):
            continue
        if is_bag_folder(path) or (path.is_file() and path.suffix.lower() in LOG_SUFFIXES):
            yield path
        elif path.is_dir() and not path.is_symlink():
            yield from _walk(path)
