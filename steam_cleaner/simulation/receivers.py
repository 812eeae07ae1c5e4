"""The untidy habits of sound receivers and their drivers. None of this is a fault."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from steam_cleaner.core.fix import Fix
from steam_cleaner.simulation.signals import (
    Plane,
    Real,
    chance,
    coloured,
    lagged,
    log_uniform,
    plane_coloured,
    plane_noise,
)

_ROUNDINGS_DEG = (1e-9, 1e-7, 1e-6, 1 / 600_000, 1e-5, 1 / 60_000)  # up to IGC's 0.001 minute
_ROUNDING_SHARES = (0.3, 0.5, 0.06, 0.05, 0.04, 0.05)


def sampling(rng: Generator, duration_s: float, rate_hz: float, tidy: bool) -> tuple[Real, Real]:
    """Return when each fix was measured, and the stamp that it carries."""
    period_s = 1 / rate_hz
    measured = np.arange(max(round(duration_s * rate_hz), 1)) * period_s
    if tidy:
        return measured, measured
    if rate_hz <= 2.5 and chance(rng, 0.5):
        return _polled(rng, measured, period_s)
    keep = np.ones(len(measured), bool)
    if chance(rng, 0.35):
        keep &= rng.random(len(keep)) > log_uniform(rng, 0.001, 0.2)
    if chance(rng, 0.25):
        for start in rng.uniform(0, duration_s, rng.integers(1, 5)):
            keep &= (measured < start) | (measured > start + log_uniform(rng, 0.5, 15))
    keep[0] = True
    measured = measured[keep]
    if chance(rng, 0.6):
        return measured, measured
    delay_s = min(log_uniform(rng, 0.002, 0.05), period_s / 4)
    delay = rng.gamma(rng.uniform(1, 4), 1, len(measured))
    delay *= delay_s / max(float(delay.std()), 1.0)
    delay += period_s * rng.uniform(0.3, 0.9) * (rng.random(len(delay)) < rng.uniform(0, 0.01))
    return measured, _in_order(measured + delay)


def _polled(rng: Generator, polls: Real, period_s: float) -> tuple[Real, Real]:
    """Telemetry that takes a faster receiver's latest fix, and sometimes misdates it."""
    tick_s = rng.choice([0.1, 0.2, 0.2, 0.2])
    polls = polls * rng.uniform(0.9, 1.1) + rng.uniform(0, rng.uniform(0, period_s / 2), len(polls))
    kept = rng.random(len(polls)) > rng.choice([0, 0.02, 0.1, 0.3])
    kept[0] = True
    measured = np.unique(np.floor(polls[kept] / tick_s)) * tick_s
    wrong = rng.random(len(measured)) < rng.choice([0, 0.01, 0.05])
    stamps = measured + wrong * tick_s * rng.choice([-1, 1])
    return measured, _in_order(stamps + rng.normal(0, log_uniform(rng, 0.001, 0.02), len(stamps)))


def polled_unevenly(rng: Generator, duration_s: float, rate_hz: float) -> tuple[Real, Real]:
    """A log with no stamps, whose rows are taken as even though they are not."""
    stamps = np.arange(max(round(duration_s * rate_hz), 1)) / rate_hz
    frames = rng.integers(4, 12)
    extra = np.round(rng.gamma(1, rng.uniform(0.3, 0.9), len(stamps)))
    steps = frames + extra - (rng.random(len(stamps)) < rng.uniform(0, 0.05))
    steps = steps * (1 + rng.normal(0, 0.01, len(steps)))
    return (np.cumsum(steps) - steps[0]) / steps.mean() / rate_hz, stamps


def _in_order(stamps: Real) -> Real:
    nudge = np.arange(len(stamps)) * 0.002
    return np.asarray(np.maximum.accumulate(stamps - nudge) + nudge)


def errors(rng: Generator, count: int, rate_hz: float, tidy: bool) -> tuple[Plane, Real, float]:
    """Return horizontal and vertical errors in metres, and about how large the first is."""
    slow_m = log_uniform(rng, 0.3 if tidy else 0.01, 2.0)
    slow_s, smooth_s = log_uniform(rng, 20, 200), log_uniform(rng, 0.3, 5)
    white_m = log_uniform(rng, 0.002, 0.04)
    if not tidy and chance(rng, 0.15):  # an unfiltered or simulated receiver
        white_m = log_uniform(rng, 0.04, 4)
    white_samples = log_uniform(rng, 0.1, 5)

    def axis() -> Real:
        slow = lagged(coloured(rng, count, slow_s * rate_hz), smooth_s * rate_hz)
        return slow_m * slow + white_m * coloured(rng, count, white_samples)

    horizontal, vertical = axis() + 1j * axis(), axis() * rng.uniform(1, 2.5)
    if not tidy and chance(rng, 0.4):  # small steps as satellites come and go
        steps = rng.random(count) < log_uniform(rng, 0.005, 0.1) / rate_hz
        size_m = log_uniform(rng, 0.05, 0.6)
        horizontal += np.cumsum(steps * size_m * plane_noise(rng, count))
        vertical += np.cumsum(steps * 2 * size_m * rng.standard_normal(count))
    if not tidy and chance(rng, 0.15):  # spells of poor reception
        spell = np.exp(coloured(rng, count, 10 * rate_hz) * 0.8) * log_uniform(rng, 0.01, 0.3)
        horizontal += spell * plane_coloured(rng, count, white_samples)
        vertical += spell * 2 * coloured(rng, count, white_samples)
    if not tidy and chance(rng, 0.05):  # a simulator with no noise at all
        return horizontal * 0, vertical * 0, slow_m
    return horizontal, vertical, float(np.hypot(slow_m, white_m))


def plain_errors(rng: Generator, count: int) -> tuple[Plane, Real, float]:
    """The same for a receiver with no filter of its own: white noise, or none at all."""
    white_m = log_uniform(rng, 0.01, 3) * chance(rng, 0.7)
    vertical = white_m * rng.uniform(0, 2.5) * rng.standard_normal(count)
    return white_m * plane_noise(rng, count), vertical, max(white_m, log_uniform(rng, 0.3, 3))


def rounded(rng: Generator, lat: Real, lon: Real, alt: Real, tidy: bool) -> tuple[Real, Real, Real]:
    """Round as one of the formats in use does."""
    grain_deg = 1e-7 if tidy else rng.choice(_ROUNDINGS_DEG, p=_ROUNDING_SHARES)
    grain_m = (
        0.001 if tidy else rng.choice([0.001, 0.01, 0.1, 0.3, 1], p=[0.4, 0.3, 0.2, 0.03, 0.07])
    )
    if not tidy and chance(rng, 0.05):
        lat, lon = (values.astype(np.float32).astype(float) for values in (lat, lon))
    else:
        lat, lon = (np.round(values / grain_deg) * grain_deg for values in (lat, lon))
    return lat, lon, np.round(alt / grain_m) * grain_m


def on_grid(fixes: Sequence[Fix], grid_m: float) -> list[Fix]:
    """Cut coordinates to a coarse grid, and altitudes to whole metres, as a terse format does."""
    steps = np.array([grid_m / 111_000, grid_m / 111_000, 1.0])
    rows = np.round(np.array([fix[1:4] for fix in fixes]) / steps) * steps
    return [
        fix._replace(lat=lat, lon=lon, alt=alt)
        for fix, (lat, lon, alt) in zip(fixes, rows.tolist(), strict=True)
    ]


def stated_accuracy(rng: Generator, count: int, rate_hz: float, error_m: float) -> Real:
    """Half of all receivers state nothing, and the rest are only roughly right."""
    if chance(rng, 0.5):
        return np.full(count, np.nan)
    change = rng.choice([0, 0.1, 0.3]) * coloured(rng, count, 10 * rate_hz)
    return np.asarray(error_m * log_uniform(rng, 0.5, 3) * np.exp(change))
