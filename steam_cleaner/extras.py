"""Turns a missing optional library into a message that says how to install it."""

from collections.abc import Iterator
from contextlib import contextmanager

from steam_cleaner.core.errors import InputError


@contextmanager
def needs(extra: str, purpose: str) -> Iterator[None]:
    """Wrap the imports of an extra, as in `with needs("logs", "Reading ULog"): import pyulog`."""
    try:
        yield
    except ModuleNotFoundError as error:
        library = (error.name or "").partition(".")[0]
        if library == __package__:
            raise
        raise InputError(
            f"{purpose} needs {library}, which is not installed. "
            f'In a clone of steam_cleaner, run: pip install ".[{extra}]"'
        ) from error
