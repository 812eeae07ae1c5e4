"""Finds fixes that are joined to neither neighbour: spikes, and bursts of scatter."""

from math import log
from typing import NamedTuple

import numpy as np

from steam_cleaner.smoothing.arrays import Flags, is_peak, runs, sum_around
from steam_cleaner.smoothing.noise import Noise, Trace
from steam_cleaner.smoothing.odds import DETECTOR_LOG_ODDS, Scales

_CLEAR_LOG_ODDS = 8.0  # a jump this clear counts towards the rate of faults
_SAME_FAULT_S = 3.0
_JUMPS_PER_FAULT = 1.5
_PRIOR_FAULTS, _PRIOR_S = 0.1, 30.0
_ENOUGH_LOG_ODDS = 2.0
_UNNOTICED_LOG_ODDS = 4.0  # against a burst of which the live detector saw nothing
_DENSE_S, _DENSE_FIXES = 1.0, 3  # each way
_DENSE_SHARE, _DENSE_JUMPS = 0.4, 4  # so many jumps are scatter, whatever lies between them


class Outliers(NamedTuple):
    found: Flags
    rate_hz: float
    """How often this receiver's faults begin. A log with none needs more evidence for its first."""


def find_outliers(trace: Trace, noise: Noise, floor_m: float) -> Outliers:
    time_s, noticed = trace.time_s, trace.suspected
    period_s, every = float(np.median(np.diff(time_s))), np.arange(len(time_s))
    scales = Scales(time_s, trace.track, noise.steps, floor_m)
    by_step, by_fix = (scales.weigh(test, every).ratio for test in (noise.steps, noise.fixes))
    clear_s = time_s[noise.broken & (by_step > _CLEAR_LOG_ODDS)]
    faults = (np.diff(clear_s, prepend=-np.inf) > _SAME_FAULT_S).sum() / _JUMPS_PER_FAULT
    rate_hz = float((faults + _PRIOR_FAULTS) / (time_s[-1] - time_s[0] + _PRIOR_S))
    needed = _ENOUGH_LOG_ODDS - log(min(rate_hz * period_s, 0.1))

    found = np.zeros(len(time_s), bool)
    loose = noise.broken & np.roll(noise.broken, -1) | _among(
        noise.broken & (by_step > 0), period_s
    )
    by_step += DETECTOR_LOG_ODDS * noticed
    for start, stop in runs(loose):
        odds = np.sort(by_step[start : stop + 1]).clip(0)
        seen = noticed[start : stop + 1].any()
        total = odds.sum() if seen else odds[-2:].sum() - _UNNOTICED_LOG_ODDS
        found[start:stop] = odds[-2] > 0 and total > needed
    by_fix += DETECTOR_LOG_ODDS * noticed
    found |= (by_fix > needed) & is_peak(by_fix, 2)
    found[[0, -1]] = False  # with one side unseen, that is for the story to settle
    return Outliers(found, rate_hz)


def _among(jumps: Flags, period_s: float) -> Flags:
    """Mark all that lies among dense jumps, since some steps of a scatter are small by chance."""
    reach = max(round(_DENSE_S / period_s), _DENSE_FIXES)
    dense = sum_around(jumps, reach) >= max(_DENSE_JUMPS, _DENSE_SHARE * (2 * reach + 1))
    among = np.zeros(len(jumps), bool)
    for start, stop in runs(sum_around(dense, reach // 2 + 1) > 0):
        at = start + np.flatnonzero(jumps[start:stop])
        if len(at) > _DENSE_JUMPS:
            among[at[0] : at[-1]] = True
    return among
