"""The worst repairs, bad fixes passed and harm to sound fixes, with no case left out."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from steam_cleaner.evaluation.columns import Mask, latest
from steam_cleaner.health.wording import metres
from steam_cleaner.report.explain.evidence import Evidence, Run
from steam_cleaner.report.explain.outcomes import Outcomes, name_of
from steam_cleaner.report.explain.plots import axis, line, plot
from steam_cleaner.report.page import BLUE, GREY, Html, absent, grid, paragraph

_PER_ROW = 3
_BEFORE_S, _AFTER_S = 15.0, 8.0
_CHOICES: dict[str, Callable[[Outcomes], Mask]] = {
    "Worst repair": lambda fixes: fixes.repaired,
    "Worst passed": lambda fixes: fixes.bad & ~fixes.changed,
    "Worst harm": lambda fixes: fixes.sound & fixes.changed,
}


class Case(NamedTuple):
    error_m: float
    run: Run
    fixes: Outcomes
    row: int
    fault: str


def section(evidence: Evidence) -> list[Html]:
    flown = [(run, Outcomes.of([run])) for run in (*evidence.runs, *evidence.sound_runs)]
    parts = [
        paragraph(
            "These are the largest errors of the whole run, on any axis, and one to a fault: of "
            "repairs, of bad fixes that were passed, and of harm, which is a sound fix that was "
            "changed. A rejected fix counts as the last position that was given."
        )
    ]
    for title, chosen in _CHOICES.items():
        cases = [case for run, fixes in flown for case in _cases(run, fixes, chosen(fixes))]
        cases.sort(key=lambda case: -case.error_m)
        figures = [_figure(f"{title} {n}", case) for n, case in enumerate(cases[:_PER_ROW], 1)]
        parts.append(grid(*figures) if figures else absent(title, "There was none."))
    return parts


def _cases(run: Run, fixes: Outcomes, chosen: Mask) -> Iterator[Case]:
    """The worst chosen fix from each fault's start to the next one's."""
    faulty = fixes.kind != ""
    onsets = latest(faulty & ~np.append(False, faulty[:-1]))
    for onset in np.unique(onsets[chosen]):
        row = int(np.where(chosen & (onsets == onset), fixes.error_m, -1).argmax())
        fault = f"the fault “{name_of(fixes.kind[onset])}”" if onset >= 0 else ""
        when = f"{'In' if faulty[row] else 'After'} {fault}" if fault else "With no fault"
        yield Case(float(fixes.error_m[row]), run, fixes, row, when)


def _figure(title: str, case: Case) -> Html:
    time_s = np.array([fix.time for fix in case.run.trial.fixes])
    time_s -= time_s[case.row]
    near, fixes = (time_s > -_BEFORE_S) & (time_s < _AFTER_S), case.fixes
    raw_m = metres(fixes.raw_error_m[case.row])
    return plot(
        f"{title}: {metres(case.error_m)} out",
        f"{case.fault}, at {case.run.rate_hz:g} Hz. "
        + (f"The raw fix was {raw_m} out." if raw_m else "The receiver gave no position."),
        [
            line("raw", time_s[near], fixes.raw_error_m[near], GREY, 5),
            line("clean", time_s[near], fixes.error_m[near], BLUE),
        ],
        axis("Time from the worst fix (s)"),
        axis("Distance from the truth (m)", rangemode="tozero"),
        height=270,
    )
