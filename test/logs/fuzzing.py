"""Spoils a log at random."""

import traceback

from steam_cleaner.core.errors import InputError


def mutated(content, rng):
    data = bytearray(content)
    for _ in range(rng.integers(1, 4)):
        at, size = rng.integers(len(data) + 1), 2 ** rng.integers(8)
        source = rng.integers(len(data) + 1)
        junk = [rng.bytes(size), bytes(size), b"\xff" * size, data[source : source + size], b""]
        data[at : at + size * rng.integers(2)] = junk[rng.integers(len(junk))]
    return bytes(data[: rng.integers(len(data) + 1)] if rng.random() < 0.2 else data)


def is_our_fault(error):
    """Whether a refusal stands for an accident in this package, and not for a named cause."""
    while isinstance(error, InputError) and error.__cause__:
        error = error.__cause__
    if isinstance(error, InputError):
        return False
    last_file = traceback.extract_tb(error.__traceback__)[-1].filename
    return "site-packages" not in last_file or "numpy" in last_file
