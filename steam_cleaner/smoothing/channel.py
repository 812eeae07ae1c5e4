"""Hindsight on one channel, the horizontal position or the altitude: its steps in order."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from steam_cleaner.core.verdict import Finding
from steam_cleaner.smoothing.arrays import Flags, Floats, Points, Rows, power, steps_of, totals_to
from steam_cleaner.smoothing.bridges import SAME_TIME_S, bridge
from steam_cleaner.smoothing.evidence import Evidence, View
from steam_cleaner.smoothing.hypotheses import Limits, list_jumps
from steam_cleaner.smoothing.noise import Trace, learn_noise, sharp_steps
from steam_cleaner.smoothing.outliers import find_outliers
from steam_cleaner.smoothing.story import Story, tell_story

Findings = NDArray[np.uint8]

_FEWEST_FIXES = 8
_JUMPS = (Finding.JUMP, Finding.RETURNED, Finding.REANCHORED_BY_JUMP)
_GAP_PERIODS = 4.0
_LASTING_DOUBT_S = 10.0  # on both sides of a jump that is never undone
_LEFT_JUMP = 30.0  # the variance that frees a jump which was left in, over its square


class Series(NamedTuple):
    """One channel of a leg."""

    time_s: Floats
    track: Points
    usable: Flags
    live: Findings
    floor_m: float
    """Sound receivers make smaller jumps."""
    grid_m: float


class Revision(NamedTuple):
    """What hindsight makes of each fix. One that was not usable has a position and no finding."""

    finding: Findings
    position: Points
    variance_m2: Floats
    """Of a repair, per axis, given that the finding is right."""
    doubt_m2: Floats
    """Allows for the finding being wrong."""
    jump_m: Floats
    """The size of a jump that is never undone."""
    blind_s: Floats
    """The time to the nearest fix that says where the vehicle was. Infinite beyond the ends."""


def revise(series: Series, limits: Limits) -> Revision | None:
    """Return the revision, or None if there are too few fixes to learn anything from."""
    time_s, track, usable, live, floor_m, grid_m = series
    rows = np.flatnonzero(usable)
    rows = rows[np.diff(time_s[rows], append=np.inf) > SAME_TIME_S]
    if len(rows) < _FEWEST_FIXES:
        return None
    count = len(time_s)
    revision = Revision(np.zeros(count, np.uint8), track.copy(), *np.zeros((4, count)))
    trace = Trace(time_s[rows], track[rows], np.isin(live[rows], _JUMPS))
    if usable.all() and not (live.any() or sharp_steps(*trace[:2], floor_m).any()):
        return revision

    noise = learn_noise(trace, floor_m, grid_m)
    outliers, rate_hz = find_outliers(trace, noise, floor_m)
    kept = np.flatnonzero(~outliers)
    if len(kept) < _FEWEST_FIXES:
        return None
    revision.finding[rows[outliers]] = Finding.JUMP
    rows, noticed = rows[kept], totals_to(trace.suspected, kept) > 0
    trace = Trace(time_s[rows], track[rows], totals_to(noise.broken, kept) > 0)
    noise = learn_noise(trace, floor_m, grid_m, noise.levels[:, kept])

    evidence = Evidence(trace.track, View(trace.time_s, trace.track, noise, False))
    gaps = (steps_of(rows) > 1) | (evidence.span_s > _GAP_PERIODS * evidence.period_s)
    at = np.flatnonzero((noise.broken | noticed | gaps)[1:]) + 1
    story = tell_story(
        evidence, list_jumps(evidence, at, noticed & ~gaps, rate_hz, floor_m), limits
    )
    _apply(story, evidence, rows, revision)
    _fill(story, evidence, rows, series, revision)
    return revision


def _apply(story: Story, evidence: Evidence, rows: Rows, revision: Revision) -> None:
    """Move the fixes that are more likely wrong than not, and doubt those that may be."""
    finding, position, variance_m2, doubt_m2, jump_m, _ = revision
    for chance, patch in story.patches:
        at, moved = rows[patch.rows], patch.chance > 0.5
        finding[at[moved]] = patch.finding
        position[at] -= patch.error * moved
        variance_m2[at] += patch.variance_m2 * moved
        doubt_m2[at] += (1 - chance * patch.chance * moved).clip(0) * power(patch.error)
        doubt_m2[at] += patch.variance_m2 * ~moved
    for chance, patch in story.rivals:
        at = rows[patch.rows]
        apart_m2 = power(evidence.track[patch.rows] - patch.error - position[at])
        doubt_m2[at] += chance * (apart_m2 + patch.variance_m2) * (patch.chance > 0)
    time_s = evidence.time_s
    for jump in story.lasting:
        finding[rows[jump]] = finding[rows[jump]] or Finding.REANCHORED_BY_JUMP
        jump_m[rows[jump]] = abs(evidence.steps.miss[jump])
        near = slice(*np.searchsorted(time_s, time_s[jump] + _LASTING_DOUBT_S * np.array([-1, 1])))
        left = 1 - np.abs(time_s[near] - time_s[jump]) / _LASTING_DOUBT_S
        doubt_m2[rows[near]] += jump_m[rows[jump]] ** 2 * left**4


def _fill(story: Story, evidence: Evidence, rows: Rows, series: Series, revision: Revision) -> None:
    """Bridge the fixes that are unusable, scattered or made up."""
    finding, position, variance_m2, doubt_m2, _, blind_s = revision
    time_s, noise = series.time_s, evidence.own.noise
    known, free_m2 = np.zeros(len(time_s), bool), np.zeros(len(time_s))
    known[rows] = True
    for coasted in story.coasted:
        finding[rows[coasted]], known[rows[coasted]] = Finding.RUN_OFF, False
    wanted = ~known & (~series.usable | (finding > 0))
    if not wanted.any() or known.sum() < _FEWEST_FIXES // 2:
        blind_s[wanted], finding[wanted] = np.inf, Finding.GOOD
        return
    left = evidence.steps.miss - steps_of(evidence.track - position[rows])
    free_m2[rows] = _LEFT_JUMP * power(left) * noise.broken
    free_m2[1:] *= known[:-1] & known[1:]
    levels, scattered = noise.levels[:, known[rows]], finding == Finding.JUMP
    estimate, bridge_m2 = bridge(time_s, position, known, levels, scattered, free_m2)
    position[wanted] = estimate[wanted]
    wanted_s, known_s = time_s[wanted], time_s[known]
    variance_m2[wanted] = bridge_m2[wanted] + np.interp(wanted_s, known_s, variance_m2[known])
    doubt_m2[wanted] = np.interp(wanted_s, known_s, doubt_m2[known])
    after = np.searchsorted(known_s, wanted_s).clip(1, len(known_s) - 1)
    nearest_s = np.minimum(wanted_s - known_s[after - 1], known_s[after] - wanted_s)
    blind_s[wanted] = np.where(nearest_s < 0, np.inf, nearest_s)
