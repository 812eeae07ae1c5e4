"""Flies a model through sound and damaged flights, and notes what its networks see and say."""

from cmath import phase
from collections.abc import Sequence
from dataclasses import dataclass, field
from time import thread_time
from typing import NamedTuple

import numpy as np

from steam_cleaner.core.cleaner import Cleaner
from steam_cleaner.core.detection.inputs import describe
from steam_cleaner.core.detection.suspect import Suspect
from steam_cleaner.core.fix import Fix, Result
from steam_cleaner.core.model import Model
from steam_cleaner.core.motion.predictor import Forecast, Window
from steam_cleaner.evaluation.columns import Mask
from steam_cleaner.evaluation.methods import output_of
from steam_cleaner.evaluation.metrics import Labels, labels
from steam_cleaner.evaluation.trials import Output, Trial, damaged_trials
from steam_cleaner.simulation.signals import Plane, Real

MOVING_MPS = 2.0
"""Below this, a track's angles are mostly noise."""
NOT_UNDER_WAY = f"Too few fixes are faster than {MOVING_MPS:g} m/s and clear of noise."

_PAST_POINTS = 12
_ZIGZAG_RADIANS = 0.5  # a turn does not change this much from step to step, but noise does
_LONGEST_STEP_PERIODS = 2.5
_RUNS = (2, 12)  # draws of faults for each flight: a few flights need more
_KEPT_WINDOWS = 600


class Step(NamedTuple):
    """The forecast of one fix of a sound flight."""

    past: list[complex]
    """The steps that led here, the latest last."""
    true: complex
    straight: complex
    """The step at the last velocity."""
    forecast: Forecast
    under_way: bool
    """Whether the steps that led here have headings that mean something."""

    def angle_diff(self, step: complex) -> float:
        return phase(step * self.past[-1].conjugate())


class Moment(NamedTuple):
    """All that the predictor reads at one fix under way, from which altered windows can be made."""

    times: list[float]
    points: list[complex]
    context: list[float]
    speed_mps: float

    def forecast(self, model: Model, horizon_s: float) -> Forecast:
        window = Window(self.times, self.points, model.window, self.context)
        return window.forecast(model.predictor, horizon_s)


class Question(NamedTuple):
    """A fix that the detector's network was asked about, on one channel."""

    features: list[float]
    speed_mps: float
    is_altitude: bool
    row: int


class Run(NamedTuple):
    """A flight, with faults or without."""

    trial: Trial
    rate_hz: float
    labels: Labels
    output: Output
    repaired: Mask
    warned: Mask
    score: Real
    seconds: Real
    questions: list[Question]


@dataclass
class Evidence:
    steps: list[list[Step]] = field(default_factory=list)
    """For each stretch."""
    moments: list[Moment] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    """With faults, both of the kinds that models train on and of the others."""
    sound_runs: list[Run] = field(default_factory=list)


def gather(model: Model, stretches: Sequence[Sequence[Fix]], enough_fixes: int) -> Evidence:
    evidence, count = Evidence(), sum(map(len, stretches))
    runs = max(_RUNS[0], min(2 * enough_fixes // count, _RUNS[1]))
    for index, fixes in enumerate(stretches):
        rng = np.random.default_rng(index)
        sound, *damaged = damaged_trials(fixes, rng, runs // 2, ["trained", "trained", "unseen"])
        results = _fly_sound(model, fixes, evidence, stride=count // _KEPT_WINDOWS + 1)
        evidence.sound_runs.append(_run(sound, results, [], []))
        evidence.runs += [_fly_damaged(model, trial) for trial in damaged]
    return evidence


def _fly_sound(model: Model, fixes: Sequence[Fix], evidence: Evidence, stride: int) -> list[Result]:
    cleaner, steps, results = Cleaner(model=model), [], []
    for row, fix in enumerate(fixes):
        receiver = cleaner.receiver
        history, frame, last = (
            receiver.horizontal.history,
            receiver.intake.frame,
            receiver.measurement,
        )
        if last is None or len(history.times) < _PAST_POINTS:
            results.append(cleaner.update(fix))
            continue
        timing = last.period_s, last.jitter
        window, velocity = history.window(model.window, *timing), history.velocity
        then_s, points = history.times[-1], history.points[-_PAST_POINTS:]
        past = np.diff(points)
        under_way = abs(velocity) > MOVING_MPS and _is_smooth(past)
        if under_way and row % stride == 0:
            copies = list(history.times), list(history.points)
            evidence.moments.append(Moment(*copies, history.context(*timing), abs(velocity)))
        link = history.link
        results.append(cleaner.update(fix))
        passed = results[-1].action == "passed"
        horizon_s = (receiver.measurement or last).time_s - then_s
        if passed and 0 < horizon_s < _LONGEST_STEP_PERIODS * last.period_s:
            true = frame.project(fix.lat, fix.lon) - link
            forecast = window.forecast(model.predictor, horizon_s)
            steps.append(Step(past.tolist(), true, velocity * horizon_s, forecast, under_way))
    evidence.steps.append(steps)
    return results


def _is_smooth(steps: Plane) -> bool:
    turns = np.angle(steps[1:] * steps[:-1].conj())
    return bool(steps.all() and np.abs(np.diff(turns)).max() < _ZIGZAG_RADIANS)


def _fly_damaged(model: Model, trial: Trial) -> Run:
    cleaner = Cleaner(model=model, bridge_dropouts=True)
    network_opinion = cleaner.opinion
    questions: list[Question] = []
    seconds: list[float] = []
    noting_s = 0.0

    def opinion(suspect: Suspect) -> tuple[float, float]:
        nonlocal noting_s
        answer, started_s = network_opinion(suspect), thread_time()
        speed_mps = abs(cleaner.receiver.horizontal.history.velocity)
        questions.append(Question(describe(suspect), speed_mps, suspect.is_altitude, len(seconds)))
        noting_s += thread_time() - started_s
        return answer

    cleaner.opinion = opinion
    results = []
    for fix in trial.fixes:
        noting_s, started_s = 0.0, thread_time()
        results.append(cleaner.update(fix))
        seconds.append(thread_time() - started_s - noting_s)
    return _run(trial, results, seconds, questions)


def _run(
    trial: Trial, results: list[Result], seconds: list[float], questions: list[Question]
) -> Run:
    rate_hz = 1 / float(np.median(np.diff([fix.time for fix in trial.fixes])))
    return Run(
        trial,
        round(rate_hz) if rate_hz > 0.7 else float(f"{rate_hz:.1g}"),
        labels(trial),
        output_of(trial, results),
        np.array([result.action == "repaired" for result in results]),
        np.array([result.verdict.flagged or result.reason == "degraded" for result in results]),
        np.array([result.score for result in results]),
        np.array(seconds),
        questions,
    )
