"""How well the detector tells bad fixes from sound ones, in closed loop."""

import numpy as np
from numpy.typing import NDArray

from steam_cleaner.evaluation.columns import Mask
from steam_cleaner.evaluation.metrics import BAD_M
from steam_cleaner.report.explain.evidence import Evidence
from steam_cleaner.report.explain.plots import absent, axis, dots, line, log_axis, plot
from steam_cleaner.report.page import BLUE, GREEN, GREY, ORANGE, RED, Html, grid
from steam_cleaner.simulation.signals import Real

_SIZE_EDGES_M = np.array([0.5, 1, 2, 4, 8, 16, 32, 64, 128, 512, 4096])
_FEWEST_IN_A_BIN = 5
_FAMILIES = {
    "jumps": (("spike", "scatter", "offset"), BLUE),
    "freezes and torn fixes": (("freeze", "torn"), GREEN),
    "run-offs": (("run_off",), ORANGE),
}
_SHARE = {"tickformat": ".0%", "range": [0, 1.04]}


def section(evidence: Evidence) -> list[Html]:
    runs = evidence.runs
    bad = np.concatenate([run.labels.bad for run in runs])
    sound = np.concatenate([run.labels.sound for run in runs])
    changed = np.concatenate([run.output.changed for run in runs])
    score = np.concatenate([run.score for run in runs])
    size_m = np.concatenate([np.fmax.reduce(run.labels.raw_error_m, axis=1) for run in runs])
    kinds = np.concatenate([run.trial.kinds for run in runs])
    if not bad.any():
        return [absent("The detector", "The flights are too short to hold a fault.")]
    judged = bad | sound
    return [
        grid(
            _precision_recall(score[judged], bad[judged], changed[judged]),
            _confusion(bad, sound, changed),
            _recall_by_size(size_m, kinds, changed),
        )
    ]


def precision_recall(score: Real, bad: Mask) -> tuple[Real, Real]:
    """Return the precision and the recall of flagging from each score upward, the highest first."""
    order = np.argsort(-score)
    last_of_score = np.flatnonzero(np.diff(score[order], append=-np.inf))
    caught = np.cumsum(bad[order])[last_of_score]
    return caught / (last_of_score + 1), caught / bad.sum()


def _precision_recall(score: Real, bad: Mask, changed: Mask) -> Html:
    precision, recall = precision_recall(score, bad)
    rows = np.unique(np.linspace(0, len(recall) - 1, 400).astype(int))
    caught = (bad & changed).sum()
    flown = [caught / bad.sum()], [caught / max(changed.sum(), 1)]
    return plot(
        "Precision against recall",
        f"Fixes over {BAD_M:g} m out against sound ones, at each threshold on the score. Nearer "
        "the top right is better. The straight tail is faults that the gate let by, with no score.",
        [
            line("by score", recall[rows], precision[rows], BLUE),
            line("chance", [0, 1], [bad.mean()] * 2, GREY, 1, dash="dash"),
            dots("as flown", *flown, RED, size=11, opacity=1),
        ],
        axis("Recall", **_SHARE),
        axis("Precision", **_SHARE),
    )


def _confusion(bad: Mask, sound: Mask, changed: Mask) -> Html:
    counts = np.array([[(rows & ~changed).sum(), (rows & changed).sum()] for rows in (sound, bad)])
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    cells = {
        "type": "heatmap",
        "x": ["passed", "repaired or rejected"],
        "y": ["sound", f"over {BAD_M:g} m out"],
        "z": shares,
        "text": counts,
        "texttemplate": "%{text:,} fixes<br>%{z:.1%} of the row",
        "textfont": {"size": 14},
        "colorscale": [[0, "#f3f8fb"], [1, BLUE]],
        "zmin": 0,
        "zmax": 1,
        "showscale": False,
        "hoverinfo": "skip",
    }
    return plot(
        "Confusion matrix",
        "The top right is harm done. The bottom left is faults that got through.",
        [cells],
        axis("What the cleaner did"),
        {"autorange": "reversed"},
    )


def _recall_by_size(size_m: Real, kinds: NDArray[np.str_], changed: Mask) -> Html:
    middles_m, traces = np.sqrt(_SIZE_EDGES_M[1:] * _SIZE_EDGES_M[:-1]), []
    for name, (members, color) in _FAMILIES.items():
        rows = np.isin(kinds, members) & np.isfinite(size_m)
        total, caught = (np.histogram(size_m[r], _SIZE_EDGES_M)[0] for r in (rows, rows & changed))
        shown = total >= _FEWEST_IN_A_BIN
        recall = caught[shown] / total[shown]
        traces.append(line(name, middles_m[shown], recall, color, mode="lines+markers"))
    return plot(
        "Recall by fault size",
        "The share of faulty fixes that were changed, by how far out they were. Small errors are "
        "passed on purpose, and a smooth run-off looks like flight.",
        traces,
        log_axis("Error of the raw fix (m)"),
        axis("Recall", **_SHARE),
        showlegend=True,
    )
