"""Reads an ArduPilot onboard log, binary (`.bin`) or text (`.log`)."""

from __future__ import annotations

from collections import defaultdict
from math import nan
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from pymavlink.DFReader import DFReader_binary, DFReader_text

from steam_cleaner.logs import autopilot
from steam_cleaner.logs.chatter import captured_output
from steam_cleaner.logs.columns import complete_times, to_fixes, unwrap
from steam_cleaner.logs.log import CUT_SHORT, DAMAGED, Log, ReadOptions
from steam_cleaner.logs.text import ends_with_newline

if TYPE_CHECKING:
    from steam_cleaner.logs.log import Floats

RECORD_START = b"\xa3\x95"
FIX_RECORDS, ACCURACY_RECORDS = ("GPS", "GPS2"), ("GPA", "GPA2")
"""Before version 4.1, the second receiver had records of its own, and there was no field `I`."""


class Row(NamedTuple):
    fix_type: float
    lat: float
    lon: float
    alt: float
    week: float
    week_ms: float
    boot_s: float
    eph: float = nan
    epv: float = nan


class _NoClock:
    """The library's own clock is not needed here, and it fails on the oldest logs."""

    def init_clock(self) -> None:
        pass


class _Binary(_NoClock, DFReader_binary):
    pass


class _Text(_NoClock, DFReader_text):
    pass


def read(path: Path, options: ReadOptions) -> Log:
    with path.open("rb") as file:
        binary = RECORD_START in file.read(4096)
    with captured_output() as complained:
        with (_Binary if binary else _Text)(str(path)) as reader:
            receivers = _read_receivers(reader)
            cut = _is_cut(reader) if binary else not ends_with_newline(path)
        notes = [CUT_SHORT] if cut else [DAMAGED] if complained() else []
    if not receivers:
        return Log([], notes)

    tables = {number: np.array(rows, float).T for number, rows in receivers.items()}
    statuses = {number: autopilot.status_of(table[0]) for number, table in tables.items()}
    number = autopilot.choose_receiver(statuses, options, notes)
    _, lat, lon, alt, week, week_ms, boot, eph, epv = tables[number]
    status = statuses[number]
    time = autopilot.measurement_times(
        autopilot.gps_to_utc(week, week_ms), _own_clock(boot, week_ms), lat, lon, status
    )
    fixes = to_fixes(
        complete_times(time, lat, lon, status, options, notes),
        lat,
        lon,
        alt=alt,
        status=status,
        eph=autopilot.stated(eph),
        epv=autopilot.stated(epv),
    )
    return Log(fixes, notes)


def _read_receivers(reader: Any) -> dict[int, list[Row]]:
    receivers: dict[int, list[Row]] = defaultdict(list)
    wanted = {*FIX_RECORDS, *ACCURACY_RECORDS}
    while record := reader.recv_match(type=wanted, strict=True):
        kind = record.get_type()
        number = int(_field(record, "I", default=kind.endswith("2")))
        if kind in FIX_RECORDS:
            receivers[number].append(_row(record))
        elif rows := receivers.get(number):  # It follows the fix that it is about.
            rows[-1] = Row(*rows[-1][:-2], _field(record, "HAcc"), _field(record, "VAcc"))
    return receivers


def _row(record: Any) -> Row:
    boot_s = record.TimeUS / 1e6 if "TimeUS" in record.fmt.colhash else _field(record, "T") / 1e3
    week, week_ms = _field(record, "GWk", "Week"), _field(record, "GMS", "TimeMS", "Time")
    return Row(record.Status, record.Lat, record.Lng, record.Alt, week, week_ms, boot_s)


def _field(record: Any, *names: str, default: float = nan) -> Any:
    """A field's value, under whichever of its names this version of ArduPilot uses."""
    for name in names:
        if name in record.fmt.colhash:
            return getattr(record, name)
    return default


def _own_clock(boot: Floats, week_ms: Floats) -> Floats:
    """The time since boot or, in the oldest logs, which have none, the time of the week."""
    return boot if np.isfinite(boot).any() else unwrap(week_ms / 1000, autopilot.WEEK_S)


def _is_cut(reader: Any) -> bool:
    """Whether the last record is unfinished. Padding after a whole one is no cut."""
    ends = [
        offsets[-1] + reader.formats[kind].len
        for kind, offsets in enumerate(reader.offsets)
        if len(offsets) and kind in reader.formats
    ]
    end = max(ends, default=0)
    return bool(end > reader.data_len or reader.data_map[end : end + 1] == RECORD_START[:1])
