"""Individual conditional expectation and partial dependence: vary one input, and hold the rest.

The predictor's inputs are scaled by each other, so for it the track itself is bent.
"""

from cmath import phase, rect
from collections.abc import Callable, Sequence
from math import degrees, radians
from textwrap import wrap
from typing import TypeVar

import numpy as np

from steam_cleaner.core.features import FEATURE_NAMES
from steam_cleaner.core.model import Model
from steam_cleaner.core.network import Array
from steam_cleaner.report.explain.evidence import NOT_UNDER_WAY, Evidence, Moment, Question
from steam_cleaner.report.explain.inputs import describe_input
from steam_cleaner.report.explain.plots import Axis, axis, bars, line, log_axis, plot
from steam_cleaner.report.page import BLUE, ORANGE, Html, absent, grid, paragraph
from steam_cleaner.simulation.signals import Real

Case = TypeVar("Case", Moment, Question)

_AVERAGED, _DRAWN = 60, 12  # cases at each speed
_POINTS = 17
_FEWEST_CASES = 10
_RANKED_INPUTS, _SWEPT_INPUTS = 10, 5
_LOG_SPAN = 50  # a range of more than this ratio gets a logarithmic axis
_MOST_QUESTIONS = 3000


def section(model: Model, evidence: Evidence) -> list[Html]:
    questions = [question for run in evidence.runs for question in run.questions]
    return [
        paragraph(
            "Each thin line is one real case, with one input varied and the rest held (individual "
            "conditional expectation). Each thick line is the mean of many (partial dependence). "
            "The colours are the slower and the faster half of the cases."
        ),
        grid(*_predictor(model, evidence.moments)),
        grid(*_detector(model, questions[:: len(questions) // _MOST_QUESTIONS + 1])),
    ]


def _sweep(
    title: str,
    reading: str,
    cases: Sequence[Case],
    answers: Callable[[Case, Real], Sequence[float] | Array],
    values: Real,
    x: Axis,
    y: Axis,
    in_units: Callable[[Real], Real] = np.asarray,
) -> Html:
    by_speed = sorted(cases, key=lambda case: case.speed_mps)
    halves = by_speed[: len(cases) // 2], by_speed[len(cases) // 2 :]
    thin, thick = [], []
    for word, half, color in zip(("slower", "faster"), halves, (BLUE, ORANGE), strict=True):
        name = f"{word}: about {half[len(half) // 2].speed_mps:.1f} m/s"
        curves = np.array([answers(case, values) for case in half[:: len(half) // _AVERAGED + 1]])
        drawn = curves[:: len(curves) // _DRAWN + 1]
        apart = np.tile(np.append(in_units(values), np.nan), len(drawn))
        joined = np.pad(drawn, [(0, 0), (0, 1)], constant_values=np.nan).ravel()
        faint = {"opacity": 0.35, "showlegend": False, "hoverinfo": "skip"}
        thin.append(line(name, apart, joined, color, 1, legendgroup=name, **faint))
        thick.append(
            line(name, in_units(values), curves.mean(axis=0), color, 3.5, legendgroup=name)
        )
    return plot(title, reading, thin + thick, x, y, height=320)


def _predictor(model: Model, moments: list[Moment]) -> list[Html]:
    if len(moments) < _FEWEST_CASES:
        return [absent("The predictor", NOT_UNDER_WAY)]

    def turn_rate(moment: Moment, points: list[complex]) -> float:
        step_s = moment.times[-1] - moment.times[-2]
        step = moment._replace(points=points).forecast(model, step_s).displacement
        return degrees(phase(step / (points[-1] - points[-2]))) / step_s

    def after_a_kink(moment: Moment, rates: Real) -> list[float]:
        return [turn_rate(moment, _kinked(moment, radians(rate))) for rate in rates]

    def in_a_turn(moment: Moment, rates: Real) -> list[float]:
        return [turn_rate(moment, _bent(moment, radians(rate))) for rate in rates]

    def sigmas(moment: Moment, horizons_s: Real) -> list[float]:
        return [moment.forecast(model, horizon_s).sigma_m for horizon_s in horizons_s]

    rates = np.linspace(-20, 20, _POINTS)
    predicted = axis("Predicted turn (degrees/s)", range=[-35, 35])
    return [
        _sweep(
            "Predictor: a steady turn",
            "A turn is added to the whole recent track. A slope of 1 carries all of it on.",
            moments,
            in_a_turn,
            rates,
            axis("Added turn (degrees/s, left is positive)"),
            predicted,
        ),
        _sweep(
            "Predictor: the last turn alone",
            "A rising line takes one kink for the start of a turn. A falling one takes it for "
            "noise, and turns back.",
            moments,
            after_a_kink,
            rates,
            axis("Last turn (degrees/s)"),
            predicted,
        ),
        _sweep(
            "Predictor: time without a fix",
            "The longer the forecast, the less sure it must be.",
            moments,
            sigmas,
            np.linspace(0.2, 4, _POINTS),
            axis("Time forecast ahead (s)"),
            log_axis("Forecast's uncertainty (m)"),
        ),
    ]


def _wrapped(words: str, width: int) -> str:
    return "<br>".join(wrap(words, width))


def _kinked(moment: Moment, rate: float) -> list[complex]:
    """Turn the last step away from the one before at `rate` radians a second."""
    *_, third, second, last = moment.points
    angle = phase(second - third) + rate * (moment.times[-1] - moment.times[-2])
    return [*moment.points[:-1], second + rect(abs(last - second), angle)]


def _bent(moment: Moment, rate: float) -> list[complex]:
    """Add a steady turn of `rate` radians a second to the whole track."""
    times = np.array(moment.times)
    steps = np.diff(moment.points) * np.exp(0.5j * rate * (times[1:] + times[:-1]))
    points: list[complex] = np.append(0, np.cumsum(steps)).tolist()
    return points


def _detector(model: Model, questions: list[Question]) -> list[Html]:
    if len(questions) < _FEWEST_CASES:
        return [absent("The detector", "Its network was hardly asked.")]

    def belief(rows: Array) -> Array:
        return np.asarray((1 + np.tanh(model.detector(rows)[:, 0] / 2)) / 2)

    features = np.array([question.features for question in questions], np.float32)
    shuffled, usual = np.random.default_rng(0).permutation(features), belief(features)
    effects = np.array(
        [
            np.abs(belief(np.where(one, shuffled, features)) - usual).mean()
            for one in np.eye(len(FEATURE_NAMES))
        ]
    )
    ranked = np.argsort(-effects)[:_RANKED_INPUTS].tolist()

    def sweep(column: int) -> Html:
        def answers(question: Question, values: Real) -> Array:
            rows = np.tile(np.array(question.features, np.float32), (len(values), 1))
            rows[:, column] = values
            return belief(rows)

        low, high = np.percentile(features[:, column], [1, 99])
        words, unit = describe_input(FEATURE_NAMES[column])
        least, most = unit.from_input(np.array([low, high]))
        return _sweep(
            f"Detector: {words[0].lower()}{words[1:]}",
            "A steep line is a verdict that hangs on this input. A flat one is settled by others.",
            questions,
            answers,
            np.linspace(low, high, _POINTS),
            (log_axis if unit.is_log or 0 < least < most / _LOG_SPAN else axis)(
                f"{_wrapped(words, 44)}<br>({unit.name})"
            ),
            axis("Chance that the fix is bad", range=[-0.03, 1.03], tickformat=".0%"),
            unit.from_input,
        )

    names = [_wrapped(describe_input(FEATURE_NAMES[column]).words, 26) for column in ranked]
    importance = plot(
        "The detector's main inputs",
        "How far its answer moves when one input is shuffled among the cases. The miss is the "
        "distance from the forecast to the fix, and a sigma is one standard deviation. The "
        "channels are the horizontal position and the altitude. A kink is a sudden change of "
        "velocity.",
        [bars("", effects[ranked], names, BLUE, orientation="h")],
        axis("Mean change in the chance", tickformat=".0%"),
        {"autorange": "reversed", "dtick": 1, "tickfont": {"size": 11}},
        height=380,
    )
    return [importance, *map(sweep, ranked[:_SWEPT_INPUTS])]
