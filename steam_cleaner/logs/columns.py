"""Turns a reader's columns into a log, with the rules that formats have in common."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, repeat
from math import nan
from typing import Any

import numpy as np

from steam_cleaner.core.fix import STATUS_FIX, STATUS_NO_FIX, Fix
from steam_cleaner.logs.clocks import advances, interpolate
from steam_cleaner.logs.fix_types import FIX_2D, status_of
from steam_cleaner.logs.log import Floats, Log
from steam_cleaner.messages.receivers import px4_interference

BATCH_ROWS = 4096
"""Arrays become objects this many rows at a time."""
MAX_SEPARATION_M = 120
"""Sea level is nowhere further than 107 m from the ellipsoid."""
RECEIVER_STATE = ("satellites", "fix_type", "jamming", "spoofing")
"""The columns that `Log` keeps beside its fixes."""


def assemble(notes: list[str], *, ellipsoidal: bool = False, **columns: Any) -> Log:
    """Make a log from arrays, named like the fields of `Fix` and `Log`. Any may be `None`.

    The status follows from `fix_type` unless it is given. An accuracy of 0 is unknown. If
    `ellipsoidal`, the altitude is above the ellipsoid already.
    """
    given = {name: column for name, column in columns.items() if column is not None}
    count = len(given["time"])
    state = {
        name: given[name] for name in RECEIVER_STATE if np.isfinite(given.get(name, nan)).any()
    }
    if "status" not in given:
        known = "fix_type" in given
        given["status"] = status_of(given["fix_type"]) if known else np.full(count, STATUS_FIX)
    if flat := int(np.sum(given.get("fix_type", nan) == FIX_2D)):
        notes.append(f"{flat} fixes are 2D, which counts as no fix.")
    given |= {name: _shared(stated(given[name])) for name in ("eph", "epv") if name in given}
    if state.keys() & {"jamming", "spoofing"}:
        describe = np.vectorize(partial(px4_interference, since_1_17=True), otypes=[object])
        given["interference"] = describe(state.get("jamming", 0), state.get("spoofing", 0))
    separation = np.zeros(count) if ellipsoidal else _separation(given)
    return Log(_to_fixes(given), notes, separation=separation, **state)


def _to_fixes(columns: dict[str, Any]) -> list[Fix]:
    fields = [
        objects(columns[name]) if name in columns else repeat(Fix._field_defaults[name])
        for name in Fix._fields
    ]
    return list(map(partial(tuple.__new__, Fix), zip(*fields, strict=False)))


def objects(column: Any) -> Iterator[Any]:
    """A column's values as Python's objects, with no list of them all."""
    starts = range(0, len(column), BATCH_ROWS)
    return chain.from_iterable(column[start : start + BATCH_ROWS].tolist() for start in starts)


def _shared(accuracy: Floats) -> Any:
    """Accuracies repeat, so the fixes that state the same one can hold the same object."""
    distinct, rows = np.unique(accuracy, return_inverse=True)
    return distinct.astype(object)[rows]


def _separation(columns: dict[str, Any]) -> Floats | None:
    """Fill in where it is missing. A receiver that does not know it gives 0, or no height."""
    separation = columns.get("separation", nan)
    sound = (np.abs(separation) < MAX_SEPARATION_M) & (columns["status"] != STATUS_NO_FIX)
    known = np.flatnonzero(sound & (separation != 0))
    return np.interp(np.arange(len(sound)), known, separation[known]) if len(known) else None


def separation_from(ellipsoid_height: Floats, alt: Floats) -> Floats:
    """Autopilots log an unknown height above the ellipsoid as 0."""
    return np.where(ellipsoid_height != 0, ellipsoid_height - alt, nan)


def stated(accuracy: Floats) -> Floats:
    """Autopilots and receivers log an unknown accuracy as 0."""
    return np.where(accuracy > 0, accuracy, nan)


def latest(places: Any, other_places: Any, values: Floats) -> Floats:
    """For each place in a log, the last of `values` at or before it, or NaN."""
    rows = np.searchsorted(other_places, places, side="right") - 1
    return np.asarray(np.append(values, nan)[rows])


def clock_of(fixes: Sequence[Fix]) -> Floats:
    """A time for each fix: its stamp, or else its time of receipt, or else its number."""
    for time in (np.array([fix.time for fix in fixes]), np.array([fix.received for fix in fixes])):
        if advances(time):
            known = np.isfinite(time)
            return time if known.all() else interpolate(time, known)
    return np.arange(len(fixes), dtype=float)
