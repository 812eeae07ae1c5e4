"""How well the detector tells bad fixes from sound ones, in closed loop."""

from itertools import pairwise

import numpy as np

from steam_cleaner.evaluation.columns import Mask
from steam_cleaner.evaluation.metrics import BAD_M
from steam_cleaner.report.explain.evidence import Evidence
from steam_cleaner.report.explain.outcomes import Outcomes, all_kinds, name_of, percent
from steam_cleaner.report.explain.plots import axis, dots, line, plot
from steam_cleaner.report.page import BLUE, GREY, INK, TINT, WASH, Html, absent, grid
from steam_cleaner.simulation.signals import Real

_SIZE_EDGES_M = (BAD_M, 10, 30, 100, np.inf)
_SHARE = {"tickformat": ".0%", "range": [0, 1.04]}
_SHARE_CELLS = {
    "type": "heatmap",
    "colorscale": [[0, TINT], [1, WASH]],
    "zmin": 0,
    "zmax": 1,
    "showscale": False,
    "xgap": 2,
    "ygap": 2,
}


def section(evidence: Evidence) -> list[Html]:
    fixes = Outcomes.of(evidence.runs)
    if not fixes.bad.any():
        return [absent("The detector", "The flights are too short to hold a fault.")]
    judged = fixes.bad | fixes.sound
    return [
        grid(
            _recall_by_size(fixes),
            _precision_recall(fixes.score[judged], fixes.bad[judged], fixes.changed[judged]),
            _confusion(fixes.bad, fixes.sound, fixes.changed),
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
        "The detector scores each fix from 0 to 1. The line shows what each threshold on that "
        "score would give, and nearer the top right is better. Its straight tail is the bad fixes "
        "that looked like flight, and so were never scored.",
        [
            line("by score", recall[rows], precision[rows], BLUE),
            line("chance", [0, 1], [bad.mean()] * 2, GREY, 1, dash="dash"),
            dots("as flown", *flown, INK, size=11, opacity=1),
        ],
        axis("Recall: bad fixes that are caught", **_SHARE),
        axis("Precision: caught fixes that are bad", **_SHARE),
    )


def _confusion(bad: Mask, sound: Mask, changed: Mask) -> Html:
    counts = np.array([[(rows & ~changed).sum(), (rows & changed).sum()] for rows in (sound, bad)])
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    cells = {
        **_SHARE_CELLS,
        "x": ["passed", "repaired or rejected"],
        "y": ["sound", "bad"],
        "z": shares,
        "text": [
            [f"{count:,} fixes<br>{percent(share)}" for count, share in zip(*row, strict=True)]
            for row in zip(counts, shares, strict=True)
        ],
        "texttemplate": "%{text}",
        "textfont": {"size": 14, "color": INK},
        "hoverinfo": "skip",
    }
    return plot(
        "Confusion matrix",
        "On flights with faults, with each share counted along its row. The top right is false "
        "alarms between and just after faults. The bottom left is faults that got through.",
        [cells],
        axis("What the cleaner did"),
        {"autorange": "reversed"},
    )


def _recall_by_size(fixes: Outcomes) -> Html:
    sizes = {
        f"{low:g} to<br>{high:g}" if high < np.inf else f"over<br>{low:g}": (
            (fixes.raw_error_m > low) & (fixes.raw_error_m <= high)
        )
        for low, high in pairwise(_SIZE_EDGES_M)
    }
    sizes["no<br>fix"] = fixes.lost
    kinds = all_kinds()
    caught = [[fixes.changed[rows & (fixes.kind == x)] for rows in sizes.values()] for x in kinds]
    cells = {
        **_SHARE_CELLS,
        "x": list(sizes),
        "y": list(map(name_of, kinds)),
        "z": [[hits.mean() if len(hits) else None for hits in row] for row in caught],
        "text": [[percent(hits.mean()) if len(hits) else "" for hits in row] for row in caught],
        "customdata": [[len(hits) for hits in row] for row in caught],
        "texttemplate": "%{text}",
        "textfont": {"size": 11, "color": INK},
        "hovertemplate": "%{y}: %{text} of %{customdata:,} fixes<extra></extra>",
        "hoverongaps": False,
    }
    return plot(
        "Recall by kind and size of fault",
        "Recall is the share of bad fixes that were caught. A blank cell had no such fix.",
        [cells],
        axis("Error of the raw fix (m)", showgrid=False, tickangle=0),
        {"autorange": "reversed", "dtick": 1, "showgrid": False},
        height=90 + 20 * len(kinds),
    )
