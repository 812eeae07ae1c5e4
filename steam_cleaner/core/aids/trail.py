"""The recent past of the position and one aid, which is consulted when they disagree."""

from collections import deque
from itertools import pairwise
from math import inf
from typing import NamedTuple

RECORD_S = 0.15
"""Faster fixes are thinned to this."""
LOOK_BACK_S = 10.0
"""The furthest back that the onset of a fault is sought."""

_SPAN_S = 0.75  # velocities are taken over this long, so that a manoeuvre stands out from noise
_RECORDS = 100


class Record(NamedTuple):
    """The state at one fix. The receiver's position is `reckoned + offset`."""

    time_s: float
    reckoned: complex
    offset: complex
    velocity: complex
    """The aid's."""


class Motion(NamedTuple):
    """The velocities or the accelerations up to some time. The receiver's is the sum of the two."""

    time_s: float
    of_aid: complex
    of_gap: complex


class Trail:
    def __init__(self) -> None:
        self.records: deque[Record] = deque(maxlen=_RECORDS)
        self.last_s = -inf
        """The time of the newest record."""
        self.sound_from_s = -inf
        """No fault that is still going on began before this."""

    def add(self, record: Record) -> None:
        if record.time_s <= self.last_s:
            self.records.pop()
        self.records.append(record)
        self.last_s = record.time_s

    def clear(self) -> None:
        self.records.clear()
        self.last_s = -inf

    def mend(self, since_s: float, offset: complex) -> None:
        """Take a fault of the position out of the records, and keep the aid's motion."""
        faulty = []
        while self.records and self.records[-1].time_s > since_s:
            faulty.append(self.records.pop()._replace(offset=offset))
        self.records.extend(reversed(faulty))

    def rebase(self, shift: complex, turn: complex) -> None:
        moved = [
            Record(time_s, (reckoned - shift) * turn, offset * turn, velocity * turn)
            for time_s, reckoned, offset, velocity in self.records
        ]
        self.records = deque(moved, _RECORDS)

    def onset(self, drift: complex, allowed_mps: float, before_s: float) -> Record:
        """Return where a drift began, by Page's cumulative sum along its direction."""
        way = (drift / abs(drift)).conjugate() if drift else 0.0
        since_s = max(self.sound_from_s, before_s - LOOK_BACK_S)
        return min(
            (record for record in self.records if since_s <= record.time_s <= before_s),
            key=lambda record: (record.offset * way).real - allowed_mps * record.time_s,
            default=self.records[-1],
        )

    def last_near(self, offset: complex, near_m: float, before_s: float) -> Record | None:
        """Return the newest record in the look back from `before_s` with an offset near this."""
        recent = (r for r in reversed(self.records) if 0 <= before_s - r.time_s < LOOK_BACK_S)
        return next((record for record in recent if abs(offset - record.offset) < near_m), None)

    def velocities(self) -> list[Motion]:
        """Return the velocities over successive spans, of which the last ends now."""
        ends = [self.records[-1]]
        for record in reversed(self.records):
            if ends[-1].time_s - record.time_s >= _SPAN_S:
                ends.append(record)
        return slopes([Motion(*record[:3]) for record in reversed(ends)])


def slopes(series: list[Motion]) -> list[Motion]:
    """Differentiate a series with respect to time."""
    return [
        Motion(now_s, (aid - last_aid) / (now_s - last_s), (gap - last_gap) / (now_s - last_s))
        for (last_s, last_aid, last_gap), (now_s, aid, gap) in pairwise(series)
    ]
