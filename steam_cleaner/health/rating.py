"""The verdict on a log: good, degraded or bad, and the sentence that says why."""

from dataclasses import dataclass
from math import isfinite
from typing import Any, Literal

import numpy as np

from steam_cleaner.health import kinds, wording
from steam_cleaner.health.events import Event, find_events, start_of
from steam_cleaner.health.flight import Flight
from steam_cleaner.health.signs import signs_of

Grade = Literal["good", "degraded", "bad"]
GRADES: tuple[Grade, ...] = ("bad", "degraded", "good")

NOTABLE_SHARE, NOTABLE_TOTAL_S = 0.03, 5.0
"""Time without a trustworthy fix has a severity of 1 once it reaches both of these."""
BRIEF_SHARE, BRIEF_S = 0.1, 10.0
"""A receiver that has a position for less than both of these has hardly worked."""


@dataclass(frozen=True)
class Health:
    severity: float
    """Ranks logs. It is that of the worst event, or of all the trouble together."""
    why: str
    start_time: float
    """On the log's own clock."""
    duration_s: float
    first_fix_s: float | None
    untrusted_s: float
    counts: dict[str, int]
    """Of all fixes, and of those repaired, rejected, degraded and reanchored."""
    largest_repair_m: float
    largest_jump_m: float
    events: list[Event]
    worst: Event | None

    @property
    def grade(self) -> Grade:
        return _grade(self.severity)

    @property
    def rank(self) -> tuple[float, float]:
        """Sorts the worst first."""
        return -self.severity, -self.untrusted_s

    def to_json(self) -> dict[str, Any]:
        figures = ("duration_s", "first_fix_s", "untrusted_s", "largest_repair_m", "largest_jump_m")
        return {
            "health": self.grade,
            "why": self.why,
            "severity": _rounded(self.severity),
            "start_utc": _utc(self.start_time),
            **{name: _rounded(getattr(self, name)) for name in figures},
            **self.counts,
            "worst_event": self.worst and _event_json(self.worst),
            "events": list(map(_event_json, self.events)),
        }


def assess(flight: Flight) -> Health:
    timeline, start, events = flight.timeline, start_of(flight), find_events(flight)
    worst = max(events, key=lambda event: event.severity, default=None)
    placed = ~flight.lost
    return Health(
        *_verdict(flight, start, events, worst),
        start_time=_start_time(flight),
        duration_s=timeline.duration_s,
        first_fix_s=float(timeline.elapsed[placed.argmax()]) if placed.any() else None,
        untrusted_s=_covered_s(events),
        counts={
            "fixes": len(placed),
            "repaired": int(flight.repaired.sum()),
            "rejected": int(flight.rejected.sum()),
            "degraded": int(flight.degraded.sum()),
            "reanchored": int((flight.jump_m > 0).sum()),
        },
        largest_repair_m=float(np.fmax.reduce(flight.repair_m, initial=0)),
        largest_jump_m=float(np.fmax.reduce(flight.jump_m, initial=0)),
        events=events,
        worst=worst,
    )


def _grade(severity: float) -> Grade:
    return GRADES[(severity < kinds.BAD) + (severity < kinds.DEGRADED)]


def _verdict(
    flight: Flight, start: int, events: list[Event], worst: Event | None
) -> tuple[float, str]:
    timeline = flight.timeline
    whole_s, working_s = timeline.duration_s, float(timeline.held_s[~flight.lost].sum())
    by_event = worst.severity if worst else 0.0
    if flight.lost.all():
        return max(by_event, kinds.BAD), "The receiver never had a fix."
    if working_s < min(BRIEF_S, BRIEF_SHARE * whole_s):
        brief = f"{wording.seconds(working_s)} of {wording.seconds(whole_s)}"
        return max(by_event, kinds.BAD), f"The receiver had a fix for only {brief}."
    if worst is None:
        unaided = " in the positions alone, where a smooth drift cannot show" * (not flight.aids)
        return 0.0, f"No trouble was found{unaided}."

    judged_s = whole_s - float(timeline.elapsed[start])
    under_way_s = _covered_s([event for event in events if not event.parked])
    together = min(under_way_s / judged_s / NOTABLE_SHARE, under_way_s / NOTABLE_TOTAL_S)
    severity = max(by_event, together)
    if severity < kinds.DEGRADED:
        return (
            severity,
            f"Only minor trouble was found, in {wording.count_of(len(events), 'event')}.",
        )
    if together > 2 * by_event or _grade(by_event) != _grade(severity):
        return severity, (
            f"There was no trustworthy fix for {_covered_s(events) / judged_s:.0%} of the time, "
            f"in {wording.count_of(len(events), 'event')}."
        )
    return severity, wording.happened(worst, signs_of(worst, flight))


def _covered_s(events: list[Event]) -> float:
    """The time that lies in at least one event."""
    covered_s, reached_s = 0.0, 0.0
    for event in events:
        covered_s += max(event.end_s - max(event.start_s, reached_s), 0)
        reached_s = max(reached_s, event.end_s)
    return covered_s


def _start_time(flight: Flight) -> float:
    """A receiver may not know the date until it has a fix, so count back from its first."""
    row = int((~flight.lost).argmax())
    return float(flight.timeline.clock[row] - flight.timeline.elapsed[row])


def _event_json(event: Event) -> dict[str, Any]:
    return {
        "kind": event.kind.name,
        "utc": _utc(event.time),
        **{
            name: _rounded(getattr(event, name))
            for name in ("time", "start_s", "duration_s", "size_m", "severity")
        },
        "lat": _rounded(event.lat, 7),
        "lon": _rounded(event.lon, 7),
    }


def _rounded(value: float | None, digits: int = 3) -> float | None:
    return round(value, digits) if value is not None and isfinite(value) else None


def _utc(time_s: float) -> str | None:
    date = wording.date_of(time_s)
    return date.isoformat(timespec="milliseconds") if date else None
