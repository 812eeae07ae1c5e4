"""Finds the header of a CSV file, and the separator that splits it."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from steam_cleaner.core.errors import InputError
from steam_cleaner.logs.text import open_text

SEPARATORS = ",;\t| "
MAX_TITLE_LINES = 200
MAX_COLUMNS = 5000
MISSING = {"", "-", "--", "--.--", "?", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"}
"""Ways to write that a cell has no value."""
NUMBER_START = re.compile(r"\W*\d")


class Header(NamedTuple):
    names: list[str]
    separator: str
    line: int
    """The number of its last line."""
    units: list[str]


def split(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def cells_of(line: str, separator: str) -> list[str]:
    return [cell.strip() for row in split([line.strip("\r\n")], separator) for cell in row]


def find_header(path: Path, is_header: Callable[[list[str]], bool], wanted: str) -> Header:
    """Find the first line that some separator splits into the names that are `wanted`."""
    first = ""
    with open_text(path) as file:
        for number in range(1, MAX_TITLE_LINES + 1):
            line = file.readline(csv.field_size_limit())
            first = first or line.strip()
            for separator in SEPARATORS:
                names = cells_of(line.replace("\0", "").lstrip("#"), separator)
                if 1 < len(names) <= MAX_COLUMNS and is_header(names):
                    below = file.readline(csv.field_size_limit()).replace("\0", "")
                    units = _units(cells_of(below, separator))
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
    return cells if has_words and not any(map(NUMBER_START.match, cells)) else []
