"""Decides where each log's output goes, and that nothing is lost by writing it there."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from steam_cleaner.core.errors import InputError
from steam_cleaner.logs.formats import BAG_METADATA, BAG_SUFFIXES, CLEANED_MARK, stem_of

SUFFIX_OF = {name: f".{name}" for name in ("csv", "gpx", "geojson", "kml")}
SUFFIX_OF |= {"bag": "", "mcap": ".mcap", "db3": ".db3"}
"""The output formats. `bag` is a ROS 2 bag's folder, and the last two are its bare files."""


class Job(NamedTuple):
    log: Path
    output: Path
    format: str
    """Empty if the log is only checked, and `output` is not written."""
    report: Path | None = None


def plan(logs: Sequence[Path], output: str | None, chosen_format: str | None) -> list[Job]:
    """Give each log an output of its own: beside it, in the folder `output`, or `output` itself."""
    if output is not None and _names_one_output(output, chosen_format, len(logs)):
        if len(logs) > 1:
            raise InputError(f"{len(logs)} logs need a folder as --output, not {output}")
        return [Job(logs[0], Path(output), _format_of(Path(output), chosen_format))]
    kind = chosen_format or "csv"
    if output is None:
        folders = [(log.resolve() if log.name in ("", "..") else log).parent for log in logs]
        ending = CLEANED_MARK + SUFFIX_OF[kind]
    else:
        folders, ending = [Path(output)] * len(logs), SUFFIX_OF[kind]
    return [
        Job(log, folder / (stem + ending), kind)
        for log, folder, stem in zip(logs, folders, _distinct_stems(logs, folders), strict=True)
    ]


def _names_one_output(output: str, chosen_format: str | None, log_count: int) -> bool:
    path = Path(output)
    one_bag = chosen_format == "bag" and log_count == 1
    if path.is_dir():
        return one_bag and _holds_only_a_bag(path)
    if output.endswith(("/", os.sep)):
        return False
    return path.exists() or one_bag or path.suffix[1:].isalpha() or path.suffix == ".db3"


def _format_of(output: Path, chosen_format: str | None) -> str:
    suffix = output.suffix.lower()
    if suffix == ".bag":
        raise InputError(
            f"{output}: ROS 1 bags are not written. For a ROS 2 bag, give --format bag"
        )
    named = next((kind for kind, known in SUFFIX_OF.items() if known and known == suffix), None)
    if named and chosen_format not in (None, named) and (chosen_format, suffix) not in _BAG_FILES:
        raise InputError(f"{output}: the name does not fit --format {chosen_format}")
    if chosen_format in ("mcap", "db3") and not named:
        raise InputError(f"{output}: the name must end in {SUFFIX_OF[chosen_format]}")
    if suffix and not (named or chosen_format):
        raise InputError(f"{output}: {suffix} is not a known format. Choose one with --format")
    return named or chosen_format or "csv"


_BAG_FILES = [("bag", suffix) for suffix in BAG_SUFFIXES]


def _distinct_stems(logs: Sequence[Path], folders: Sequence[Path]) -> list[str]:
    """Tell namesakes apart by their suffix, then by their folder, and then by a number."""
    choices = []
    for number, log in enumerate(logs, 1):
        stem, parent = stem_of(log), log.resolve().parent.name
        typed = stem if log.is_dir() else log.name.replace(".", "_")
        choices.append([stem, typed, f"{parent}_{stem}", f"{parent}_{typed}_{number}"])
    places = [folder.resolve() for folder in folders]
    levels = [0] * len(logs)
    while True:
        stems = [names[level] for names, level in zip(choices, levels, strict=True)]
        # Some file systems ignore case.
        keys = [(place, stem.casefold()) for place, stem in zip(places, stems, strict=True)]
        counts = Counter(keys)
        if len(counts) == len(keys):
            return stems
        levels = [
            min(level + (counts[key] > 1), len(names) - 1)
            for level, key, names in zip(levels, keys, choices, strict=True)
        ]


def _holds_only_a_bag(folder: Path) -> bool:
    entries = list(folder.iterdir())
    return folder / BAG_METADATA in entries and all(
        entry.name == BAG_METADATA or entry.suffix in BAG_SUFFIXES for entry in entries
    )


class Guard:
    """Refuses to write over an input, or over anything else without being asked."""

    def __init__(self, logs: Sequence[Path], overwrite: bool) -> None:
        self._overwrite = overwrite
        parts = [part for log in logs if log.is_dir() for part in log.iterdir()]
        self._inputs = {_identity(path) for path in (*logs, *parts) if path.exists()}

    def check(self, path: Path) -> None:
        if not (path.is_file() or path.is_dir()):
            return
        contents = list(path.iterdir()) if path.is_dir() else []
        if any(_identity(item) in self._inputs for item in (path, *contents) if item.exists()):
            raise InputError(f"{path} is an input, and is never overwritten. Give another --output")
        if contents and not _holds_only_a_bag(path):
            raise InputError(f"{path} is a folder that holds other files. Give another --output")
        if not self._overwrite:
            raise InputError(f"{path} exists already. Give --overwrite to replace it")


def _identity(path: Path) -> tuple[int, int]:
    """The same for every link to a file, and every spelling of its name."""
    status = path.stat()
    return status.st_dev, status.st_ino
