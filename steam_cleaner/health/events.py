"""Finds a flight's events: the stretches that a person would call one piece of trouble."""

from collections.abc import Iterator
from math import nan
from typing import NamedTuple

import numpy as np

from steam_cleaner.core.aids.samples import Barometer
from steam_cleaner.core.geodesy import to_metres
from steam_cleaner.core.intake.validity import HIGHEST_ALTITUDE_M
from steam_cleaner.evaluation.columns import Mask, Rows, latest
from steam_cleaner.health import kinds
from steam_cleaner.health.flight import Flight
from steam_cleaner.health.kinds import Kind
from steam_cleaner.simulation.signals import Real

LONGEST_PAUSE_S = 1.0
"""Trouble of one kind that comes back within this is the same event."""

_DOUBT_OVER_REPAIR = 2.0  # past this, the doubt says more of an event than its repairs do
_RUN_OFF_SHARE = 1 / 3  # of its repairs: a run-off often starts and ends with jumps
_FULL_DOUBT_S = 5.0  # doubt is a fear and not a measurement, so a briefer one counts for less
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


def find_events(flight: Flight) -> list[Event]:
    """Return the events in order of their start. Those of different kinds may overlap."""
    finder, start = _Finder(flight), start_of(flight)
    judged = np.arange(len(flight.lost)) >= start
    poor = flight.too_poor | (flight.stated_m > kinds.POOR_ACCURACY_M)
    events = [
        *finder.disputes(),
        *finder.runs(kinds.BELIEVED_JUMP, flight.jump_m > 0, flight.jump_m),
        *finder.outages(flight.lost & judged),
        *finder.gaps(judged),
        *finder.runs(kinds.POOR_ACCURACY, poor & judged, flight.stated_m),
        *finder.runs(kinds.JAMMING, flight.jammed),
        *finder.runs(kinds.SPOOFING, flight.spoofed),
    ]
    return sorted(events, key=lambda event: event.start_s)


class _Spans(NamedTuple):
    """The time that each fix stands for."""

    starts_s: Real
    ends_s: Real

    def grouped(self, mask: Mask) -> list[Rows]:
        rows = np.flatnonzero(mask)
        pauses = self.starts_s[rows[1:]] - self.ends_s[rows[:-1]] >= LONGEST_PAUSE_S
        return np.split(rows, np.flatnonzero(pauses) + 1) if len(rows) else []

    def of(self, rows: Rows) -> tuple[float, float]:
        return float(self.starts_s[rows[0]]), float(self.ends_s[rows[-1]])


class _Finder:
    def __init__(self, flight: Flight) -> None:
        self._flight, timeline = flight, flight.timeline
        self._spans = _Spans(timeline.elapsed, timeline.elapsed + timeline.held_s)
        self._placed = ~(flight.lost | flight.rejected)
        self._place_rows = np.maximum(latest(self._placed), self._placed.argmax())
        raw = flight.raw
        lat, lon, alt = (np.where(raw.valid, column, nan) for column in raw[1:4])
        self._steps = np.append(nan, to_metres(lat[1:], lon[1:], lat[:-1], lon[:-1]))
        self._climbs = np.diff(np.where(np.abs(alt) < HIGHEST_ALTITUDE_M, alt, nan), prepend=nan)

    def runs(self, kind: Kind, mask: Mask, sizes_m: Real | None = None) -> Iterator[Event]:
        for rows in self._spans.grouped(mask):
            size_m = nan if sizes_m is None else np.fmax.reduce(sizes_m[rows])
            yield self._event(kind, rows, self._spans.of(rows), size_m)

    def disputes(self) -> Iterator[Event]:
        """A long fault is repaired for a while and then only doubted, but it is one event."""
        flight = self._flight
        disputed = (flight.repaired | flight.rejected) & ~flight.lost & ~flight.too_poor
        doubted = flight.degraded & ~flight.jammed & ~flight.spoofed
        out_m = np.where(disputed & flight.rejected, self._kinks_m(), flight.repair_m)
        for rows in self._spans.grouped(disputed | doubted):
            wrong, unsure = rows[disputed[rows]], rows[doubted[rows]]
            wrong_m, unsure_m = (
                np.fmax.reduce(sizes_m, initial=0) or nan
                for sizes_m in (out_m[wrong], flight.doubt_m[unsure])
            )
            slid = flight.run_off[wrong].sum() >= _RUN_OFF_SHARE * len(wrong)
            kind, size_m = kinds.RUN_OFF if slid else kinds.GLITCH, wrong_m
            if not len(wrong) or unsure_m > _DOUBT_OVER_REPAIR * np.nan_to_num(wrong_m):
                kind, size_m = kinds.DOUBT, unsure_m
            held_s = flight.timeline.held_s
            by_time = kinds.GLITCH.severity(nan, float(held_s[wrong].sum()))
            by_time += kinds.DOUBT.severity(nan, float(held_s[unsure].sum()))
            event = self._event(kind, rows, self._spans.of(rows), size_m)
            weight = min(event.duration_s / _FULL_DOUBT_S, 1) if kind == kinds.DOUBT else 1
            yield event._replace(severity=max(by_time, weight * kind.severity(event.size_m, 0)))

    def outages(self, lost: Mask) -> Iterator[Event]:
        """A gap beside a lost fix is part of its outage."""
        starts_s, ends_s = self._spans
        spans = _Spans(
            np.where(np.append(True, self._flight.lost[:-1]), starts_s, np.roll(ends_s, 1)),
            np.append(starts_s[1:], ends_s[-1]),
        )
        return (self._event(kinds.OUTAGE, rows, spans.of(rows)) for rows in spans.grouped(lost))

    def gaps(self, judged: Mask) -> Iterator[Event]:
        flight, (starts_s, ends_s) = self._flight, self._spans
        between_fixes = ~flight.lost & ~np.roll(flight.lost, -1)
        for row in np.flatnonzero(flight.timeline.before_gap & between_fixes & judged):
            span_s = float(ends_s[row]), float(starts_s[row + 1])
            gap = self._event(kinds.GAP, np.array([row, row + 1]), span_s)
            if abs(self._steps[row + 1]) < _PARKED_M:
                gap = gap._replace(severity=min(gap.severity, _PARKED_SEVERITY), parked=True)
            yield gap

    def _kinks_m(self) -> Real:
        """How each step differs from the one before, which is all we know of a rejected fix."""
        joined = ~np.roll(self._flight.timeline.before_gap, 1)
        level, height = (
            np.abs(np.diff(np.where(joined, steps, nan), prepend=nan))
            for steps in (self._steps, self._climbs)
        )
        return np.asarray(np.hypot(level, np.nan_to_num(height)))

    def _event(
        self, kind: Kind, rows: Rows, span_s: tuple[float, float], size_m: float = nan
    ) -> Event:
        first, last, timeline = int(rows[0]), int(rows[-1]), self._flight.timeline
        start_s, duration_s, size_m = span_s[0], span_s[1] - span_s[0], float(size_m)
        place_row = int(self._place_rows[first])
        fix = self._flight.results[place_row].fix
        lat, lon = (fix.lat, fix.lon) if self._placed[place_row] else (nan, nan)
        time = float(timeline.clock[first] - timeline.elapsed[first]) + start_s
        severity = kind.severity(size_m, duration_s)
        return Event(kind, first, last, start_s, duration_s, size_m, severity, time, lat, lon)
