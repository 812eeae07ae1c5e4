"""Finds the header and the rows of a CSV file, as a program or a spreadsheet saved it."""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from steam_cleaner.core.errors import InputError
from steam_cleaner.logs.damage import Damage
from steam_cleaner.logs.tables.names import Layout
from steam_cleaner.logs.text import open_text

SEPARATORS = ",;\t| "
MAX_TITLE_LINES = 200
MAX_COLUMNS = 5000
MAX_CELL_LINES = 100
"""A quote that is still open after this many lines is taken to be a stray one."""
MISSING = {"", "-", "--", "--.--", "?", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"}
"""Ways to write that a cell has no value."""
SUMMARY_WORDS = {"total", "totals", "sum", "average", "mean"}
BLANK_BLOCK = "\0" * 8
"""What a crash leaves on a disk. Fewer zeros than this are a logger's string endings."""

_NUMBER_START = re.compile(r"\W*\d")
_COMMENT = re.compile(r"#(?!#*$|N/A$|[A-Z/0]+[!?]$)")  # But not a spreadsheet's #DIV/0!


class Header(NamedTuple):
    names: list[str]
    separator: str
    line: int
    """The number of its last line."""
    units: list[str]


def _split(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _cells(line: str, separator: str) -> list[str]:
    return [cell.strip() for row in _split([line.strip("\r\n")], separator) for cell in row]


def find_header(path: Path, is_header: Callable[[list[str]], bool], wanted: str) -> Header:
    """Find the first line that some separator splits into the names that are `wanted`."""
    first = ""
    with open_text(path) as file:
        for number in range(1, MAX_TITLE_LINES + 1):
            line = file.readline(csv.field_size_limit())
            first = first or line.strip()
            for separator in SEPARATORS:
                names = _cells(line.replace("\0", "").lstrip("#"), separator)
                if 1 < len(names) <= MAX_COLUMNS and is_header(names):
                    below = file.readline(csv.field_size_limit()).replace("\0", "")
                    units = _units(_cells(below, separator))
                    return Header(names, separator, number + bool(units), units + [""] * len(names))
    if not first.replace("\t", " ").isprintable():
        raise InputError("is not a log in a known format")
    raise InputError(
        f"is not a log in a known format, nor a CSV file with a header that names {wanted}. "
        f"It starts with {first[:200]!r}. Name other columns with --lat-column and --lon-column"
    )


def _units(cells: list[str]) -> list[str]:
    """The cells under the names, if they are a row of units."""
    has_words = any(cell.lower() not in MISSING - {"-"} for cell in cells)
    return cells if has_words and not any(map(_NUMBER_START.match, cells)) else []


def read_rows(
    path: Path, header: Header, layout: Layout, wanted: list[int], notes: list[str]
) -> tuple[list[int], list[tuple[str, ...]]]:
    """Return the line number and the wanted cells of each row of fixes."""
    pick, width, lat_at = itemgetter(*wanted), len(header.names), layout.columns["lat"]
    lat_name, tag = header.names[lat_at], layout.dialect.row_tag
    timed = bool(layout.columns.keys() & {"time", "week_ms"})
    numbers, rows, too_wide = [], [], []
    last: list[str] = []
    widest, damage = 0, Damage("The file", "line")
    with open_text(path) as file:
        lines = _Lines(islice(file, header.line, None), header, lat_at, damage)
        for row in _split(lines, header.separator):
            if tag and row[:1] != [tag]:
                continue
            if len(row) != width or not row[lat_at] or row[lat_at] == lat_name or "#" in row[0]:
                if _is_filler(row, timed) or row[lat_at : lat_at + 1] == [lat_name]:
                    continue
                if any(cell.strip() for cell in row[width:]):
                    too_wide.append((lines.number, len(row)))
            last, widest = row, max(widest, len(row))
            rows.append(pick(row if len(row) >= width else row + [""] * width))
            numbers.append(lines.number)
    _check_widths(header, too_wide if len(too_wide) > len(rows) / 2 else [], widest, notes)
    if any(cell.strip().lower() in SUMMARY_WORDS for cell in last):
        notes.append(f"Line {numbers.pop()} is a summary, and is left out.")
    elif rows and numbers[-1] == lines.number and len(last) < width and not lines.ended:
        damage.add(numbers.pop(), lines.number + 1)
    while numbers and not any(rows[len(numbers) - 1]):
        numbers.pop()
    notes += damage.notes(lines.number + 1)
    return numbers, rows[: len(numbers)]


def _is_filler(row: list[str], timed: bool) -> bool:
    """Whether a row is a blank line or a comment."""
    if not any(cell.strip() for cell in row):
        return len(row) < 2 or timed  # Without times, its place is all that marks a missing fix.
    return bool(_COMMENT.match(row[0]))


def _check_widths(
    header: Header, too_wide: list[tuple[int, int]], widest: int, notes: list[str]
) -> None:
    named = max(at for at, name in enumerate(header.names, 1) if name)
    if too_wide:
        advice = "Give each column a name"
        if header.separator == ",":
            advice += ", or if numbers have decimal commas, save the file with another separator"
        line, count = too_wide[0]
        raise InputError(
            f"line {line} has more cells than the header: {count}, not {named}. {advice}"
        )
    if 0 < widest < named:
        notes.append(
            f"The header has {named} names, but no row has over {widest} cells. They are matched "
            "from the left."
        )


class _Lines:
    """A file's lines, without blank blocks, and with no stray quote to swallow later rows."""

    def __init__(self, lines: Iterator[str], header: Header, lat_at: int, damage: Damage) -> None:
        self.number = header.line
        """That of the line that was given last."""
        self.ended = True
        """Whether that line has its line ending."""
        self._lines, self._header, self._lat_at, self._damage = lines, header, lat_at, damage
        self._ahead: deque[str] = deque()

    def __iter__(self) -> Iterator[str]:
        for line in self._lines:
            self._ahead.append(line)
            while self._ahead:
                line = self._ahead.popleft()
                self.number, self.ended = self.number + 1, line[-1] in "\r\n"
                if BLANK_BLOCK in line:
                    self._damage.add(self.number, self.number + 1)
                else:
                    yield (self._closed(line) if '"' in line else line).replace("\0", "")

    def _closed(self, line: str) -> str:
        """Join the lines of a quoted cell, or else take out the quote that opens it."""
        if not self._is_open(line):
            return line
        self._ahead += islice(self._lines, MAX_CELL_LINES - len(self._ahead))
        joined = line
        for count, following in enumerate(self._ahead, 1):
            if self._is_row(following):
                break
            joined += following
            if '"' in following and not self._is_open(joined):
                self.number += count
                self._ahead = deque(islice(self._ahead, count, None))
                return joined
        while self._is_open(line):
            line = "".join(line.rsplit('"', 1))
        return line

    def _is_open(self, text: str) -> bool:
        return len(list(_split([text.replace("\0", ""), "\n"], self._header.separator))) < 2

    def _is_row(self, line: str) -> bool:
        cells = _cells(line.replace('"', "").replace("\0", ""), self._header.separator)
        full = len(cells) >= len(self._header.names)
        return full and bool(_NUMBER_START.match(cells[self._lat_at] or "0"))
