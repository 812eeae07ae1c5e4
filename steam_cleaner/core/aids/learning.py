"""Learns an aid's calibration and noise, but only from flight that has proved sound.

A fault is noticed some time after it begins. Learning from those fixes would bend the calibration
and raise the thresholds, and so hide the next fault. So each lesson waits before it is used.
"""

from collections import deque
from math import inf
from typing import NamedTuple

from steam_cleaner.core.aids.calibration import Calibration, Window
from steam_cleaner.core.aids.consistency import Consistency, NoiseState
from steam_cleaner.core.aids.reckoning import Reckoning

_FIRST_SPACING_S, _SPACING_S = 0.35, 0.75  # closer lessons would only repeat each other
_WAIT_S = 8.0
_EARLY_WAIT = 1 / 3  # of the time so far, so that a short flight still learns
_PLAIN_SLACK_M2 = 0.1  # a residual says little of the noise if its slack is well above this
_AGILITY_MEMORY_S = 30.0
_KICK_MEMORY_S = 5.0
UNKNOWN_HEADING = 0.2  # radians; until it is known better, the aid is of no use, so nothing waits
_UNDO = 30  # lessons that can be taken back


class Lesson(NamedTuple):
    time_s: float
    elapsed_s: float
    window: Window
    slack_m: float
    sums: tuple[complex, complex, complex]
    """The offset's change over one fix, and over the test's two windows."""


class Learner:
    def __init__(self, reckoning: Reckoning, test: Consistency) -> None:
        self._reckoning, self._test = reckoning, test
        self._waiting: deque[Lesson] = deque()
        self._learned: deque[tuple[float, Calibration, NoiseState]] = deque(maxlen=_UNDO)
        self.agility_m2_s4 = 0.0
        """The vehicle's mean square acceleration."""
        self.kick_mps = 1.0
        """How much the aid's velocity usually changes from one fix to the next."""
        self.spacing_s, self.due_s = _FIRST_SPACING_S, -inf
        """How often a lesson is wanted, and when next."""

    def add(self, lesson: Lesson, kick_mps: float, agreed_s: float) -> None:
        """Queue a lesson, and learn from those that have waited long enough."""
        now_s, elapsed_s, test, waiting = lesson.time_s, lesson.elapsed_s, self._test, self._waiting
        self.spacing_s = _SPACING_S if _EARLY_WAIT * agreed_s > _WAIT_S else _FIRST_SPACING_S
        self.due_s = now_s + self.spacing_s
        self.kick_mps += (kick_mps - self.kick_mps) * elapsed_s / (_KICK_MEMORY_S + elapsed_s)
        weight = elapsed_s / (_AGILITY_MEMORY_S + elapsed_s)
        self.agility_m2_s4 += (abs(lesson.window.manoeuvre) ** 2 - self.agility_m2_s4) * weight
        waiting.append(lesson)
        ripe_s = now_s - min(_WAIT_S, _EARLY_WAIT * agreed_s)
        if self._reckoning.calibration.gain_sigma > UNKNOWN_HEADING:
            ripe_s = now_s
        while waiting and waiting[0].time_s <= ripe_s:
            time_s, elapsed_s, window, slack_m, sums = waiting.popleft()
            self._learned.append((time_s, self._reckoning.calibration, test.noise))
            self._reckoning.calibration = self._reckoning.calibration.learned(
                window, test.short_variance, elapsed_s
            )
            test.learn(
                *sums, elapsed_s / (1 + slack_m**2 / (test.short_variance + _PLAIN_SLACK_M2))
            )

    def doubt_heading(self) -> None:
        """Learn the heading of odometry afresh."""
        if self._reckoning.calibration.gain_sigma:
            self._reckoning.calibration = self._reckoning.calibration.with_heading_lost()
            self._waiting.clear()
            self._learned.clear()

    def discard(self, since_s: float) -> None:
        """Drop or undo the lessons from a stretch that turned out to be faulty."""
        while self._waiting and self._waiting[-1].time_s > since_s:
            self._waiting.pop()
        while self._learned and self._learned[-1][0] > since_s:
            _, self._reckoning.calibration, self._test.noise = self._learned.pop()
