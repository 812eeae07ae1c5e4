"""Cuts a log down to the stretches that are sound enough to serve as truth."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from steam_cleaner.core.cleaner import Cleaner
from steam_cleaner.core.fix import Fix
from steam_cleaner.core.intake.validity import HIGHEST_ALTITUDE_M
from steam_cleaner.core.model import Model
from steam_cleaner.evaluation.columns import Columns, Mask, runs
from steam_cleaner.evaluation.glitches import glitch_scores
from steam_cleaner.simulation.signals import Real

SHORTEST_STRETCH_S = 15.0
"""Longer than most faults, so that the fixes between a fault's two jumps are not kept."""
SHORTEST_STRETCH_FIXES = 15
MARGIN_S = 1.0
"""Fixes this near a glitch are set aside with it."""

_GAP_S, _GAP_PERIODS = 3.0, 5.0  # a gap is longer than both
_SAME_EPOCH = 0.1  # of a period
_DOUBTFUL_SCORE = 0.5


class Screened(NamedTuple):
    stretches: list[list[Fix]]
    """Runs of valid fixes with rising stamps, and with no gap or glitch."""
    set_aside: dict[str, int]
    """How many fixes were left out, by reason."""


def sound_stretches(
    fixes: Sequence[Fix],
    model: Model | None = None,
    min_speed: float = 0.0,
    disputed: Mask | None = None,
) -> Screened:
    """Split a log at its gaps and glitches, and leave out what is slower than `min_speed` m/s.

    Glitches are found by geometry alone. Given a `model`, a kink of half the size also counts if
    that model flags it. This suits training, but would flatter the model's false alarms.
    `disputed` marks the fixes that the log's aids disagree with.
    """
    set_aside: Counter[str] = Counter()
    stretches = []
    for run in _unbroken_runs(_usable(fixes, disputed, set_aside)):
        for part in _sound_parts(run, model, min_speed, set_aside) if _long(run) else [run]:
            if _long(part):
                stretches.append(part)
            else:
                set_aside["in too short a stretch"] += len(part)
    return Screened(stretches, dict(+set_aside))


def _long(fixes: Sequence[Fix]) -> bool:
    return (
        len(fixes) >= SHORTEST_STRETCH_FIXES
        and fixes[-1].time - fixes[0].time >= SHORTEST_STRETCH_S
    )


def _usable(fixes: Sequence[Fix], disputed: Mask | None, set_aside: Counter[str]) -> list[Fix]:
    """Drop the fixes that are no use in themselves."""
    columns = Columns.of(fixes)
    keep = np.ones(len(fixes), bool)

    def require(sound: Mask, reason: str) -> None:
        set_aside[reason] += int((keep & ~sound).sum())
        keep[~sound] = False

    require(columns.valid, "with no valid position")
    require(np.isfinite(columns.time), "with no stamp")
    if disputed is not None:
        require(~disputed, "disputed by an aid")
    frames = Counter(fixes[row].frame_id for row in np.flatnonzero(keep).tolist())
    for frame_id, _ in frames.most_common(1):
        require(np.array([fix.frame_id == frame_id for fix in fixes]), "from another receiver")
    has_altitude = np.abs(columns.alt) < HIGHEST_ALTITUDE_M
    usually_has = 2 * has_altitude[keep].sum() > keep.sum()
    require(has_altitude | (np.isnan(columns.alt) & ~usually_has), "with no valid altitude")
    rows = np.flatnonzero(keep)
    step_s = np.diff(columns.time[rows])
    repeated = np.zeros(len(fixes), bool)
    repeated[rows[1:]] = np.abs(step_s) <= _SAME_EPOCH * _period_s(step_s)
    require(~repeated, "with a repeated stamp")
    return [fixes[row] for row in np.flatnonzero(keep).tolist()]


def _period_s(step_s: Real) -> float:
    rising_s = step_s[step_s > 0]
    return float(np.percentile(rising_s, 60)) if len(rising_s) else 1.0


def _unbroken_runs(fixes: list[Fix]) -> Iterator[list[Fix]]:
    step_s = np.diff([fix.time for fix in fixes])
    breaks = (step_s <= 0) | (step_s > max(_GAP_S, _GAP_PERIODS * _period_s(step_s)))
    for start, stop in pairwise([0, *(np.flatnonzero(breaks) + 1).tolist(), len(fixes)]):
        yield fixes[start:stop]


def _sound_parts(
    run: list[Fix], model: Model | None, min_speed: float, set_aside: Counter[str]
) -> list[list[Fix]]:
    columns = Columns.of(run)
    scores = glitch_scores(columns)
    scores = np.maximum(np.append(scores, 0), np.append(0, scores))  # a step has two ends
    glitch = scores >= 1
    if model is not None:
        cleaner = Cleaner(model=model)
        flagged = np.array([cleaner.update(fix).action != "passed" for fix in run])
        for episode in runs(flagged):
            glitch[episode] |= scores[episode].max() >= _DOUBTFUL_SCORE
    first, last = columns.within(MARGIN_S)
    count = np.append(0, np.cumsum(glitch))
    near_glitch = count[last + 1] > count[first]
    slow = ~near_glitch & (columns.speeds_mps() < min_speed)
    set_aside["at or near a glitch"] += int(near_glitch.sum())
    set_aside[f"slower than {min_speed:g} m/s"] += int(slow.sum())
    return [run[part] for part in runs(~(near_glitch | slow))]
