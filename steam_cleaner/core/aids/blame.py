"""When the position and an aid disagree: which of the two changed?

The true track is the receiver's, less some multiple of the gap between the two. That multiple is 0
if the aid is wrong, 1 if the position is, and more if the aid was dragged part of the way with the
position. The one that leaves the most ordinary motion is the likeliest.
"""

from math import exp, log, sqrt
from statistics import fmean, median
from typing import NamedTuple

from steam_cleaner.core.aids.trail import Motion, Record, slopes

_CALM_MPS2 = 0.4  # any vehicle may accelerate this much, however steady it has been
_BEFORE_S = 8.0  # the motion this long before a dispute shows what is ordinary
_TAIL = 3.0  # degrees of freedom: a vehicle's accelerations have heavy tails
_INDEPENDENT = 0.5  # the share of a fresh piece of evidence in each further acceleration
_MOST_LOG_ODDS = 6.0  # that the position is wrong does not clear an aid that has glitched too
_BLIND_LOG_ODDS = -2.0  # where there is too little past to ask

_CALM_JERK_MPS = 0.2  # a change in the step from one velocity to the next that is never remarkable
_GLITCH_WEIGHT = 3.0  # log odds for each e-fold of energy by which a glitch explains a jerk
_FEWEST_RECORDS = 4

_DRAGGED = (1.6, 2.5, 3.5)  # multiples for a velocity that follows 40, 60 or 70% of the error
_ROUGH = 2.0  # times the usual jerk; a velocity that is being dragged is usually noisy as well
_SMOOTH_DRAG_LOG_ODDS, _ROUGH_DRAG_LOG_ODDS = -8.0, -1.0
_LEAST_MULTIPLE = 1.3  # a smaller one is not worth the risk to an exact repair


class Blame(NamedTuple):
    log_odds: float
    """That the position is at fault, and not the aid alone."""
    multiple: float = 1.0
    """Of the gap, by which the position is then wrong."""


class Question(NamedTuple):
    """What is known of a dispute besides the motion."""

    onset_s: float
    log_odds: float
    """Other evidence against the position."""
    agility_m2_s4: float
    """The vehicle's mean square acceleration in the longer past."""
    may_be_dragged: bool


def blame(trail: list[Record], velocities: list[Motion], question: Question) -> Blame:
    """Weigh the motion since the onset against that before it."""
    onset_s, accelerations = question.onset_s, slopes(velocities)
    before = [a for a in accelerations if onset_s - _BEFORE_S < a.time_s <= onset_s]
    after = [a for a in accelerations if a.time_s > onset_s]
    if len(after) < (1 if before else _FEWEST_RECORDS):
        return Blame(question.log_odds + 2 * _BLIND_LOG_ODDS)
    lately = fmean(abs(a.of_aid * (a.of_aid + a.of_gap)) for a in before) if before else 0.0
    usual = max(_CALM_MPS2**2 + lately, question.agility_m2_s4)
    glitch_log_odds, roughness = _glitch(trail, onset_s)

    fits = {1.0: _fit(after, 1.0, usual)}
    if question.may_be_dragged:
        prior = _ROUGH_DRAG_LOG_ODDS if roughness > _ROUGH else _SMOOTH_DRAG_LOG_ODDS
        fits |= {multiple: prior + _fit(after, multiple, usual) for multiple in _DRAGGED}
    best = max(fits.values())
    weights = {multiple: exp(fit - best) for multiple, fit in fits.items()}
    mean = sum(multiple * weight for multiple, weight in weights.items()) / sum(weights.values())
    log_odds = min(best - _fit(after, 0.0, usual) + question.log_odds, _MOST_LOG_ODDS)
    return Blame(log_odds + glitch_log_odds, mean if mean > _LEAST_MULTIPLE else 1.0)


def _fit(accelerations: list[Motion], multiple: float, usual: float) -> float:
    """Return the log likelihood of the track that is `multiple` gaps from the receiver's."""
    rest = 1 - multiple
    energy = _INDEPENDENT * sum(abs(a.of_aid + rest * a.of_gap) ** 2 for a in accelerations)
    return -(_TAIL / 2 + _INDEPENDENT * len(accelerations)) * log(1 + 2 * energy / (_TAIL * usual))


def _glitch(trail: list[Record], onset_s: float) -> tuple[float, float]:
    """Look for a step in the aid's velocity that starts or stops the gap's growth.

    No vehicle makes such a step. Return the log odds that it gives, which are at most 0, and how
    many times rougher than before the aid's velocity is.
    """
    first = sum(record.time_s <= onset_s for record in trail)
    if not _FEWEST_RECORDS <= first < len(trail):
        return _BLIND_LOG_ODDS, 1.0
    told = [record.velocity for record in trail]
    jerks = [0j, 0j, *(c - 2 * b + a for a, b, c in zip(told, told[1:], told[2:], strict=False))]
    usual = _CALM_JERK_MPS**2 + fmean(map(abs, jerks[2 : first - 1])) ** 2
    clearest, last = 0.0, len(trail) - 1
    for i in range(first - 1, last + 1):
        jerk = jerks[i]
        if abs(jerk) ** 2 < usual:
            continue
        before = _gap_rate(trail[max(i - 4, 0)], trail[i - 1])
        if i < last:
            after = _gap_rate(trail[i], trail[min(i + 2, last)])
            lasting = max(abs(jerks[i + 1] + jerk) ** 2 / 2 - usual, 0.0)  # a manoeuvre goes on
        else:  # a velocity's step shows by half in the gap, and a position's in full
            after, lasting = before + 1.5 * (_gap_rate(trail[i - 1], trail[i]) - before), 0.0
        left = abs(jerk + after - before) ** 2 + min(abs(before), abs(after)) ** 2 + lasting
        clearest = max(clearest, log((usual + abs(jerk) ** 2) / (usual + left)))
    return -_GLITCH_WEIGHT * clearest, median(map(abs, jerks[first:])) / sqrt(usual)


def _gap_rate(old: Record, new: Record) -> complex:
    return (new.offset - old.offset) / (new.time_s - old.time_s)
