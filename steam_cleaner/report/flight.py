"""The report on one log: the track, the corrections over time, and a table of episodes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from steam_cleaner.core.fix import STATUS_NO_FIX, Fix, Result
from steam_cleaner.core.geodesy import to_metres
from steam_cleaner.logs.columns import clock_of
from steam_cleaner.logs.log import EARLIEST_UTC_S, LATEST_UTC_S
from steam_cleaner.report import flight_plots
from steam_cleaner.report.episodes import Episode, find_episodes, outcome_of
from steam_cleaner.report.page import (
    Cell,
    Html,
    Page,
    bullets,
    data,
    figure,
    grid,
    heading,
    paragraph,
    table,
    tag,
    tiles,
)

if TYPE_CHECKING:
    from steam_cleaner.logs.log import Floats

PLOT_HEIGHT_PX = 470
LONGEST_GAP_S = 86_400.0
LATEST_FIX_S = 5.0
"""A longer step forward or back is a change of clock, and is closed up on the time axis."""


def write_report(
    path: str | Path,
    fixes: Sequence[Fix],
    results: Sequence[Result],
    title: str = "Flight",
    notes: Sequence[str] = (),
    truth: Floats | None = None,
) -> None:
    """Write the page. `truth` holds the true latitude, longitude and altitude of each fix."""
    clock = clock_of(fixes)
    elapsed = _elapsed(clock)
    episodes = find_episodes(elapsed.tolist(), results)
    if results[0].verdict.monitor_only:
        notes = [*notes, "Monitor only: nothing was changed. The page shows what would have been."]

    page = Page(title, scripts=["flight.js"])
    page.add(_headlines(elapsed, episodes), _controls(bool(episodes)))
    page.add(
        grid(
            figure(
                flight_plots.track(truth is not None),
                "The track, to scale. Drag to zoom, and double-click to go back.",
                "track",
                PLOT_HEIGHT_PX,
            ),
            figure(
                flight_plots.timeline(),
                "Drag to choose a stretch of time. Sigma is a repair's own uncertainty.",
                "timeline",
                PLOT_HEIGHT_PX,
            ),
        )
    )
    if episodes:
        page.add(_episode_table(episodes, elapsed, clock))
    else:
        page.add(paragraph("No fix was flagged. A slow, smooth drift would not be."))
    if notes:
        page.add(heading("Notes"), bullets(notes))
    page.add(data(_columns(fixes, results, truth, elapsed, episodes), "flight"))
    page.write(path)


def _elapsed(clock: Floats) -> Floats:
    """Seconds from the start, on an axis that never runs backwards."""
    steps = np.diff(clock)
    steady = (steps > -LATEST_FIX_S) & (steps < LONGEST_GAP_S)
    steps[~steady] = np.median(steps[steady]) if steady.any() else 1.0
    return np.maximum.accumulate(np.concatenate([[0.0], np.cumsum(steps)]))


def _headlines(elapsed: Floats, episodes: list[Episode]) -> Html:
    counts: Counter[str] = Counter()
    for episode in episodes:
        counts.update(episode.outcomes)
    largest_m = max((episode.moved_m for episode in episodes), default=0)
    return tiles(
        {
            "fixes": f"{len(elapsed):,}",
            "duration": str(timedelta(seconds=round(elapsed[-1]))),
            "episodes": f"{len(episodes):,}",
            "repaired": f"{counts['repaired']:,}",
            "rejected": f"{counts['rejected']:,}",
            "re-anchored": f"{counts['reanchored']:,}",
            "largest correction or jump": f"{largest_m:,.1f} m",
        }
    )


def _controls(has_episodes: bool) -> Html:
    labels = {"whole": "Whole log"}
    if has_episodes:
        labels |= {"previous": "Previous episode", "next": "Next episode"}
    buttons = (tag("button", label, id=name) for name, label in labels.items())
    return tag("p", *buttons, tag("span", id="showing", role="status"), class_="controls")


def _episode_table(episodes: list[Episode], elapsed: Floats, clock: Floats) -> Html:
    def number(value: float, digits: int = 1) -> Cell:
        return Cell(f"{value:,.{digits}f}", round(float(value), 3))

    names = ["Episode", "Start (s)", "Log's time", "Length (s)", "Why", "Fixes"]
    rows: Iterator[list[str | Cell]] = (
        [
            str(count),
            number(elapsed[item.first]),
            _log_time(clock[item.first]),
            number(elapsed[item.last] - elapsed[item.first]),
            ", ".join(reason.replace("_", " ") for reason in item.reasons),
            ", ".join(f"{fixes} {outcome}" for outcome, fixes in item.outcomes.items()),
            number(item.moved_m) if item.moved_m else Cell("", 0),
            number(item.sigma_m, 2) if item.sigma_m else Cell("", 0),
        ]
        for count, item in enumerate(episodes, 1)
    )
    return table([*names, "How far (m)", "Sigma (m)"], rows, "episodes")


def _log_time(time_s: float) -> str:
    if not EARLIEST_UTC_S < time_s < LATEST_UTC_S:
        return f"{time_s:.2f} s"
    return f"{np.datetime64(round(time_s * 1000), 'ms')} UTC".replace("T", " ", 1)


def _positions(rows: Any) -> Floats:
    """Latitude, longitude and altitude, with NaN where a row is no place on Earth."""
    table = np.array(rows, float).reshape(-1, 3)
    lat, lon = table[:, 0], table[:, 1]
    table[~((np.abs(lat) <= 90) & (np.abs(lon) <= 180)) | ((lat == 0) & (lon == 0))] = np.nan
    table[~(np.abs(table[:, 2]) < 1e9), 2] = np.nan
    return table


def _in_metres(kind: str, positions: Floats, origin: Floats) -> dict[str, Any]:
    offset = to_metres(positions[:, 0], positions[:, 1], origin[0], origin[1])
    axes = {"east": offset.real, "north": offset.imag, "alt": positions[:, 2]}
    return {f"{kind}_{axis}": values.astype(np.float32) for axis, values in axes.items()}


def _columns(
    fixes: Sequence[Fix],
    results: Sequence[Result],
    truth: Floats | None,
    elapsed: Floats,
    episodes: list[Episode],
) -> dict[str, Any]:
    """What `flight.js` draws: `dense` columns for every fix, `sparse` ones for the flagged."""
    outcomes = {at: outcome for at, result in enumerate(results) if (outcome := outcome_of(result))}
    flagged = [results[at] for at in outcomes]
    raw = _positions([fix[1:4] for fix in fixes])
    clean = _positions([result.fix[1:4] for result in flagged])
    clean[[result.fix.status == STATUS_NO_FIX for result in flagged]] = np.nan

    delivered = raw.copy()
    delivered[list(outcomes)] = clean
    places = delivered[np.isfinite(delivered[:, 0])]
    origin = places[len(places) // 2] if len(places) else np.zeros(3)

    dense = _in_metres("raw", raw, origin)
    if truth is not None:
        dense |= _in_metres("true", _positions(truth), origin)
    sparse = _in_metres("clean", clean, origin)
    for name in ("moved", "sigma", "sigma_alt"):
        sparse[name] = np.array([getattr(result, name) for result in flagged], np.float32)
    sparse["outcome"] = np.array([flight_plots.OUTCOME_CODES[x] for x in outcomes.values()], "u1")
    reasons, reason_codes = np.unique([result.reason for result in flagged], return_inverse=True)
    return {
        "time": elapsed,
        "dense": dense,
        "flagged": np.array(list(outcomes), np.int32),
        "sparse": sparse,
        "reasons": reasons.tolist(),
        "reason": reason_codes.astype("u1"),
        "first": np.array([episode.first for episode in episodes], np.int32),
        "last": np.array([episode.last for episode in episodes], np.int32),
    }
