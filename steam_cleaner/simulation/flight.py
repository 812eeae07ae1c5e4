"""A whole fault-free flight, as a receiver would report it."""

import numpy as np
from numpy.random import Generator

from steam_cleaner.core.fix import STATUS_FIX, Fix
from steam_cleaner.core.geodesy import to_degrees
from steam_cleaner.simulation import receivers
from steam_cleaner.simulation.manoeuvres import HARD_FLYING, UNSEEN_FLYING
from steam_cleaner.simulation.signals import chance
from steam_cleaner.simulation.vehicles import GRID_HZ, VEHICLES

__all__ = ["VEHICLES", "random_rate", "simulate"]

_MOTIONS = VEHICLES | HARD_FLYING | UNSEEN_FLYING
_VEHICLE_SHARES = (0.39, 0.29, 0.09, 0.06, 0.1, 0.07)
_RATES_HZ = (1.0, 2.0, 2.5, 4.0, 5.0, 8.0, 10.0, 20.0)
_RATE_SHARES = (0.27, 0.13, 0.04, 0.04, 0.33, 0.02, 0.13, 0.04)
_HOLD_SPEED_MPS = 0.3  # under this, a receiver with static hold repeats its position


def random_rate(rng: Generator) -> float:
    return float(rng.choice(_RATES_HZ, p=_RATE_SHARES))


def simulate(
    rng: Generator,
    duration: float = 120.0,
    vehicle: str | None = None,
    rate: float | None = None,
    tidy: bool = False,
) -> list[Fix]:
    """Fly a vehicle or a manoeuvre for `duration` seconds, with a receiver at `rate` Hz.

    What is not given is drawn at random. A `tidy` receiver is quiet and evenly stamped.
    """
    rate = rate or random_rate(rng)
    if vehicle is None:
        slow_log = rate == 1 and chance(rng, 0.1)
        vehicle = "airliner" if slow_log else str(rng.choice(list(VEHICLES), p=_VEHICLE_SHARES))
    if not tidy and rate == 1 and chance(rng, 0.6 if vehicle == "airliner" else 0.03):
        measured, stamps = receivers.polled_unevenly(rng, duration, rate)
    else:
        measured, stamps = receivers.sampling(rng, duration, rate, tidy)

    grid = np.arange(int(max(measured[-1], 30) * GRID_HZ) + 2) / GRID_HZ
    velocity, climb = _MOTIONS[vehicle](rng, len(grid))
    error, vertical_error, error_m = receivers.errors(rng, len(measured), rate, tidy)
    if vehicle == "scripted" or (vehicle == "ground" and not tidy and chance(rng, 0.4)):
        error, vertical_error, error_m = receivers.plain_errors(rng, len(measured))
    position = np.interp(measured, grid, np.cumsum(velocity) / GRID_HZ) + error
    height = np.interp(measured, grid, np.cumsum(climb) / GRID_HZ) + vertical_error
    if not tidy and chance(rng, 0.1 if vehicle in VEHICLES else 0.4):
        holds_height = chance(rng, 0.5)
        speed_mps = np.hypot(np.abs(velocity), climb * holds_height)
        moving = np.interp(measured, grid, speed_mps) > _HOLD_SPEED_MPS
        latest = np.maximum.accumulate(np.arange(len(moving)) * moving)
        position, height = position[latest], height[latest] if holds_height else height

    lat, lon = to_degrees(position, rng.uniform(-65, 65), rng.uniform(-180, 180))
    alt = height - height.min() + rng.uniform(0, 1000)
    lat, lon, alt = receivers.rounded(rng, lat, lon, alt, tidy)
    eph = receivers.stated_accuracy(rng, len(lat), rate, error_m)
    if not tidy and chance(rng, 0.06):
        alt = alt * np.nan
    columns = (stamps.round(6), lat, lon, alt, np.full(len(lat), STATUS_FIX), eph, 1.5 * eph)
    return [Fix(*row) for row in zip(*(column.tolist() for column in columns), strict=True)]
