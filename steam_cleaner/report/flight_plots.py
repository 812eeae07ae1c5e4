"""The flight report's two figures, with no points yet: `flight.js` fills them in for each view."""

from typing import Any

from steam_cleaner.report.episodes import Outcome
from steam_cleaner.report.page import BLUE, GREEN, GREY, ORANGE, PURPLE, RED

OUTCOME_CODES: dict[Outcome, int] = {"repaired": 1, "rejected": 2, "reanchored": 3}

_MARKERS: dict[Outcome, dict[str, Any]] = {
    "repaired": {"color": ORANGE, "size": 6},
    "rejected": {"color": RED, "size": 7, "symbol": "x"},
    "reanchored": {"color": PURPLE, "size": 10, "symbol": "diamond"},
}
_HOVER = "%{text}<br>%{y:.2f} m<extra>%{fullData.name}</extra>"
_HOVER_TRACK = "%{text}<br>%{x:.1f} m east, %{y:.1f} m north<extra>%{fullData.name}</extra>"

Trace = dict[str, Any]


def _trace(name: str, x: str, y: str, meta: dict[str, Any], **style: Any) -> Trace:
    hover = _HOVER if x == "time" else _HOVER_TRACK
    columns = {"x": x, "y": y, **meta}
    return {"name": name, "legendgroup": name, "meta": columns, "hovertemplate": hover, **style}


def _line(name: str, x: str, y: str, color: str, width: float, **style: Any) -> Trace:
    return _trace(name, x, y, {}, mode="lines", line={"color": color, "width": width}, **style)


def _markers(name: str, x: str, y: str, outcome: Outcome, **style: Any) -> Trace:
    style = {"mode": "markers", "marker": _MARKERS[outcome], "cliponaxis": x != "time", **style}
    return _trace(name, x, y, {"outcome": OUTCOME_CODES[outcome]}, **style)


def _axis(title: str, **settings: Any) -> dict[str, Any]:
    return {"title": {"text": title}, "tickformat": ",~f", **settings}


def track(has_truth: bool) -> dict[str, Any]:
    raw, clean = ("raw_east", "raw_north"), ("clean_east", "clean_north")
    rest = _line("rest of the log", *clean, "#dfe3e8", 1, showlegend=False, hoverinfo="skip")
    rest["meta"]["whole"] = True
    del rest["hovertemplate"]
    traces = [
        rest,
        *([_line("truth", "true_east", "true_north", GREEN, 1)] if has_truth else []),
        _line("raw", *raw, GREY, 1),
        _line("clean", *clean, BLUE, 2),
        _markers("flagged", *raw, "repaired"),
        _markers("repair", *clean, "repaired", marker={"color": BLUE, "size": 5}),
        _markers("rejected", *raw, "rejected"),
        _markers("re-anchored", *raw, "reanchored"),
    ]
    layout = {"xaxis": _axis("East (m)"), "yaxis": _axis("North (m)", scaleanchor="x")}
    return {"data": traces, "layout": layout}


def timeline() -> dict[str, Any]:
    traces = [
        _line("raw", "time", "raw_alt", GREY, 1),
        _line("clean", "time", "clean_alt", BLUE, 1.5),
        _line("correction", "time", "moved", ORANGE, 1, yaxis="y2", showlegend=False),
        _markers("repaired", "time", "moved", "repaired", yaxis="y2"),
        _markers("rejected", "time", "moved", "rejected", yaxis="y2"),
        _markers("re-anchored", "time", "moved", "reanchored", yaxis="y2"),
        _line("sigma", "time", "sigma", GREEN, 1.5, yaxis="y3"),
        _line("sigma alt", "time", "sigma_alt", PURPLE, 1.5, yaxis="y3"),
    ]
    layout = {
        "xaxis": _axis("Time from the start (s)", anchor="y3"),
        "yaxis": _axis("Altitude (m)", domain=[0.62, 1], fixedrange=True),
        "yaxis2": _axis("Correction (m)", domain=[0.28, 0.57], fixedrange=True, rangemode="tozero"),
        "yaxis3": _axis("Sigma (m)", domain=[0, 0.23], fixedrange=True, rangemode="nonnegative"),
    }
    return {"data": traces, "layout": layout}
