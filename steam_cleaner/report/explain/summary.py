"""The page's opening: whether to fly the model, what it catches, and where it fails."""

from math import nan
from typing import NamedTuple

import numpy as np

from steam_cleaner.evaluation.columns import Mask
from steam_cleaner.evaluation.metrics import BAD_M, FAR_M
from steam_cleaner.evaluation.trials import FAULTS
from steam_cleaner.health.wording import listed, metres
from steam_cleaner.report.explain.evidence import Evidence
from steam_cleaner.report.explain.outcomes import Outcomes, all_kinds, meaning_of, name_of, percent
from steam_cleaner.report.page import Cell, Html, badge, bullets, heading, paragraph, table, tag

LARGE_JUMP_M = 10.0
LEAST_CAUGHT = 0.8
"""Of large jumps. Below it, the model does not do the one job that is surely possible."""
MOST_FALSE_ALARMS = 0.005
MOST_MOVED_FAR = 0.002
"""Of the fixes of flights with no fault: changed at all, and moved by over `FAR_M`."""
FEWEST_JUMPS, FEWEST_SOUND_FIXES = 20, 1000
"""With fewer, one miss or one false alarm would decide."""

_WEAKEST_KINDS = 3
_FEWEST_TO_RANK = 5


class Advice(NamedTuple):
    word: str
    grade: str
    why: str


def section(evidence: Evidence) -> list[Html]:
    faulty, sound = Outcomes.of(evidence.runs), Outcomes.of(evidence.sound_runs)
    word, grade, why = advise(faulty, sound)
    scope = (
        "This holds for flights like these, from positions alone. Try it in monitor-only mode on "
        "your own aircraft first."
    )
    verdict = tag("p", badge(word, grade), " ", why), tag("p", scope, class_="soft")
    return [
        tag("div", *verdict, class_="verdict"),
        heading("Where it fails"),
        bullets(_failures(faulty, sound)),
        heading("What it catches at each rate"),
        paragraph(
            f"A fix is bad if it is over {BAD_M:g} m out, and sound if it is not out at all. It is "
            "caught if it is repaired or rejected. A jump is a bad fix that follows a sound one."
        ),
        _by_rate(faulty, sound),
        heading("Every kind of fault"),
        paragraph(
            "The most missed comes first. A doubted fix is passed on with a wider accuracy, and a "
            "fix with no position counts as bad here."
        ),
        _by_kind(faulty),
    ]


def advise(faulty: Outcomes, sound: Outcomes) -> Advice:
    jumps = _jumps(faulty, LARGE_JUMP_M)
    if jumps.sum() < FEWEST_JUMPS or len(sound.changed) < FEWEST_SOUND_FIXES:
        return Advice(
            "Cannot tell",
            "degraded",
            f"That takes {FEWEST_SOUND_FIXES:,} fixes and {FEWEST_JUMPS} large jumps, and these "
            f"flights gave {len(sound.changed):,} and {jumps.sum()}. Give longer logs.",
        )
    caught, alarms = faulty.changed[jumps].mean(), sound.changed.mean()
    far = (sound.error_m > FAR_M).mean()
    placed = ~faulty.lost
    before_m, after_m = faulty.raw_error_m[placed].mean(), faulty.error_m[placed].mean()
    findings = {
        f"catches {percent(caught)} of jumps over {LARGE_JUMP_M:g} m": caught >= LEAST_CAUGHT,
        f"takes the mean error with faults from {metres(before_m)} to {metres(after_m)}": (
            after_m < before_m
        ),
        f"changes {percent(alarms)} of the fixes of flights with no fault": (
            alarms <= MOST_FALSE_ALARMS
        ),
        f"moves {percent(far)} of those flights' fixes by over {FAR_M:g} m": far <= MOST_MOVED_FAR,
    }
    if all(findings.values()):
        return Advice("Fly it", "good", f"It {listed(list(findings))}.")
    return Advice(
        "Do not fly it",
        "bad",
        f"It {listed(list(findings))}. A model should catch {percent(LEAST_CAUGHT)}, lower the "
        f"error, change at most {percent(MOST_FALSE_ALARMS)} and move at most "
        f"{percent(MOST_MOVED_FAR)}.",
    )


def _jumps(faulty: Outcomes, over_m: float) -> Mask:
    return np.asarray(faulty.after_sound & (faulty.raw_error_m > over_m))


def _failures(faulty: Outcomes, sound: Outcomes) -> list[str]:
    lines = []
    recalls = {
        kind: float(faulty.changed[rows].mean())
        for kind in all_kinds()
        if (rows := faulty.bad & (faulty.kind == kind)).sum() >= _FEWEST_TO_RANK
    }
    if weakest := sorted(recalls, key=recalls.__getitem__)[:_WEAKEST_KINDS]:
        shares = [f"{name_of(kind)} ({percent(recalls[kind])})" for kind in weakest]
        lines.append(f"It catches the fewest bad fixes in these faults: {listed(shares)}.")
    worst = {
        "Its worst repair was left {} from the truth.": faulty.error_m[faulty.repaired],
        "The worst fix that it passed was {} out.": faulty.error_m[~faulty.changed],
        "At worst, it left a sound fix {} out.": np.append(
            faulty.error_m[faulty.sound & faulty.changed], sound.error_m[sound.changed]
        ),
    }
    lines += [text.format(metres(errors.max())) for text, errors in worst.items() if len(errors)]
    between = faulty.changed[faulty.sound]
    return [
        *lines,
        f"There are two counts of false alarms. On flights with no fault it changes "
        f"{percent(sound.changed.mean())} of the fixes. On flights with faults it changes "
        f"{percent(between.sum() / max(len(between), 1))} of the sound fixes, which includes "
        "those that it does not believe when a fault has just ended.",
    ]


def _share(hits: Mask) -> Cell:
    if not len(hits):
        return Cell("none flown", nan)
    return Cell(f"{percent(hits.mean())} of {len(hits):,}", float(hits.mean()))


def _by_rate(faulty: Outcomes, sound: Outcomes) -> Html:
    large = _jumps(faulty, LARGE_JUMP_M)
    counted = {
        f"Jumps over {LARGE_JUMP_M:g} m caught": large,
        "Smaller jumps caught": _jumps(faulty, BAD_M) & ~large,
        "All bad fixes caught": faulty.bad,
    }
    rows = [
        [
            Cell(f"{rate_hz:g} Hz", rate_hz),
            *(_share(faulty.changed[x & (faulty.rate_hz == rate_hz)]) for x in counted.values()),
            _share(sound.changed[sound.rate_hz == rate_hz]),
        ]
        for rate_hz in np.unique(sound.rate_hz).tolist()
    ]
    return table(["Rate", *counted, "False alarms with no fault"], rows, "rates", wide=True)


def _by_kind(faulty: Outcomes) -> Html:
    rows = []
    for kind in all_kinds():
        own = (faulty.kind == kind) & (faulty.bad | faulty.lost)
        caught, worst_m = _share(faulty.changed[own]), faulty.error_m[own].max(initial=0)
        cells: list[str | Cell] = [
            name_of(kind),
            meaning_of(kind),
            "yes" if kind in FAULTS["unseen"] else "no",
            caught,
            _share(faulty.warned[own]),
            Cell(metres(worst_m) if own.any() else "", worst_m),
        ]
        rows.append((caught.value if own.any() else 2, cells))
    names = ["Fault", "What it is", "Kept out of training", "Bad fixes caught", "Caught or doubted"]
    ranked = (cells for _, cells in sorted(rows, key=lambda row: row[0]))
    return table([*names, "Worst error left"], ranked, "kinds", wide=True)
