"""Writes a file or a folder whole, or not at all."""

import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from steam_cleaner.core.errors import InputError


@contextmanager
def writing(path: Path) -> Iterator[Path]:
    """Give a path to write to, and then move what is there to `path`, replacing what it held."""
    try:
        if path.exists() and not path.is_file() and not path.is_dir():
            yield path  # A pipe or a device is written to, never replaced.
            return
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=_prefix(target), dir=target.parent) as scratch:
            draft = Path(scratch, target.name)
            yield draft
            if draft.is_dir() and target.exists():
                target.rename(Path(scratch, f"{target.name}.replaced"))
            draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error


def discard_drafts(path: Path) -> None:
    """Remove what a process left, if it was killed while it wrote `path`."""
    target = path.resolve()
    for scratch in target.parent.glob(f"{_prefix(target)}*"):
        shutil.rmtree(scratch, ignore_errors=True)


def _prefix(target: Path) -> str:
    return f".writing-{zlib.crc32(bytes(target)):08x}-"
