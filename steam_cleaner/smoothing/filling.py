"""Bridges a channel's fixes that are unusable, scattered or made up, in every view that can."""

import numpy as np

from steam_cleaner.core.verdict import Finding
from steam_cleaner.smoothing.arrays import Rows, power, steps_of
from steam_cleaner.smoothing.bridges import bridge
from steam_cleaner.smoothing.evidence import Evidence
from steam_cleaner.smoothing.process import ORDER
from steam_cleaner.smoothing.reckoning import Reckoning
from steam_cleaner.smoothing.revision import Revision, Series

_LEFT_JUMP = 30.0  # the variance that frees a jump which was left in, over its square


def fill(
    series: Series, rows: Rows, evidence: Evidence, aids: list[Reckoning], revision: Revision
) -> None:
    """The evidence is of the `rows`. Those that the revision calls blind are bridged too."""
    finding, position, variance_m2, doubt_m2, _, blind_s = revision
    time_s, noise = series.time_s, evidence.own.noise
    known, free_m2 = np.zeros(len(time_s), bool), np.zeros(len(time_s))
    known[rows] = blind_s[rows] == 0
    wanted = ~known & (~series.usable | (finding > 0))
    if not wanted.any() or known.sum() <= ORDER:
        blind_s[wanted], finding[wanted] = np.inf, Finding.GOOD
        return
    left = evidence.steps.miss - steps_of(evidence.track - position[rows])
    free_m2[rows] = _LEFT_JUMP * power(left) * noise.broken
    free_m2[1:] *= known[:-1] & known[1:]
    scattered, learned = finding == Finding.JUMP, known[rows]
    track, track_m2 = bridge(
        time_s, position, known, noise.levels[:, learned], scattered, free_m2, True
    )

    gap = np.cumsum(known)
    for aid, view in zip(aids, evidence.aided, strict=True):
        blind, aid_m2 = aid.blind | aid.late, free_m2.copy()
        blind[rows] |= view.blind
        heard = wanted & (np.bincount(gap, np.roll(blind, -1))[gap] == 0)
        if heard.any():
            aid_m2[rows] += view.blind * _LEFT_JUMP * (1 + power(view.noise.steps.miss))
            levels = view.noise.levels[:, learned]
            off, off_m2 = bridge(
                time_s, position - aid.position, known, levels, scattered, aid_m2, False
            )
            share = heard * track_m2 / (track_m2 + off_m2 + 1e-12)
            track += share * (off + aid.position - track)
            track_m2 *= 1 - share

    position[wanted] = track[wanted]
    wanted_s, known_s = time_s[wanted], time_s[known]
    variance_m2[wanted] = track_m2[wanted] + np.interp(wanted_s, known_s, variance_m2[known])
    doubt_m2[wanted] = np.interp(wanted_s, known_s, doubt_m2[known])
    after = np.searchsorted(known_s, wanted_s).clip(1, len(known_s) - 1)
    nearest_s = np.minimum(wanted_s - known_s[after - 1], known_s[after] - wanted_s)
    blind_s[wanted] = np.where(nearest_s < 0, np.inf, nearest_s)
    beyond = wanted & series.usable & np.isinf(blind_s)  # nothing better than itself is known
    finding[beyond], position[beyond] = Finding.GOOD, series.track[beyond]
