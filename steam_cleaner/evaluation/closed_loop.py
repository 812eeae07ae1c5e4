"""One model's score on some flights, for choosing between models."""

from collections.abc import Sequence
from time import process_time
from typing import NamedTuple

import numpy as np

from steam_cleaner.core.cleaner import Cleaner
from steam_cleaner.core.fix import Fix
from steam_cleaner.core.geodesy import to_metres
from steam_cleaner.core.model import Model
from steam_cleaner.evaluation.columns import Columns, latest
from steam_cleaner.simulation.faults import add_faults


class Score(NamedTuple):
    error_m: float
    """Mean horizontal error with faults added, as a geometric mean over the flights."""
    recall: float
    false_alarms: float
    """The share of fixes changed on the undamaged flights."""
    seconds_per_fix: float


def score_model(
    model: Model, flights: Sequence[Sequence[Fix]], seed: int = 0, runs: int = 3
) -> Score:
    """Add faults to each sound flight `runs` times. They depend on `seed` and not on the model."""
    errors_m, caught, changed, seconds, count = [], [], [], 0.0, 0
    for index, flight in enumerate(flights):
        true, means = Columns.of(flight), []
        cleaner = Cleaner(model=model, bridge_dropouts=True)
        changed += [cleaner.update(fix).action != "passed" for fix in flight]
        for run in range(runs):
            fixes = add_faults(flight, np.random.default_rng((seed, index, run))).fixes
            cleaner.reset()
            started = process_time()
            results = [cleaner.update(fix) for fix in fixes]
            seconds, count = seconds + process_time() - started, count + len(fixes)
            raw, out = Columns.of(fixes), Columns.of([result.fix for result in results])
            held = np.maximum(latest(out.valid), 0)
            means.append(np.abs(to_metres(out.lat[held], out.lon[held], true.lat, true.lon)).mean())
            bad = np.abs(to_metres(raw.lat, raw.lon, true.lat, true.lon)) > 3
            caught += [results[row].action != "passed" for row in np.flatnonzero(bad)]
        errors_m.append(max(np.mean(means), 1e-3))
    return Score(
        float(np.exp(np.mean(np.log(errors_m)))),
        float(np.mean(caught)) if caught else np.nan,
        float(np.mean(changed)),
        seconds / count,
    )
