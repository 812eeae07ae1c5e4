"""Lays faults of known place and kind over a flight, simulated or real."""

from collections.abc import Callable, Sequence
from math import nan
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from steam_cleaner.core.fix import STATUS_NO_FIX, Fix
from steam_cleaner.core.geodesy import to_degrees, to_metres
from steam_cleaner.simulation import shapes
from steam_cleaner.simulation.shapes import Recording, Stretch
from steam_cleaner.simulation.signals import chance, log_uniform

_TRAINING_WEIGHTS: dict[Callable[[Stretch], None], float] = {
    shapes.spike: 2,
    shapes.scatter: 2,
    shapes.offset: 4,
    shapes.freeze: 2,
    shapes.torn: 2,
    shapes.dropout: 1.2,
    shapes.run_off: 2.5,
    shapes.altitude_spike: 0.6,
    shapes.altitude_offset: 1,
    shapes.lag: 0.4,
    shapes.lost_lock: 0.4,
    shapes.coasting: 0.7,
    shapes.composed: 4,
}
_UNSEEN = (shapes.orbit, shapes.sawtooth, shapes.coarse, shapes.skew, shapes.hopping)
_SHAPES = {shape.__name__: shape for shape in (*_TRAINING_WEIGHTS, *_UNSEEN)}

KINDS = tuple(shape.__name__ for shape in _TRAINING_WEIGHTS)
"""The kinds of fault that models are trained on."""
UNSEEN_KINDS = tuple(shape.__name__ for shape in _UNSEEN)
"""Kinds that are kept out of training."""

_MULTIPATH_WEIGHTS = {"spike": 6.0, "scatter": 1.5, "offset": 1.5, "composed": 1.0}
_STEADY_M = 0.03  # from a straight line, at each fix
_QUIET_S = (8.0, 20.0)
_QUIET_FIXES = 10


class Damaged(NamedTuple):
    fixes: list[Fix]
    kinds: list[str]
    """The fault on each fix, or an empty string."""


def add_faults(fixes: Sequence[Fix], rng: Generator, kinds: Sequence[str] | None = None) -> Damaged:
    """Add a fault every 8 to 20 s, taking `kinds`, by default `KINDS`, in shuffled turns."""
    recording, labels = _record(fixes), [""] * len(fixes)
    turns: list[str] = []
    start = _after(recording, 0, rng.uniform(*_QUIET_S) / 2, _QUIET_FIXES)
    while start < len(fixes):
        turns = turns or rng.permutation(kinds or KINDS).tolist()
        end = _damage(recording, labels, start, turns.pop(), rng)
        start = _after(recording, end - 1, rng.uniform(*_QUIET_S), _QUIET_FIXES)
    return _play(fixes, recording, labels)


def add_training_faults(fixes: Sequence[Fix], rng: Generator, scale: float = 1.0) -> Damaged:
    """Add faults with no regular timing: back to back, in storms, and from the first fixes on.

    `scale` shrinks the jumps, as for an RTK receiver.
    """
    recording, labels = _record(fixes), [""] * len(fixes)
    recording.scale = scale
    # On a steady line, a jump exactly along the track would otherwise always be a catching up.
    bends_m = np.abs(np.diff(recording.position, 2))
    recording.aligned_share = 0.5 if len(bends_m) and np.median(bends_m) < _STEADY_M else 0.05
    weights = np.array(list(_TRAINING_WEIGHTS.values()))
    if chance(rng, 0.5):  # a receiver tends to have its own few troubles
        weights *= rng.gamma(0.4, 1, len(weights)) + 1e-3
    typical_s = log_uniform(rng, 2, 8) if chance(rng, 0.08) else log_uniform(rng, 9, 25)
    if chance(rng, 0.1):  # multipath: reflections come and go all the time
        weights = np.array([_MULTIPATH_WEIGHTS.get(kind, 0.0) for kind in KINDS])
        typical_s, recording.usual_size_m = log_uniform(rng, 1.5, 8), log_uniform(rng, 5, 40)
    start = _after(recording, 0, typical_s * rng.random(), 1 if chance(rng, 0.15) else 8)
    while start < len(fixes):
        kind = str(rng.choice(KINDS, p=weights / weights.sum()))
        end = _damage(recording, labels, start, kind, rng)
        quiet_s = 0.0 if chance(rng, 0.05) else typical_s * rng.gamma(3, 1 / 3)
        start = _after(recording, end - 1, quiet_s, 1)
    return _play(fixes, recording, labels)


def split_rows(fixes: Sequence[Fix], rng: Generator) -> tuple[list[Fix], list[Fix]]:
    """Log some fixes twice, first with only one coordinate updated, as a polling logger does.

    Return the true fix for each row, and the rows. Stamps count rows, since such logs have none.
    """
    share, field = log_uniform(rng, 0.02, 0.3), str(rng.choice(["lat", "lon"]))
    period_s = (fixes[-1].time - fixes[0].time) / max(len(fixes) - 1, 1)
    true: list[Fix] = []
    rows: list[Fix] = []
    for fix in fixes:
        for torn in (True, False) if true and chance(rng, share) else (False,):
            stale = {field: getattr(true[-1], field)} if torn else {}
            true.append(fix._replace(time=round(len(true) * period_s, 6)))
            rows.append(true[-1]._replace(**stale))
    return true, rows


def _after(recording: Recording, row: int, seconds: float, least_rows: int) -> int:
    if row >= len(recording.time):
        return row
    return max(
        row + least_rows, int(np.searchsorted(recording.time, recording.time[row] + seconds))
    )


def _damage(recording: Recording, labels: list[str], start: int, kind: str, rng: Generator) -> int:
    stretch = Stretch(recording, start, rng)
    _SHAPES[kind](stretch)
    end: int = stretch.rows.stop
    labels[start:end] = [kind] * (end - start)
    return end


def _record(fixes: Sequence[Fix]) -> Recording:
    count = len(fixes)
    time, lat, lon, alt, eph = np.array([(*fix[:4], fix.eph) for fix in fixes]).reshape(-1, 5).T
    return Recording(
        np.maximum.accumulate(time),
        to_metres(lat, lon, lat[:1], lon[:1]),
        np.nan_to_num(alt),
        np.zeros(count, complex),
        np.zeros(count),
        eph.copy(),
        np.zeros(count, bool),
        lat_from=np.arange(count),
        lon_from=np.arange(count),
        alt_from=np.arange(count),
    )


def _play(fixes: Sequence[Fix], recording: Recording, labels: list[str]) -> Damaged:
    lat, lon, alt = np.array([(fix.lat, fix.lon, fix.alt) for fix in fixes]).reshape(-1, 3).T
    lat, lon = to_degrees(recording.error, lat, lon)
    lat, lon = np.clip(lat, -90, 90)[recording.lat_from], lon[recording.lon_from]
    alt = (alt + recording.altitude_error)[recording.alt_from]
    damaged = list(fixes)
    for row in (row for row, label in enumerate(labels) if label):
        fix, eph = fixes[row], float(recording.eph[row])
        if recording.no_fix[row]:
            damaged[row] = fix._replace(lat=nan, lon=nan, alt=nan, status=STATUS_NO_FIX)
            continue
        if eph > fix.eph:
            fix = fix._replace(eph=eph, epv=fix.epv * eph / fix.eph if fix.eph else nan)
        damaged[row] = fix._replace(lat=float(lat[row]), lon=float(lon[row]), alt=float(alt[row]))
    return Damaged(damaged, labels)
