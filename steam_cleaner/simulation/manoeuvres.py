"""Flying that is hard enough to look like a fault. Each gives its velocity as `vehicles` do."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from steam_cleaner.simulation.signals import Real, chance, direction, log_uniform
from steam_cleaner.simulation.vehicles import GRAVITY_MPS2, GRID_HZ, Motion


def racer(rng: Generator, count: int) -> Motion:
    """Waits, and then snaps from one velocity to the next at several g."""
    limit_mps2, gain = GRAVITY_MPS2 * log_uniform(rng, 1.5, 9), log_uniform(rng, 1.2, 5)
    spread_mps = log_uniform(rng, 6, 22) * np.array([1, 1, rng.uniform(0.1, 0.5)])
    velocity, row, current = np.zeros((count, 3)), int(rng.uniform(5, 30) * GRID_HZ), np.zeros(3)
    while row < count:
        rests = chance(rng, 0.1)
        goal = rng.normal(0, spread_mps) * (not rests)
        age_s = np.arange(1, int(rng.uniform(*((5, 25) if rests else (1, 5))) * GRID_HZ)) / GRID_HZ
        # The gap closes at the limit, and then exponentially.
        gap_mps = float(np.linalg.norm(goal - current)) + 1e-9
        tail_mps = min(gap_mps, limit_mps2 / gain)
        eased_s = np.maximum(age_s - (gap_mps - tail_mps) / limit_mps2, 0)
        left_mps = np.maximum(
            gap_mps - limit_mps2 * age_s, tail_mps * np.exp(-gain * eased_s) * (eased_s > 0)
        )
        leg = (goal - np.outer(left_mps / gap_mps, goal - current))[: count - row]
        velocity[row : row + len(leg)], current, row = leg, leg[-1], row + len(leg)
    return velocity[:, 0] + 1j * velocity[:, 1], velocity[:, 2]


def steep_turns(rng: Generator, count: int) -> Motion:
    """Long straight legs, with abrupt turns at up to 70 degrees of bank."""
    speed_mps, times, rates = log_uniform(rng, 12, 45), [0.0], [0.0]
    while times[-1] < count / GRID_HZ:
        rate = GRAVITY_MPS2 * np.tan(np.radians(rng.uniform(20, 70))) / speed_mps
        roll_s = rng.uniform(0.2, 1.5)
        spans = rng.uniform(4, 35), roll_s, rng.uniform(0.5, 5) / rate, roll_s
        times += list(times[-1] + np.cumsum(spans))
        rates += list(rate * rng.choice([-1, 1]) * np.array([0, 1, 1, 0]))
    heading = np.cumsum(_profile(count, times, rates)) / GRID_HZ
    return speed_mps * direction(rng) * np.exp(1j * heading), np.zeros(count)


def sorties(rng: Generator, count: int) -> Motion:
    """From rest by catapult, throw or booster, and back to rest in a net or on the belly."""
    times, velocities, climbs = [0.0], [0j], [0.0]
    while times[-1] < count / GRID_HZ:
        velocity, boosted = rng.uniform(5, 35) * direction(rng), chance(rng, 0.35)
        launch_s = rng.uniform(1, 4) if boosted else log_uniform(rng, 0.2, 1.2)
        climb_mps = (
            launch_s * rng.uniform(8, 45) if boosted else abs(velocity) * rng.uniform(0, 0.4)
        )
        sink_mps = rng.uniform(0, 4)
        spans = rng.uniform(6, 30), launch_s, rng.uniform(5, 12), rng.uniform(2, 25)
        times += list(times[-1] + np.cumsum([*spans, log_uniform(rng, 0.2, 2)]))
        velocities += [0j, velocity, velocity, velocity, 0j]
        climbs += [0.0, climb_mps, -sink_mps, -sink_mps, 0.0]
    level = np.array(velocities)
    east, north = (_profile(count, times, list(axis)) for axis in (level.real, level.imag))
    return east + 1j * north, _profile(count, times, climbs)


# The rest are never trained on, so they measure how the model copes with unforeseen flying.


def collisions(rng: Generator, count: int) -> Motion:
    """A caged inspection drone that bounces off walls."""
    times = np.cumsum(np.c_[rng.uniform(6, 20, count), np.full(count, 0.1)].ravel())
    turns = np.exp(1j * np.cumsum(rng.uniform(2, 4.3, count)))
    velocities = np.repeat(rng.uniform(2, 9, count) * turns, 2)[1:]
    east, north = (
        _profile(count, list(times[:-1]), list(v)) for v in (velocities.real, velocities.imag)
    )
    return east + 1j * north, np.zeros(count)


def airdrop(rng: Generator, count: int) -> Motion:
    """Released from an aircraft, in free fall until a parachute opens, and then swinging."""
    time_s, released_s = np.arange(count) / GRID_HZ, rng.uniform(15, 30)
    opened_s = released_s + rng.uniform(3, 6)
    fall_mps = GRAVITY_MPS2 * (opened_s - released_s)
    times = [released_s, opened_s, opened_s + rng.uniform(0.7, 2)]
    speed_mps = rng.uniform(25, 60) * _profile(count, times, [1.0, 0.8, 0.05])
    swing_mps = rng.uniform(1, 5) * np.sin(1.5 * np.maximum(time_s - opened_s, 0))
    return (speed_mps + 1j * swing_mps) * direction(rng), _profile(count, times, [0, -fall_mps, -6])


def slalom(rng: Generator, count: int) -> Motion:
    """Straight flight, and then a sudden weave at up to 3 g."""
    age_s = np.maximum(np.arange(count) / GRID_HZ - rng.uniform(15, 30), 0)
    speed_mps, frequency = rng.uniform(15, 40), rng.uniform(0.7, 1.6)
    heading = rng.uniform(10, 30) / speed_mps / frequency * (1 - np.cos(frequency * age_s))
    return speed_mps * direction(rng) * np.exp(1j * heading), np.zeros(count)


Flying = Callable[[Generator, int], Motion]
HARD_FLYING: dict[str, Flying] = {kind.__name__: kind for kind in (racer, steep_turns, sorties)}
UNSEEN_FLYING: dict[str, Flying] = {kind.__name__: kind for kind in (collisions, airdrop, slalom)}


def _profile(count: int, times: list[float], values: list[float]) -> Real:
    return np.interp(np.arange(count) / GRID_HZ, times, values)
