"""A log beside what the cleaner made of it, as columns with one row for each fix."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from math import nan, sqrt

import numpy as np

from steam_cleaner.core.aids.samples import Aid
from steam_cleaner.core.cleaner import Cleaner
from steam_cleaner.core.covariance import usable
from steam_cleaner.core.fix import Fix, Result
from steam_cleaner.core.intake.validity import stated_sigma_m
from steam_cleaner.evaluation.columns import Columns, Mask
from steam_cleaner.health.timeline import timeline_of
from steam_cleaner.logs.log import Log
from steam_cleaner.simulation.signals import Real


@dataclass
class AidTrace:
    """What `Cleaner.aid_reports` said of one aid through a log."""

    test_ratio: Real
    """Its disagreement with each fix. Above 1, that is more than noise explains."""
    changes: list[tuple[int, str, str]] = field(default_factory=list)
    """Each fix at which its state or the cause changed, and the two."""


def watch_aids(cleaner: Cleaner, log: Log, aids: dict[str, AidTrace]) -> Iterator[Fix | Aid]:
    """Yield the log's inputs for `cleaner`, and note in `aids` what it says after each fix."""
    row = 0
    for item in log.inputs():
        yield item
        if type(item) is not Fix:
            continue
        for name, state, test_ratio, cause in cleaner.aid_reports():
            if name not in aids:
                aids[name] = AidTrace(np.full(len(log.fixes), nan))
            trace = aids[name]
            trace.test_ratio[row] = nan if state == "stale" else test_ratio
            if not trace.changes or trace.changes[-1][1:] != (state, cause):
                trace.changes.append((row, state, cause))
        row += 1


class Flight:
    """Where the cleaner only monitored, the columns say what it would have done."""

    def __init__(
        self, log: Log, results: Sequence[Result], aids: dict[str, AidTrace] | None = None
    ) -> None:
        self.log, self.results, self.aids = log, results, aids or {}
        self.raw = Columns.of(log.fixes)
        self.timeline = timeline_of(log.fixes, self.raw)
        self._noted = {row: result for row, result in enumerate(results) if result.reason}

        self.repaired = self._where(lambda result: result.proposed == "repaired")
        self.rejected = self._where(lambda result: result.proposed == "rejected")
        self.lost = ~self.raw.valid
        """The receiver gave no position."""
        self.degraded = self._where(lambda result: result.reason == "degraded")
        self.run_off = self._where(lambda result: result.reason.endswith("run_off"))
        self.too_poor = self._where(lambda result: result.reason == "too_poor")
        self.jammed, self.spoofed = (
            np.array([fix.interference == kind for fix in log.fixes])
            for kind in ("jamming", "spoofing")
        )

        moved_m = self._column([result.moved for result in self._noted.values()])
        self.repair_m = np.where(self.repaired & ~self.lost, moved_m, nan)
        self.jump_m = np.where(~self.repaired & (moved_m > 0), moved_m, nan)
        """The size of each jump that was believed."""
        self.stated_m = np.array([stated_sigma_m(fix, False) or nan for fix in log.fixes])
        self.stated_m[self.lost] = nan
        widened = [
            result.fix.eph if result.fix is not log.fixes[row] else nan
            for row, result in self._noted.items()
        ]
        self.published_m = np.where(self.rejected, nan, self._column(widened))
        """The horizontal accuracy that went out, for each fix that was repaired or doubted."""
        self.doubt_m = self._column(
            [_widening_m(result.fix, log.fixes[row]) for row, result in self._noted.items()]
        )
        """What the cleaner added to the receiver's own accuracy, on the worse axis."""
        self.usual_stated_m, self.usual_satellites = map(_usual, (self.stated_m, log.satellites))

    def _column(self, values: Sequence[float]) -> Real:
        column = np.full(len(self.results), nan)
        column[list(self._noted)] = values
        return column

    def _where(self, holds: Callable[[Result], bool]) -> Mask:
        return np.asarray(self._column(list(map(holds, self._noted.values()))) == 1)


def _widening_m(out: Fix, raw: Fix) -> float:
    pairs = (usable(out.eph), usable(raw.eph)), (usable(out.epv), usable(raw.epv))
    return max(wide_m * sqrt(1 - min(own_m / wide_m, 1) ** 2) for wide_m, own_m in pairs)


def _usual(values: Real | None) -> float:
    known = np.empty(0) if values is None else values[np.isfinite(values)]
    return float(np.sort(known)[len(known) // 2]) if len(known) else nan
