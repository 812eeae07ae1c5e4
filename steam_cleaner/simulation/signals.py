"""Random numbers and random signals that the simulator builds everything from."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Real = NDArray[np.floating]
Plane = NDArray[np.complexfloating]


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def chance(rng: Generator, probability: float) -> bool:
    return bool(rng.random() < probability)


def direction(rng: Generator) -> complex:
    return complex(np.exp(2j * np.pi * rng.random()))


def plane_noise(rng: Generator, count: int) -> Plane:
    """White noise with unit variance on each of two axes."""
    return rng.standard_normal(count) + 1j * rng.standard_normal(count)


def lagged(values: Real, samples: float) -> Real:
    """Pass a signal through a first-order lag with a time constant of `samples`."""
    if samples < 0.05:
        return values
    reach = min(int(8 * samples) + 2, len(values))
    kernel = np.exp(-np.arange(reach) / samples)
    size = 1 << (len(values) + reach).bit_length()
    spectrum = np.fft.rfft(values - values[0], size) * np.fft.rfft(kernel / kernel.sum(), size)
    return np.asarray(values[0] + np.fft.irfft(spectrum, size)[: len(values)])


def coloured(rng: Generator, count: int, samples: float) -> Real:
    """Noise of about unit variance that stays correlated for `samples`."""
    white = rng.standard_normal(count)
    white[0] = 0
    return lagged(white, samples) / float(np.sqrt(np.tanh(0.5 / max(samples, 0.05))))


def plane_coloured(rng: Generator, count: int, samples: float) -> Plane:
    return coloured(rng, count, samples) + 1j * coloured(rng, count, samples)


def segments(rng: Generator, count: int, typical: float) -> NDArray[np.int64]:
    """Number `count` samples by the segment that they fall in. Lengths vary round `typical`."""
    lengths = typical * rng.lognormal(0, 0.7, int(3 * count / typical) + 4)
    return np.searchsorted(np.cumsum(lengths), np.arange(count)).astype(np.int64)


def held(rng: Generator, count: int, typical: float, zero_share: float = 0.0) -> Real:
    """A command from -1 to 1 that is held for about `typical` samples at a time."""
    index = segments(rng, count, typical)
    levels = rng.uniform(-1, 1, index[-1] + 1)
    return np.asarray((levels * (rng.random(len(levels)) >= zero_share))[index])
