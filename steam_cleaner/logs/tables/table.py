"""The wanted columns of a CSV file, and their numbers as people and spreadsheets write them."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from math import nan
from pathlib import Path

import numpy as np

from steam_cleaner.core.errors import InputError
from steam_cleaner.logs.log import Floats
from steam_cleaner.logs.tables.header import MISSING, Header
from steam_cleaner.logs.tables.names import Layout
from steam_cleaner.logs.tables.rows import CELL_START, pack, read_columns, unpack

IN_OUTPUT = ("time", "lat", "lon", "alt", "status", "eph", "epv")
SAMPLE_ROWS = 1000
SPREADSHEET_DAYS = range(29_000, 73_000)
"""The years 1980 to 2100, as spreadsheets count days."""
SPREADSHEET_DAY_OF_1970 = 25_569

_CELL = re.compile(f"[^{CELL_START}]+")
_BLANK_CELL = re.compile(rf"{CELL_START}\s*(?![^{CELL_START}])")
_GROUP_MARKS = re.compile(r"(?<=\d)[ '\u2019](?=\d{3})")
_NUMBER_WITH = {
    mark: re.compile(
        rf"[+-]?([1-9]\d{{0,2}}([{other}]\d{{3}})+|\d*)([{mark}]\d*)?(e[+-]?\d+)?", re.IGNORECASE
    )
    for mark, other in (".,", ",.")
}


class Table:
    """The columns of a CSV file that are wanted, by their role."""

    def __init__(
        self, path: Path, header: Header, layout: Layout, notes: list[str], keep_others: bool
    ) -> None:
        self.dialect, columns, self.units = layout
        self.notes = notes
        header = header._replace(names=header.names[bool(self.dialect.header_tag) :])
        self.names = {role: header.names[index] for role, index in columns.items()}
        taken = {columns[role] for role in IN_OUTPUT if role in columns}
        others = [at for at in range(len(header.names)) if keep_others and at not in taken]
        self._lines, packed = read_columns(
            path, header, layout, [*columns.values(), *others], notes
        )
        self._columns = dict(zip(columns, packed, strict=False))
        self.others = [
            (header.names[at], cells)
            for at, cells in zip(others, map(unpack, packed[len(columns) :]), strict=True)
            if header.names[at] or any(cells)
        ]
        """The name and the cells of each column that the output does not hold already."""
        if columns["lat"] == columns["lon"]:
            pairs = [
                cell.split() if " " in cell.strip() else ("", "") for cell in self.cells("lat")
            ]
            for at, role in enumerate(("lat", "lon")):
                self._columns[role] = pack(pair[at] for pair in pairs)

    def __len__(self) -> int:
        return len(self._lines)

    def has(self, *roles: str) -> bool:
        return all(role in self._columns for role in roles)

    def cells(self, role: str) -> list[str]:
        """Each call makes the list anew."""
        return unpack(self._columns[role])

    def sample(self, role: str) -> Iterator[str]:
        """The first cells that are not empty."""
        return (found[0] for found in islice(_CELL.finditer(self._columns[role]), SAMPLE_ROWS))

    def blank_rows(self, role: str) -> list[int]:
        if not _BLANK_CELL.search(self._columns[role]):
            return []
        return [row for row, cell in enumerate(self.cells(role)) if not cell.strip()]

    def keep(self, rows: Sequence[int]) -> None:
        """Drop every other row."""
        self._lines = [self._lines[row] for row in rows]
        for role in self._columns:
            self._columns[role] = pack(map(self.cells(role).__getitem__, rows))
        self.others = [(name, [cells[row] for row in rows]) for name, cells in self.others]

    def refuse(self, role: str, row: int, problem: str) -> InputError:
        cell = self.cells(role)[row][:40]
        return InputError(f"line {self._lines[row]}: {self.names[role]} is {cell!r}, {problem}")

    def numbers(self, role: str) -> Floats:
        """Read a column, with NaN where it is empty."""
        cells = self.cells(role)
        if self._decimal_mark == ".":
            with suppress(ValueError):
                return np.array([float(cell) if cell else nan for cell in cells])
        return np.array([self._number(role, row, cell) for row, cell in enumerate(cells)])

    def optional(self, role: str, units: Mapping[str, float] | None = None) -> Floats:
        """Read a column that cleaning can do without, in the first of `units` if they are given.

        If it is absent, or does not hold numbers, it is all NaN.
        """
        if self.has(role):
            try:
                return self.numbers(role) / (units or {}).get(self.units[role], 1.0)
            except InputError as error:
                self.notes.append(f"A column is left out, because of {error}.")
        return np.full(len(self), nan)

    def _number(self, role: str, row: int, cell: str) -> float:
        text = _bare(cell)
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
        for role in ("lat", "lon", *self._columns):
            for text in map(_bare, self.sample(role)):
                marks = [mark for mark, number in _NUMBER_WITH.items() if number.fullmatch(text)]
                if len(marks) == 1:
                    return marks[0]
        # Every comma is followed by three digits. No latitude is grouped in that way.
        return "," if any("," in cell for cell in self.sample("lat")) else "."


def _bare(cell: str) -> str:
    """Strip what spreadsheets put round a number and between its thousands."""
    text = unicodedata.normalize("NFKC", cell).strip().strip("='\"\u00b0")
    return _GROUP_MARKS.sub("", text.replace("\u2212", "-"))
