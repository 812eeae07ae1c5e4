"""Writes cleaned fixes as CSV: one row per input fix, with no loss of precision."""

from collections.abc import Iterable
from pathlib import Path

from steam_cleaner.core.fix import Fix, Result
from steam_cleaner.logs.log import Log

HEADER = "time,lat,lon,alt,status,action,reason,sigma,sigma_alt,raw_lat,raw_lon,raw_alt"


def write(path: Path, log: Log, results: Iterable[Result]) -> list[str]:
    with path.open("w", encoding="ascii", newline="") as file:
        file.write(HEADER + "\n")
        file.writelines(map(_row, log.fixes, results))
    return []


def _row(raw: Fix, result: Result) -> str:
    fix = result.fix
    raw_position = f"{raw.lat},{raw.lon},{raw.alt}"
    # Printing floats is most of the work, and most fixes come out as they went in.
    position = raw_position if fix is raw else f"{fix.lat},{fix.lon},{fix.alt}"
    return (
        (
            f"{fix.time},{position},{fix.status},{result.action},{result.reason},"
            f"{result.sigma},{result.sigma_alt},{raw_position}\n"
        )
        .replace("nan,", ",")
        .replace(",nan\n", ",\n")
    )
