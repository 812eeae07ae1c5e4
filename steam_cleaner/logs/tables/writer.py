"""Writes cleaned fixes as CSV: one row per input fix, with no loss of precision."""

import csv
import re
from collections.abc import Iterable
from pathlib import Path

from steam_cleaner.core.fix import Fix, Result
from steam_cleaner.logs.log import Log

HEADER = "time,lat,lon,alt,status,action,reason,sigma,sigma_alt,raw_lat,raw_lon,raw_alt,eph,epv"
_FORMULA = re.compile(r"[\t\r]|\s*(?![+-][\d.,]+([eE][+-]?\d+)?\s*$)[=+\-@]")
"""Text that a spreadsheet would run. A signed number is not."""


def write(path: Path, log: Log, results: Iterable[Result]) -> list[str]:
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = map(_row, log.fixes, results)
        if not log.other_columns:
            file.write(HEADER + "\n")
            file.writelines(rows)
            return []
        names, columns = zip(*log.other_columns, strict=True)
        # With this line ending, the library quotes a cell that holds either character.
        writer = csv.writer(file, lineterminator="\r\n")
        writer.writerow(_distinct([*HEADER.split(","), *map(_as_text, names)]))
        for row, *others in zip(rows, *columns, strict=True):
            writer.writerow([*row[:-1].split(","), *map(_as_text, others)])
    if any("\ufffd" in cell for column in (names, *columns) for cell in column):
        return ["Some letters in the kept columns are lost. Save the input as UTF-8 to keep them."]
    return []


def _as_text(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def _distinct(names: list[str]) -> list[str]:
    taken: dict[str, str] = {}
    for name in names:
        while name.casefold() in taken:
            name = f"input_{name}"
        taken[name.casefold()] = name
    return list(taken.values())


def _row(raw: Fix, result: Result) -> str:
    fix = result.fix
    raw_position = f"{raw.lat},{raw.lon},{raw.alt}"
    # Printing floats is most of the work, and most fixes come out as they went in.
    if fix is raw and not result.reason:
        cleaned = f"{raw_position},{fix.status},{result.action},,0.0,0.0"
    else:
        cleaned = (
            f"{fix.lat},{fix.lon},{fix.alt},{fix.status},{result.action},"
            f"{result.reason},{result.sigma},{result.sigma_alt}"
        )
    row = f"{fix.time},{cleaned},{raw_position},{fix.eph},{fix.epv}\n"
    return row.replace(",nan", ",").removeprefix("nan")
