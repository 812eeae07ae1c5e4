"""Finds the sound records of a binary log among damage, which the formats' libraries do not.

Few formats have checksums. A record is believed if another starts where it ends.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from steam_cleaner.logs.damage import Damage, is_fill
from steam_cleaner.logs.log import Floats

Records = dict[str, Floats]
"""The records of one kind, by field. `PLACE` is where each lies in the log."""
PLACE = "@"

HEAD_BYTES = 128
"""Enough of a record's start for any format to tell its size."""
SEARCH_BYTES = 2**16
WINDOW_BYTES = 2**14
"""Small records are read this many bytes at a time."""
FILL_BYTES = 8
"""This many blank bytes are no record's start."""
MAX_RECORD_BYTES = 2**30
"""A longer record is taken to be damage, and no memory is asked for it."""


class FileBytes:
    """Slices a file as if it were bytes. Unlike a memory map, it holds little of it."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._size = file, file.seek(0, 2)
        self._start, self._window = 0, b""

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, part: slice) -> bytes:
        start, stop = part.start - self._start, part.stop - self._start
        if 0 <= start <= stop <= len(self._window):
            return self._window[start:stop]
        self._start = self._file.seek(min(part.start, self._size))
        size = max(min(part.stop, self._size) - part.start, 0)
        self._window = self._file.read(max(size, WINDOW_BYTES))
        return self._window[:size]


Bytes = bytes | FileBytes


class Framing(NamedTuple):
    """How one format's records are laid end to end."""

    start: re.Pattern[bytes]
    """Matches where a record may start."""
    size: Callable[[bytes], int]
    """A record's size from its first bytes, or 0 if no record starts with them."""
    checks_itself: Callable[[bytes], bool] = lambda head: False
    """Whether a record is worth reading even if it is cut short, or followed by damage."""
    head_bytes: int = HEAD_BYTES


def walk(
    data: Bytes, start: int, framing: Framing, damage: Damage
) -> Iterator[tuple[int, int, bytes]]:
    """Yield the start, the end and the first bytes of each sound record."""
    total, size_of, head_bytes = len(data), framing.size, framing.head_bytes
    head = data[start : start + head_bytes]
    size = size_of(head)
    while start < total:
        end = start + size
        next_head = data[end : end + head_bytes]
        next_size = size_of(next_head)
        given = size and (next_size or _is_whole(data, end) or framing.checks_itself(head))
        if given:
            yield start, end, head
            if end <= total:
                start, head, size = end, next_head, next_size
                continue
        # What a packed chunk holds can show through it, and has been given already.
        resume = _next_pair(data, start + 1, framing, self_checking=bool(given))
        damage.add(start, resume)
        start, head = resume, data[resume : resume + head_bytes]
        size = size_of(head)


def _is_whole(data: Any, end: int) -> bool:
    """Whether a record with no successor is sound: the last, or one that blanks start after."""
    if end > len(data):
        return False
    edge = bytes(data[end - 1 : end + FILL_BYTES])
    if len(edge) > FILL_BYTES and is_fill(edge[1:]):
        return not is_fill(edge)
    return len(data) - end < HEAD_BYTES  # The cut is in the next one's head.


def _next_pair(data: Bytes, start: int, framing: Framing, self_checking: bool) -> int:
    """Where the next record starts that has a successor or is the last, or else the end.

    Junk can look like a long record that ends where a true one starts. It then holds true ones.
    """
    best_start = best_end = len(data)
    for at, head in _candidates(data, start, framing):
        if at >= best_end:
            break
        size = framing.size(head) if not self_checking or framing.checks_itself(head) else 0
        end = at + size
        if (
            size
            and end <= best_end
            and (end == len(data) or framing.size(data[end : end + framing.head_bytes]))
        ):
            if framing.checks_itself(head):
                return at
            best_start, best_end = at, end
    return best_start


def _candidates(data: Bytes, start: int, framing: Framing) -> Iterator[tuple[int, bytes]]:
    for block_start in range(start, len(data), SEARCH_BYTES):
        block = data[block_start : block_start + SEARCH_BYTES + framing.head_bytes]
        found = framing.start.search(block)
        while found and (at := found.start()) < SEARCH_BYTES:
            yield block_start + at, block[at : at + framing.head_bytes]
            found = framing.start.search(block, at + 1)


def chained(data: Any, starts: Any, sizes: Any, damage: Damage, padding: int = 0) -> Any:
    """Do what `walk` does, at NumPy's speed, for a format whose records start with a marker.

    `starts` holds every place that looks like a record's. Returns those of the sound ones. Up to
    `padding` bytes after the last record are no damage, unless a record starts in them.
    """
    ends = starts + sizes
    successors = np.searchsorted(starts, ends)
    linked = starts.take(successors, mode="clip") == ends
    follows = np.zeros(len(starts), bool)
    follows[successors[linked]] = True
    for last in np.flatnonzero(follows & ~linked):
        in_padding = 0 <= len(data) - ends[last] <= padding
        linked[last] = in_padding or _is_whole(data, int(ends[last]))
    linked |= ends == len(data)
    starts, ends = starts[linked], ends[linked]
    # What looks like a record inside another can, by chance, end where a true one starts.
    sound = starts >= np.maximum.accumulate(np.append(0, ends))[:-1]
    for doubtful in np.flatnonzero(~sound):
        before = next(at for at in range(doubtful - 1, -1, -1) if sound[at])
        sound[doubtful] = starts[doubtful] >= ends[before]
    gaps = np.append(0, ends[sound]), np.append(starts[sound], len(data))
    for at in np.flatnonzero(gaps[0] < gaps[1]):
        start, end = int(gaps[0][at]), int(gaps[1][at])
        if end < len(data) or end - start > padding or data[start] == data[0]:
            damage.add(start, end)
    return starts[sound]
