"""Reads and writes recorded logs. Each format's library is imported only when it is needed."""

from importlib import import_module
from pathlib import Path

from steam_cleaner.core.errors import InputError
from steam_cleaner.extras import needs
from steam_cleaner.logs.formats import find_logs, identify
from steam_cleaner.logs.log import Log, ReadOptions

__all__ = ["Log", "ReadOptions", "find_logs", "read_log"]


def read_log(path: str | Path, options: ReadOptions = ReadOptions()) -> Log:  # noqa: B008
    """Read the raw receiver's fixes from a log in any known format.

    Raises `InputError`, with the path and the cause on one line, if there are none to be had.
    """
    path = Path(path)
    try:
        log = _read(path, options)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from error
    log.path = path
    return log


def _read(path: Path, options: ReadOptions) -> Log:
    kind = identify(path)
    with needs("logs", f"reading {kind.name}"):
        reader = import_module(f"{__name__}.{kind.reader}")
    try:
        log: Log = reader.read(path, options)
    except (InputError, OSError):
        raise
    except Exception as error:  # On a damaged file, the libraries raise errors of every kind.
        raise InputError(
            f"cannot be read as {kind.name}: {error or type(error).__name__}"
        ) from error
    if not log.fixes:
        raise InputError(" ".join(["holds no GNSS fixes.", *log.notes]).rstrip("."))
    return log
