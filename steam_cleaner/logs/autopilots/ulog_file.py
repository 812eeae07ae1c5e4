"""Loads a ULog with pyulog, and gives it a mended copy of one that is damaged."""

import re
from contextlib import redirect_stdout
from io import BufferedReader, BytesIO, FileIO, StringIO
from pathlib import Path
from typing import Any

from pyulog import ULog

from steam_cleaner.logs.damage import Damage
from steam_cleaner.logs.framing import FileBytes, Framing, walk

FILE_HEADER_BYTES = 16
HEAD_BYTES = 3
"""A message starts with its size and a letter for its kind."""
KINDS = b"ABCDFILMOPQRS"
TAIL_BYTES = 4096
MAX_MESSAGE_BYTES = 10_000
"""pyulog takes a longer message for damage."""


def _size(head: bytes) -> int:
    size = int.from_bytes(head[:2], "little")
    sound = len(head) >= HEAD_BYTES and head[2] in KINDS and 0 < size <= MAX_MESSAGE_BYTES
    return HEAD_BYTES + size if sound else 0


FRAMING = Framing(re.compile(rb"..[%s]" % KINDS, re.DOTALL), _size)


class _Watched(BufferedReader):
    """Remembers how far it was read. The library can stop at damage without a word."""

    reached = 0

    def close(self) -> None:
        if not self.closed:
            self.reached = self.tell()
        super().close()


def load(path: Path, topics: list[str]) -> tuple[Any, list[str]]:
    """Return the log with these topics, and notes on whatever it has lost."""
    with _Watched(FileIO(path)) as watched:
        ulog = _parse(watched, topics)
    notes = []
    with path.open("rb") as file:
        data, damage = FileBytes(file), Damage()
        # Appended data starts at a stated offset, which may be in the middle of a message.
        if not ulog.has_data_appended and (
            ulog.file_corruption or watched.reached < len(data) or _is_cut(data)
        ):
            mended = BytesIO()
            mended.write(data[0:FILE_HEADER_BYTES])
            for start, end, _ in walk(data, FILE_HEADER_BYTES, FRAMING, damage):
                mended.write(data[start:end])
            mended.seek(0)
            ulog, notes = _parse(mended, topics), damage.notes(len(data))
    if ulog.file_corruption and not notes:
        notes.append("The log is damaged, and the messages that cannot be read are left out.")
    if lost_s := sum(dropout.duration for dropout in ulog.dropouts) / 1000:
        first_s = ulog.dropouts[0].timestamp / 1e6
        notes.append(
            f"PX4's logger fell behind and lost {lost_s:g} s, first at {first_s:.1f} s after boot."
        )
    return ulog, notes


def _parse(file: Any, topics: list[str]) -> Any:
    with redirect_stdout(StringIO()):  # It complains of each bad byte.
        return ULog(file, topics)


def _is_cut(data: FileBytes) -> bool:
    """Whether no message ends where the file does."""
    tail = data[max(len(data) - TAIL_BYTES, 0) : len(data)]
    return all(_size(tail[at : at + HEAD_BYTES]) != len(tail) - at for at in range(len(tail)))
