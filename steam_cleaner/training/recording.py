"""Training samples, recorded from the flight code itself as it cleans damaged flights.

Nothing here repeats the closed loop. A `Teacher` sits in the detector's seat, notes what the
network would be shown, and works out from the sound flight what the right answer was.
"""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from steam_cleaner.core import forecast
from steam_cleaner.core.cleaner import Cleaner
from steam_cleaner.core.detection.inputs import describe
from steam_cleaner.core.detection.suspect import Suspect
from steam_cleaner.core.features import FEATURE_NAMES
from steam_cleaner.core.fix import Fix
from steam_cleaner.core.geodesy import Frame
from steam_cleaner.core.model import Model
from steam_cleaner.core.motion.predictor import LONGEST_HORIZON_S
from steam_cleaner.core.network import Array
from steam_cleaner.training.flights import Pair
from steam_cleaner.training.labels import (
    DETECTOR_TARGETS,
    LONGEST_REGRET_S,
    Truth,
    is_routine,
    label,
)

PREDICTOR_TARGETS = ("along", "cross")

# How the flights are flown, so that the network meets the aftermath of mistakes.
_SURE = 5.0  # log odds
_TEACHER_SLIPS = 0.03
_STUBBORNNESS = (0.0, 0.0, 1.5, 3.0, 3.0)  # log odds, added for a whole flight
_CLEAR_JUMP_SIGMAS = 4.0

_ALTITUDE_SHARE = 0.15  # of the predictor's windows
_USUAL_HORIZON_S = 4.5
_LONG_FORECAST_SHARE = 0.03


class Samples(NamedTuple):
    """Rows of features, with what the network should have said for each."""

    features: Array
    targets: Array

    @staticmethod
    def join(parts: Sequence["Samples"]) -> "Samples":
        return Samples(*(np.concatenate(column) for column in zip(*parts, strict=True)))

    @staticmethod
    def from_rows(rows: list[list[float]], features: int, targets: int) -> "Samples":
        table = np.array(rows, np.float32).reshape(-1, features + targets)
        table = table[np.isfinite(table).all(axis=1)]
        return Samples(table[:, :features], table[:, features:])


def _position(fix: Fix, frame: Frame, is_altitude: bool) -> complex:
    return complex(fix.alt) if is_altitude else frame.project(fix.lat, fix.lon)


class Teacher:
    """Labels each suspect fix by which choice leaves the smaller error."""

    def __init__(self, pair: Pair, model: Model, rng: Generator, decides: bool) -> None:
        self._pair, self._model, self._rng, self._decides = pair, model, rng, decides
        self.cleaner = Cleaner(model=model, bridge_dropouts=True)
        self.cleaner.opinion = self._opinion
        # A detector that lets go of true jumps early would never see what they look like later.
        self._stubbornness = float(rng.choice(_STUBBORNNESS))
        self.rows: list[list[float]] = []
        self.times_s: list[float] = []
        self._row_at: dict[float, int] = {}

    def step(self) -> None:
        """Clean the next fix."""
        row = len(self.times_s)
        self.cleaner.update(self._pair.damaged[row])
        measurement = self.cleaner.receiver.measurement
        self.times_s.append(measurement.time_s if measurement else 0.0)
        if measurement and measurement.fix is self._pair.damaged[row]:
            self._row_at[measurement.time_s] = row

    def _opinion(self, suspect: Suspect) -> tuple[float, float]:
        features, labels = (
            describe(suspect),
            label(suspect, self._truth(suspect), self.cleaner.parameters),
        )
        self.rows.append(features + labels)
        if self._decides:
            slips = self._rng.random(2) < (0 if is_routine(suspect) else _TEACHER_SLIPS)
            bad, moving = _SURE * np.where(np.array(labels[::2]) != slips, 1, -1)
            return bad, moving
        bad, moving = self._model.detector(features).tolist()
        return bad + self._stubbornness * (suspect.mahalanobis > _CLEAR_JUMP_SIGMAS), moving

    def _truth(self, suspect: Suspect) -> Truth:
        frame, (sound, damaged, kinds) = self.cleaner.receiver.intake.frame, self._pair
        row, is_altitude = len(self.times_s), suspect.is_altitude

        def true_at(time_s: float) -> complex:
            return _position(sound[self._row_at.get(time_s, row - 1)], frame, is_altitude)

        end, axes = row, slice(3, 4) if is_altitude else slice(1, 3)
        while end + 1 < len(sound) and damaged[end + 1][axes] != sound[end + 1][axes]:
            end += 1
            if sound[end].time - sound[row].time > LONGEST_REGRET_S:
                break
        lasts_s = sound[end].time - sound[row].time + suspect.measurement.period_s
        anchor = suspect.track.anchor or suspect.seen
        kind = kinds[self._row_at.get(anchor.measurement.time_s, row)] if kinds else ""
        return Truth(_position(sound[row], frame, is_altitude), true_at, lasts_s, kind)


def detector_samples(pair: Pair, model: Model, rng: Generator, taught: bool) -> Samples:
    """Record what the detector meets. It flies by itself, unless `taught`."""
    teacher = Teacher(pair, model, rng, decides=taught)
    for _ in pair.damaged:
        teacher.step()
    return Samples.from_rows(teacher.rows, len(FEATURE_NAMES), len(DETECTOR_TARGETS))


def predictor_samples(
    pair: Pair, model: Model, rng: Generator, taught: bool, stride: int
) -> Samples:
    """Record windows of the cleaned track, each with where the sound flight went next."""
    teacher = Teacher(pair, model, rng, decides=taught)
    windows = []
    for row in range(len(pair.damaged)):
        teacher.step()
        if rng.random() * stride < 1:
            receiver, is_altitude = teacher.cleaner.receiver, rng.random() < _ALTITUDE_SHARE
            history = (receiver.vertical if is_altitude else receiver.horizontal).history
            now = receiver.measurement
            if (
                now
                and now.fix is pair.damaged[row]
                and history.ready
                and history.times[-1] == now.time_s
            ):
                window = history.window(model.window, now.period_s, now.jitter)
                windows.append((row, window, receiver.intake.frame, is_altitude))

    rows, times_s = [], teacher.times_s
    for row, window, frame, is_altitude in windows:
        origin = _position(pair.sound[row], frame, is_altitude)
        long = rng.random() < _LONG_FORECAST_SHARE
        near_s = 0.0 if rng.random() < 0.7 else rng.random()
        far_s = rng.random() * (LONGEST_HORIZON_S if long else _USUAL_HORIZON_S)
        for wanted_s in (near_s, far_s):
            ahead = bisect_left(times_s, times_s[row] + wanted_s + 1e-9, row + 1)
            horizon_s = times_s[ahead] - times_s[row] if ahead < len(times_s) else 0.0
            if 0 < horizon_s <= LONGEST_HORIZON_S:
                displacement = _position(pair.sound[ahead], frame, is_altitude) - origin
                rows.append([*window.features(horizon_s), *window.target(displacement, horizon_s)])
    inputs = len(forecast.feature_names(model.window))
    return Samples.from_rows(rows, inputs, len(PREDICTOR_TARGETS))
