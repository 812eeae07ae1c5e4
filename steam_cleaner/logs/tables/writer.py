"""Writes cleaned fixes as CSV: one row per input fix, with no loss of precision."""

import re
from collections.abc import Iterable
from pathlib import Path

from steam_cleaner.core.fix import Fix, Result
from steam_cleaner.logs.log import Log

HEADER = "time,lat,lon,alt,status,action,reason,sigma,sigma_alt,raw_lat,raw_lon,raw_alt,eph,epv"
_NAN = re.compile(r"nan\b")


def write(path: Path, log: Log, results: Iterable[Result]) -> list[str]:
    with path.open("w", encoding="ascii", newline="") as file:
        file.write(HEADER + "\n")
        file.writelines(map(_row, log.fixes, results))
    return []


def _row(raw: Fix, result: Result) -> str:
    fix = result.fix
    raw_position = f"{raw.lat},{raw.lon},{raw.alt}"
    # Printing floats is most of the work, and most fixes come out as they went in.
    if fix is raw and not result.reason:
        row = f"{fix.time},{raw_position},{fix.status},{result.action},,0.0,0.0,{raw_position}"
    else:
        row = (
            f"{fix.time},{fix.lat},{fix.lon},{fix.alt},{fix.status},{result.action},"
            f"{result.reason},{result.sigma},{result.sigma_alt},{raw_position}"
        )
    row = f"{row},{fix.eph},{fix.epv}\n"
    return _NAN.sub("", row) if "nan" in row else row
