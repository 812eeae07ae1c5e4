"""Every explanation that a track's jumps could have, each with its log odds against no fault."""

from collections.abc import Iterator
from enum import Enum
from math import log
from typing import Any, NamedTuple

import numpy as np

from steam_cleaner.smoothing.arrays import Flags, Floats, Points, Rows, axes_of, power, steps_of
from steam_cleaner.smoothing.evidence import Evidence
from steam_cleaner.smoothing.odds import DETECTOR_LOG_ODDS, Scales, log_density
from steam_cleaner.smoothing.offsets import WANDER_M2_PER_S
from steam_cleaner.smoothing.patch import Patch
from steam_cleaner.smoothing.process import Test
from steam_cleaner.smoothing.ramps import fit_ramp

CLEAR_LOG_ODDS = 2.0
"""A jump with these odds is a fault of some kind."""

# The share of faults that are of each kind.
_STEADY, _SLIDING, _DRIFT, _FADE, _LASTING = map(log, (0.4, 0.04, 0.25, 0.04, 0.01))
_BAD_START = log(0.05)  # the share of logs
_FURTHER_JUMPS_HZ = 0.15  # inside an offset
_USUAL_S = 4.0  # the length of an offset
_SLIDING_SHARE = 0.03  # of an earlier jump's square, by which a sliding offset fails to close
_CLOSING_TAIL = 3.0
_MOST_JUMPS, _NEAR_S = 8, 30.0  # in one offset
_FAR_JUMPS = 20  # that are tried as the end of a longer one
_FAR_SLIDE, _FAR_CLARITY = 1e-3, 50.0  # such ends must match far better than chance would
_TANGLE, _TANGLE_JUMPS_HZ = log(0.1), 0.6
_LONGEST_TANGLE_S, _MOST_TANGLED = 15.0, 40
_REJOINING_MPS2, _REJOINING_M = 0.3, 2.0  # how far a flight strays from its ends' mean velocity
_ALIGNED = 0.7  # jumps whose sum is this share of their lengths each end a drift
_KINK_MPS, _KINK_MPS2, _MOST_KINK = 3.0, 10.0, 8.0  # flight seldom changes more across a jump
_HOPELESS_LOG_ODDS = -6.0
_SETTLED_LOG_ODDS = 6.0  # two jumps that match this well need not be tried as ramps
_MOST_RAMP_LOG_ODDS = 3.0  # a ramp can also fit by taking a real manoeuvre out of the track
_LONG_GAP_S = 2.0  # a fault may have begun unseen in it


class Kind(Enum):
    SOUND = "no fault"
    LASTING = "a jump that nothing near it undoes"
    RAMP = "a drift that snaps back, or a jump that fades"
    TANGLE = "jumps in quick succession, with nothing between them that can be used"
    OFFSET = "jumps that undo each other, or that the log's start or end cuts short"


class Hypothesis(NamedTuple):
    kind: Kind
    log_odds: float
    first: int
    last: int
    """The jumps that it accounts for, by number."""
    edges: tuple[int, ...] = ()
    """Of an offset or a tangle: the first fix of each piece, and then the first sound fix."""
    patch: Patch | None = None
    """Of a ramp."""


class Limits(NamedTuple):
    """The longest fault, by how many of its ends are jumps."""

    one_end_s: float
    both_ends_s: float


class Jumps(NamedTuple):
    """The steps that may be the edges of faults."""

    at: Rows
    time_s: Floats
    size: Points
    variance_m2: Floats
    opening: Floats
    """The log odds that a fault begins here."""
    further: Floats
    """That one which is under way jumps again."""
    closing: Floats
    """That one ends here, less the log densities of its length and of this jump."""


def list_jumps(
    evidence: Evidence, at: Rows, noticed: Flags, rate_hz: float, floor_m: float
) -> Jumps:
    """Weigh the steps into the fixes `at`, and keep those that could matter."""
    test, span_s = Test(*(column[at] for column in evidence.steps)), evidence.span_s[at]
    scales = Scales(evidence.time_s, evidence.track, evidence.steps, floor_m)
    fault, sound = scales.weigh(evidence.steps, at)
    sound = sound - DETECTOR_LOG_ODDS * noticed[at]
    opening = fault - sound + np.log(np.minimum(rate_hz * span_s, 0.3))
    further = fault - sound + np.log(_FURTHER_JUMPS_HZ * np.minimum(span_s, 1))
    kept = (opening > _HOPELESS_LOG_ODDS) | (span_s > max(_LONG_GAP_S, 4 * evidence.period_s))
    columns = at, evidence.time_s[at], *test, opening, further, np.log(span_s) - sound
    return Jumps._make(column[kept] for column in columns)


def list_hypotheses(evidence: Evidence, jumps: Jumps, limits: Limits) -> list[Hypothesis]:
    found = list(_near_offsets(jumps, min(_NEAR_S, limits.both_ends_s)))
    unsettled = np.ones(len(jumps.at), bool)
    for _, log_odds, first, last, *_ in found:
        if last == first + 1 and log_odds > jumps.opening[[first, last]].sum() + _SETTLED_LOG_ODDS:
            unsettled[[first, last]] = False
    for number, opening in enumerate(jumps.opening.tolist()):
        found.append(Hypothesis(Kind.SOUND, 0.0, number, number))
        found.append(Hypothesis(Kind.LASTING, opening + _LASTING, number, number))
    found += _tangles(evidence, jumps, min(_LONGEST_TANGLE_S, limits.one_end_s))
    found += _far_offsets(jumps, unsettled, limits.both_ends_s)
    found += _ramps(evidence, jumps, unsettled, limits.one_end_s)
    return found + list(_cut_short(evidence.time_s, jumps, limits.one_end_s))


def _steady(length_s: Any, gap_m2: Any, variance_m2: Any, axes: int) -> Any:
    """The log density of a steady offset of this length, whose jumps fail to close by this gap."""
    by_length = log(1.5 / _USUAL_S) - 2.5 * np.log1p(length_s / _USUAL_S)  # Lomax's long tail
    return _STEADY + by_length + log_density(gap_m2, variance_m2, axes, _CLOSING_TAIL)


def _near_offsets(jumps: Jumps, longest_s: float) -> Iterator[Hypothesis]:
    at, time_s, size, variance_m2, opening, further, closing = (part.tolist() for part in jumps)
    axes = axes_of(jumps.size)
    for last in range(len(at)):
        edges, log_odds = [at[last]], closing[last]
        total, total_m2, largest_m = size[last], variance_m2[last], 0.0
        for first in range(last - 1, max(last - _MOST_JUMPS, -1), -1):
            if (length_s := time_s[last] - time_s[first]) > longest_s:
                break
            gap_m2 = abs(total + size[first]) ** 2
            steady_m2 = total_m2 + variance_m2[first] + WANDER_M2_PER_S * length_s
            sliding_m2 = steady_m2 + _SLIDING_SHARE * max(largest_m, abs(size[first])) ** 2 / axes
            sliding = _SLIDING - log(_USUAL_S) - length_s / _USUAL_S
            sliding += log_density(gap_m2, sliding_m2, axes, _CLOSING_TAIL)
            closes = np.logaddexp(_steady(length_s, gap_m2, steady_m2, axes), sliding)
            odds = opening[first] + log_odds + closes
            yield Hypothesis(Kind.OFFSET, odds, first, last, (at[first], *edges))
            if further[first] > 0:
                edges, log_odds = [at[first], *edges], log_odds + further[first]
                total, total_m2 = total + size[first], total_m2 + variance_m2[first]
                largest_m = max(largest_m, abs(size[first]))


def _tangles(evidence: Evidence, jumps: Jumps, longest_s: float) -> Iterator[Hypothesis]:
    """A fault of no known shape. All that is asked is that the flight joins up across it."""
    time_s, track = evidence.time_s, evidence.track
    velocity = steps_of(track) / evidence.span_s
    further = (jumps.further + log(_TANGLE_JUMPS_HZ / _FURTHER_JUMPS_HZ)).clip(0)
    kinks = power(velocity.take(jumps.at + 1, mode="clip") - velocity[jumps.at - 1])
    kinks /= (_KINK_MPS + _KINK_MPS2 * evidence.span_s[jumps.at]) ** 2
    real = np.flatnonzero(jumps.further > 0).tolist()
    for place, first in enumerate(real):
        for count, last in enumerate(real[place + 1 : place + _MOST_TANGLED], 1):
            start, stop, part = int(jumps.at[first]), int(jumps.at[last]), slice(first, last + 1)
            if (length_s := time_s[stop] - time_s[start]) > longest_s:
                break
            if abs(jumps.size[part].sum()) > _ALIGNED * np.abs(jumps.size[part]).sum():
                start = int(np.searchsorted(time_s, time_s[start] - length_s / count)) - 1
            if start < 2 or stop > len(track) - 2:
                continue
            span_s = time_s[stop] - time_s[start - 1]
            flown = (velocity[start - 1] + velocity[stop + 1]) / 2 * span_s
            miss_m2 = power(track[stop] - track[start - 1] - flown)
            variance_m2 = (_REJOINING_M + _REJOINING_MPS2 * span_s**2) ** 2
            log_odds = _TANGLE - log(_USUAL_S) - length_s / _USUAL_S
            log_odds += log_density(miss_m2, variance_m2, axes_of(track), _CLOSING_TAIL)
            log_odds += jumps.opening[first] + further[first + 1 : last].sum() + jumps.closing[last]
            log_odds += min(2 * kinks[first], 2 * kinks[last], _MOST_KINK)
            yield Hypothesis(Kind.TANGLE, log_odds, first, last, (start, stop))


def _far_offsets(jumps: Jumps, unsettled: Flags, longest_s: float) -> Iterator[Hypothesis]:
    """Let two jumps that match stand as they are, so that other faults can lie between them."""
    clear = np.flatnonzero(unsettled & (jumps.opening > CLEAR_LOG_ODDS))
    for place, first in enumerate(clear[:-1].tolist()):
        later = clear[place + 1 : place + _FAR_JUMPS]
        length_s, size_m2 = jumps.time_s[later] - jumps.time_s[first], power(jumps.size[first])
        variance_m2 = jumps.variance_m2[first] + jumps.variance_m2[later]
        variance_m2 += WANDER_M2_PER_S * length_s + _FAR_SLIDE * size_m2
        gap_m2 = power(jumps.size[first] + jumps.size[later])
        gain = _steady(length_s, gap_m2, variance_m2, axes_of(jumps.size))
        gain += jumps.closing[later] - jumps.opening[later]
        gain[(length_s > longest_s) | (size_m2 < _FAR_CLARITY * variance_m2)] = -np.inf
        gain[(later == first + 1) & (length_s <= _NEAR_S)] = -np.inf  # it is a near one
        for number in first, int(later[gain.argmax()]):
            yield Hypothesis(Kind.LASTING, jumps.opening[number] + gain.max() / 2, number, number)


def _ramps(
    evidence: Evidence, jumps: Jumps, unsettled: Flags, longest_s: float
) -> Iterator[Hypothesis]:
    for number in np.flatnonzero(unsettled & (jumps.opening > _HOPELESS_LOG_ODDS)).tolist():
        before, after = clear_of_jumps(evidence, jumps, number)
        for limit, share in (max(before - 1, 0), _DRIFT), (after, _FADE):
            if ramp := fit_ramp(evidence, int(jumps.at[number]), limit, longest_s):
                opening = jumps.opening[number]
                log_odds = share + min(
                    opening + ramp.log_odds, max(opening, 0) + _MOST_RAMP_LOG_ODDS
                )
                yield Hypothesis(Kind.RAMP, log_odds, number, number, patch=ramp.patch)


def clear_of_jumps(evidence: Evidence, jumps: Jumps, number: int) -> tuple[int, int]:
    """Return the fixes at the clear jumps before and after this one, or else the track's ends."""
    near = slice(max(number - _FAR_JUMPS, 0), number + _FAR_JUMPS)
    clear, at = jumps.at[near][jumps.opening[near] > CLEAR_LOG_ODDS], jumps.at[number]
    last = len(evidence.time_s) - 1
    return int(clear[clear < at].max(initial=0)), int(clear[clear > at].min(initial=last))


def _cut_short(time_s: Floats, jumps: Jumps, longest_s: float) -> Iterator[Hypothesis]:
    """A bad start, or an offset that outlasts the log. The shorter side is the one in doubt."""
    count, further = len(jumps.at), jumps.further.clip(0)
    longest_s = min(longest_s, (time_s[-1] - time_s[0]) / 2)
    for last in range(min(count, _MOST_JUMPS)):
        if (length_s := jumps.time_s[last] - time_s[0]) < longest_s:
            log_odds = _BAD_START - log(_USUAL_S * _FURTHER_JUMPS_HZ) - length_s / _USUAL_S
            log_odds += further[:last].sum() + jumps.further[last]
            edges = 0, *jumps.at[:last][further[:last] > 0].tolist(), int(jumps.at[last])
            yield Hypothesis(Kind.OFFSET, log_odds, 0, last, edges)
    for first in range(max(count - _MOST_JUMPS, 0), count):
        if (length_s := time_s[-1] - jumps.time_s[first]) < longest_s:
            rest = slice(first + 1, None)
            log_odds = jumps.opening[first] + _STEADY - length_s / _USUAL_S + further[rest].sum()
            edges = int(jumps.at[first]), *jumps.at[rest][further[rest] > 0].tolist(), len(time_s)
            yield Hypothesis(Kind.OFFSET, log_odds, first, count - 1, edges)
