"""How well the predictor forecasts a turn, and a gallery of the repairs that it made."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from steam_cleaner.evaluation.metrics import BAD_M
from steam_cleaner.evaluation.trials import HORIZONTAL
from steam_cleaner.health.wording import metres
from steam_cleaner.report.explain.evidence import MOVING_MPS, NOT_UNDER_WAY, Evidence, Run
from steam_cleaner.report.explain.plots import Trace, axis, dots, line, plot
from steam_cleaner.report.page import BLUE, GREEN, GREY, ORANGE, RED, Html, absent, grid, paragraph
from steam_cleaner.simulation.signals import Plane, Real

_FEWEST_STEPS = 50
_SHOWN_FIXES = 8
_VIEW_PER_FAULT = 10.0  # a longer history would shrink the fault to a dot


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
        return [absent("Predicted against true turn", NOT_UNDER_WAY)]
    true = np.degrees([step.angle_diff(step.true) for step in steps])
    network = np.degrees([step.angle_diff(step.forecast.displacement) for step in steps])
    past = np.array([step.past for step in steps])
    earlier = np.angle(past[:, 1:] * past[:, :-1].conj(), deg=True)
    guesses = {
        "The predictor": (
            network,
            BLUE,
            f"The turn is the change of heading from one fix to the next. A perfect forecast lies "
            f"on the diagonal, with an R² of 1. Fixes are sound, faster than "
            f"{MOVING_MPS:g} m/s, and not in a zigzag of noise.",
        ),
        "Repeating the last turn": (
            earlier[:, -1],
            ORANGE,
            "This is right in a steady turn, and wrong in noise.",
        ),
        "Linear regression": (
            _regression(earlier, true),
            GREEN,
            f"On the last {earlier.shape[1]} turns, fitted to the other half of these fixes.",
        ),
    }
    reach = float(np.percentile(np.abs(true), 98)) * 1.3 + 1e-3
    span = [-reach, reach]
    return [
        plot(
            f"{name}: R² {r_squared(true, guess):.2f}, median error "
            f"{np.median(np.abs(true - guess)):.2g}°",
            reading,
            [line("", span, span, GREY, 1), dots(name, true, guess, color, size=3)],
            axis("True turn (degrees, left is positive)", range=span),
            axis("Predicted turn (degrees)", range=span),
            showlegend=False,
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
    for row in np.flatnonzero(repaired & (raw_error_m > BAD_M)):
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
    # A parked vehicle's repair is perfect, and shows nothing.
    moving = [repair for repair in repairs if abs(repair.history[0]) > BAD_M] or repairs
    shown = {
        "Best in motion": moving[0],
        "Median": repairs[len(repairs) // 2],
        "Worst": repairs[-1],
    }
    reading = (
        f"Of {len(repairs):,} repairs of the first fix of a fault, these are the best, the median "
        "and the worst, to scale. The repair should sit in the ring. Later fixes of a fault can be "
        "much further out, as the worst cases above show."
    )
    return [paragraph(reading), grid(*(_figure(name, repair) for name, repair in shown.items()))]


def _figure(name: str, repair: Repair) -> Html:
    return plot(
        f"{name}, of first repairs",
        f"{metres(abs(repair.raw - repair.true))} out, and repaired to {repair.error_m:.2f} m.",
        _panel(repair),
        axis("Ahead of the last good fix (m)"),
        axis("To its left (m)", scaleanchor="x"),
        height=280,
    )


def _panel(repair: Repair) -> list[Trace]:
    def point(name: str, at: complex, color: str, size: int, symbol: str) -> Trace:
        return dots(name, [at.real], [at.imag], color, size=size, symbol=symbol, opacity=1)

    near = np.abs(repair.history) < _VIEW_PER_FAULT * abs(repair.raw - repair.true)
    history = repair.history[-max(near.sum(), 3) :]
    return [
        line("history", history.real, history.imag, GREY, mode="lines+markers"),
        point("raw", repair.raw, RED, 9, "x"),
        point("truth", repair.true, GREEN, 14, "circle-open"),
        point("repair", repair.repaired, BLUE, 7, "circle"),
    ]
