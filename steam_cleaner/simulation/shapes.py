"""The shapes that a fault can take. Each damages one stretch of a recording in place."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from steam_cleaner.simulation.signals import (
    Plane,
    Real,
    chance,
    direction,
    log_uniform,
    plane_coloured,
    plane_noise,
)


@dataclass
class Recording:
    """A flight as columns, with each fix's error kept apart from its true position."""

    time: Real
    position: Plane
    """True, in metres."""
    altitude: Real
    error: Plane
    altitude_error: Real
    eph: Real
    no_fix: NDArray[np.bool_]
    lat_from: NDArray[np.int64]
    """The row that each fix takes its latitude from, which is its own unless it is stale."""
    lon_from: NDArray[np.int64]
    alt_from: NDArray[np.int64]
    usual_size_m: float = 0.0
    """If set, faults are all of about this size, as they are among the same buildings."""
    scale: float = 1.0
    """Multiplies the size of each jump."""
    aligned_share: float = 0.0
    """Of spikes and offsets, that lie exactly along the track or across it."""


class Stretch:
    """The fixes that one fault covers. A shape first chooses how long it `lasts`."""

    def __init__(self, recording: Recording, start: int, rng: Generator) -> None:
        self.recording, self.rng = recording, rng
        self.rows = slice(start, start + 1)

    def lasts(self, shortest_s: float, longest_s: float) -> Real:
        """Draw a duration, and return the time since the onset for each fix in it."""
        time, start = self.recording.time, self.rows.start
        draw = log_uniform if chance(self.rng, 0.5) else Generator.uniform
        end_s = time[start] + draw(self.rng, shortest_s, longest_s)
        self.rows = slice(start, max(start + 1, int(np.searchsorted(time, end_s))))
        lead = 1.0 if chance(self.rng, 0.5) else self.rng.uniform(0.2, 1)
        lead_s = lead * max(time[start] - time[start - 1], 1e-3)
        return np.asarray(np.maximum(time[self.rows] - time[start], 0) + lead_s)

    def size_m(self) -> float:
        if self.recording.usual_size_m:
            return self.recording.usual_size_m * float(self.rng.lognormal(0, 0.8))
        size_m = log_uniform(self.rng, 2, 2000 if chance(self.rng, 0.25) else 150)
        return self.recording.scale * size_m

    def direction(self) -> complex:
        recording, start = self.recording, self.rows.start
        step = complex(recording.position[start] - recording.position[start - 1]) or 1
        if recording.aligned_share and chance(self.rng, recording.aligned_share):
            return complex(self.rng.choice([1, 1, -1, 1j])) * step / abs(step)
        return direction(self.rng)

    def displace(self, error: Plane | Real | complex, with_altitude: float = 0.4) -> None:
        """Add a horizontal error. Bad ranges often throw the altitude, and sometimes it shows."""
        recording, rng, rows = self.recording, self.rng, self.rows
        recording.error[rows] += error
        if chance(rng, 0.9 if recording.usual_size_m else with_altitude):
            recording.altitude_error[rows] += np.real(error * direction(rng)) * rng.uniform(1, 4)
        if chance(rng, 0.35):
            admitted_m = np.abs(error) * log_uniform(rng, 0.1, 1)
            recording.eph[rows] = np.hypot(recording.eph[rows], admitted_m)

    def wander(self, age_s: Real) -> Plane:
        steps = plane_noise(self.rng, len(age_s)) * np.sqrt(np.abs(np.diff(age_s, prepend=0)))
        steps *= self.recording.scale
        return np.cumsum(steps) * log_uniform(self.rng, 0.04, 0.6) * chance(self.rng, 0.85)

    def hold(self, *columns: NDArray[np.int64]) -> None:
        for column in columns:
            column[self.rows] = column[self.rows.start - 1]


def spike(at: Stretch) -> None:
    """One fix is far out."""
    at.displace(at.size_m() * at.direction())


def scatter(at: Stretch) -> None:
    """Each fix is out in a direction of its own."""
    count = len(at.lasts(0.2, 10 if chance(at.rng, 0.3) else 3))
    at.displace(at.size_m() * plane_noise(at.rng, count))


def offset(at: Stretch) -> None:
    """Fixes share one slowly wandering error."""
    at.displace(at.size_m() * at.direction() + at.wander(at.lasts(0.4, 10)))


def freeze(at: Stretch) -> None:
    """The last position repeats."""
    at.lasts(0.1, 10 if chance(at.rng, 0.2) else 4)
    recording = at.recording
    at.hold(recording.lat_from, recording.lon_from)
    if chance(at.rng, 0.75):
        at.hold(recording.alt_from)


def torn(at: Stretch) -> None:
    """One coordinate is stale."""
    if chance(at.rng, 0.2):
        at.lasts(0.2, 4)
    at.hold(at.recording.lat_from if chance(at.rng, 0.5) else at.recording.lon_from)


def dropout(at: Stretch) -> None:
    """The receiver says that it has no fix."""
    at.lasts(0.1, 8 if chance(at.rng, 0.2) else 4)
    at.recording.no_fix[at.rows] = True


def run_off(at: Stretch) -> None:
    """Fixes creep away and then snap back, so the jump is the truth."""
    age_s = at.lasts(2, 18 if chance(at.rng, 0.2) else 10)
    power = 1.0 if chance(at.rng, 0.8) else at.rng.uniform(1, 2.5)
    speed_mps = log_uniform(at.rng, 0.2, 15 if chance(at.rng, 0.2) else 2.5)
    at.displace(speed_mps * age_s[-1] * (age_s / age_s[-1]) ** power * direction(at.rng), 0.25)


def altitude_spike(at: Stretch) -> None:
    at.recording.altitude_error[at.rows] += 1.5 * at.size_m() * at.rng.choice([-1, 1])


def altitude_offset(at: Stretch) -> None:
    at.lasts(0.3, 11)
    altitude_spike(at)


def composed(at: Stretch) -> None:
    """A random envelope, times a random carrier, on random axes."""
    rng, age_s = at.rng, at.lasts(0.5, 12)
    count, phase = len(age_s), age_s / age_s[-1]
    rise, fall = (log_uniform(rng, 0.03, 1) if chance(rng, 0.35) else 0 for _ in range(2))
    envelope = np.minimum(phase / rise, 1) if rise else np.ones(count)
    if fall:
        envelope = envelope * np.minimum((1 - phase + 1 / count) / fall, 1)
    texture = rng.integers(7)
    if texture == 0:  # fades, as a receiver's own filter recovers
        envelope = envelope * np.exp(-phase * rng.uniform(1, 5))
    elif texture == 1:  # comes and goes
        envelope = envelope * (np.cumsum(rng.random(count) < rng.uniform(0.1, 1)) % 2 == 0)
    elif texture == 2:  # swings
        envelope = envelope * np.sin(rng.uniform(0, 7) + age_s * log_uniform(rng, 0.5, 10))

    carrier = np.full(count, direction(rng))
    kind = rng.integers(6)
    if kind == 0:  # jumps again
        jumps = rng.random(count) < rng.uniform(1, 4) / count
        carrier += np.cumsum(jumps * plane_noise(rng, count) * rng.uniform(0.2, 1))
    elif kind == 1:  # is noisy
        noise = plane_coloured(rng, count + 1, log_uniform(rng, 0.1, 20))[1:]
        carrier = carrier * rng.integers(2) + noise * log_uniform(rng, 0.03, 1)
    elif kind == 2:  # slides
        carrier += phase * direction(rng) * log_uniform(rng, 0.05, 1.5)

    error = at.size_m() * envelope * carrier + at.wander(age_s)
    axes = rng.random()
    if axes < 0.15:
        at.recording.altitude_error[at.rows] += 2 * error.real
    else:
        at.displace(error.real * rng.choice([1, 1j]) if axes < 0.25 else error)


def lost_lock(at: Stretch) -> None:
    """The receiver coasts to a halt on its own guess, and then finds itself."""
    age_s, start = at.lasts(2, 16), at.rows.start
    time, true = at.recording.time, at.recording.position
    before = max(start - 3, 0)
    velocity = (true[start - 1] - true[before]) / max(time[start - 1] - time[before], 1e-3)
    fading = np.exp(-((age_s * at.rng.uniform(0.8, 3) / age_s[-1]) ** 2))
    guess = true[start - 1] + velocity * np.cumsum(fading * np.diff(age_s, prepend=0))
    at.displace(guess - true[at.rows], 0.1)


def coasting(at: Stretch) -> None:
    """The receiver loses the sky, carries on in a straight line, and then finds itself."""
    at.lasts(2, 12)
    recording, rows, rng = at.recording, at.rows, at.rng
    last, time = rows.start - 1, recording.time
    before = max(last - int(rng.integers(1, 4)), 0)
    progress = (time[rows] - time[last]) / max(time[last] - time[before], 1e-3)
    grain_m = 0.011 if chance(rng, 0.5) else 1e-4
    true, height = recording.position, recording.altitude
    guess = true[last] + (true[last] - true[before]) * progress
    recording.error[rows] += np.round(guess / grain_m) * grain_m - true[rows]
    if chance(rng, 0.7):
        guess = height[last] + (height[last] - height[before]) * progress
        recording.altitude_error[rows] += guess - height[rows]


def lag(at: Stretch) -> None:
    """Fixes come from a moment ago, as from a queue that has backed up."""
    at.lasts(1, 8)
    recording = at.recording
    late = np.searchsorted(recording.time, recording.time[at.rows] - log_uniform(at.rng, 0.3, 4))
    rows = np.minimum(late, np.arange(at.rows.start, at.rows.stop) - 1).clip(0)
    if chance(at.rng, 0.5):  # it stalls first, and does not go back
        rows = np.maximum(rows, at.rows.start - 1)
    for column in (recording.lat_from, recording.lon_from, recording.alt_from):
        column[at.rows] = rows


# The rest are never trained on, so they measure how the model copes with the unforeseen.


def orbit(at: Stretch) -> None:
    """The error circles round the true position."""
    age_s = at.lasts(2, 8)
    at.displace(at.size_m() * direction(at.rng) * np.exp(1j * age_s * at.rng.uniform(-2, 2)))


def sawtooth(at: Stretch) -> None:
    """The error builds up quickly and resets, again and again."""
    age_s = at.lasts(3, 8)
    at.displace(at.size_m() * direction(at.rng) * (age_s / at.rng.uniform(0.8, 2.5) % 1))


def coarse(at: Stretch) -> None:
    """Positions lose their last digits."""
    at.lasts(1, 6)
    true, grain_m = at.recording.position[at.rows], log_uniform(at.rng, 10, 200)
    at.recording.error[at.rows] += np.round(true / grain_m) * grain_m - true


def skew(at: Stretch) -> None:
    """The track jumps, and goes on turned and stretched."""
    at.lasts(1, 7)
    true, rng = at.recording.position[at.rows], at.rng
    warp = rng.uniform(0.05, 0.5) * direction(rng)
    at.displace(at.size_m() * direction(rng) + (true - true[0]) * warp)


def hopping(at: Stretch) -> None:
    """Fixes hop between a few wrong places."""
    count = len(at.lasts(1, 6))
    at.displace((at.size_m() * plane_noise(at.rng, 3))[at.rng.integers(3, size=count)])
