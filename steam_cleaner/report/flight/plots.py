"""The report's figures, with no points yet: `plots.js` fills them in for each view.

A trace's `meta` names its two columns, and for markers the mark that they stand for.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from steam_cleaner.health import Flight, kinds, wording
from steam_cleaner.health.events import Event
from steam_cleaner.health.flight import AidTrace
from steam_cleaner.report.flight.columns import Drawn, Mark
from steam_cleaner.report.flight.tiles import MapTiles
from steam_cleaner.report.page import (
    BLUE,
    BROWN,
    FAINT,
    GREY,
    INK,
    OLIVE,
    ORANGE,
    PINK,
    VIOLET,
    Html,
    absent,
    captioned,
    figure,
    tag,
    terms,
)

Trace = dict[str, Any]


class Marker(NamedTuple):
    name: str
    meaning: str
    colour: str
    symbol: str
    glyph: str
    size: int


_MARKERS = {
    Mark.DOUBTED: Marker(
        "doubted", "Passed on, with a wider accuracy.", VIOLET, "square", "■", size=5
    ),
    Mark.REPAIRED: Marker(
        "repaired", "A raw fix that was replaced by an estimate.", ORANGE, "circle", "●", size=6
    ),
    Mark.REJECTED: Marker("rejected", "Wrong, and not repairable.", INK, "x", "✖", size=7),
    Mark.BEFORE_OUTAGE: Marker(
        "fixes stop", "The last fix before an outage or a gap.", INK, "square-open", "□", size=11
    ),
    Mark.JUMPED: Marker(
        "believed jump", "The track went on from a new place.", PINK, "diamond", "◆", size=11
    ),
    Mark.START: Marker("start", "The first position.", BLUE, "triangle-up", "▲", size=13),
}
_EVENT_COLOURS = {
    kinds.GLITCH: ORANGE,
    kinds.RUN_OFF: ORANGE,
    kinds.BELIEVED_JUMP: PINK,
    kinds.DOUBT: VIOLET,
    kinds.OUTAGE: INK,
    kinds.GAP: INK,
}
"""The other kinds are the receiver's own word, and so are grey."""
_FIX_TYPES = dict(
    enumerate(["none", "2D", "3D", "DGNSS", "RTK float", "RTK fixed", "static", "PPP"], 1)
)
_FLAG_STATES = {1: "clear", 2: "warning", 3: "detected"}
_AIDS = {
    "velocity": "the receiver's own velocity",
    "barometer": "the barometer's altitude",
    "odometry": "the odometry",
}
_MOST_AID_CHANGES = 3
_MARGIN = {"l": 70, "r": 14, "t": 6, "b": 22, "autoexpand": False}
"""The same in every panel, so that their times line up."""


def key(flight: Flight, drawn: Drawn, hindsight: bool) -> Html:
    """What each colour and shape on this page stands for."""
    how = "with hindsight of the whole log" if hindsight else "live, as in flight"
    entries = [
        ("━", GREY, "raw", "As the receiver gave it."),
        ("━", BLUE, "clean", f"As the cleaner gives it {how}."),
    ]
    if "true_east" in drawn.values:
        entries.append(("━", OLIVE, "truth", "The log's reference."))
    if flight.aids or "barometer" in drawn.values:
        entries.append(("━", BROWN, "aid", "Another measurement, which checks the position."))
    entries += [
        (marker.glyph, marker.colour, marker.name, marker.meaning)
        for mark, marker in _MARKERS.items()
        if drawn.has(mark)
    ]
    named: dict[str, str] = {
        tag("span", tag("span", glyph, style=f"color: {colour}", aria_hidden="true"), f" {name}"): x
        for glyph, colour, name, x in entries
    }
    return tag("div", terms(named), id="key")


def track(drawn: Drawn, tiles: MapTiles) -> Html:
    if "raw_east" not in drawn.values:
        return absent("Track", "The receiver gave no position to draw.")
    raw, clean = ("raw_east", "raw_north"), ("clean_east", "clean_north")
    traces = [
        *_line("rest of the log", *clean, FAINT, 1.5, whole=True),
        *_line("truth", "true_east", "true_north", OLIVE, 1),
        *_line("raw", *raw, GREY, 1),
        *_line("clean", *clean, BLUE, 2),
        *(_markers(*(clean if mark is Mark.START else raw), mark) for mark in _MARKERS),
    ]
    layout = {
        "xaxis": {"title": {"text": "East (m)"}, "tickformat": ",~f"},
        "yaxis": {"title": {"text": "North (m)"}, "tickformat": ",~f", "scaleanchor": "x"},
        "margin": {**_MARGIN, "b": 42},
        "hovermode": False,
        "showlegend": False,
    }
    credit = tag("span", f" {tiles.credit}.", id="credit", hidden="")
    caption = captioned("Track", "To scale. The faint line is the rest of the log.", credit)
    return figure({"data": _present(traces, drawn), "layout": layout}, caption, "track", None)


def panels(flight: Flight, events: list[Event], drawn: Drawn) -> list[Html]:
    """One panel for each thing that the log holds, and then a list of those that it lacks."""
    shown = [_events(events)] if events else []
    lacking: dict[str, list[str]] = {}
    for panel in _panels(flight, "barometer" in drawn.values):
        if traces := _present(panel.traces, drawn):
            caption = captioned(panel.title, panel.reading)
            plot = {"data": traces, "layout": _layout(panel.axis)}
            shown.append(figure(plot, caption, panel.name, panel.height))
        else:
            lacking.setdefault(panel.lacking, []).append(panel.title.partition(" (")[0].lower())
    if not flight.aids:
        lacking["No velocity, barometer or odometry was used"] = ["the aids' disagreement"]
    reasons = " ".join(
        f"{wording.listed(titles).capitalize()}: {why[0].lower()}{why[1:]}."
        for why, titles in lacking.items()
    )
    return [*shown, absent("Not drawn", reasons)] if lacking else shown


class Panel(NamedTuple):
    name: str
    title: str
    reading: str
    traces: list[Trace]
    axis: dict[str, Any]
    height: int = 110
    lacking: str = "The log has none"


def _panels(flight: Flight, has_barometer: bool) -> Iterator[Panel]:
    from_zero = {"rangemode": "tozero", "tickformat": ",~f"}
    yield Panel(
        "altitude",
        "Altitude (m)",
        "On the log's own datum." + " The barometer is shifted to match." * has_barometer,
        [
            *_line("truth", "time", "true_alt", OLIVE, 1),
            *_line("barometer", "time", "barometer", BROWN, 1),
            *_line("raw", "time", "raw_alt", GREY, 1),
            *_line("clean", "time", "clean_alt", BLUE, 1.5),
            *(_markers("time", "raw_alt", mark) for mark in (Mark.REPAIRED, Mark.REJECTED)),
        ],
        {"tickformat": ",~f"},
        height=170,
    )
    yield Panel(
        "repairs",
        "Repairs (m)",
        "How far each repaired fix was moved. The line is the repair's own uncertainty, or sigma.",
        [*_line("sigma", "time", "sigma", BLUE, 1.5), _markers("time", "repair", Mark.REPAIRED)],
        from_zero,
        lacking="There were none",
    )
    yield Panel(
        "jumps",
        "Believed jumps (m)",
        "How far the clean track moved when it was re-anchored to the receiver.",
        [_markers("time", "jump", Mark.JUMPED)],
        from_zero,
        lacking="There were none",
    )
    yield Panel(
        "accuracy",
        "Accuracy (m)",
        "One standard deviation, horizontally: grey as the receiver stated it, and blue where the "
        "cleaner widened it. Lower is better.",
        [
            *_line("stated", "time", "stated", GREY, 1.5),
            *_line("published", "time", "published", BLUE, 1.5),
        ],
        {"type": "log", "exponentformat": "none", "nticks": 5, "minorloglabels": "complete"},
    )
    for name, aid in flight.aids.items():
        yield Panel(
            f"aid-{name}",
            f"Disagreement with the {name}",
            f"How far the position strays from {_AIDS.get(name, name)}. Above the dotted line "
            f"at 1, that is more than noise explains.{_distrust(aid, flight)}",
            _line(name, "time", f"aid_{name}", BROWN, 1.5),
            {**from_zero, "autorangeoptions": {"include": [1.2]}, "limit": 1},
            lacking="It never came in time to be used",
        )
    yield Panel(
        "satellites",
        "Satellites",
        "How many the receiver used.",
        _line("satellites", "time", "satellites", GREY, 1.5, shape="hv"),
        {**from_zero, "tickformat": "d"},
    )
    yield Panel(
        "fix-type",
        "Fix type",
        "3D is an ordinary fix, and 2D counts as none. DGNSS and RTK use corrections from outside.",
        _line("fix type", "time", "fix_type", GREY, 1.5, shape="hv"),
        _named(_FIX_TYPES, {"autorangeoptions": {"include": [0.7, 3.3]}}),
    )
    for kind, cause in (("jamming", "radio noise"), ("spoofing", "counterfeit signals")):
        yield Panel(
            kind,
            f"{kind.capitalize()} flag",
            f"What the receiver reported of {cause}.",
            _line(kind, "time", kind, GREY, 1.5, shape="hv"),
            _named(_FLAG_STATES, {"autorangeoptions": {"include": [0.7, 3.3]}}),
            height=90,
        )


def _distrust(aid: AidTrace, flight: Flight) -> str:
    causes = {cause: row for row, state, cause in reversed(aid.changes) if state == "distrusted"}
    return "".join(
        f" It was distrusted at {wording.stopwatch(flight.timeline.elapsed[row])}"
        f"{f': {cause}' if cause else ''}."
        for cause, row in sorted(causes.items(), key=lambda item: item[1])[:_MOST_AID_CHANGES]
    )


def _events(events: list[Event]) -> Html:
    present = [kind for kind in kinds.KINDS if any(event.kind == kind for event in events)]
    traces = [
        {
            "name": kind.label,
            "meta": {"kind": kind.name, "row": -row},
            "mode": "lines+markers",
            "line": {"color": (colour := _EVENT_COLOURS.get(kind, GREY)), "width": 12},
            "marker": {"symbol": "line-ns", "size": 9, "line": {"color": colour, "width": 3}},
        }
        for row, kind in enumerate(present)
    ]
    names = {-row: kind.label.replace(" ", "<br>") for row, kind in enumerate(present)}
    axis = _named(names, {"range": [0.5 - len(present), 0.5], "tickfont": {"size": 10}})
    meanings = terms({f"{kind.label.capitalize()}.": kind.meaning for kind in present})
    reading = "Here and below, the time is in minutes and seconds from the log's start."
    caption = tag("div", captioned("Events", reading), meanings)
    plot = {"data": traces, "layout": _layout(axis)}
    return figure(plot, caption, "timeline", 26 * len(present) + _MARGIN["t"] + _MARGIN["b"])


def _named(names: dict[int, str], axis: dict[str, Any]) -> dict[str, Any]:
    return {"tickvals": list(names), "ticktext": list(names.values()), **axis}


def _layout(axis: dict[str, Any]) -> dict[str, Any]:
    limit = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": 1, "y1": 1}
    return {
        "xaxis": {"automargin": False, "ticklabelstandoff": 4},
        "yaxis": {"fixedrange": True, "automargin": False, **axis},
        "margin": _MARGIN,
        "hovermode": False,
        "showlegend": False,
        "shapes": [{**limit, "line": {"color": BROWN, "width": 1, "dash": "dot"}}]
        * ("limit" in axis),
    }


def _present(traces: list[Trace], drawn: Drawn) -> list[Trace]:
    return [
        trace
        for trace in traces
        if trace["meta"]["y"] in drawn.values
        and ("mark" not in trace["meta"] or drawn.has(trace["meta"]["mark"]))
    ]


def _line(
    name: str, x: str, y: str, colour: str, width: float, whole: bool = False, **line: Any
) -> list[Trace]:
    """A line, and markers for the pieces of it that are too short to be seen."""
    meta = {"x": x, "y": y, "whole": whole}
    look = {"color": colour, "width": width, **line}
    lone = {"mode": "markers", "marker": {"color": colour, "size": 3 + width}}
    return [
        {"name": name, "meta": meta, "mode": "lines", "line": look},
        {"name": f"lone {name}", "meta": {**meta, "lone": True}, **lone},
    ]


def _markers(x: str, y: str, mark: Mark) -> Trace:
    name, _, colour, symbol, _, size = _MARKERS[mark]
    start = mark is Mark.START
    return {
        "name": name,
        "meta": {"x": x, "y": y, "mark": int(mark)},
        "mode": "markers",
        "marker": {"color": colour, "symbol": symbol, "size": size},
        **({"mode": "markers+text", "text": name, "textposition": "top center"} if start else {}),
    }
