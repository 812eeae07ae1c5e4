"""Finds the table in a CSV file, as a program or a spreadsheet saved it, and reads its numbers."""

from __future__ import annotations

import csv
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from math import nan
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from steam_cleaner.core.errors import InputError
from steam_cleaner.logs.tables.names import parse_name
from steam_cleaner.logs.text import ends_with_newline, open_text

if TYPE_CHECKING:
    from steam_cleaner.logs.log import Floats

SEPARATORS = ",;\t| "
MAX_TITLE_LINES = 200
MAX_COLUMNS = 5000
MISSING = {"", "-", "--", "?", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"}
"""Ways to write that a cell has no value."""

SUMMARY_WORDS = {"total", "totals", "sum", "average", "mean"}
SAMPLE_ROWS = 1000
SPREADSHEET_DAYS = range(29_000, 73_000)
"""The years 1980 to 2100, as spreadsheets count days."""
SPREADSHEET_DAY_OF_1970 = 25_569

_NUMBER_START = re.compile(r"\W*\d")
_COMMENT = re.compile(r"#(?!#*$|N/A$|[A-Z/0]+[!?]$)")  # But not a spreadsheet's #DIV/0!
_GROUP_MARKS = re.compile(r"(?<=\d)[ '\u2019](?=\d{3})")
_NUMBER_WITH = {
    mark: re.compile(
        rf"[+-]?([1-9]\d{{0,2}}([{other}]\d{{3}})+|\d*)([{mark}]\d*)?(e[+-]?\d+)?", re.IGNORECASE
    )
    for mark, other in (".,", ",.")
}


class Header(NamedTuple):
    names: list[str]
    separator: str
    line: int
    """The number of its last line."""
    units: Sequence[str] = ()


def _split(lines: Iterable[str], separator: str) -> Iterable[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def find_header(path: Path, is_header: Callable[[list[str]], bool]) -> Header | None:
    """Find the first line that some separator splits into the names that are wanted."""
    with open_text(path) as file:
        for number in range(1, MAX_TITLE_LINES + 1):
            line = file.readline(csv.field_size_limit()).replace("\0", "").lstrip("#").strip("\r\n")
            for separator in SEPARATORS:
                names = [name.strip() for row in _split([line], separator) for name in row]
                if 1 < len(names) <= MAX_COLUMNS and is_header(names):
                    below = file.readline(csv.field_size_limit()).strip("\r\n")
                    return _with_units(Header(names, separator, number), below)
    return None


def _with_units(header: Header, line: str) -> Header:
    """Take a row of units, if that is what lies under the names, as part of the header."""
    units = [cell.strip() for row in _split([line], header.separator) for cell in row]
    has_words = any(unit.lower() not in MISSING - {"-"} for unit in units)
    if not has_words or any(_NUMBER_START.match(unit) for unit in units):
        return header._replace(units=[""] * len(header.names))
    return header._replace(line=header.line + 1, units=units + [""] * len(header.names))


class Table:
    """The columns of a CSV file that are wanted, by their role."""

    def __init__(
        self, path: Path, header: Header, columns: dict[str, int], notes: list[str]
    ) -> None:
        self.names = {role: header.names[index] for role, index in columns.items()}
        self.units = {
            role: parse_name(f"{header.names[index]} ({header.units[index]})").unit
            for role, index in columns.items()
        }
        """What the header says, in the spelling of `UNITS`. Empty where it says nothing."""
        self.notes = notes
        self._header = header
        self._lines: list[int] = []
        rows = self._read_rows(path, columns)
        self.cells = {role: [row[at] for row in rows] for at, role in enumerate(columns)}

    def _read_rows(self, path: Path, columns: dict[str, int]) -> list[tuple[str, ...]]:
        pick, width = itemgetter(*columns.values()), len(self._header.names)
        lat_at, lat_name = columns["lat"], self.names["lat"]
        rows: list[tuple[str, ...]] = []
        too_wide: list[int] = []
        last: list[str] = []
        with open_text(path) as file:
            lines = (line.replace("\0", "") for line in islice(file, self._header.line, None))
            for line, row in enumerate(
                _split(lines, self._header.separator), self._header.line + 1
            ):
                if len(row) != width or not row[lat_at] or row[lat_at] == lat_name or "#" in row[0]:
                    if self._is_filler(row, lat_at):
                        continue
                    if any(cell.strip() for cell in row[width:]):
                        too_wide.append(line)
                last = row
                rows.append(pick(row if len(row) >= width else row + [""] * width))
                self._lines.append(line)
        if len(too_wide) > len(rows) / 2:
            raise InputError(
                f"line {too_wide[0]} has more cells than the header. If numbers have decimal "
                "commas, save the file with another separator"
            )
        if any(cell.strip().lower() in SUMMARY_WORDS for cell in last):
            self.notes.append(f"Line {self._lines.pop()} is a summary, and is left out.")
            rows.pop()
        elif rows and len(last) < width and not ends_with_newline(path):
            self.notes.append(f"The file is cut short: line {self._lines.pop()} is left out.")
            rows.pop()
        while rows and not any(rows[-1]):
            rows.pop()
        return rows

    def _is_filler(self, row: list[str], lat_at: int) -> bool:
        """Whether a row is a blank line, a comment or the header again."""
        if not any(cell.strip() for cell in row):
            # Without times, the row's place is all that marks a missing fix.
            return len(row) < 2 or "time" in self.names or "week_ms" in self.names
        return bool(_COMMENT.match(row[0])) or row[lat_at : lat_at + 1] == [self.names["lat"]]

    def keep(self, rows: Sequence[int]) -> None:
        """Drop every other row."""
        self._lines = [self._lines[row] for row in rows]
        self.cells = {role: [cells[row] for row in rows] for role, cells in self.cells.items()}

    def refuse(self, role: str, row: int, problem: str) -> InputError:
        cell = self.cells[role][row][:40]
        return InputError(f"line {self._lines[row]}: {self.names[role]} is {cell!r}, {problem}")

    def numbers(self, role: str) -> Floats:
        """Read a column, with NaN where it is empty."""
        cells = self.cells[role]
        if self._decimal_mark == ".":
            with suppress(ValueError):
                return np.array([float(cell) if cell else nan for cell in cells])
        return np.array([self._number(role, row) for row in range(len(cells))])

    def _number(self, role: str, row: int) -> float:
        text = _bare(self.cells[role][row])
        if text.lower() in MISSING:
            return nan
        if _NUMBER_WITH[self._decimal_mark].fullmatch(text):
            group_mark = "," if self._decimal_mark == "." else "."
            text = text.replace(group_mark, "").replace(",", ".")
        try:
            return float(text)
        except ValueError:
            raise self.refuse(role, row, "which is not a number") from None

    @cached_property
    def _decimal_mark(self) -> str:
        """The mark of the first number that can be read in only one way."""
        filled = [list(islice(filter(None, cells), SAMPLE_ROWS)) for cells in self.cells.values()]
        for cells in filled:
            for text in map(_bare, cells):
                marks = [mark for mark, number in _NUMBER_WITH.items() if number.fullmatch(text)]
                if len(marks) == 1:
                    return marks[0]
        # Every comma is followed by three digits. No latitude is grouped in that way.
        return "," if any("," in cell for cell in self.cells["lat"][:SAMPLE_ROWS]) else "."


def _bare(cell: str) -> str:
    """Strip what spreadsheets put round a number and between its thousands."""
    text = unicodedata.normalize("NFKC", cell).strip().strip("='\"\u00b0")
    return _GROUP_MARKS.sub("", text.replace("\u2212", "-"))
