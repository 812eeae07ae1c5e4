"""A trial is a stream of fixes beside its truth. Every method is put through the same ones.

Positions are in metres, in two complex columns: east + 1j*north, and altitude. NaN is no position.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from steam_cleaner.core.fix import Fix
from steam_cleaner.core.geodesy import Frame
from steam_cleaner.core.intake.validity import HIGHEST_ALTITUDE_M
from steam_cleaner.evaluation.columns import Columns, Mask, latest
from steam_cleaner.simulation.aids import Heard, add_run_offs, share_faults
from steam_cleaner.simulation.faults import KINDS, UNSEEN_KINDS, Damaged, add_faults
from steam_cleaner.simulation.signals import Plane, Real

Group = Literal["trained", "unseen", "run_offs", "dragged", "clean", "recorded"]
"""Faults of the kinds that models train on; faults of other kinds; large run-offs, with the
velocity sound or dragged along; none; or the log's own."""

HORIZONTAL, VERTICAL = 0, 1
DRAGGED_SHARE = 0.7
"""Of a run-off, that a receiver's velocity follows when it goes wrong too."""
FAULTS: dict[Group, Sequence[str]] = {"trained": KINDS, "unseen": UNSEEN_KINDS}


class Trial(NamedTuple):
    group: Group
    fixes: Sequence[Fix]
    kinds: NDArray[np.str_]
    """The fault on each fix, or an empty string."""
    frame: Frame
    raw: Plane
    truth: Plane
    heard: Heard = ()
    """The aids' samples, if it has any."""


class Output(NamedTuple):
    """What a method made of a trial."""

    position: Plane
    """What a consumer holds after each fix. A rejected fix leaves it with the one before."""
    changed: Mask
    sigma_m: Real
    """The stated uncertainty of each horizontal repair. NaN where there is none."""


Batch = list[Trial]
"""Trials of one stretch of flight, which share their stamps."""


def damaged_trials(
    sound: Sequence[Fix], rng: Generator, runs: int, groups: Sequence[Group] = tuple(FAULTS)
) -> Batch:
    """Return the sound stretch as it is, and `runs` times with each group of faults."""
    frame = Frame(sound[0].lat, sound[0].lon)
    truth = positions(Columns.of(sound), frame)
    batch = [Trial("clean", sound, np.full(len(sound), ""), frame, truth, truth)]
    for group in list(groups) * runs:
        damaged = add_faults(sound, rng, FAULTS[group])
        raw = positions(Columns.of(damaged.fixes), frame)
        batch.append(Trial(group, damaged.fixes, np.array(damaged.kinds), frame, raw, truth))
    return batch


def aided_trials(sound: Sequence[Fix], heard: Heard, rng: Generator) -> Batch:
    """Return the sound stretch with its aids: as it is, with trained faults, and with run-offs."""
    clean = damaged_trials(sound, rng, 0)[0]._replace(heard=heard)
    run_offs = add_run_offs(sound, rng)
    groups: dict[Group, tuple[Damaged, float]] = {
        "trained": (add_faults(sound, rng), 0.0),
        "run_offs": (run_offs, 0.0),
        "dragged": (run_offs, DRAGGED_SHARE),
    }
    return [clean] + [
        clean._replace(
            group=group,
            fixes=damaged.fixes,
            kinds=np.array(damaged.kinds),
            raw=positions(Columns.of(damaged.fixes), clean.frame),
            heard=share_faults(heard, sound, damaged, rng, share),
        )
        for group, (damaged, share) in groups.items()
    ]


def recorded_trial(fixes: Sequence[Fix], true: Columns) -> Trial:
    """Pair fixes with the reference that was recorded beside them."""
    middle = np.flatnonzero(true.valid)[true.valid.sum() // 2]
    frame = Frame(true.lat[middle], true.lon[middle])
    raw, truth = positions(Columns.of(fixes), frame), positions(true, frame)
    above_m = (raw - truth)[:, VERTICAL].real
    if np.isfinite(above_m).any():  # the two may be on different datums
        truth[:, VERTICAL] += np.nanmedian(above_m)
    return Trial("recorded", fixes, np.full(len(fixes), ""), frame, raw, truth)


def positions(columns: Columns, frame: Frame) -> Plane:
    valid = columns.valid
    table = np.full((len(valid), 2), np.nan, complex)
    lat, lon = columns.lat[valid].tolist(), columns.lon[valid].tolist()
    table[valid, HORIZONTAL] = list(map(frame.project, lat, lon))
    has_altitude = valid & (np.abs(columns.alt) < HIGHEST_ALTITUDE_M)
    table[has_altitude, VERTICAL] = columns.alt[has_altitude]
    return table


def held(position: Plane) -> Plane:
    """Fill each gap along the first axis with the last position, or at the start with the first."""
    present = np.isfinite(position)
    rows = np.maximum(latest(present), present.argmax(axis=0))
    return np.nan_to_num(np.take_along_axis(position, rows, axis=0))
