"""How each kind of vehicle moves. Each gives its horizontal and vertical velocity on a grid."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from steam_cleaner.simulation.signals import (
    Plane,
    Real,
    chance,
    coloured,
    direction,
    held,
    lagged,
    log_uniform,
    plane_coloured,
    plane_noise,
    segments,
)

GRID_HZ = 25.0
GRAVITY_MPS2 = 9.81

Motion = tuple[Plane, Real]


def multirotor(rng: Generator, count: int) -> Motion:
    """Hovers, dashes, survey lines, orbits, or a pilot on the sticks, in gusts."""
    top_speed_mps = log_uniform(rng, 1.5, 22)
    style = rng.random()
    if style < 0.45:
        velocity = _legs(rng, count, top_speed_mps, log_uniform(rng, 0.7, 7))
    elif style < 0.85:
        hold = log_uniform(rng, 0.7, 6) * GRID_HZ
        rest = rng.uniform(0, 0.6)
        sticks = held(rng, count, hold, rest) + 1j * held(rng, count, hold, rest)
        drag_s = log_uniform(rng, 1, 5)
        push = min(top_speed_mps, 9 * drag_s) * sticks * direction(rng)
        velocity = _plane_lagged(push, drag_s)
    else:
        speed_mps = top_speed_mps * np.abs(_lag(held(rng, count, 15 * GRID_HZ, 0.2), 2))
        turn_rate = min(0.8, 6 / top_speed_mps) * held(rng, count, 8 * GRID_HZ, 0.3)
        velocity = speed_mps * _heading(rng, _lag(turn_rate, 0.7))
    velocity = _plane_lagged(velocity, log_uniform(rng, 0.1, 0.6))
    velocity += _gusts(rng, count, log_uniform(rng, 0.005, 0.5))
    return velocity, _climb(rng, count, log_uniform(rng, 0.5, 7))


def fixed_wing(rng: Generator, count: int) -> Motion:
    """Straight legs, circuits and loiter circles, flown by an autopilot or by hand, in wind."""
    cruise_mps = log_uniform(rng, 8, 45)
    airspeed = cruise_mps * (1 + log_uniform(rng, 0.03, 0.25) * _wander(rng, count, 2, 12))
    hold = log_uniform(rng, 1.5, 15) * GRID_HZ
    bank = held(rng, count, hold, rng.uniform(0, 0.6))
    if chance(rng, 0.6):  # circuits and loiters turn mostly one way, and equally hard
        one_way = np.where(held(rng, count, 4 * hold) < rng.uniform(0, 1), 1, -1)
        bank = np.abs(bank) ** rng.uniform(0.2, 1) * one_way * rng.choice([-1, 1])
    bank = bank + log_uniform(rng, 0.02, 0.3) * _wander(rng, count, 0.5, 3)
    roll_s = log_uniform(rng, 0.15, 1.0)
    lateral_mps2 = log_uniform(rng, 2, 14) * _lag(_lag(bank, roll_s), roll_s * rng.uniform(0.3, 1))
    airspeed = np.maximum(airspeed, cruise_mps / 3)
    wind = cruise_mps * rng.uniform(0, 0.4) * direction(rng)
    velocity = airspeed * _heading(rng, lateral_mps2 / airspeed) + wind
    velocity += _gusts(rng, count, log_uniform(rng, 0.02, 0.8))
    climb = _climb(rng, count, log_uniform(rng, 1, 8))
    airborne = _airborne(rng, count)
    return velocity * airborne, climb * airborne


def aerobatic(rng: Generator, count: int) -> Motion:
    """Loops, rolls and hard turns, trading speed for height."""
    cruise_mps = log_uniform(rng, 14, 50)
    load_mps2 = log_uniform(rng, 8, 40)
    hold, response_s = log_uniform(rng, 1.2, 4) * GRID_HZ, log_uniform(rng, 0.15, 0.6)
    pull, turn = (
        _lag(_lag(held(rng, count, hold, rest), response_s), 0.15) * load_mps2 / cruise_mps
        for rest in rng.uniform(0.3, 0.7, 2)
    )
    pitch = np.cumsum(pull) / GRID_HZ
    slowing = 2 * GRAVITY_MPS2 / cruise_mps * rng.uniform(0.2, 0.7)
    speed_mps = cruise_mps * np.clip(1 - slowing * _lag(np.sin(pitch), 2), 0.1, None)
    velocity = speed_mps * np.cos(pitch) * _heading(rng, turn) + rng.uniform(0, 6) * direction(rng)
    velocity += _gusts(rng, count, log_uniform(rng, 0.05, 0.6))
    airborne = _airborne(rng, count)
    return velocity * airborne, speed_mps * np.sin(pitch) * airborne


def airliner(rng: Generator, count: int) -> Motion:
    """Fast and gentle."""
    speed_mps = log_uniform(rng, 50, 270) * (1 + 0.1 * _wander(rng, count, 15, 60))
    bank = held(rng, count, log_uniform(rng, 5, 40) * GRID_HZ, rng.uniform(0, 0.6))
    roll_s = log_uniform(rng, 0.8, 4)
    lateral_mps2 = log_uniform(rng, 1.5, 10) * _lag(_lag(bank, roll_s), roll_s)
    velocity = speed_mps * _heading(rng, lateral_mps2 / speed_mps)
    velocity += _gusts(rng, count, log_uniform(rng, 0.01, 0.5))
    climb = _lag(_climb(rng, count, log_uniform(rng, 2, 20)), 3)
    airborne = _airborne(rng, count, roll_s=30)
    return velocity * airborne, climb * airborne


def ground(rng: Generator, count: int) -> Motion:
    """A car or a rover: stops, starts and corners."""
    top_speed_mps = log_uniform(rng, 1, 30)
    throttle = np.abs(held(rng, count, log_uniform(rng, 6, 30) * GRID_HZ, 0.35))
    speed_mps = top_speed_mps * _lag(_lag(throttle, 1 + top_speed_mps / 8), 1)
    steering = _lag(held(rng, count, 4 * GRID_HZ, 0.7), 0.8)
    turn_rate = steering * np.minimum(speed_mps / 8, 3.5 / (speed_mps + 1))
    return speed_mps * _heading(rng, turn_rate), 0.03 * speed_mps * _wander(rng, count, 5, 20)


def scripted(rng: Generator, count: int) -> Motion:
    """What a test bench sends: an exact standstill, line or circle, often along an axis."""
    speed_mps = log_uniform(rng, 1, 100) * chance(rng, 0.85)
    turn_rate = chance(rng, 0.35) * rng.uniform(-1, 1) * min(0.5, 10 / (speed_mps + 1))
    course = rng.choice([1, 1j, -1, -1j]) if chance(rng, 0.6) else direction(rng)
    turned = np.exp(1j * turn_rate * np.arange(count) / GRID_HZ)
    return speed_mps * course * turned, np.full(count, chance(rng, 0.3) * rng.uniform(-3, 3))


VEHICLES: dict[str, Callable[[Generator, int], Motion]] = {
    vehicle.__name__: vehicle
    for vehicle in (multirotor, fixed_wing, aerobatic, airliner, ground, scripted)
}


def _lag(values: Real, seconds: float) -> Real:
    return lagged(values, seconds * GRID_HZ)


def _plane_lagged(values: Plane, seconds: float) -> Plane:
    return _lag(values.real, seconds) + 1j * _lag(values.imag, seconds)


def _wander(rng: Generator, count: int, shortest_s: float, longest_s: float) -> Real:
    seconds = log_uniform(rng, shortest_s, longest_s)
    return _lag(coloured(rng, count, seconds * GRID_HZ), seconds / 3)


def _heading(rng: Generator, turn_rate: Real) -> Plane:
    return np.asarray(direction(rng) * np.exp(1j * np.cumsum(turn_rate) / GRID_HZ))


def _gusts(rng: Generator, count: int, size_mps: float) -> Plane:
    """Turbulence comes in patches, with now and then a sharp bump or a twitch of the stick."""
    gusts = plane_coloured(rng, count, log_uniform(rng, 0.7, 4) * GRID_HZ)
    patches = np.exp(rng.uniform(0, 0.7) * _wander(rng, count, 2, 10))
    bumps = plane_noise(rng, count) * (rng.random(count) < log_uniform(rng, 0.02, 0.4) / GRID_HZ)
    bumps = np.cumsum(bumps) * min(log_uniform(rng, 1, 4) * size_mps + 0.05, 1.0)
    bumps -= _plane_lagged(bumps, log_uniform(rng, 1, 6))
    bumps = _plane_lagged(_plane_lagged(bumps, log_uniform(rng, 0.08, 0.5)), 0.08)
    return size_mps * _plane_lagged(gusts * patches, log_uniform(rng, 0.12, 1)) + bumps


def _climb(rng: Generator, count: int, top_mps: float) -> Real:
    command = held(rng, count, log_uniform(rng, 1.5, 12) * GRID_HZ, rng.uniform(0.2, 0.8))
    climb = top_mps * _lag(_lag(command, log_uniform(rng, 0.3, 1.5)), 0.25)
    if chance(rng, 0.15):  # a stall, a dive or a throttle punch
        climb += 15 * _lag(_lag(held(rng, count, 2.5 * GRID_HZ, 0.93), 1.0), 0.2)
    return climb + log_uniform(rng, 0.02, 0.8) * _wander(rng, count, 0.7, 4)


def _airborne(rng: Generator, count: int, roll_s: float = 4.0) -> Real:
    """Some flights begin or end on the ground: this goes from 0 there to 1 in the air."""
    if not chance(rng, 0.3):
        return np.ones(count)
    ramp = (np.arange(count) - rng.uniform(0.05, 0.4) * count) / (roll_s * GRID_HZ)
    airborne = _lag(np.clip(ramp * rng.uniform(0.5, 2), 0, 1), 0.3)
    return airborne[::-1] if chance(rng, 0.4) else airborne


def _legs(rng: Generator, count: int, top_speed_mps: float, acceleration_mps2: float) -> Plane:
    """Fly to one commanded velocity after another, at a limited acceleration."""
    starts = np.flatnonzero(np.diff(segments(rng, count, log_uniform(rng, 3, 15) * GRID_HZ)))
    survey, stops, course = chance(rng, 0.5), rng.uniform(0, 0.6), direction(rng)
    velocity, current = np.zeros(count, complex), 0j
    for start, end in zip([0, *starts], [*starts, count], strict=True):
        course *= rng.choice([1j, -1j, -1]) if survey else direction(rng)
        target = 0j if chance(rng, stops) else course * top_speed_mps
        change = target * (1 if survey else rng.uniform(0.3, 1)) - current
        gained_mps = acceleration_mps2 * np.arange(1, end - start + 1) / GRID_HZ
        velocity[start:end] = current + change * np.minimum(gained_mps / (abs(change) + 1e-9), 1)
        current = velocity[end - 1]
    return velocity
