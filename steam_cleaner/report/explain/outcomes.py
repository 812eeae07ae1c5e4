"""What became of every fix that was flown, in one table for the summary and the plots."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from steam_cleaner.evaluation.columns import Mask
from steam_cleaner.evaluation.trials import FAULTS, HORIZONTAL
from steam_cleaner.report.explain.evidence import Run
from steam_cleaner.simulation import shapes
from steam_cleaner.simulation.signals import Real


class Outcomes(NamedTuple):
    """One row for each fix. An error is the larger of the horizontal and the vertical."""

    rate_hz: Real
    kind: NDArray[np.str_]
    bad: Mask
    sound: Mask
    lost: Mask
    after_sound: Mask
    """Whether the fix before was sound, so that any error in this one is a jump."""
    raw_error_m: Real
    error_m: Real
    """Of the position that a consumer then holds."""
    changed: Mask
    repaired: Mask
    warned: Mask
    score: Real

    @staticmethod
    def of(runs: Sequence[Run]) -> "Outcomes":
        return Outcomes._make(map(np.concatenate, zip(*map(_columns, runs), strict=True)))


def _columns(run: Run) -> Outcomes:
    labels = run.labels
    return Outcomes(
        np.full(len(run.score), run.rate_hz),
        run.trial.kinds,
        labels.bad,
        labels.sound,
        np.isnan(labels.raw_error_m[:, HORIZONTAL]),
        np.append(False, labels.sound[:-1]),
        np.fmax.reduce(labels.raw_error_m, axis=1),
        np.fmax.reduce(np.abs(run.output.position - run.trial.truth), axis=1),
        run.output.changed,
        run.repaired,
        run.warned,
        run.score,
    )


def all_kinds() -> list[str]:
    return [kind for kinds in FAULTS.values() for kind in kinds]


def name_of(kind: str) -> str:
    return kind.replace("run_off", "run-off").replace("_", " ")


def meaning_of(kind: str) -> str:
    """The simulator's own line on a kind of fault, if it has one."""
    shape = getattr(shapes, kind, None)
    return ((shape and shape.__doc__) or "").partition("\n")[0]


def percent(share: float) -> str:
    """Never rounds to 0% or to 100% what is not."""
    if share > 0.995:
        return "100%" if share == 1 else f"{np.floor(1000 * share) / 10:.1f}%"
    return f"{100 * share:.2g}%" if share < 0.1 else f"{share:.0%}"
