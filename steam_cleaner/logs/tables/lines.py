"""Gives a CSV file's lines to the `csv` library, mended where they would lead it astray."""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice

from steam_cleaner.logs.damage import Damage
from steam_cleaner.logs.tables.header import NUMBER_START, Header, cells_of, split

MAX_CELL_LINES = 100
"""A quote that is still open after this many lines is taken to be a stray one."""
BATCH_LINES = 1024
"""Rows are split this many at a time, so that their cells never all exist at once."""
BLANK_BLOCK = "\0" * 8
"""What a crash leaves on a disk. Fewer zeros than this are a logger's string endings."""


class Lines:
    """A file's lines, without blank blocks, and with no stray quote to swallow later rows."""

    def __init__(self, lines: Iterator[str], header: Header, lat_at: int, damage: Damage) -> None:
        self.number = header.line
        """That of the line that was given last."""
        self.ended = True
        """Whether that line has its line ending."""
        self._lines, self._header, self._lat_at, self._damage = lines, header, lat_at, damage
        self._ahead: deque[str] = deque()

    def batches(self) -> Iterator[tuple[Sequence[int], list[str]]]:
        """Yield the text of some rows, after the number of each one's last line."""
        while batch := list(islice(self._lines, BATCH_LINES)):
            text = "".join(batch)
            if '"' in text or "\0" in text:
                self._ahead += batch
                mended = dict(self._mended())
                yield list(mended), list(mended.values())
            else:
                self.number, self.ended = self.number + len(batch), text[-1] in "\r\n"
                yield range(self.number + 1 - len(batch), self.number + 1), batch

    def _mended(self) -> Iterator[tuple[int, str]]:
        while self._ahead:
            line = self._ahead.popleft()
            self.number, self.ended = self.number + 1, line[-1] in "\r\n"
            if BLANK_BLOCK in line:
                self._damage.add(self.number, self.number + 1)
            else:
                line = self._closed(line) if '"' in line else line
                yield self.number, line.replace("\0", "")

    def _closed(self, line: str) -> str:
        """Join the lines of a quoted cell, or else take out the quote that opens it."""
        if not self._is_open(line):
            return line
        self._ahead += islice(self._lines, max(MAX_CELL_LINES - len(self._ahead), 0))
        joined = line
        for count, following in enumerate(islice(self._ahead, MAX_CELL_LINES), 1):
            if self._is_row(following):
                break
            joined += following
            if '"' in following and not self._is_open(joined):
                self.number += count
                for _ in range(count):
                    self._ahead.popleft()
                return joined
        while self._is_open(line):
            line = "".join(line.rsplit('"', 1))
        return line

    def _is_open(self, text: str) -> bool:
        return len(list(split([text.replace("\0", ""), "\n"], self._header.separator))) < 2

    def _is_row(self, line: str) -> bool:
        cells = cells_of(line.replace('"', "").replace("\0", ""), self._header.separator)
        full = len(cells) >= len(self._header.names)
        return full and bool(NUMBER_START.match(cells[self._lat_at] or "0"))
