"""Writes a file or a folder whole, or not at all."""

import tempfile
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
        with tempfile.TemporaryDirectory(prefix=".writing-", dir=target.parent) as scratch:
            draft = Path(scratch, target.name)
            yield draft
            if draft.is_dir() and target.exists():
                target.rename(Path(scratch, f"{target.name}.replaced"))
            draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error
