"""Holds a log's aid samples as columns, and deals them out among its fixes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from steam_cleaner.core.aids.samples import Aid, Barometer, Odometry, Velocity

if TYPE_CHECKING:
    from steam_cleaner.core.fix import Fix
    from steam_cleaner.logs.log import Floats

BATCH_ROWS = 4096
"""Samples become objects this many at a time, so that they never all exist at once."""


class AidSeries(NamedTuple):
    """All the samples of one aid."""

    kind: type[Aid]
    source: str
    """The topic, record or columns that they came from."""
    values: Floats
    """One row per sample, with the fields of `kind`."""
    arrival: Floats
    """Each sample's place among the fixes. From above 6 up to 7, it comes just before fix 7."""

    @property
    def name(self) -> str:
        return self.kind.__name__.lower()

    def samples(self) -> Iterator[Aid]:
        make: Any = partial(tuple.__new__, self.kind)
        for start in range(0, len(self.values), BATCH_ROWS):
            yield from map(make, self.values[start : start + BATCH_ROWS].tolist())


def series(kind: type[Aid], source: str, *columns: Any, arrival: Any = None) -> list[AidSeries]:
    """Make a series of the rows that hold a sample, or none if no row does.

    `columns` are the fields of `kind`, with `None` for one that the log lacks. With no `arrival`,
    each row belongs to the fix of the same number.
    """
    values = np.full((len(columns[0]), len(kind._fields)), np.nan)
    for at, column in enumerate(columns):
        if column is not None:
            values[:, at] = column
    needed = {Barometer: 1, Velocity: 2, Odometry: 2}[kind]
    held = np.isfinite(values[:, 1 : 1 + needed]).all(axis=1)
    if arrival is None:
        arrival = np.arange(len(values), dtype=float)
    return [AidSeries(kind, source, values[held], arrival[held])] if held.any() else []


def interleave(fixes: Sequence[Fix], aids: Sequence[AidSeries]) -> Iterator[Fix | Aid]:
    """Yield fixes and samples in order of arrival."""
    if not aids:
        return iter(fixes)
    arrivals = [*(aid.arrival for aid in aids), np.arange(len(fixes))]
    owners = np.repeat(np.arange(len(arrivals), dtype=np.uint8), [len(a) for a in arrivals])
    turns = owners[np.argsort(np.concatenate(arrivals), kind="stable")].tobytes()
    streams: list[Iterator[Fix | Aid]] = [*(aid.samples() for aid in aids), iter(fixes)]
    return (next(streams[turn]) for turn in turns)
