"""From what a method delivered to figures: errors, recall, precision and calibration."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import nan
from typing import NamedTuple

import numpy as np

from steam_cleaner.evaluation.columns import Mask, latest
from steam_cleaner.evaluation.trials import FAULTS, HORIZONTAL, VERTICAL, Group, Output, Trial
from steam_cleaner.simulation.signals import Real

NO_ERROR_M = 0.01
"""Errors are compared as ratios, and any smaller one is as good as this."""
BAD_M = 3.0
"""Recall counts the fixes that are further out than this."""
FAR_M = 5.0
CIRCLE_95 = 2.448
"""The radius, in sigmas, that holds 95% of a round normal distribution."""

# Against a reference every fix has some error, so limits there grow with the log's median error.
_BAD_PER_MEDIAN, _SOUND_PER_MEDIAN = 3.0, 2.0
_MEDIAN_RADIUS_SIGMAS = 1.177


class Figures(NamedTuple):
    """One method on one group of trials. NaN is a figure with nothing to count."""

    error_m: float
    """The mean horizontal error. Every error is a geometric mean over the flights."""
    worst_1_percent_m: float
    altitude_error_m: float
    error_by_kind_m: dict[str, float]
    """From each fault's start to the next one's. For a fault of altitude, the altitude's error."""
    recall: float
    precision: float
    false_alarms: float
    """The share of sound fixes that were moved or rejected."""
    false_alarms_over_5_m: float
    inside_95_percent_circle: float
    median_sigma_over_error: float


class Tally:
    """One method's samples on one flight, by group and then by name."""

    def __init__(self, pairs: Iterable[tuple[Trial, Output]]) -> None:
        parts: dict[Group, dict[str, list[Real]]] = defaultdict(lambda: defaultdict(list))
        for trial, output in pairs:
            for name, values in _samples(trial, output).items():
                parts[trial.group][name].append(values[~np.isnan(values)])
        self.samples = {
            group: {name: np.concatenate(arrays) for name, arrays in named.items()}
            for group, named in parts.items()
        }

    def overall_error_m(self) -> float:
        """One figure to tune by, in which each group of faults has an equal say."""
        groups = (named for group, named in self.samples.items() if group != "clean")
        return _geometric_mean(_mean(named["error"]) for named in groups)


class Labels(NamedTuple):
    """The right answers. A fix that is slightly out is neither bad nor sound, nor is a dropout."""

    raw_error_m: Real
    usual_error_m: Real
    """The median on each channel against a reference, and otherwise 0."""
    bad: Mask
    sound: Mask


def labels(trial: Trial) -> Labels:
    error_m, usual_m = np.abs(trial.raw - trial.truth), np.zeros(2)
    if trial.group == "recorded":
        usual_m = np.array([_median(column[np.isfinite(column)]) for column in error_m.T])
    judged = np.isfinite(error_m[:, HORIZONTAL])
    bad = judged & (error_m > BAD_M + _BAD_PER_MEDIAN * usual_m).any(axis=1)
    sound = judged & ~(error_m > NO_ERROR_M + _SOUND_PER_MEDIAN * usual_m).any(axis=1)
    return Labels(error_m, usual_m, bad, sound)


def _samples(trial: Trial, output: Output) -> dict[str, Real]:
    error_m = np.abs(output.position - trial.truth)
    raw_error_m, usual_m, bad, sound = labels(trial)
    judged = np.isfinite(raw_error_m[:, HORIZONTAL])
    far = np.fmax.reduce(np.abs(output.position - trial.raw), axis=1) > FAR_M
    sigma_m = np.hypot(output.sigma_m, usual_m[HORIZONTAL] / _MEDIAN_RADIUS_SIGMAS)
    samples = {
        "error": error_m[:, HORIZONTAL],
        "altitude_error": error_m[:, VERTICAL],
        "caught": output.changed[bad],
        "rightly_changed": ~sound[output.changed & judged],
        "alarmed": output.changed[sound],
        "far": far[sound],
        "sigma_over_error": sigma_m / np.maximum(error_m[:, HORIZONTAL], 1e-6),
    }
    last_fault = trial.kinds[np.maximum(latest(trial.kinds != ""), 0)]
    for kind in FAULTS.get(trial.group, ()):
        channel = VERTICAL if kind.startswith("altitude") else HORIZONTAL
        samples[kind] = error_m[last_fault == kind, channel]
    return samples


def figures(tallies: Sequence[Tally], group: Group) -> Figures:
    """Sum up flights. Each has an equal say in the errors, and each fix in the shares."""
    flights = [tally.samples[group] for tally in tallies if group in tally.samples]

    def error_m(name: str) -> float:
        return _geometric_mean(_mean(flight[name]) for flight in flights)

    def pooled(name: str) -> Real:
        return np.concatenate([flight[name] for flight in flights])

    worst = (np.sort(flight["error"])[-len(flight["error"]) // 100 :] for flight in flights)
    return Figures(
        error_m("error"),
        _geometric_mean(map(_mean, worst)),
        error_m("altitude_error"),
        {kind: error_m(kind) for kind in FAULTS.get(group, ())},
        _mean(pooled("caught")),
        _mean(pooled("rightly_changed")),
        _mean(pooled("alarmed")),
        _mean(pooled("far")),
        _mean((pooled("sigma_over_error") * CIRCLE_95 >= 1).astype(float)),
        _median(pooled("sigma_over_error")),
    )


def _mean(values: Real) -> float:
    return float(values.mean()) if len(values) else nan


def _median(values: Real) -> float:
    return float(np.median(values)) if len(values) else nan


def _geometric_mean(errors_m: Iterable[float]) -> float:
    known_m = np.array([max(error_m, NO_ERROR_M) for error_m in errors_m if error_m == error_m])
    return float(np.exp(_mean(np.log(known_m))))
