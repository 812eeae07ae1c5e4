"""Everything that is compared, behind one interface."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from steam_cleaner.core.cleaner import Cleaner
from steam_cleaner.core.fix import Result
from steam_cleaner.evaluation.baselines import (
    aided_kalman,
    angle_diff,
    gates,
    kalman,
    regression,
    smoother,
    tuning,
)
from steam_cleaner.evaluation.columns import Columns
from steam_cleaner.evaluation.metrics import Tally
from steam_cleaner.evaluation.rules import THRESHOLDS_SIGMAS, rules_cleaner
from steam_cleaner.evaluation.trials import HORIZONTAL, Batch, Output, Trial, held, positions
from steam_cleaner.simulation.aids import inputs
from steam_cleaner.smoothing import run_with_hindsight

OURS, HINDSIGHT = "steam_cleaner", "steam_cleaner_hindsight"


class Outcome(NamedTuple):
    """How one method did on one flight."""

    tally: Tally
    setting: dict[str, Any]


class Method(NamedTuple):
    heading: tuple[str, str]
    """Two short lines for the top of its column."""
    run: Callable[[Sequence[Batch]], Outcome]


def all_methods(cleaner: Cleaner) -> dict[str, Method]:
    """Return the live baselines by name, then `cleaner`, and then the two offline methods."""

    def tuned(heading: tuple[str, str], baseline: tuning.Baseline, grid: tuning.Grid) -> Method:
        return Method(heading, partial(_run_baseline, baseline, grid))

    linear, quadratic = (partial(regression.regression, degree=degree) for degree in (1, 2))
    return {
        "no_cleaning": tuned(("no", "cleaning"), gates.no_cleaning, {}),
        "speed_gate": tuned(("speed", "gate"), gates.speed_gate, gates.SPEED_GRID),
        "linear": tuned(("linear", "fit"), linear, regression.LINEAR_GRID),
        "polynomial": tuned(("poly.", "fit"), quadratic, regression.POLYNOMIAL_GRID),
        "kalman": tuned(("gated", "Kalman"), kalman.kalman, kalman.GRID),
        "offset_tracker": tuned(("offset", "tracker"), gates.offset_tracker, gates.OFFSET_GRID),
        "mlsteamcleaner_reimplemented": Method(("mlSteam", "Cleaner*"), _run_angle_diff),
        "rules_only": Method(("rules", "only"), partial(_run_rules, cleaner)),
        OURS: Method(("steam", "cleaner"), lambda batches: Outcome(tally(cleaner, batches), {})),
        "robust_smoother": tuned(("robust", "smoother"), smoother.robust_smoother, smoother.GRID),
        HINDSIGHT: Method(
            ("ours,", "offline"), lambda batches: Outcome(tally(cleaner, batches, True), {})
        ),
    }


def aided_methods(cleaner: Cleaner) -> dict[str, Method]:
    """Return the methods to compare on trials with aids."""
    methods = all_methods(cleaner)
    fused = partial(
        _run_baseline, aided_kalman.aided_kalman, aided_kalman.GRID, given=aided_kalman.inputs
    )

    def unaided(batches: Sequence[Batch]) -> Outcome:
        return methods[OURS].run([[t._replace(heard=()) for t in batch] for batch in batches])

    return {
        "no_cleaning": methods["no_cleaning"],
        "aided_kalman": Method(("aided", "Kalman"), fused),
        "steam_cleaner_without_aids": Method(("ours,", "no aids"), unaided),
        OURS: methods[OURS],
        HINDSIGHT: methods[HINDSIGHT],
    }


def clean(cleaner: Cleaner, trial: Trial, hindsight: bool = False) -> Output:
    """Put a trial through a cleaner, from a fresh start."""
    cleaner.reset()
    given = inputs(trial.fixes, trial.heard) if trial.heard else trial.fixes
    results = run_with_hindsight(cleaner, given) if hindsight else list(cleaner.run(given))
    return output_of(trial, results)


def output_of(trial: Trial, results: Sequence[Result]) -> Output:
    rows = [row for row, result in enumerate(results) if result.action != "passed"]
    position, changed = trial.raw.copy(), np.zeros(len(results), bool)
    position[rows] = positions(Columns.of([results[row].fix for row in rows]), trial.frame)
    changed[rows] = True
    sigma_m = np.array([result.sigma or np.nan for result in results])
    return Output(held(position), changed, sigma_m)


def tally(cleaner: Cleaner, batches: Sequence[Batch], hindsight: bool = False) -> Tally:
    return Tally((trial, clean(cleaner, trial, hindsight)) for batch in batches for trial in batch)


def _run_baseline(
    baseline: tuning.Baseline,
    grid: tuning.Grid,
    batches: Sequence[Batch],
    given: tuning.Inputs = tuning.inputs,
) -> Outcome:
    setting = tuning.tune(baseline, grid, batches, given) if grid else {}
    pairs = (
        pair
        for batch in batches
        for pair in zip(batch, tuning.run(baseline, setting, batch, given), strict=True)
    )
    return Outcome(Tally(pairs), setting)


def _run_angle_diff(batches: Sequence[Batch]) -> Outcome:
    """Its network is trained on the true track of the very flight that it is tested on."""
    flights = [(tuning.stamps(batch), held(batch[0].truth)[:, HORIZONTAL]) for batch in batches]
    baseline = partial(angle_diff.angle_diff, network=angle_diff.train(flights))
    return _run_baseline(baseline, angle_diff.GRID, batches)


def _run_rules(like: Cleaner, batches: Sequence[Batch]) -> Outcome:
    outcomes = (
        Outcome(tally(rules_cleaner(sigmas, like.parameters), batches), {"sigmas": sigmas})
        for sigmas in THRESHOLDS_SIGMAS
    )
    return min(outcomes, key=lambda outcome: outcome.tally.overall_error_m())
