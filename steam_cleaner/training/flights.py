"""The flights that training runs on: a sound stream, and the same stream with faults."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from steam_cleaner.core.fix import Fix
from steam_cleaner.simulation.faults import add_training_faults, split_rows
from steam_cleaner.simulation.flight import random_rate, simulate
from steam_cleaner.simulation.signals import chance

Seed = tuple[int, ...]

_SECONDS_AT_1_HZ = 400.0
_SHORTEST_FLIGHT_S = 70.0
_SPLIT_SHARE = 0.025
_FAULT_FREE_SHARE = 0.2


class Pair(NamedTuple):
    sound: Sequence[Fix]
    damaged: Sequence[Fix]


def make_pair(seed: Seed, sound: Sequence[Fix] | None = None) -> Pair:
    """Damage a sound flight, or a new simulated one. Some are left as they are."""
    rng = np.random.default_rng(seed)
    if sound is None:
        rate = random_rate(rng)
        duration = max(_SECONDS_AT_1_HZ / rate**0.7, _SHORTEST_FLIGHT_S)
        sound = simulate(rng, duration, rate=rate)
    if chance(rng, _SPLIT_SHARE):
        return Pair(*split_rows(sound, rng))
    if chance(rng, _FAULT_FREE_SHARE):
        return Pair(sound, sound)
    return Pair(sound, add_training_faults(sound, rng).fixes)
