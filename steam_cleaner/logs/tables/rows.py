"""Finds the header and the rows of a CSV file, as a program or a spreadsheet saved it."""

import csv
import re
from array import array
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress, islice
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
BATCH_LINES = 1024
"""Rows are split this many at a time, so that their cells never all exist at once."""
CELL_START = "\0"
"""Comes before each cell of a packed column. No cell holds one."""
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


def read_columns(
    path: Path, header: Header, layout: Layout, wanted: list[int], notes: list[str]
) -> tuple[Sequence[int], list[str]]:
    """Return the line number of each row of fixes, and each wanted column, packed."""
    width, lat_at, tag = len(header.names), layout.columns["lat"], layout.dialect.row_tag
    lat_name, timed = header.names[lat_at], bool(layout.columns.keys() & {"time", "week_ms"})

    def is_fix(row: list[str]) -> bool:
        if tag and row[:1] != [tag]:
            return False
        if len(row) == width and row[lat_at] and "#" not in row[0]:
            return row[lat_at] != lat_name
        return not _is_filler(row, timed) and row[lat_at : lat_at + 1] != [lat_name]

    numbers, parts, too_wide = array("q"), [[""] for _ in wanted], []
    last: list[str] = []
    widest, damage = 0, Damage("The file", "line")
    with open_text(path) as file:
        lines = _Lines(islice(file, header.line, None), header, lat_at, damage)
        for batch_numbers, batch in lines.batches():
            rows = list(_split(batch, header.separator))
            kept = list(map(is_fix, rows))
            if not (rows := list(compress(rows, kept))):
                continue
            numbers.extend(compress(batch_numbers, kept))
            last, widths = rows[-1], set(map(len, rows))
            widest = max(widest, *widths)
            if widths != {width}:
                numbered = zip(numbers[-len(rows) :], rows, strict=True)
                too_wide += [(at, len(row)) for at, row in numbered if "".join(row[width:]).strip()]
                rows = [row + [""] * (width - len(row)) for row in rows]
            for part, at in zip(parts, wanted, strict=True):
                part.append(pack([row[at] for row in rows]))
    _check_widths(header, too_wide if len(too_wide) > len(numbers) / 2 else [], widest, notes)
    columns, count = list(map("".join, parts)), len(numbers)
    if any(cell.strip().lower() in SUMMARY_WORDS for cell in last):
        notes.append(f"Line {numbers.pop()} is a summary, and is left out.")
    elif last and numbers[-1] == lines.number and len(last) < width and not lines.ended:
        damage.add(numbers.pop(), lines.number + 1)
    notes += damage.notes(lines.number + 1)
    # Rows of empty cells at the end are left out too.
    columns = [_without_last(column, count - len(numbers)) for column in columns]
    empty = min(len(column) - len(column.rstrip(CELL_START)) for column in columns)
    return numbers[: len(numbers) - empty], [_without_last(column, empty) for column in columns]


def pack(cells: Iterable[str]) -> str:
    """A column as one string, which takes a fifth of the memory of a list of its cells."""
    return CELL_START.join(["", *cells])


def unpack(column: str) -> list[str]:
    return column.split(CELL_START)[1:]


def _without_last(column: str, count: int) -> str:
    return column.rsplit(CELL_START, count)[0]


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
        return len(list(_split([text.replace("\0", ""), "\n"], self._header.separator))) < 2

    def _is_row(self, line: str) -> bool:
        cells = _cells(line.replace('"', "").replace("\0", ""), self._header.separator)
        full = len(cells) >= len(self._header.names)
        return full and bool(_NUMBER_START.match(cells[self._lat_at] or "0"))
