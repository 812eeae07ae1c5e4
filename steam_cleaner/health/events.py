"""Finds a flight's events: the stretches that a person would call one piece of trouble."""

from math import nan
from typing import NamedTuple

import numpy as np

from steam_cleaner.core.aids.samples import Barometer
from steam_cleaner.core.geodesy import to_metres
from steam_cleaner.evaluation.columns import Mask, Rows, latest
from steam_cleaner.health import kinds
from steam_cleaner.health.flight import Flight
from steam_cleaner.health.kinds import Kind
from steam_cleaner.simulation.signals import Real

LONGEST_PAUSE_S = 1.0
"""Trouble of one kind that comes back within this is the same event."""

_AIRBORNE_M = 20.0  # more than a barometer drifts as it warms up
_PARKED_M = 15.0  # a receiver that stands still wanders less
_PARKED_SEVERITY = 2.0  # worth a look, since the vehicle may have been hovering


class Event(NamedTuple):
    kind: Kind
    first: int
    last: int
    """The rows of its first and last fix. For a gap, those on either side."""
    start_s: float
    duration_s: float
    size_m: float
    """As its kind defines it, or NaN."""
    severity: float
    time: float
    """Its start on the log's own clock."""
    lat: float
    lon: float
    """Where the vehicle was at its start, as far as is known."""
    parked: bool = False
    """Whether it is a gap that ends where it began, as when a log pauses between sorties."""

    @property
    def end_s(self) -> float:
        return self.start_s + self.duration_s


def start_of(flight: Flight) -> int:
    """The row from which the receiver is judged: that of its first usable fix.

    It is 0 if there is none, or if the barometer shows that the vehicle flew without one.
    """
    usable = ~(flight.lost | flight.too_poor | (flight.stated_m > kinds.POOR_ACCURACY_M))
    first = int((usable if usable.any() else ~flight.lost).argmax())
    for aid in flight.log.aids:
        if aid.kind is Barometer and len(heights_m := aid.values[aid.arrival < first, 1]):
            low_m, high_m = np.percentile(heights_m, [5, 95])
            if high_m - low_m > _AIRBORNE_M:
                return 0
    return first


def _troubles(flight: Flight, start: int) -> dict[Kind, tuple[Mask, Real]]:
    """Which fixes show each kind of trouble, and how large it is at each."""
    judged, unsized = np.arange(len(flight.lost)) >= start, np.full(len(flight.lost), nan)
    disputed = (flight.repaired | flight.rejected) & ~flight.lost & ~flight.too_poor
    poor = flight.too_poor | (flight.stated_m > kinds.POOR_ACCURACY_M)
    out_m = np.where(disputed & flight.rejected, _steps_m(flight), flight.repair_m)
    return {
        kinds.GLITCH: (disputed & ~flight.run_off, out_m),
        kinds.RUN_OFF: (disputed & flight.run_off, out_m),
        kinds.BELIEVED_JUMP: (flight.jump_m > 0, flight.jump_m),
        kinds.DOUBT: (flight.degraded & ~flight.jammed & ~flight.spoofed, flight.published_m),
        kinds.OUTAGE: (flight.lost & judged, unsized),
        kinds.POOR_ACCURACY: (poor & judged, flight.stated_m),
        kinds.JAMMING: (flight.jammed, unsized),
        kinds.SPOOFING: (flight.spoofed, unsized),
    }


def find_events(flight: Flight) -> list[Event]:
    """Return the events in order of their start. Those of different kinds may overlap."""
    timeline, start, lost = flight.timeline, start_of(flight), flight.lost
    own = _Spans(timeline.elapsed, timeline.elapsed + timeline.held_s)
    # A gap beside a lost fix is part of its outage.
    with_gaps = _Spans(
        np.where(np.append(True, lost[:-1]), own.starts_s, np.roll(own.ends_s, 1)),
        np.append(own.starts_s[1:], own.ends_s[-1]),
    )
    placed = ~(lost | flight.rejected)
    place_rows = np.maximum(latest(placed), placed.argmax())

    def event(kind: Kind, first: int, last: int, *figures: float) -> Event:
        start_s, duration_s, size_m = map(float, figures)
        fix = flight.results[place_rows[first]].fix
        lat, lon = (fix.lat, fix.lon) if placed[place_rows[first]] else (nan, nan)
        time = float(timeline.clock[first] - timeline.elapsed[first]) + start_s
        severity = kind.severity(size_m, duration_s)
        return Event(kind, first, last, start_s, duration_s, size_m, severity, time, lat, lon)

    events = []
    for kind, (mask, sizes_m) in _troubles(flight, start).items():
        spans = with_gaps if kind == kinds.OUTAGE else own
        for rows in _grouped(np.flatnonzero(mask), spans):
            first, last = int(rows[0]), int(rows[-1])
            figures = spans.starts_s[first], spans.ends_s[last] - spans.starts_s[first]
            events.append(event(kind, first, last, *figures, np.fmax.reduce(sizes_m[rows])))
    steps_m, gaps = _steps_m(flight), timeline.before_gap & ~lost & ~np.roll(lost, -1)
    for row in (start + np.flatnonzero(gaps[start:])).tolist():
        silent_s = own.starts_s[row + 1] - own.ends_s[row]
        gap = event(kinds.GAP, row, row + 1, own.ends_s[row], silent_s, nan)
        if steps_m[row + 1] < _PARKED_M:
            gap = gap._replace(severity=min(gap.severity, _PARKED_SEVERITY), parked=True)
        events.append(gap)
    return sorted(events, key=lambda event: event.start_s)


class _Spans(NamedTuple):
    """The time that each fix stands for."""

    starts_s: Real
    ends_s: Real


def _grouped(rows: Rows, spans: _Spans) -> list[Rows]:
    pauses = spans.starts_s[rows[1:]] - spans.ends_s[rows[:-1]] >= LONGEST_PAUSE_S
    return np.split(rows, np.flatnonzero(pauses) + 1) if len(rows) else []


def _steps_m(flight: Flight) -> Real:
    """How far each position is from the one before. For a rejected fix, that is all we know."""
    raw, steps_m = flight.raw, np.full(len(flight.lost), nan)
    rows = np.flatnonzero(raw.valid)
    lat, lon = raw.lat[rows], raw.lon[rows]
    steps_m[rows[1:]] = np.abs(to_metres(lat[1:], lon[1:], lat[:-1], lon[:-1]))
    return steps_m
