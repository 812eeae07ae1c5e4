"""What the model's card says. Any part of a card may be missing, or not what `train` writes."""

from collections.abc import Iterator, Mapping
from math import isfinite, nan
from typing import Any

from steam_cleaner.report.explain.plots import axis, line, plot
from steam_cleaner.report.page import BLUE, ORANGE, Html, absent, grid, paragraph, table

_NETWORKS = ("detector", "predictor")
_SETS = ("training", "validation", "test")
_DEEPEST = 6
_LOSS = "Loss (no unit)"
_ENTRY_NAMES = {
    "false_alarms": "false alarms (share of the fixes of flights with no fault)",
    "recall": "recall (share of bad fixes caught)",
    "precision": "precision (share of changed fixes that were faulty)",
    "error_m": "mean error with faults (m)",
}


def learning(card: Mapping[str, Any]) -> list[Html]:
    curves = [_curve(name, _at(card, "curves", name)) for name in _NETWORKS]
    gaps = [_gap(name, _at(card, "losses", name)) for name in _NETWORKS]
    return [grid(*curves), grid(*gaps)]


def contents(card: Mapping[str, Any]) -> list[Html]:
    rest = {key: value for key, value in card.items() if key not in ("curves", "losses")}
    rows = list(_entries(rest, ()))
    if not rows:
        return [paragraph("The card is empty.")]
    source = (
        "This is what training recorded. Its figures come from other flights than this page's, and "
        "only from the kinds of fault that it trained on, so they differ from those above."
    )
    return [paragraph(source), table(["Entry", "Value"], rows)]


def _curve(network: str, epochs: Any) -> Html:
    title = f"The {network}'s learning curve"
    epochs = epochs if isinstance(epochs, list) else []
    losses = {name: [_number(_at(epoch, name)) for epoch in epochs] for name in _SETS[:2]}
    if not any(isfinite(loss) for curve in losses.values() for loss in curve):
        return absent(title, "The model's card holds none.")
    traces = [
        line(name, range(1, len(epochs) + 1), curve, color, mode="lines+markers")
        for (name, curve), color in zip(losses.items(), (BLUE, ORANGE), strict=True)
    ]
    return plot(
        title,
        "The loss is what training tries to lower. If it rises on the validation flights, which "
        "are held back, while it falls on the training flights, the network is learning by heart.",
        traces,
        axis("Passes through the training data", dtick=len(epochs) // 10 + 1),
        axis(_LOSS),
        height=300,
    )


def _gap(network: str, losses: Any) -> Html:
    title = f"The {network}'s final loss on each set"
    known = {name: loss for name in _SETS if isfinite(loss := _number(_at(losses, name)))}
    if not known:
        return absent(title, "The model's card holds none.")
    low, high = min(known.values()), max(known.values())
    margin = max(high - low, 0.1 * abs(high), 1e-3)
    points = {
        "x": list(known.values()),
        "y": list(known),
        "mode": "markers+text",
        "texttemplate": "%{x:.4g}",
        "textposition": "middle right",
        "marker": {"color": BLUE, "size": 11},
        "hoverinfo": "skip",
    }
    return plot(
        title,
        "The test set had no part in training. A wide gap to it means that the model will do "
        "worse on new flights than on those that it has seen.",
        [points],
        axis(_LOSS, range=[low - margin, high + margin]),
        {"autorange": "reversed"},
        height=200,
    )


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, Mapping) else None
    return value


def _number(value: Any) -> float:
    return float(value) if isinstance(value, int | float) and abs(value) < 1e30 else nan


def _entries(value: Any, path: tuple[str, ...]) -> Iterator[list[str]]:
    if isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
        value = dict(enumerate(value, 1))
    if isinstance(value, Mapping) and len(path) < _DEEPEST:
        for key, item in value.items():
            yield from _entries(item, (*path, _ENTRY_NAMES.get(key, str(key).replace("_", " "))))
    else:
        items = value if isinstance(value, list) else [value]
        texts = (f"{item:.4g}" if isinstance(item, float) else str(item) for item in items)
        yield [" / ".join(path), ", ".join(texts)]
