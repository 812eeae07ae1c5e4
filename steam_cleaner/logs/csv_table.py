"""Finds the table in a CSV file, as a program or a spreadsheet saved it, and reads its numbers."""

from __future__ import annotations

import csv
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import islice
from math import nan
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from steam_cleaner.core.errors import InputError
from steam_cleaner.logs.text import ends_with_newline, open_text

if TYPE_CHECKING:
    from steam_cleaner.logs.log import Floats

SEPARATORS = ",;\t| "
MAX_TITLE_LINES = 200
MISSING = {"", "-", "--", "?", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"}
"""Ways to write that a cell has no value."""

_GROUP_MARKS = re.compile(r"(?<=\d)[ '\u2019\u00a0\u202f_](?=\d{3})")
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


def _split(lines: Iterable[str], separator: str) -> Iterable[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def find_header(path: Path, is_header: Callable[[list[str]], bool]) -> Header | None:
    """Find the first line that some separator splits into the names that are wanted."""
    with open_text(path) as file:
        for number in range(1, MAX_TITLE_LINES + 1):
            line = file.readline(csv.field_size_limit()).replace("\0", "").lstrip("#").strip("\r\n")
            for separator in SEPARATORS:
                names = [name.strip() for row in _split([line], separator) for name in row]
                if len(names) > 1 and is_header(names):
                    return Header(names, separator, number)
    return None


class Table:
    """The columns of a CSV file that are wanted, by their role."""

    def __init__(self, path: Path, header: Header, columns: dict[str, int]) -> None:
        self.names = {role: header.names[index] for role, index in columns.items()}
        self.notes: list[str] = []
        self._header = header
        self._lines: list[int] = []
        rows = self._read_rows(path, columns)
        self.cells = {role: [row[at] for row in rows] for at, role in enumerate(columns)}

    def _read_rows(self, path: Path, columns: dict[str, int]) -> list[tuple[str, ...]]:
        pick, width = itemgetter(*columns.values()), len(self._header.names)
        lat_at, lat_name = columns["lat"], self.names["lat"]
        rows: list[tuple[str, ...]] = []
        too_wide, last_width = [], width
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
                last_width = len(row)
                rows.append(pick(row if last_width >= width else row + [""] * width))
                self._lines.append(line)
        if len(too_wide) > len(rows) / 2:
            raise InputError(
                f"line {too_wide[0]} has more cells than the header. If numbers have decimal "
                "commas, save the file with another separator"
            )
        if rows and last_width < width and not ends_with_newline(path):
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
        return row[0].startswith("#") or row[lat_at : lat_at + 1] == [self.names["lat"]]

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
        try:
            return np.array([float(cell) if cell else nan for cell in cells])
        except ValueError:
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
            advice = "which is not a number"
            raise self.refuse(role, row, advice) from None

    @cached_property
    def _decimal_mark(self) -> str:
        """The mark of the first number that can be read in only one way."""
        for cells in self.cells.values():
            for text in map(_bare, cells):
                marks = [mark for mark, number in _NUMBER_WITH.items() if number.fullmatch(text)]
                if len(marks) == 1:
                    return marks[0]
        # Every comma is followed by three digits. No latitude is grouped in that way.
        return "," if any("," in cell for cell in self.cells["lat"]) else "."


def _bare(cell: str) -> str:
    """Strip what spreadsheets put round a number and between its thousands."""
    return _GROUP_MARKS.sub("", cell.strip().strip("='\"\u00b0").replace("\u2212", "-"))
