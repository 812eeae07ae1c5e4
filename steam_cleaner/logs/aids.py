"""Holds a log's aid samples as columns, and deals them out among its fixes."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from steam_cleaner.core.aids.samples import Aid, Barometer, Velocity
from steam_cleaner.core.fix import STATUS_NO_FIX, Fix
from steam_cleaner.logs.columns import objects, stated
from steam_cleaner.logs.log import Floats, Log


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
        return map(make, objects(self.values))


def series(kind: type[Aid], source: str, *columns: Any, arrival: Any = None) -> list[AidSeries]:
    """Make a series of the rows that hold a sample, or none if no row does.

    `columns` are the fields of `kind`, with `None` for one that the log lacks. With no `arrival`,
    each row belongs to the fix of the same number.
    """
    values = np.full((len(columns[0]), len(kind._fields)), np.nan)
    for at, column in enumerate(columns):
        if column is not None:
            values[:, at] = column
    held = np.isfinite(values[:, 1 : 2 if kind is Barometer else 3]).all(axis=1)
    if arrival is None:
        arrival = np.arange(len(values), dtype=float)
    return [AidSeries(kind, source, values[held], arrival[held])] if held.any() else []


def velocity_of(
    log: Log, source: str, east: Floats, north: Floats, down: Any = None, accuracy: Any = None
) -> list[AidSeries]:
    """The velocity that comes with each valid fix.

    A column of zeros is a receiver that does not measure it, and not a vehicle that is still.
    """
    time, status = [fix.time for fix in log.fixes], np.array([fix.status for fix in log.fixes])
    east = np.where(status != STATUS_NO_FIX, east, np.nan)
    if not (np.hypot(east, north) > 0).any():
        return []
    up = -down if down is not None and (np.abs(down) > 0).any() else None
    return series(Velocity, source, time, east, north, up, stated(np.array(accuracy, float)))


def east_and_north(speed: Floats, course_deg: Floats) -> tuple[Floats, Floats]:
    """A receiver that stands still may give no course."""
    course = np.radians(np.where(speed == 0, 0, course_deg))
    return speed * np.sin(course), speed * np.cos(course)


def barometer_of(source: str, time: Floats, pascals: Floats, arrival: Floats) -> list[AidSeries]:
    samples = map(Barometer.from_pressure, time.tolist(), pascals.tolist())
    return series(Barometer, source, time, [item.altitude for item in samples], arrival=arrival)


def arrival_among(places: Any, fix_places: Any) -> Floats:
    """Each sample's `arrival`, from places that rise through the log, such as byte offsets."""
    beyond = places - np.clip(places, fix_places[0], fix_places[-1])
    return np.asarray(np.interp(places, fix_places, np.arange(len(fix_places))) + beyond)


def on_fix_clock(clock: Floats, arrival: Floats, fix_clock: Floats, fix_time: Floats) -> Floats:
    """Restamp samples, given the readings of their clock at each fix."""
    return np.asarray(clock + np.interp(arrival, np.arange(len(fix_time)), fix_time - fix_clock))


def interleave(fixes: Sequence[Fix], aids: Sequence[AidSeries]) -> Iterator[Fix | Aid]:
    """Yield fixes and samples in order of arrival."""
    if not aids:
        return iter(fixes)
    arrivals = [*(aid.arrival for aid in aids), np.arange(len(fixes))]
    owners = np.repeat(np.arange(len(arrivals), dtype=np.uint8), [len(a) for a in arrivals])
    turns = owners[np.argsort(np.concatenate(arrivals), kind="stable")].tobytes()
    streams: list[Iterator[Fix | Aid]] = [*(aid.samples() for aid in aids), iter(fixes)]
    return (next(streams[turn]) for turn in turns)
