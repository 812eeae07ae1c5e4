"""The ways in which drivers deliver sound fixes. None of them is a fault."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from steam_cleaner.core.fix import Fix
from steam_cleaner.simulation.signals import Real, chance, log_uniform

Delivery = tuple[NDArray[np.intp], Real]
"""For each message, the fix that it holds and the stamp that it carries."""
Driver = Callable[[Real, Generator], Delivery]


def deliver(fixes: Sequence[Fix], delivery: Delivery) -> list[Fix]:
    rows, stamps = delivery
    return [
        fixes[row]._replace(time=at) for row, at in zip(rows, stamps.round(6).tolist(), strict=True)
    ]


def republished(stamps: Real, rng: Generator) -> Delivery:
    """The latest fix goes out on a faster timer, with a fresh stamp."""
    faster = rng.integers(2, 6) if chance(rng, 0.6) else rng.uniform(1.5, 5)
    return _polled(stamps, _period_s(stamps) / faster, rng)


def paired(stamps: Real, rng: Generator) -> Delivery:
    """The last fix goes out again just before each new one."""
    early = stamps - min(log_uniform(rng, 0.001, 0.03), np.diff(stamps).min() / 2)
    return np.repeat(np.arange(len(stamps)), 2)[:-1], np.c_[early, stamps].ravel()[1:]


def in_bursts(stamps: Real, rng: Generator) -> Delivery:
    """Fixes wait in a buffer, and are stamped as a few come out together."""
    return _buffered(stamps, np.full(len(stamps), rng.integers(2, 7)), rng)


# The rest are never trained on.


def beating(stamps: Real, rng: Generator) -> Delivery:
    """A timer near the receiver's own rate, so that now and then a fix is repeated or missed."""
    return _polled(stamps, _period_s(stamps) * rng.uniform(0.8, 1.2), rng)


def uneven_bursts(stamps: Real, rng: Generator) -> Delivery:
    """A radio link that hands over one to six fixes at a time."""
    return _buffered(stamps, rng.integers(1, 7, len(stamps)), rng)


def stalling(stamps: Real, rng: Generator) -> Delivery:
    """A busy computer that now and then stops for several fixes, and then catches up."""
    stalls = rng.random(len(stamps)) < 0.03
    return _buffered(stamps, 1 + stalls * rng.integers(2, 12, len(stamps)), rng)


DRIVERS: dict[str, Driver] = {kind.__name__: kind for kind in (republished, paired, in_bursts)}
UNSEEN_DRIVERS: dict[str, Driver] = {
    kind.__name__: kind for kind in (beating, uneven_bursts, stalling)
}


def _period_s(stamps: Real) -> float:
    return float(np.median(np.diff(stamps)))


def _polled(stamps: Real, period_s: float, rng: Generator) -> Delivery:
    polls = np.arange(stamps[0] + period_s * rng.random(), stamps[-1], period_s)
    rows = np.searchsorted(stamps, polls, "right") - 1
    return rows, polls + rng.uniform(0, period_s / 20, len(polls))


def _buffered(stamps: Real, sizes: NDArray[np.integer], rng: Generator) -> Delivery:
    rows, ends = np.arange(len(stamps)), np.minimum(np.cumsum(sizes), len(stamps)) - 1
    last = ends[np.searchsorted(ends, rows)]
    return rows, stamps[last] + (rows - last) * log_uniform(rng, 1e-4, 3e-3)
