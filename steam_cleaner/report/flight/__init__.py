"""The report on one log: its verdict, its events, its track, and what was measured over time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from steam_cleaner.core.cleaner import Cleaner
from steam_cleaner.core.fix import Fix, Result
from steam_cleaner.health import Flight, Health, assess
from steam_cleaner.health.flight import AidTrace
from steam_cleaner.logs.log import Log
from steam_cleaner.report.flight import plots, text
from steam_cleaner.report.flight.columns import columns_of
from steam_cleaner.report.flight.tiles import MapTiles
from steam_cleaner.report.page import Page, bullets, data, heading, tag

if TYPE_CHECKING:
    from steam_cleaner.logs.log import Floats

_ASSETS = ("flight.css", "thinning.js", "tiles.js", "plots.js", "controls.js")


def write_report(
    path: str | Path,
    fixes: Sequence[Fix],
    results: Sequence[Result],
    title: str = "Flight",
    notes: Sequence[str] = (),
    truth: Floats | None = None,
    *,
    log: Log | None = None,
    aids: dict[str, AidTrace] | None = None,
    unmonitored: Sequence[Result] | None = None,
    hindsight: bool = False,
    map_tiles: str = "",
    index: str = "",
) -> Health:
    """Write the page, and return the verdict that it opens with.

    `truth` holds the true latitude, longitude and altitude of each fix. `log` adds the receiver's
    state and the barometer, and `aids` is what `health.watch_aids` noted.
    Results with `monitor_only` hold no repairs, so those come from `unmonitored`, the same run
    without it: by default, that of a default `Cleaner`. `hindsight` says how the results were
    made, and `index` is the address of an index page.
    """
    tiles = MapTiles.of(map_tiles)
    log = replace(log or Log([]), fixes=list(fixes), truth=truth)
    monitor_only = results[0].verdict.monitor_only
    if monitor_only:
        others = unmonitored or Cleaner().run(log.inputs())
        results = [
            other if (other.reason, other.proposed) == (own.reason, own.proposed) else own
            for own, other in zip(results, others, strict=True)
        ]
    flight = Flight(log, results, aids)
    health = assess(flight)
    columns = columns_of(flight, health.events)

    page = Page(title, [f"flight/{name}" for name in _ASSETS], tiles.origin)
    page.add(*text.opening(health, monitor_only, index), plots.key(flight, columns, hindsight))
    page.add(text.hint())
    left = text.controls(health, columns), plots.track(columns, tiles), text.events(health)
    right = plots.panels(flight, health.events, columns)
    page.add(tag("div", tag("section", *left), tag("section", *right), id="plots", tabindex=0))
    if notes:
        page.add(heading("Notes on reading the log"), bullets(notes))
    script = columns.for_script() | {"events": text.event_data(flight, health)}
    page.add(data(script | {"tiles": tiles._asdict()}, "flight"))
    page.write(path)
    return health
