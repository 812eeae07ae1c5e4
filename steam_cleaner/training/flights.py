"""The flights that training runs on: a sound stream, and the same stream with faults."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from steam_cleaner.core.fix import Fix
from steam_cleaner.simulation.drivers import DRIVERS, deliver
from steam_cleaner.simulation.faults import add_training_faults, split_rows
from steam_cleaner.simulation.flight import random_rate, simulate
from steam_cleaner.simulation.manoeuvres import HARD_FLYING
from steam_cleaner.simulation.receivers import on_grid
from steam_cleaner.simulation.signals import chance, log_uniform

Seed = tuple[int, ...]

_SECONDS_AT_1_HZ = 400.0
_SHORTEST_FLIGHT_S = 70.0
_RTK_SCALE = 0.1  # of a fault's usual size

# Shares of the flights.
_HARD_FLYING = 0.12
_BENCH = 0.12
_RTK = 0.05
_SPLIT = 0.025
_FAULT_FREE = 0.2
_COARSE = 0.03
_ODD_DRIVER = 0.06


class Pair(NamedTuple):
    sound: Sequence[Fix]
    damaged: Sequence[Fix]
    kinds: Sequence[str] = ()
    """The fault on each fix, where faults were added."""


def make_pair(seed: Seed, sound: Sequence[Fix] | None = None) -> Pair:
    """Damage a sound flight, or a new simulated one. Some are left as they are."""
    rng, scale = np.random.default_rng(seed), 1.0
    if sound is None:
        sound, scale = _simulated(rng)
    if chance(rng, _SPLIT):
        return Pair(*split_rows(sound, rng))
    damaged, kinds = sound, [""] * len(sound)
    if not chance(rng, _FAULT_FREE):
        damaged, kinds = add_training_faults(sound, rng, scale)
    streams = [sound, damaged]
    if chance(rng, _COARSE):
        grid_m = log_uniform(rng, 0.3, 11)
        streams = [on_grid(fixes, grid_m) for fixes in streams]
    if chance(rng, _ODD_DRIVER):
        driver = DRIVERS[str(rng.choice(list(DRIVERS)))]
        delivery = driver(np.array([fix.time for fix in sound]), rng)
        streams = [deliver(fixes, delivery) for fixes in streams]
        kinds = [kinds[row] for row in delivery[0]]
    return Pair(streams[0], streams[1], kinds)


def _simulated(rng: Generator) -> tuple[list[Fix], float]:
    """Return a sound flight, and the scale of the faults that its receiver has."""
    rate = random_rate(rng)
    duration = max(_SECONDS_AT_1_HZ / rate**0.7, _SHORTEST_FLIGHT_S)
    vehicle = str(rng.choice(list(HARD_FLYING))) if chance(rng, _HARD_FLYING) else None
    if chance(rng, _BENCH):  # what users try first: a steady line, with little noise or none
        vehicle = "scripted"
    if not chance(rng, _RTK):
        return simulate(rng, duration, vehicle, rate), 1.0
    eph = log_uniform(rng, 0.01, 0.06)
    fixes = simulate(rng, duration, vehicle, rate, tidy=True)
    return [fix._replace(status=2, eph=eph, epv=1.5 * eph) for fix in fixes], _RTK_SCALE
