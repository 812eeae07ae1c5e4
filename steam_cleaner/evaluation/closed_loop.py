"""One model's score on some flights, for choosing between models."""

from collections.abc import Sequence
from time import thread_time
from typing import NamedTuple

import numpy as np

from steam_cleaner.core.cleaner import Cleaner
from steam_cleaner.core.fix import Fix
from steam_cleaner.core.model import Model
from steam_cleaner.evaluation.methods import tally
from steam_cleaner.evaluation.metrics import figures
from steam_cleaner.evaluation.trials import damaged_trials


class Score(NamedTuple):
    error_m: float
    """Mean horizontal error with faults added, as a geometric mean over the flights."""
    recall: float
    precision: float
    false_alarms: float
    """The share of fixes changed on the undamaged flights."""
    seconds_per_fix: float
    """Processor time in `Cleaner.update`, on flights with faults."""


def score_model(
    model: Model, flights: Sequence[Sequence[Fix]], seed: int = 0, runs: int = 3
) -> Score:
    """Add faults to each sound flight `runs` times. They depend on `seed` and not on the model."""
    cleaner = Cleaner(model=model, bridge_dropouts=True)
    tallies, seconds = [], 0.0
    for index, flight in enumerate(flights):
        batch = damaged_trials(flight, np.random.default_rng((seed, index)), runs, ["trained"])
        tallies.append(tally(cleaner, [batch]))
        cleaner.reset()
        started_s = thread_time()
        for fix in batch[-1].fixes:
            cleaner.update(fix)
        seconds += thread_time() - started_s
    damaged = figures(tallies, "trained")
    return Score(
        damaged.error_m,
        damaged.recall,
        damaged.precision,
        figures(tallies, "clean").false_alarms,
        seconds / sum(map(len, flights)),
    )
