"""Reads chosen records of an ArduPilot log, binary or text, as columns.

The log defines their layouts. pymavlink stops at damage without a word, or fails on it.
"""

import re
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from steam_cleaner.logs.damage import Damage
from steam_cleaner.logs.framing import PLACE, Records, chained
from steam_cleaner.logs.text import open_text, rows_of_numbers

MARKER = b"\xa3\x95"
HEAD_BYTES = 3
DEFINITION_KIND, DEFINITION_BYTES = 0x80, 89
"""The first record says so too, unless it is damaged."""
PADDING_BYTES = 528
"""A log from a flash chip ends with the rest of its last page."""
STORED_AS = dict(zip("bBhHiIqQgfdMcCeEL", "bBhHiIqQefdbhHiIi", strict=True))
STORED_AS |= {"n": "S4", "N": "S16", "Z": "S64", "a": "S64"}
"""NumPy's type for each letter in a record's definition. Those with an `S` are not numbers."""
STEPS = dict.fromkeys("cCeE", 100) | {"L": 1e7}
"""How many make a whole unit, for the letters that hold a fraction as an integer."""

_DEFINITION = re.compile(
    MARKER + rb"\x80(.)([\x03-\xff])(\w[\w\0]{3})([A-Za-z\0]{16})(.{64})", re.S
)
_NAME = re.compile(r"\w{1,4}")
_BINARY_JUNK = re.compile("[\0-\x08\x0e-\x1f\ufffd]")


def read_records(path: Path, names: Collection[str]) -> tuple[dict[str, Records], list[str]]:
    """Return the records with these names, and notes on any damage."""
    with path.open("rb") as file:
        binary = MARKER + b"\x80" in file.read(2**15)
    return (_read_binary if binary else _read_text)(path, names)


def _read_binary(path: Path, names: Collection[str]) -> tuple[dict[str, Records], list[str]]:
    data = np.memmap(path, np.uint8, "r").view(np.ndarray)
    sizes, layouts = np.zeros(256, int), {}
    sizes[DEFINITION_KIND] = DEFINITION_BYTES
    for (kind,), (size,), *texts in _DEFINITION.findall(data.data):
        name, letters, fields = (text.partition(b"\0")[0].decode("latin-1") for text in texts)
        sizes[kind] = size
        if name in names and set(letters) <= STORED_AS.keys():
            layouts[kind] = name, letters, fields.split(",")
    starts = np.flatnonzero(data[: 1 - HEAD_BYTES] == MARKER[0])
    starts = starts[(data[starts + 1] == MARKER[1]) & (sizes[data[starts + 2]] > 0)]
    damage = Damage()
    starts = chained(data, starts, sizes[data[starts + 2]], damage, PADDING_BYTES)

    tables, kinds = {}, data[starts + 2]
    for kind, (name, letters, fields) in layouts.items():
        places = starts[kinds == kind]
        layout = np.dtype([("", f"<{STORED_AS[letter]}") for letter in letters])
        if len(places) and 0 < layout.itemsize <= sizes[kind] - HEAD_BYTES:
            rows = sliding_window_view(data, layout.itemsize)[places + HEAD_BYTES].view(layout)
            tables[name] = {PLACE: places} | {
                field: rows[f"f{at}"].ravel().astype(float) / STEPS.get(letter, 1)
                for at, (field, letter) in enumerate(zip(fields, letters, strict=False))
                if layout[at].kind != "S"
            }
    return tables, damage.notes(len(data))


def _read_text(path: Path, names: Collection[str]) -> tuple[dict[str, Records], list[str]]:
    damage = Damage(unit="line")
    fields: dict[str, list[str]] = {}
    lines: dict[str, list[tuple[int, str]]] = defaultdict(list)
    number = 0
    with open_text(path) as file:
        for number, line in enumerate(file, 1):
            name, _, rest = line.partition(",")
            if not line.endswith(("\n", "\r")) and rest:
                damage.add(number, number + 1)
            elif name in names and name in fields:
                lines[name].append((number, rest))
            elif name == "FMT" and len(cells := rest.replace(" ", "").strip().split(",")) > 3:
                fields[cells[2]] = cells[4:]
            elif _is_junk(line, name, fields):
                damage.add(number, number + 1)
    tables = {name: _columns(rows, fields[name], damage) for name, rows in lines.items()}
    return {name: table for name, table in tables.items() if table}, damage.notes(number + 1)


def _is_junk(line: str, name: str, defined: Collection[str]) -> bool:
    """Whether a line is no record. Free text comes before the first definition."""
    if not line.rstrip().isprintable() or not line.isascii():
        return bool(_BINARY_JUNK.search(line))
    return name not in defined and bool(defined and line.strip() and not _NAME.fullmatch(name))


def _columns(lines: list[tuple[int, str]], fields: list[str], damage: Damage) -> Records:
    rows = rows_of_numbers(((number, text.split(",")) for number, text in lines), damage)
    table = np.array([(number, *row) for number, row in rows.items()])
    return dict(zip([PLACE, *fields], table.T, strict=False))
