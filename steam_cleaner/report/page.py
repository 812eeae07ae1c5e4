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

BLUE, ORANGE, RED, GREEN = "var(--blue)", "var(--orange)", "var(--red)", "var(--green)"
PINK, VIOLET, BROWN, OLIVE = "var(--pink)", "var(--violet)", "var(--brown)", "var(--olive)"
INK, GREY, FAINT, PAPER = "var(--ink)", "var(--grey)", "var(--faint)", "var(--paper)"
TINT, WASH = "var(--tint)", "var(--wash)"
"""`page.css` gives each a value for the light theme and one for the dark."""

_AXIS = {
    "gridcolor": "var(--grid)",
    "zeroline": False,
    "automargin": True,
    "title": {"standoff": 8},
}
_TEMPLATE = {
    "layout": {
        "colorway": [BLUE, ORANGE, GREEN, PINK],
        "paper_bgcolor": PAPER,
        "plot_bgcolor": PAPER,
        "font": {"family": "system-ui, sans-serif", "size": 12, "color": INK},
        "hoverlabel": {"bgcolor": PAPER, "bordercolor": GREY, "font": {"color": INK}},
        "margin": {"l": 56, "r": 12, "t": 16, "b": 44},
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
}
_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; "
    "style-src 'unsafe-inline'; img-src data: blob:"
)


class Html(str):
    """Markup that is safe to put in a page as it is."""


class Cell(NamedTuple):
    """A table cell that sorts by a number, which its text only rounds."""

    text: str
    value: float


class Tile(NamedTuple):
    """A headline figure, its name, and what the name means."""

    value: str
    name: str
    meaning: str = ""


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


def tiles(figures: Iterable[Tile]) -> Html:
    items = (
        tag("div", tag("dt", name, tag("small", meaning)), tag("dd", value))
        for value, name, meaning in figures
    )
    return tag("dl", *items, class_="tiles")


def terms(meanings: Mapping[str, str]) -> Html:
    """Terms, each followed by what it means."""
    items = (tag("div", tag("dt", term), " ", tag("dd", text)) for term, text in meanings.items())
    return tag("dl", *items, class_="terms")


def badge(word: str, grade: str) -> Html:
    """A word in the colour of `good`, `degraded` or `bad`."""
    return tag("strong", word, class_=f"badge {grade}")


def grid(*parts: str) -> Html:
    """Parts side by side, as far as the screen allows."""
    return tag("div", *parts, class_="grid")


def table(
    names: Sequence[str],
    rows: Iterable[Sequence[str | Cell]],
    element_id: str | None = None,
    wide: bool = False,
) -> Html:
    """A table that sorts by the column that is clicked. On a phone, `wide` rows become blocks."""

    def cell(name: str, item: str | Cell) -> Html:
        text, value = item if isinstance(item, Cell) else (item, None)
        return tag("td", text, data_value=value, data_name=name if wide else None)

    head = tag("thead", tag("tr", *(tag("th", tag("button", name)) for name in names)))
    body = tag("tbody", *(tag("tr", *map(cell, names, row)) for row in rows))
    classes = "table wide" if wide else "table"
    return tag("div", tag("table", head, body, id=element_id), class_=classes)


def figure(
    plot: Any, caption: str = "", element_id: str | None = None, height: int | None = 380
) -> Html:
    """A Plotly figure, or a dictionary with its `data` and `layout`, under how to read it.

    Plotly reads tags in its labels, so pass users' text through `html.escape` first.
    """
    parts = plot if isinstance(plot, Mapping) else plot.to_plotly_json()
    spec = {"data": parts["data"], "layout": {**parts.get("layout", {}), "template": _TEMPLATE}}
    canvas = tag("div", id=element_id, class_="plot", style=height and f"height: {height}px")
    return tag("figure", tag("figcaption", caption), canvas, data(spec))


def captioned(title: str, *text: str) -> Html:
    return tag("span", tag("strong", f"{title}."), " ", *text)


def absent(title: str, why: str) -> Html:
    """Stands where a figure would, if there is nothing to draw."""
    return tag("figure", tag("figcaption", captioned(title, why)))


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
    """Collects parts in order.

    `assets` names this package's styles and scripts to follow `page.css` and `page.js`. The page
    may load images from the origin `images_from`, and nothing else from anywhere.
    """

    def __init__(self, title: str, assets: Sequence[str] = (), images_from: str = "") -> None:
        self._title = title
        self._assets = ("page.css", "page.js", *assets)
        self._policy = escape(f"{_POLICY} {images_from}".strip())
        self._parts: list[str] = [tag("h1", title)]

    def add(self, *parts: str) -> None:
        self._parts += parts

    def write(self, path: str | Path) -> None:
        """Write the page whole, or not at all."""
        head = tag(
            "head",
            Html('<meta charset="utf-8">'),
            Html('<meta name="viewport" content="width=device-width, initial-scale=1">'),
            Html(f'<meta http-equiv="Content-Security-Policy" content="{self._policy}">'),
            Html('<link rel="icon" href="data:,">'),
            tag("title", self._title),
            *(tag("style", _asset(name)) for name in self._assets if name.endswith(".css")),
        )
        main = tag("main", *self._parts)
        scripts = [_asset(name) for name in self._assets if name.endswith(".js")]
        if 'class="plot"' in main:  # Plotly is 5 MB.
            scripts.insert(0, Html(get_plotlyjs()))
        body = tag("body", main, *(tag("script", text) for text in scripts))
        with writing(Path(path)) as draft:
            document = "<!doctype html>\n" + tag("html", head, body, lang="en")
            draft.write_text(document, encoding="utf-8", errors="replace")
