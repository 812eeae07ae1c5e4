"""Finds where a log's own aids dispute its position, so that it is never taken for the truth."""

import numpy as np

from steam_cleaner.core.aids.samples import Aid
from steam_cleaner.core.aids.trail import LOOK_BACK_S
from steam_cleaner.core.cleaner import Cleaner
from steam_cleaner.core.fix import Fix
from steam_cleaner.core.verdict import DEFECTS, Finding
from steam_cleaner.evaluation.columns import Mask, runs
from steam_cleaner.logs.columns import clock_of
from steam_cleaner.logs.log import Log
from steam_cleaner.simulation.aids import Heard

_FADING_S = 2.0  # a fault that fades is still going on when it drops below the test's threshold


def heard_in(log: Log) -> Heard:
    """Return the samples before each of a log's fixes, or nothing if it has no aids."""
    heard: list[list[Aid]] = [[]]
    for item in log.inputs() if log.aids else ():
        if isinstance(item, Fix):
            heard.append([])
        else:
            heard[-1].append(item)
    return heard[:-1]


def disputed(log: Log) -> Mask:
    """Mark each fix that the aids repair or doubt, and the times when the fault began and faded.

    The detector's network has no say.
    """
    marked = np.zeros(len(log.fixes), bool)
    if not log.aids:
        return marked
    cleaner, doubted = Cleaner(), []
    for item in log.inputs():
        if isinstance(item, Fix):
            level, height, _ = cleaner.bridge(item).verdict
            doubted.append(level not in DEFECTS and (bool(level) or height is Finding.OFFSET))
        else:
            cleaner.aid(item)
    time = np.fmax.accumulate(np.nan_to_num(clock_of(log.fixes)))
    for rows in runs(np.array(doubted)):
        marked |= (time >= time[rows.start] - LOOK_BACK_S) & (time <= time[rows][-1] + _FADING_S)
    return marked
