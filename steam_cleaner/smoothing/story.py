"""Chooses the most likely set of hypotheses that accounts for each jump once."""

from collections.abc import Iterator
from math import exp, inf
from typing import NamedTuple

import numpy as np

from steam_cleaner.core.verdict import Finding
from steam_cleaner.smoothing.arrays import power
from steam_cleaner.smoothing.coasting import coasting_onset
from steam_cleaner.smoothing.evidence import Evidence
from steam_cleaner.smoothing.hypotheses import (
    CLEAR_LOG_ODDS,
    Hypothesis,
    Jumps,
    Kind,
    Limits,
    clear_of_jumps,
    list_hypotheses,
)
from steam_cleaner.smoothing.offsets import WANDER_M2_PER_S, fit_offset
from steam_cleaner.smoothing.patch import Patch

_RIVAL_CHANCE = 0.03  # a less likely hypothesis does not widen the covariance
_MOST_OPEN = 4  # lasting jumps that one more may undo together
_CLOSING_SIGMAS, _SLIDE_SHARE, _MOST_GAP_SHARE = 3.0, 0.1, 0.3


class Story(NamedTuple):
    patches: list[tuple[float, Patch]]
    """Each fault, with the chance that it is as told."""
    rivals: list[tuple[float, Patch]]
    """Other faults that could have been, likewise."""
    lost: list[tuple[Finding, slice]]
    """Fixes that are tangled, or that the receiver made up, and so must be bridged."""
    lasting: list[int]
    """The fixes at which the track jumps for good, so that neither side is known to be true."""


def tell_story(evidence: Evidence, jumps: Jumps, limits: Limits) -> Story:
    story, lasting = Story([], [], [], []), []
    for hypothesis, chosen, chance in _choose(list_hypotheses(evidence, jumps, limits)):
        kind, number = hypothesis.kind, hypothesis.last
        if chosen and kind in (Kind.LASTING, Kind.RAMP) and jumps.opening[number] > CLEAR_LOG_ODDS:
            at, limit = int(jumps.at[number]), clear_of_jumps(evidence, jumps, number)[0]
            if onset := coasting_onset(evidence, at, limit, limits.one_end_s):
                story.lost.append((Finding.RUN_OFF, slice(onset, at)))
                continue
        if kind is Kind.LASTING:
            lasting += [number] * chosen
        elif kind is Kind.TANGLE:
            story.lost.extend([(Finding.JUMP, slice(*hypothesis.edges))] * chosen)
        elif kind is not Kind.SOUND and (chosen or chance > _RIVAL_CHANCE):
            patch = hypothesis.patch or fit_offset(evidence, list(hypothesis.edges))
            (story.patches if chosen else story.rivals).append((chance, patch))

    still_open: list[int] = []
    for number in lasting:
        still_open.append(number)
        for count in range(2, min(len(still_open), _MOST_OPEN + 1) + 1):
            if _closes(jumps, still_open[-count:], limits.both_ends_s):
                edges = jumps.at[still_open[-count:]].tolist()
                story.patches.append((1.0, fit_offset(evidence, edges)))
                del still_open[-count:]
                break
    story.lasting.extend(jumps.at[still_open].tolist())
    return story


def _choose(hypotheses: list[Hypothesis]) -> Iterator[tuple[Hypothesis, bool, float]]:
    """Yield each, with whether Viterbi's path takes it, and its chance over all paths."""
    ordered = sorted(hypotheses, key=lambda hypothesis: hypothesis.last)
    count = ordered[-1].last + 1 if ordered else 0
    best, forward, backward = ([0.0] + [-inf] * count for _ in range(3))
    came_by: dict[int, Hypothesis] = {}
    for hypothesis in ordered:
        _, log_odds, first, last, *_ = hypothesis
        forward[last + 1] = np.logaddexp(forward[last + 1], forward[first] + log_odds)
        if best[first] + log_odds > best[last + 1]:
            best[last + 1], came_by[last] = best[first] + log_odds, hypothesis
    backward.reverse()
    for _, log_odds, first, last, *_ in reversed(ordered):
        backward[first] = np.logaddexp(backward[first], log_odds + backward[last + 1])
    path, last = {}, count - 1
    while last >= 0:
        path[last], last = came_by[last], came_by[last].first - 1
    for hypothesis in ordered:
        _, log_odds, first, last, *_ = hypothesis
        chance = exp(min(forward[first] + log_odds + backward[last + 1] - forward[count], 0.0))
        yield hypothesis, path.get(last) is hypothesis, chance


def _closes(jumps: Jumps, numbers: list[int], longest_s: float) -> bool:
    """Whether these jumps lead back to the track that the first one left."""
    length_s = jumps.time_s[numbers[-1]] - jumps.time_s[numbers[0]]
    noise_m2 = _CLOSING_SIGMAS**2 * (jumps.variance_m2[numbers].sum() + WANDER_M2_PER_S * length_s)
    size_m2 = power(jumps.size[[numbers[0], numbers[-1]]]).min()
    allowed_m2 = min(noise_m2 + _SLIDE_SHARE**2 * size_m2, _MOST_GAP_SHARE**2 * size_m2)
    return bool(length_s <= longest_s and power(jumps.size[numbers].sum()) < allowed_m2)
