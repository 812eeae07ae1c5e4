"""Runs a baseline in every setting, and keeps the one that did best on the flight at hand."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np

from steam_cleaner.evaluation.metrics import NO_ERROR_M
from steam_cleaner.evaluation.trials import HORIZONTAL, Batch, Output, held
from steam_cleaner.logs.columns import clock_of
from steam_cleaner.simulation.signals import Plane, Real

Steps = Iterator[tuple[Plane, Real | float]]
"""For each fix after the first: the position to deliver, and its sigma or NaN."""
Baseline = Callable[..., Steps]
"""Takes the stamps, the raw positions and its settings. All but the stamps broadcast to lanes."""
Inputs = Callable[[Batch], tuple[Any, ...]]
"""Gives a baseline's first arguments: the stamps, the raw positions and any more."""
Grid = Mapping[str, Sequence[float]]
Setting = dict[str, list[float]]
"""Each value for the horizontal channel, and then for the altitude."""

TIMEOUTS_S = (3.0, 12.0)
"""For a timed reset: a quick one, and one that outlasts nearly every fault."""

_SHORTEST_STEP_S, _LONGEST_STEP_S = 0.001, 60.0


def inputs(batch: Batch) -> tuple[Real, Plane]:
    """Return the stamps, and positions of which the first is present."""
    raw = np.stack([trial.raw for trial in batch], axis=1)
    raw[0] = held(raw)[0]
    return stamps(batch), raw


def tune(
    baseline: Baseline, grid: Grid, batches: Sequence[Batch], given: Inputs = inputs
) -> Setting:
    """Choose with hindsight, for each channel. Each group of faults has an equal say."""
    table = np.array(list(product(*grid.values())), float)
    settings = {name: column[:, None, None] for name, column in zip(grid, table.T, strict=True)}
    totals_m: dict[str, Real] = {}
    for batch in batches:
        batch = [trial for trial in batch if trial.group != "clean"]
        truth = np.stack([trial.truth for trial in batch], axis=1)[1:]
        total_m = np.zeros((len(table), len(batch), 2))
        steps = baseline(*given(batch), **settings)
        for (position, _), true in zip(steps, truth, strict=True):
            total_m += np.fmax(np.abs(position - true), 0)  # unknown truth counts for nothing
        for lane, trial in enumerate(batch):
            so_far_m = totals_m.get(trial.group, NO_ERROR_M)
            totals_m[trial.group] = so_far_m + total_m[:, lane]
    best = table[np.log(list(totals_m.values())).sum(axis=0).argmin(axis=0)]
    return dict(zip(grid, best.T.tolist(), strict=True))


def run(baseline: Baseline, setting: Setting, batch: Batch, given: Inputs = inputs) -> list[Output]:
    time, raw, *more = given(batch)
    position, sigma_m = raw.copy(), np.full(raw.shape, np.nan)
    steps = baseline(
        time, raw, *more, **{name: np.array(values) for name, values in setting.items()}
    )
    for row, step in enumerate(steps, 1):
        position[row], sigma_m[row] = step
    changed = np.asarray((np.abs(position - raw) > 0).any(axis=2))
    return [
        Output(position[:, lane], changed[:, lane], sigma_m[:, lane, HORIZONTAL])
        for lane in range(len(batch))
    ]


def stamps(batch: Batch) -> Real:
    """Return seconds from the start that always rise, whatever the log's clock did."""
    step_s = np.diff(clock_of(batch[0].fixes))
    rising = step_s > 0
    step_s[~rising] = np.median(step_s[rising]) if rising.any() else 1.0
    return np.append(0, np.cumsum(step_s.clip(_SHORTEST_STEP_S, _LONGEST_STEP_S)))
