"""Hindsight on one channel: its steps in order, from the grossest faults to the finest."""

import numpy as np

from steam_cleaner.core.verdict import Finding
from steam_cleaner.smoothing.arrays import Flags, Rows, power, runs, steps_of, totals_to
from steam_cleaner.smoothing.bridges import SAME_TIME_S
from steam_cleaner.smoothing.erratic import find_erratic, fit_erratic
from steam_cleaner.smoothing.evidence import Evidence, View, aided_view
from steam_cleaner.smoothing.excursions import find_excursions
from steam_cleaner.smoothing.filling import fill
from steam_cleaner.smoothing.hypotheses import Limits, list_jumps
from steam_cleaner.smoothing.noise import Trace, learn_noise, sharp_steps
from steam_cleaner.smoothing.outliers import find_outliers
from steam_cleaner.smoothing.reckoning import Reckoning, reckon
from steam_cleaner.smoothing.revision import Revision, Series
from steam_cleaner.smoothing.story import Story, tell_story

_FEWEST_FIXES = 8
_JUMPS = (Finding.JUMP, Finding.RETURNED, Finding.REANCHORED_BY_JUMP)
_GAP_PERIODS = 4.0
_LASTING_DOUBT_S = 10.0  # on both sides of a jump that is never undone


def revise(series: Series, limits: Limits) -> Revision | None:
    """Return the revision, or None if there are too few fixes to learn anything from."""
    time_s, track, usable, live, floor_m, grid_m, _ = series
    rows = np.flatnonzero(usable)
    rows = rows[np.diff(time_s[rows], append=np.inf) > SAME_TIME_S]
    if len(rows) < _FEWEST_FIXES:
        return None
    revision = Revision.unchanged(track)
    if usable.all() and not (live.any() or sharp_steps(time_s[rows], track[rows], floor_m).any()):
        return revision

    aids = _reckonings(series)
    settled = _smooth_erratic(series, rows, aids, revision)
    rows = _undo_excursions(series, rows, aids, limits, revision)
    if len(rows) < _FEWEST_FIXES:
        return None

    noticed = np.isin(live, _JUMPS) & (revision.finding == Finding.GOOD)
    trace = Trace(time_s[rows], revision.position[rows], noticed[rows])
    noise = learn_noise(trace, floor_m, grid_m)
    outliers, rate_hz = find_outliers(trace, noise, floor_m)
    outliers &= ~settled[rows]
    kept = np.flatnonzero(~outliers)
    if len(kept) < _FEWEST_FIXES:
        return None
    revision.finding[rows[outliers]] = Finding.JUMP

    rows = rows[kept]
    trace = Trace(time_s[rows], revision.position[rows], totals_to(noise.broken, kept) > 0)
    noise = learn_noise(trace, floor_m, grid_m, noise.levels[:, kept])
    views = [aided_view(trace, noise, aid.at(rows), floor_m, grid_m) for aid in aids]
    evidence = Evidence(trace.track, View(trace.time_s, trace.track, noise), views)
    gaps = (steps_of(rows) > 1) | (evidence.span_s > _GAP_PERIODS * evidence.period_s)
    at = np.flatnonzero(((evidence.broken | noticed[rows] | gaps) & ~settled[rows])[1:]) + 1
    jumps = list_jumps(evidence, at, noticed[rows] & ~gaps, rate_hz, floor_m)
    _apply(tell_story(evidence, jumps, limits), evidence, rows, revision)
    fill(series, rows, evidence, aids, revision)
    return revision


def _reckonings(series: Series) -> list[Reckoning]:
    """Return those of the aids, with the one whose word weighs most first."""
    sound = series.usable & (series.live == Finding.GOOD)
    fitted = (reckon(travel, series.time_s, series.track, sound) for travel in series.aids)
    aids = list(filter(None, fitted))
    return sorted(aids, key=lambda aid: (aid.kind.log_odds, aid.kind.independent), reverse=True)


def _smooth_erratic(series: Series, rows: Rows, aids: list[Reckoning], revision: Revision) -> Flags:
    """Return the fixes that this settles."""
    time_s, track = series.time_s[rows], series.track[rows]
    erratic, best = np.zeros(len(series.track), bool), aids[0].at(rows) if aids else None
    erratic[rows] = find_erratic(time_s, track, series.floor_m)
    for start, stop in runs(erratic[rows]):
        revision.apply(fit_erratic(time_s, track, slice(start, stop), best, series.floor_m), rows)
    for aid in aids:
        aid.blind[erratic] = True
    return erratic


def _undo_excursions(
    series: Series, rows: Rows, aids: list[Reckoning], limits: Limits, revision: Revision
) -> Rows:
    """Return the rows that still have a position. Where an aid is used, all have had their say."""
    kept = np.ones(len(rows), bool)
    for aid in aids:
        time_s, track = series.time_s[rows], revision.position[rows]
        found = find_excursions(time_s, track, aid.at(rows), series.floor_m, limits.one_end_s)
        for _, part, patch in found:
            if patch:
                revision.apply(patch, rows)
            else:
                revision.finding[rows[part]], kept[part] = Finding.RUN_OFF, False
            for other in aids:
                other.blind[rows[part]] = True
    return rows[kept]


def _apply(story: Story, evidence: Evidence, rows: Rows, revision: Revision) -> None:
    finding, position, _, doubt_m2, jump_m, blind_s = revision
    for chance, patch in story.patches:
        revision.apply(patch, rows, chance)
    for chance, patch in story.rivals:
        at = rows[patch.rows]
        apart_m2 = power(evidence.track[patch.rows] - patch.error - position[at])
        doubt_m2[at] += chance * (apart_m2 + patch.variance_m2) * (patch.chance > 0)
    for reason, lost in story.lost:
        finding[rows[lost]], blind_s[rows[lost]] = reason, np.inf
    time_s = evidence.time_s
    for jump in story.lasting:
        finding[rows[jump]] = finding[rows[jump]] or Finding.REANCHORED_BY_JUMP
        jump_m[rows[jump]] = abs(evidence.steps.miss[jump])
        near = slice(*np.searchsorted(time_s, time_s[jump] + _LASTING_DOUBT_S * np.array([-1, 1])))
        left = 1 - np.abs(time_s[near] - time_s[jump]) / _LASTING_DOUBT_S
        doubt_m2[rows[near]] += jump_m[rows[jump]] ** 2 * left**4
