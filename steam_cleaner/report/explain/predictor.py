"""How well the predictor forecasts a turn, and a gallery of the repairs that it made."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from steam_cleaner.evaluation.metrics import BAD_M
from steam_cleaner.evaluation.trials import HORIZONTAL
from steam_cleaner.report.explain.evidence import MOVING_MPS, NOT_UNDER_WAY, Evidence, Run
from steam_cleaner.report.explain.plots import Trace, absent, axis, dots, line, plot
from steam_cleaner.report.page import BLUE, GREEN, GREY, ORANGE, RED, Html, grid
from steam_cleaner.simulation.signals import Plane, Real

_FEWEST_STEPS = 50
_SHOWN_FIXES = 8
_FARTHEST_RAW_M = 60.0  # a larger fault would shrink its history to a dot
_VIEW_PER_FAULT = 10.0  # and a longer history would do that to the fault
_PER_ROW = 3


class Repair(NamedTuple):
    """The first repair of a fault, with the last good fix at 0 and its heading to the right."""

    history: Plane
    raw: complex
    repaired: complex
    true: complex

    @property
    def error_m(self) -> float:
        return abs(self.repaired - self.true)


def section(evidence: Evidence) -> list[Html]:
    return [grid(*_turns(evidence)), *_gallery(evidence)]


def r_squared(true: Real, predicted: Real) -> float:
    return float(1 - np.mean((true - predicted) ** 2) / max(true.var(), 1e-18))


def _turns(evidence: Evidence) -> list[Html]:
    steps = [step for steps in evidence.steps for step in steps if step.under_way and step.true]
    if len(steps) < _FEWEST_STEPS:
        return [absent("Predicted against true angleDiff", NOT_UNDER_WAY)]
    true = np.degrees([step.angle_diff(step.true) for step in steps])
    network = np.degrees([step.angle_diff(step.forecast.displacement) for step in steps])
    past = np.array([step.past for step in steps])
    earlier = np.angle(past[:, 1:] * past[:, :-1].conj(), deg=True)
    guesses = {
        "The predictor": (
            network,
            BLUE,
            f"A perfect forecast would lie on the diagonal. Fixes are sound, faster than "
            f"{MOVING_MPS:g} m/s, and not in a zigzag of noise.",
        ),
        "Repeating the last angleDiff": (
            earlier[:, -1],
            ORANGE,
            "This is right in a steady turn, and wrong in noise.",
        ),
        "Linear regression": (
            _regression(earlier, true),
            GREEN,
            f"On the last {earlier.shape[1]} angleDiffs, fitted to the other half of these fixes.",
        ),
    }
    reach = float(np.percentile(np.abs(true), 98)) * 1.3 + 1e-3
    span = [-reach, reach]
    return [
        plot(
            f"{name}: R² {r_squared(true, guess):.2f}, median miss "
            f"{np.median(np.abs(true - guess)):.2g}°",
            reading,
            [line("", span, span, GREY, 1), dots(name, true, guess, color, size=3)],
            axis("True angleDiff (degrees, left is positive)", range=span),
            axis("Predicted angleDiff (degrees)", range=span),
            showlegend=False,
            margin={"t": 32},
        )
        for name, (guess, color, reading) in guesses.items()
    ]


def _regression(earlier: Real, true: Real) -> Real:
    """Predict alternate blocks of fixes, each from a fit to the others."""
    first = np.arange(len(true)) // (_FEWEST_STEPS // 2) % 2 == 0
    predicted = np.empty(len(true))
    for rows in (first, ~first):
        predicted[rows] = earlier[rows] @ np.linalg.lstsq(earlier[~rows], true[~rows], None)[0]
    return predicted


def _repairs(run: Run) -> Iterator[Repair]:
    repaired, raw_error_m = np.isfinite(run.output.sigma_m), run.labels.raw_error_m[:, HORIZONTAL]
    out, raw, true = (
        x[:, HORIZONTAL] for x in (run.output.position, run.trial.raw, run.trial.truth)
    )
    for row in np.flatnonzero(repaired & (raw_error_m > BAD_M) & (raw_error_m < _FARTHEST_RAW_M)):
        before = slice(row - _SHOWN_FIXES, row)
        if row >= _SHOWN_FIXES and run.labels.sound[before].all() and not repaired[before].any():
            origin = out[row - 1]
            turn = np.exp(-1j * np.angle(origin - out[row - 2]))
            yield Repair(
                *((at - origin) * turn for at in (out[before], raw[row], out[row], true[row]))
            )


def _gallery(evidence: Evidence) -> list[Html]:
    repairs = [repair for run in evidence.runs for repair in _repairs(run)]
    if not repairs:
        return [absent("Gallery of repairs", "No fault was repaired.")]
    repairs.sort(key=lambda repair: repair.error_m)
    middle = max(len(repairs) - _PER_ROW, 0) // 2
    # A parked vehicle's repair is perfect, and shows nothing.
    moving = [repair for repair in repairs if abs(repair.history[0]) > BAD_M] or repairs
    return [
        _row(
            f"The best of {len(repairs)} repairs",
            "Each panel is the first fix of a fault, to scale in metres, with the vehicle heading "
            "right. The prediction should sit in the ring, wherever the raw point is.",
            moving[:_PER_ROW],
        ),
        _row("Typical repairs", "Half are better than these.", repairs[middle : middle + _PER_ROW]),
        _row(
            "The worst repairs",
            "Look for what the history could not show: a sudden turn, a skipped fix, noise.",
            repairs[-_PER_ROW:],
        ),
    ]


def _row(title: str, reading: str, repairs: list[Repair]) -> Html:
    traces: list[Trace] = []
    layout: dict[str, Any] = {"grid": {"rows": 1, "columns": _PER_ROW, "pattern": "independent"}}
    for number, repair in enumerate(repairs, 1):
        suffix = str(number) if number > 1 else ""
        place = {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}", "showlegend": number == 1}
        traces += [{**t, **place, "legendgroup": t["name"]} for t in _panel(repair)]
        miss = f"{abs(repair.raw - repair.true):.0f} m out, repaired to {repair.error_m:.2f} m"
        layout[f"xaxis{suffix}"] = axis(miss)
        layout[f"yaxis{suffix}"] = {"scaleanchor": f"x{suffix}"}
    return plot(title, reading, traces, layout.pop("xaxis"), layout.pop("yaxis"), 280, **layout)


def _panel(repair: Repair) -> list[Trace]:
    def point(name: str, at: complex, color: str, size: int, symbol: str) -> Trace:
        return dots(name, [at.real], [at.imag], color, size=size, symbol=symbol, opacity=1)

    near = np.abs(repair.history) < _VIEW_PER_FAULT * abs(repair.raw - repair.true)
    history = repair.history[-max(near.sum(), 3) :]
    return [
        line("history", history.real, history.imag, GREY, mode="lines+markers"),
        point("raw point", repair.raw, RED, 9, "x"),
        point("truth", repair.true, GREEN, 14, "circle-open"),
        point("prediction", repair.repaired, BLUE, 7, "circle"),
    ]
