"""Simulated aids for a flight, faults of their own, and the run-offs that only they can reveal."""

from collections.abc import Callable, Iterator, Sequence
from math import nan

import numpy as np
from numpy.random import Generator

from steam_cleaner.core.aids.samples import Aid, Barometer, Odometry, Velocity
from steam_cleaner.core.fix import STATUS_NO_FIX, Fix
from steam_cleaner.core.geodesy import to_degrees, to_metres
from steam_cleaner.simulation.faults import Damaged
from steam_cleaner.simulation.signals import (
    Plane,
    Real,
    chance,
    coloured,
    direction,
    lagged,
    log_uniform,
    plane_coloured,
    plane_noise,
)

Heard = Sequence[Sequence[Aid]]
"""For each fix, the samples that arrive after the last fix and before this one."""

ALL_AIDS: tuple[type[Aid], ...] = (Velocity, Barometer, Odometry)
RUN_OFF = "run_off"

_SMOOTHING_S = 0.25  # keeps the noise of the fixes and of their stamps out of the aids
_RUN_OFF_S, _RUN_OFF_M, _QUIET_S = (4.0, 9.0), (20.0, 200.0), (12.0, 25.0)
_FAULT_EVERY_S, _FAULT_S = 30.0, 4.0


def inputs(fixes: Sequence[Fix], heard: Heard) -> Iterator[Fix | Aid]:
    """Yield samples and fixes in order of arrival, for `Cleaner.run`."""
    for fix, samples in zip(fixes, heard, strict=True):
        yield from samples
        yield fix


def simulate_aids(
    fixes: Sequence[Fix], rng: Generator, kinds: Sequence[type[Aid]] = ALL_AIDS
) -> Heard:
    """Make the aids that a vehicle would have sent, taking a sound flight's track for the truth."""
    stamps, lat, lon, alt = np.array([fix[:4] for fix in fixes]).T
    count, period_s = len(stamps), float(stamps[-1] - stamps[0]) / (len(stamps) - 1)
    steps = to_metres(lat[1:], lon[1:], lat[:-1], lon[:-1])
    track = np.append(0, np.cumsum(steps))
    time, east, north, up = (
        _smoothed(column, _SMOOTHING_S / period_s)
        for column in (stamps - stamps[0], track.real, track.imag, alt)
    )
    span_s = np.maximum(np.gradient(time), period_s / 4)

    lag, noise_mps = rng.uniform(0, 0.25) / period_s, log_uniform(rng, 0.03, 0.15)
    rates = [
        lagged(np.gradient(axis) / span_s, lag) + noise_mps * coloured(rng, count, 1 / period_s)
        for axis in (east, north, up)
    ]
    weather = coloured(rng, count, 60 / period_s) + 0.2 * coloured(rng, count, 0.5 / period_s)
    barometer = (up - up[0]) * rng.uniform(0.97, 1.03) + weather + rng.uniform(-50, 50)
    heading = direction(rng) * np.exp(0.002j * np.cumsum(rng.normal(0, period_s**0.5, count)))
    flown = np.diff(east + 1j * north, prepend=0) * heading * rng.uniform(0.97, 1.03)
    level = np.cumsum(flown + 0.1 * period_s**0.5 * plane_noise(rng, count))
    height = up - up[0] + np.cumsum(rng.normal(0, 0.1 * period_s**0.5, count))

    columns: dict[type[Aid], list[Real]] = {
        Velocity: [*rates, np.full(count, 2 * noise_mps)],
        Barometer: [barometer],
        Odometry: [level.real, level.imag, height],
    }
    series = [map(kind._make, np.column_stack([stamps, *columns[kind]]).tolist()) for kind in kinds]
    return list(zip(*series, strict=True))


def add_run_offs(fixes: Sequence[Fix], rng: Generator) -> Damaged:
    """Let the fixes slide smoothly off by 20 to 200 m, and then snap or fade back."""
    time, lat, lon, alt = np.array([fix[:4] for fix in fixes]).T
    time = np.maximum.accumulate(time)
    level, vertical = np.zeros(len(time), complex), np.zeros(len(time))
    start_s = time[0] + rng.uniform(*_QUIET_S)
    while start_s < time[-1]:
        span_s = rng.uniform(*_RUN_OFF_S)
        phase = (time - start_s) / span_s
        shape = np.sin(np.pi * phase) ** 2 if chance(rng, 0.5) else phase**2
        error_m = np.where((phase > 0) & (phase < 1), shape, 0) * log_uniform(rng, *_RUN_OFF_M)
        level, vertical = level + error_m * direction(rng), vertical + error_m * rng.normal()
        start_s += span_s + rng.uniform(*_QUIET_S)
    moved = np.column_stack([*to_degrees(level, lat, lon), alt + vertical]).tolist()
    damaged = [
        fix._replace(lat=place[0], lon=place[1], alt=place[2]) if error else fix
        for fix, place, error in zip(fixes, moved, level, strict=True)
    ]
    return Damaged(damaged, [RUN_OFF if error else "" for error in level])


def share_faults(
    heard: Heard, sound: Sequence[Fix], damaged: Damaged, rng: Generator, share: float = 0.0
) -> Heard:
    """Give the receiver's velocity its part in the faults of the position.

    It is lost in a dropout and held in a freeze, and it follows about `share` of a run-off.
    """
    (time, *true), (_, *raw) = (np.array([f[:4] for f in run]).T for run in (sound, damaged.fixes))
    step_s = np.maximum(np.diff(time, prepend=-np.inf), 1e-3)
    shares = share * (1 + 0.15 * rng.standard_normal(len(time))) / step_s
    level: Plane = shares * np.diff(to_metres(raw[0], raw[1], true[0], true[1]), prepend=0)
    climb = shares * np.diff(raw[2] - true[2], prepend=0)
    last: Velocity | None = None

    def shared(sample: Aid, row: int) -> Aid:
        nonlocal last
        if not isinstance(sample, Velocity):
            return sample
        if damaged.fixes[row].status == STATUS_NO_FIX:
            return Velocity(sample.time, nan, nan)
        if damaged.kinds[row] == "freeze" and last:
            return last._replace(time=sample.time)
        last = sample
        dragged = share and damaged.kinds[row] == RUN_OFF
        return _plus(sample, complex(level[row]), float(climb[row])) if dragged else sample

    return [[shared(sample, row) for sample in samples] for row, samples in enumerate(heard)]


def after_each_fix(heard: Heard) -> Heard:
    """Deliver the velocity as MAVROS does: just after its fix, and with 0 for the vertical."""
    late = [[s._replace(up=0.0) for s in samples if isinstance(s, Velocity)] for samples in heard]
    rest = [[s for s in samples if not isinstance(s, Velocity)] for samples in heard]
    return [[*earlier, *others] for earlier, others in zip([[], *late], rest, strict=False)]


def spoil(heard: Heard, fault: str, rng: Generator) -> Heard:
    """Give one of the aids a fault of its own, named in `AID_FAULTS`."""
    kind, change = AID_FAULTS[fault]
    rows = np.array([sample for samples in heard for sample in samples if type(sample) is kind])
    rows[:, 1:4] = change(rows[:, 0] - rows[0, 0], rows[:, 1:4].copy(), rng)
    spoiled: Iterator[Aid] = (kind(*row) for row in rows.tolist())
    return [[next(spoiled) if type(s) is kind else s for s in samples] for samples in heard]


def _smoothed(values: Real, samples: float) -> Real:
    """A Gaussian filter that leaves a straight line as it is, to its very ends."""
    reach = min(int(3 * samples), len(values) - 1)
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / samples) ** 2)
    padded = np.pad(values, reach, "reflect", reflect_type="odd")
    return np.asarray(np.convolve(padded, kernel / kernel.sum(), "valid"))


def _plus(sample: Velocity, level: complex, climb: float) -> Velocity:
    east, north = sample.east + level.real, sample.north + level.imag
    return sample._replace(east=east, north=north, up=sample.up + climb)


def _during_fault(time: Real) -> Real:
    """Return 0 outside the faults, and from 0 to 1 through each, as a column."""
    phase = (time % _FAULT_EVERY_S - _FAULT_EVERY_S + _FAULT_S) / _FAULT_S
    return np.asarray(np.maximum(phase, 0)[:, None])


def _sticks(time: Real, values: Real, rng: Generator) -> Real:
    live = _during_fault(time)[:, 0] == 0
    return values[np.maximum.accumulate(np.arange(len(time)) * live)]


def _glitches(time: Real, values: Real, rng: Generator) -> Real:
    sizes = rng.normal(0, 6, (int(time[-1] / _FAULT_EVERY_S) + 1, values.shape[1]))
    errors = (_during_fault(time) > 0) * sizes[(time / _FAULT_EVERY_S).astype(int)]
    return np.asarray(values + errors)


def _gusts(time: Real, values: Real, rng: Generator) -> Real:
    return np.asarray(values + rng.uniform(4, 12) * np.sin(np.pi * _during_fault(time)))


def _resets(time: Real, values: Real, rng: Generator) -> Real:
    starts = np.searchsorted(time, time // _FAULT_EVERY_S * _FAULT_EVERY_S)
    return np.asarray(values - values[starts])


def _noisy(time: Real, values: Real, rng: Generator) -> Real:
    noise = plane_coloured(rng, len(time), 2)
    errors = np.column_stack([noise.real, noise.imag, coloured(rng, len(time), 2)])
    return np.asarray(values + errors)


def _mixed(*axes: int, factor: Sequence[float]) -> Callable[[Real, Real, Generator], Real]:
    return lambda time, values, rng: values[:, axes] * np.array(factor)


AID_FAULTS: dict[str, tuple[type[Aid], Callable[[Real, Real, Generator], Real]]] = {
    "velocity_north_east_down": (Velocity, _mixed(1, 0, 2, factor=(1, 1, -1))),
    "velocity_in_cm": (Velocity, _mixed(0, 1, 2, factor=(100, 100, 100))),
    "velocity_zero": (Velocity, _mixed(0, 1, 2, factor=(0, 0, 0))),
    "velocity_sticks": (Velocity, _sticks),
    "velocity_glitches": (Velocity, _glitches),
    "velocity_noisy": (Velocity, _noisy),
    "barometer_stuck": (Barometer, _mixed(0, factor=(0,))),
    "barometer_gusts": (Barometer, _gusts),
    "odometry_resets": (Odometry, _resets),
    "odometry_sticks": (Odometry, _sticks),
    "odometry_mirrored": (Odometry, _mixed(0, 1, 2, factor=(1, -1, -1))),
}
"""Each fault's aid, and what it makes of the seconds since the start and the aid's values."""
