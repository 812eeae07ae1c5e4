"""Keeps a library's complaints about a damaged file, one per bad byte, off the terminal."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout

STDERR = 2


@contextmanager
def captured_output() -> Iterator[Callable[[], bool]]:
    """Swallow what Python and C code print. Gives a function that says whether they did."""
    sys.stderr.flush()
    with (
        tempfile.TemporaryFile("w", buffering=1) as sink,
        redirect_stdout(sink),
        redirect_stderr(sink),
    ):
        terminal = os.dup(STDERR)
        os.dup2(sink.fileno(), STDERR)
        try:
            yield lambda: os.fstat(sink.fileno()).st_size > 0
        finally:
            os.dup2(terminal, STDERR)
            os.close(terminal)
