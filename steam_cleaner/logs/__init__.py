"""Reads and writes recorded logs. Each format's library is imported only when it is needed."""

from importlib import import_module
from math import isfinite
from pathlib import Path
from warnings import catch_warnings, simplefilter

from steam_cleaner.core.errors import InputError
from steam_cleaner.core.fix import STATUS_NO_FIX, Fix
from steam_cleaner.extras import needs
from steam_cleaner.logs.formats import CSV, find_logs, identify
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
    if not options.aids:
        log.aids = []
    if not any(map(_is_usable, log.fixes)):
        log.notes.append("The receiver never gives a valid position.")
    elif not (options.alt_column or any(isfinite(fix.alt) for fix in log.fixes)):
        advice = " If a column holds it, give --alt-column." * (identify(path) is CSV)
        log.notes.append(f"Found no altitude.{advice}")
    return log


def _is_usable(fix: Fix) -> bool:
    return fix.status != STATUS_NO_FIX and abs(fix.lat) + abs(fix.lon) > 0 and abs(fix.lat) <= 90


def _read(path: Path, options: ReadOptions) -> Log:
    kind = identify(path)
    if path.stat().st_size > kind.max_gigabytes * 1e9:
        raise InputError(f"is over {kind.max_gigabytes:g} GB, the limit for {kind.name}. Split it")
    with needs("logs", f"reading {kind.name}"):
        reader = import_module(f"{__name__}.{kind.reader}")
    try:
        with catch_warnings():
            simplefilter("ignore", RuntimeWarning)  # NumPy's, about the NaN and infinities in logs
            log: Log = reader.read(path, options)
    except (InputError, OSError, MemoryError):
        raise
    except Exception as error:  # On a damaged file, the libraries raise errors of every kind.
        raise InputError(
            f"cannot be read as {kind.name}: {error or type(error).__name__}"
        ) from error
    if not log.fixes:
        raise InputError(" ".join(["holds no GNSS fixes.", *log.notes]).rstrip("."))
    return log
