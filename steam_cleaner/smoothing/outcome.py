"""What is to be published on one channel, from the live cleaner's view and from hindsight's."""

from typing import NamedTuple

import numpy as np

from steam_cleaner.core.covariance import repair_sigma_m, usable
from steam_cleaner.core.decision import Estimate
from steam_cleaner.core.verdict import Finding
from steam_cleaner.smoothing.arrays import Flags, Floats, Points, power, runs, steps_of
from steam_cleaner.smoothing.revision import Findings, Revision, Series

FLAGGED = np.array([finding.flagged for finding in sorted(Finding)])
"""Whether each finding keeps the receiver's position from the output."""

_LEAST_DOUBT = 0.5  # of the smallest fault: a lesser doubt leaves a good fix exactly as it was
_POOR_REACH = 5.0  # a bridge goes this much further if the fixes on it are wrong, and not absent
_RESENT_CHANCE = 0.2
_EXPLAINED_SHARE = 0.5  # of the fixes that an aid disputed, for its warning to be spent


class Outcome(NamedTuple):
    finding: Findings
    position: Points
    """Of a repair. NaN if none can be given."""
    sigma_m: Floats
    accuracy_m: Floats
    """NaN where the fix's own stands."""
    jump_m: Floats


class Rules(NamedTuple):
    """What is known of a channel's fixes without a fit, and what the user allows."""

    ruled: Findings
    """Why each unusable fix is flagged, if it is."""
    stated_m: Floats
    """The accuracy that each fix states, or 0."""
    warned: Flags
    """Where the receiver itself reports interference."""
    resent: bool
    """Whether the driver sends fixes again, so that a freeze may be a good fix, wrongly stamped."""
    blind_s: float
    speed_mps: float


def merge(series: Series, revision: Revision, live: Outcome, rules: Rules) -> Outcome:
    """Take hindsight's word, but keep what the live cleaner knew and hindsight cannot explain."""
    finding = np.where(series.usable, revision.finding, rules.ruled)
    flagged, rows = FLAGGED[finding], np.arange(len(finding))
    at = np.flatnonzero(flagged)
    sigma_m = np.zeros(len(rows))
    sigmas_m = np.sqrt(revision.variance_m2[at]).tolist()
    sigma_m[at] = [repair_sigma_m(Estimate(0j, sigma)) for sigma in sigmas_m]
    maybe_resent = rules.resent * (finding == Finding.FROZEN)
    moved_m2 = power(revision.position - series.track)
    doubt_m = np.sqrt(revision.doubt_m2 + _RESENT_CHANCE * maybe_resent * moved_m2)
    doubt_m *= flagged | (doubt_m > _LEAST_DOUBT * series.floor_m)

    # A repair is as accurate as the good fix that it was made from, and no better.
    at = np.flatnonzero(sigma_m + doubt_m)
    good = np.maximum.accumulate(np.where(flagged, np.argmin(flagged), rows))
    accuracy_m = np.full(len(rows), np.nan)
    accuracy_m[at] = list(map(usable, rules.stated_m[good[at]].tolist()))
    accuracy_m = np.sqrt(accuracy_m**2 + sigma_m**2 + doubt_m**2)
    finding[(finding == Finding.GOOD) & (doubt_m > series.floor_m)] = Finding.DEGRADED

    unexplained = _unexplained(live.finding, flagged) | rules.warned
    open_ended = _open_ended(live.finding)
    apart_m = np.nan_to_num(np.abs(live.position - revision.position)) * FLAGGED[live.finding]
    warning_m = np.hypot(live.accuracy_m, apart_m * ~flagged)
    accuracy_m[unexplained] = np.fmax(accuracy_m, warning_m)[unexplained]
    finding[unexplained & ~flagged & (accuracy_m > 0)] = Finding.DEGRADED
    as_live = ~series.usable & ((revision.blind_s > rules.blind_s) | ~flagged)
    as_live |= series.usable & (revision.blind_s > _POOR_REACH * rules.blind_s)
    as_live |= rules.ruled == Finding.TOO_POOR
    disputed = (unexplained & open_ended) | _too_fast(
        series, revision, live.finding, rules.speed_mps
    )
    as_live |= disputed & FLAGGED[live.finding] & ~flagged
    ours: tuple[Points, ...] = finding, revision.position, sigma_m, accuracy_m, revision.jump_m
    theirs: tuple[Points, ...] = live
    return Outcome._make(np.where(as_live, a, b) for a, b in zip(theirs, ours, strict=True))


def _unexplained(live: Findings, flagged: Flags) -> Flags:
    """Mark the aids' warnings, but not those of a fault that hindsight has undone."""
    marked: Flags = (live == Finding.DEGRADED) | (live == Finding.RUN_OFF)
    for start, stop in runs(marked | FLAGGED[live]):
        marked[start:stop] &= flagged[start:stop].mean() < _EXPLAINED_SHARE
    return marked


def _open_ended(live: Findings) -> Flags:
    """Mark a last episode that the leg cuts short. Hindsight knows no more of it than live did."""
    return np.logical_and.accumulate(FLAGGED[live][::-1])[::-1]


def _too_fast(series: Series, revision: Revision, live: Findings, limit_mps: float) -> Flags:
    """Mark the live episodes in which the revised track still breaks the user's speed limit."""
    marked = np.zeros(len(live), bool)
    if limit_mps:
        step_m = np.abs(steps_of(revision.position)) - series.floor_m
        fast = step_m > limit_mps * steps_of(series.time_s)
        for start, stop in runs(FLAGGED[live]):
            marked[start:stop] = fast[start:stop].any()
    return marked
