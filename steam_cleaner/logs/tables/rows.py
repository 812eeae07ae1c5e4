"""Finds the rows of fixes in a CSV file, as a program or a spreadsheet saved it."""

import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, islice
from pathlib import Path

from steam_cleaner.core.errors import InputError
from steam_cleaner.logs.damage import Damage
from steam_cleaner.logs.tables.header import MISSING, Header, split
from steam_cleaner.logs.tables.lines import Lines
from steam_cleaner.logs.tables.names import Layout
from steam_cleaner.logs.text import open_text

SUMMARY_WORDS = {"total", "totals", "sum", "average", "mean"}
CELL_START = "\0"
"""Comes before each cell of a packed column. No cell holds one."""

_COMMENT = re.compile(r"```|~~~|#(?!#*$|N/A$|[A-Z/0]+[!?]$)")
"""Or a Markdown fence, but not a spreadsheet's #DIV/0!"""
_TEXT = re.compile(r"(?!.*\d:\d).*[^\W\d]{3}")
"""Words with no time of day. A row may hold a date alone, where its fix is missing."""


def read_columns(
    path: Path, header: Header, layout: Layout, wanted: list[int], notes: list[str]
) -> tuple[Sequence[int], list[str]]:
    """Return the line number of each row of fixes, and each wanted column, packed."""
    width, damage = len(header.names), Damage("The file", "line")
    numbers, parts, too_wide, widest = array("q"), [[""] for _ in wanted], [], 0
    last: list[str] = []
    with open_text(path) as file:
        lines = Lines(islice(file, header.line, None), header, layout.columns["lat"], damage)
        for batch_numbers, rows in _rows_of_fixes(lines, header, layout, notes):
            numbers.extend(batch_numbers)
            last, widths = rows[-1], set(map(len, rows))
            widest = max(widest, *widths)
            if widths != {width}:
                numbered = zip(batch_numbers, rows, strict=True)
                too_wide += [(at, len(row)) for at, row in numbered if "".join(row[width:]).strip()]
                rows = [row + [""] * (width - len(row)) for row in rows]
            for part, at in zip(parts, wanted, strict=True):
                part.append(pack([row[at] for row in rows]))
    _check_widths(header, too_wide, len(numbers), widest, notes)
    count = len(numbers)
    if any(cell.strip().lower() in SUMMARY_WORDS for cell in last):
        notes.append(f"Line {numbers.pop()} is a summary, and is left out.")
    elif last and numbers[-1] == lines.number and len(last) < width and not lines.ended:
        damage.add(numbers.pop(), lines.number + 1)
    notes += damage.notes(lines.number + 1)
    columns = [_without_last("".join(part), count - len(numbers)) for part in parts]
    empty_rows = min(len(column) - len(column.rstrip(CELL_START)) for column in columns)
    return numbers[: len(numbers) - empty_rows], [_without_last(c, empty_rows) for c in columns]


def _rows_of_fixes(
    lines: Lines, header: Header, layout: Layout, notes: list[str]
) -> Iterator[tuple[list[int], list[list[str]]]]:
    """Yield batches of line numbers and rows, without comments, text or repeats of the header."""
    width, lat_at, tag = len(header.names), layout.columns["lat"], layout.dialect.row_tag
    lat_name, timed = header.names[lat_at], bool(layout.columns.keys() & {"time", "week_ms"})
    texts = []

    def is_fix(number: int, row: list[str]) -> bool:
        if tag and row[:1] != [tag]:
            return False
        if len(row) == width and row[lat_at] and "#" not in row[0]:
            return row[lat_at] != lat_name
        if _is_filler(row, timed) or row[lat_at : lat_at + 1] == [lat_name]:
            return False
        if len(row) == 1 and _TEXT.match(row[0]) and row[0].strip().lower() not in MISSING:
            texts.append(number)
            return False
        return True

    for numbers, batch in lines.batches():
        rows = list(split(batch, header.separator))
        if any(kept := list(map(is_fix, numbers, rows))):
            yield list(compress(numbers, kept)), list(compress(rows, kept))
    if texts:
        notes.append(f"Left out {len(texts)} lines of text. The first is line {texts[0]}.")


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
    header: Header, too_wide: list[tuple[int, int]], rows: int, widest: int, notes: list[str]
) -> None:
    named = max(at for at, name in enumerate(header.names, 1) if name)
    if len(too_wide) > rows / 2:
        advice = "Give each column a name"
        if header.separator == ",":
            advice += ", or if numbers have decimal commas, save the file with another separator"
        line, count = too_wide[0]
        raise InputError(
            f"line {line} has more cells than the header: {count}, not {named}. {advice}"
        )
    if too_wide:
        notes.append(
            f"{len(too_wide)} rows have more cells than the header, as when two lines are joined, "
            f"and are matched from the left. The first is line {too_wide[0][0]}."
        )
    if 0 < widest < named:
        notes.append(
            f"The header has {named} names, but no row has over {widest} cells. They are matched "
            "from the left."
        )
