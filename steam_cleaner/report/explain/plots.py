"""Short ways to say the Plotly figures that this page is made of."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from steam_cleaner.report.page import Html, captioned, figure

Trace = dict[str, Any]
Axis = dict[str, Any]

MOST_DOTS = 1500
"""In one trace. More would slow the browser, and only cover each other."""


def axis(title: str, **settings: Any) -> Axis:
    return {"title": {"text": title}, **settings}


def log_axis(title: str, **settings: Any) -> Axis:
    return axis(title, type="log", exponentformat="none", minorloglabels="none", **settings)


def line(
    name: str, x: ArrayLike, y: ArrayLike, color: str, width: float = 2, **style: Any
) -> Trace:
    look = {"color": color, "width": width, "dash": style.pop("dash", "solid")}
    return {"name": name, "x": _single(x), "y": _single(y), "mode": "lines", "line": look, **style}


def dots(name: str, x: ArrayLike, y: ArrayLike, color: str, **marker: Any) -> Trace:
    x, y = _single(x), _single(y)
    stride = len(x) // MOST_DOTS + 1
    marker = {"color": color, "size": 4, "opacity": 0.5, **marker}
    return {"name": name, "x": x[::stride], "y": y[::stride], "mode": "markers", "marker": marker}


def bars(name: str, x: Any, y: Any, color: str, **style: Any) -> Trace:
    return {"type": "bar", "name": name, "x": x, "y": y, "marker": {"color": color}, **style}


def plot(
    title: str,
    reading: str,
    traces: Sequence[Trace],
    x: Axis,
    y: Axis,
    height: int = 360,
    **layout: Any,
) -> Html:
    """A figure, over its title and a line on how to read it."""
    spec = {"data": list(traces), "layout": {"xaxis": x, "yaxis": y, **layout}}
    return figure(spec, captioned(title, reading), height=height)


def _single(values: ArrayLike) -> NDArray[np.float32]:
    return np.asarray(values, np.float32)
