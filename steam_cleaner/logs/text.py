"""What the text formats share."""

import codecs
import json
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TextIO

from steam_cleaner.logs.damage import Damage


def open_text(path: Path) -> TextIO:
    """Open UTF-8, -16 or -32. In any other encoding, only letters that do not matter are lost."""
    with path.open("rb") as file:
        start = file.read(4)
    encoding = json.detect_encoding(start) if any(start) else "utf-8"  # Damage, and not UTF-32
    return path.open(encoding=encoding, errors="replace", newline="")


def read_bytes(path: Path, size: int = -1) -> bytes:
    """Read a file that may be binary. Text in UTF-16, as PowerShell saves it, comes as UTF-8."""
    with path.open("rb") as file:
        data = file.read(size)
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16", "replace").encode() if wide else data


def rows_of_numbers(
    lines: Iterable[tuple[int, list[str]]], damage: Damage
) -> dict[int, list[float]]:
    """Each line's cells, by its number. Those with text or an unusual width count as damage."""
    rows = {}
    for number, cells in lines:
        try:
            rows[number] = [float(cell.strip() or "nan") for cell in cells]
        except ValueError:
            damage.add(number, number + 1)
    widths = Counter(map(len, rows.values())).most_common(1)
    for number in [number for number, row in rows.items() if len(row) != widths[0][0]]:
        damage.add(number, number + 1)
        del rows[number]
    return rows


def shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    """How many leading parts two names have in common."""
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, pair in pairs if pair[0] != pair[1]), min(len(one), len(other)))
