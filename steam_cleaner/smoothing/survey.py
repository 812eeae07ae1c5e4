"""Runs the live cleaner over a log, and keeps what its stages made of each fix."""

from array import array
from collections.abc import Iterable, Iterator
from math import inf
from typing import NamedTuple

import numpy as np

from steam_cleaner.core.aids.feeds import STALE_S
from steam_cleaner.core.aids.kinds import Kind
from steam_cleaner.core.aids.samples import Aid
from steam_cleaner.core.aids.witness import Witness
from steam_cleaner.core.cleaner import Cleaner
from steam_cleaner.core.fix import Fix, Result
from steam_cleaner.core.intake.measurement import Measurement
from steam_cleaner.core.receiver import Receiver
from steam_cleaner.smoothing.arrays import Flags, Floats, Rows, steps_of
from steam_cleaner.smoothing.reckoning import Travel

LONGEST_SILENCE_S = 60.0
"""After this long with no valid fix, the track before says nothing of the track after."""

_UNHEARD = (0.0, 0.0, 0.0, 0.0, inf, 0.0, 0.0)
_LATE_S = 0.3
_FAULTY_SHARE = 0.5  # an aid that was distrusted for less of the time was more likely wronged
_HABIT = 0.2  # of the measurements
_EVEN = 0.005  # of an interval
_LEAP = 3.0  # a stamp that is wrong by this factor has leapt
_SHORTEST_TICK_S = 0.015  # stamps that are closer came out of a buffer, however even they are


class Leg(NamedTuple):
    """One receiver's measurements on one timeline, with no long silence among them."""

    fixes: list[Fix]
    rows: Rows
    """The place of each measurement's result."""
    repeated: dict[int, list[tuple[int, Fix]]]
    """By that place, the places and the fixes at which the measurement was sent again."""
    time_s: Floats
    altitude: Floats
    repeats: Flags
    valid: Flags
    aids: list[Travel]

    @property
    def resent(self) -> bool:
        """Whether the driver makes a habit of sending fixes again."""
        return len(self.repeated) > _HABIT * len(self.rows)


class _Notes:
    """A leg as it is being recorded. The numbers are packed, since there may be millions."""

    def __init__(self) -> None:
        self.latest: Measurement | None = None
        self.row = -1
        self.fixes: list[Fix] = []
        self.numbers = array("d")
        self.repeated: dict[int, list[tuple[int, Fix]]] = {}
        self._heard: dict[Kind, array[float]] = {}

    def listen(self, witnesses: Iterable[Witness]) -> None:
        """Note what each aid says of the step to the latest fix."""
        for witness in witnesses:
            feed = witness.feed
            if feed.heard:
                travel, rate = feed.travel, feed.rate
                silent_s = inf if witness.stuck else feed.silent_s
                if (numbers := self._heard.get(witness.kind)) is None:
                    numbers = self._heard[witness.kind] = array(
                        "d", _UNHEARD * (len(self.fixes) - 1)
                    )
                numbers.extend(
                    (
                        travel.real,
                        travel.imag,
                        rate.real,
                        rate.imag,
                        silent_s,
                        feed.slack_m,
                        bool(witness.trust.fault),
                    )
                )

    def legs(self) -> Iterator[Leg]:
        rows, live_s, altitude, repeats, valid = np.array(self.numbers).reshape(-1, 5).T
        time_s = _timeline(live_s, np.array([fix.time for fix in self.fixes], float))
        aids = [_travel(*heard, steps_of(time_s - live_s)) for heard in self._heard.items()]
        seen = np.flatnonzero(valid)
        cuts = seen[1:][np.diff(time_s[seen]) > LONGEST_SILENCE_S].tolist()
        for part in map(slice, [0, *cuts], [*cuts, len(rows)]):
            if valid[part].any():
                yield Leg(
                    *(self.fixes[part], rows[part].astype(np.intp), self.repeated),
                    *(time_s[part], altitude[part], repeats[part] > 0, valid[part] > 0),
                    [Travel(kind, a[part], b[part], c[part]) for kind, a, b, c in aids],
                )


def _travel(kind: Kind, numbers: "array[float]", longer_s: Floats) -> Travel:
    """`longer_s` is by how much each step took longer than the feed was told."""
    x, y, x_mps, y_mps, silent_s, slack_m, faulty = np.array(numbers).reshape(-1, len(_UNHEARD)).T
    steps = x + x_mps * longer_s
    if not kind.is_vertical:
        steps = steps + 1j * (y + y_mps * longer_s)
    stale = silent_s > STALE_S
    blind = stale | np.append(True, stale[:-1]) | (slack_m > kind.stray_m)
    blind |= faulty[~stale].sum() > _FAULTY_SHARE * (~stale).sum()
    return Travel(kind, steps, blind, silent_s > _LATE_S)


def _timeline(time_s: Floats, stamps: Floats) -> Floats:
    """Take back the intake's corrections to stamps that hindsight finds no reason to doubt.

    Those are stamps that go on evenly, and lone ones: a jump along the track looks like a wrong
    stamp at the time, and only what follows can tell the two apart.
    """
    elapsed_s, stamped_s = np.diff(time_s), np.diff(stamps)
    like = np.pad(np.abs(np.diff(stamped_s)) < _EVEN * stamped_s[1:], 1, constant_values=True)
    even = like[:-1] & like[1:] & (elapsed_s > 0) & (stamped_s > _SHORTEST_TICK_S)
    agreed = np.pad(np.abs(elapsed_s - stamped_s) < _EVEN * stamped_s, 1)
    near = (stamped_s > elapsed_s / _LEAP) & (stamped_s < elapsed_s * _LEAP)
    even |= agreed[:-2] & agreed[2:] & near
    return np.cumsum(np.append(0.0, np.where(even, stamped_s, elapsed_s)))


def survey(
    cleaner: Cleaner, inputs: Iterable[Fix | Aid]
) -> tuple[list[Fix], list[Result], list[Leg]]:
    """Return the fixes, their live results, and the legs. A late fix belongs to no leg."""
    fixes: list[Fix] = []
    results: list[Result] = []
    current: dict[Receiver, _Notes] = {}
    finished: list[_Notes] = []
    aided = False
    for item in inputs:
        if not isinstance(item, Fix):
            cleaner.aid(item)
            aided = True
            continue
        row = len(results)
        fixes.append(item)
        results.append(cleaner.update(item))
        receiver = cleaner.receiver
        notes, seen = current.get(receiver), receiver.measurement
        if notes and seen is notes.latest:
            notes.repeated.setdefault(notes.row, []).append((row, item))
        elif seen:
            if notes is None or seen.afresh:
                finished.append(notes := _Notes())
                current[receiver] = notes
            notes.latest, notes.row = seen, row
            if not seen.late:
                notes.fixes.append(item)
                notes.numbers.extend(
                    (row, seen.time_s, seen.altitude, seen.repeats, not seen.defect)
                )
                if aided:
                    notes.listen(receiver.aids.witnesses)
    return fixes, results, [leg for notes in finished for leg in notes.legs()]
