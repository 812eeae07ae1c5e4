"""One HTML file with everything in it: text, tables and Plotly figures.

    page = Page("A title")
    page.add(heading("Errors"), grid(figure(errors, "Lower is better."), table(names, rows)))
    page.write(path)

Every `str` that goes in is shown as text. Only `Html`, which these functions return, is markup.
"""

import base64
import json
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from plotly.offline import get_plotlyjs

from steam_cleaner.logs.atomic import writing

BLUE, ORANGE, RED, GREEN, PURPLE, GREY = PALETTE = (
    "#0072b2",
    "#e69f00",
    "#d55e00",
    "#009e73",
    "#cc79a7",
    "#8a9099",
)
"""Okabe and Ito's colours, which colour-blind readers can tell apart, and a grey."""

_AXIS = {"gridcolor": "#eceef1", "zeroline": False, "automargin": True, "title": {"standoff": 8}}
_TEMPLATE = {
    "layout": {
        "colorway": PALETTE,
        "font": {"family": "system-ui, sans-serif", "size": 12, "color": "#24292f"},
        "margin": {"l": 56, "r": 12, "t": 52, "b": 44},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
}
_NO_NETWORK = (
    "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; "
    "style-src 'unsafe-inline'; img-src data: blob:"
)


class Html(str):
    """Markup that is safe to put in a page as it is."""


class Cell(NamedTuple):
    """A table cell that sorts by a number, which its text only rounds."""

    text: str
    value: float


def tag(name: str, *content: str, **attributes: object) -> Html:
    """An element. In attribute names, `class_` gives `class` and `data_x` gives `data-x`."""
    listed = "".join(
        f' {key.strip("_").replace("_", "-")}="{escape(str(value))}"'
        for key, value in attributes.items()
        if value is not None
    )
    inner = "".join(part if isinstance(part, Html) else escape(part) for part in content)
    return Html(f"<{name}{listed}>{inner}</{name}>")


def heading(text: str) -> Html:
    return tag("h2", text)


def paragraph(text: str) -> Html:
    return tag("p", text)


def bullets(lines: Iterable[str]) -> Html:
    return tag("ul", *(tag("li", line) for line in lines))


def tiles(figures: Mapping[str, str]) -> Html:
    """A row of headline figures, each over its name."""
    items = (tag("div", tag("dt", name), tag("dd", value)) for name, value in figures.items())
    return tag("dl", *items, class_="tiles")


def grid(*parts: str) -> Html:
    """Parts side by side, as far as the screen allows."""
    return tag("div", *parts, class_="grid")


def table(
    names: Sequence[str], rows: Iterable[Sequence[str | Cell]], element_id: str | None = None
) -> Html:
    """A table that scrolls, and sorts by the column that is clicked."""

    def cell(item: str | Cell) -> Html:
        if isinstance(item, Cell):
            return tag("td", item.text, data_value=item.value)
        return tag("td", item)

    head = tag("thead", tag("tr", *(tag("th", tag("button", name)) for name in names)))
    body = tag("tbody", *(tag("tr", *map(cell, row)) for row in rows))
    return tag("div", tag("table", head, body, id=element_id), class_="table")


def figure(plot: Any, caption: str = "", element_id: str | None = None, height: int = 380) -> Html:
    """A Plotly figure, or a dictionary with its `data` and `layout`, over how to read it.

    Plotly reads tags in its labels, so pass users' text through `html.escape` first.
    """
    parts = plot if isinstance(plot, Mapping) else plot.to_plotly_json()
    spec = {"data": parts["data"], "layout": {**parts.get("layout", {}), "template": _TEMPLATE}}
    canvas = tag("div", id=element_id, class_="plot", style=f"height: {height}px")
    return tag("figure", canvas, data(spec), tag("figcaption", caption))


def data(value: Any, element_id: str | None = None) -> Html:
    """A value for the page's scripts, which `readData(element)` gives back, arrays and all."""
    text = json.dumps(_plain(value), separators=(",", ":")).replace("<", "\\u003c")
    return tag("script", Html(text), type="application/json", id=element_id)


def _plain(value: Any) -> Any:
    """What JSON can hold. A vector of numbers becomes one of Plotly's base64 typed arrays."""
    if isinstance(value, np.ndarray) and value.ndim == 1 and value.dtype.kind in "fiu":
        kind = value.dtype.str[1:] if value.dtype.str[1:] in ("u1", "i4", "f4") else "f8"
        return {
            "dtype": kind,
            "bdata": base64.b64encode(value.astype(f"<{kind}").tobytes()).decode(),
        }
    if isinstance(value, np.ndarray | np.generic):
        return _plain(value.tolist())
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not np.isfinite(value) else value


def _asset(name: str) -> Html:
    return Html(files(__package__).joinpath(name).read_text(encoding="utf-8"))


class Page:
    """Collects parts in order. `scripts` names files of this package to run after `page.js`."""

    def __init__(self, title: str, scripts: Sequence[str] = ()) -> None:
        self._title = title
        self._scripts = ("page.js", *scripts)
        self._parts: list[str] = [tag("h1", title)]

    def add(self, *parts: str) -> None:
        self._parts += parts

    def write(self, path: str | Path) -> None:
        """Write the page whole, or not at all."""
        head = tag(
            "head",
            Html('<meta charset="utf-8">'),
            Html('<meta name="viewport" content="width=device-width, initial-scale=1">'),
            Html(f'<meta http-equiv="Content-Security-Policy" content="{_NO_NETWORK}">'),
            Html('<link rel="icon" href="data:,">'),
            tag("title", self._title),
            tag("style", _asset("page.css")),
        )
        scripts = [Html(get_plotlyjs()), *map(_asset, self._scripts)]
        body = tag("body", tag("main", *self._parts), *(tag("script", text) for text in scripts))
        with writing(Path(path)) as draft:
            document = "<!doctype html>\n" + tag("html", head, body, lang="en")
            draft.write_text(document, encoding="utf-8", errors="replace")
