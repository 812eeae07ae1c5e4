"""The report's words: the verdict, the headline figures, the buttons and the table of events."""

from typing import Any

from steam_cleaner.health import Flight, Health, kinds, wording
from steam_cleaner.health.events import Event
from steam_cleaner.health.signs import signs_of
from steam_cleaner.report.flight.columns import Drawn
from steam_cleaner.report.page import Cell, Html, Tile, absent, badge, table, tag, tiles

GRADE_MEANINGS = {
    "good": "Nothing was found that would trouble navigation.",
    "degraded": "There was trouble worth a look: an error of tens of metres, or seconds without "
    "a trustworthy fix.",
    "bad": "There was trouble that could lose an aircraft: an error of 100 m or more, a long time "
    "without a trustworthy fix, or spoofing.",
}
UNTRUSTED_MEANING = "Lost, wrong or in doubt, counted from the first usable fix."

_BUTTONS = {
    "previous": ("Previous", "p"),
    "next": ("Next", "n"),
    "whole": ("Whole log", "w"),
    "zoom-in": ("Zoom in", "+"),
    "zoom-out": ("Zoom out", "-"),
    "earlier": ("Earlier", ","),
    "later": ("Later", "."),
    "map": ("Online map", "m"),
}


def opening(health: Health, monitor_only: bool, index: str) -> list[Html]:
    worst = health.worst.kind if health.worst else None
    lines = [
        tag("p", badge(health.grade, health.grade), " ", health.why),
        tag("p", _when(health), *_worst(health)),
        tag(
            "p",
            f"{health.grade.capitalize()}: {GRADE_MEANINGS[health.grade]} ",
            *([f"{worst.label.capitalize()}: {worst.meaning} "] if worst else []),
            "A fix is one position from the GNSS receiver, and an event is one stretch of trouble.",
            *([" ", tag("a", "All flights", href=index)] if index else []),
            class_="soft",
        ),
    ]
    parts = [tag("div", *lines, class_="verdict"), _headlines(health)]
    if monitor_only:
        notice = "No fix was changed. This page draws the repairs that would have been made."
        parts.insert(0, tag("p", tag("strong", "Monitor only. "), notice, class_="banner"))
    return parts


def _when(health: Health) -> str:
    date = wording.date_of(health.start_time)
    start = f"{date.day} {date:%B %Y, %H:%M:%S} UTC" if date else "The log has no date"
    waited = health.first_fix_s or 0
    first_fix = f" The first fix came after {wording.seconds(waited)}." * (waited >= 1)
    return f"{start}. It lasts {wording.seconds(health.duration_s)}.{first_fix}"


def _worst(health: Health) -> list[str]:
    if (worst := health.worst) is None:
        return []
    link = tag("a", wording.brief(worst), href=f"#{anchor_of(health)}", id="worst")
    return [" Worst event: ", link, _where(worst), "."]


def anchor_of(health: Health) -> str:
    """The part of the report's address that leads to its worst event."""
    return f"event-{next(n for n, event in enumerate(health.events, 1) if event is health.worst)}"


def _where(event: Event) -> str:
    date, place = wording.date_of(event.time), wording.place(event)
    clock = (
        f"{date:%H:%M:%S}.{date.microsecond // 100_000} UTC"
        if date
        else f"log time {event.time:.1f} s"
    )
    return f" ({clock}){f', near {place}' if place else ''}"


def _headlines(health: Health) -> Html:
    counts = health.counts

    def largest(size_m: float) -> str:
        return wording.metres(size_m) if size_m else "none"

    return tiles(
        [
            Tile(
                wording.seconds(health.untrusted_s), "without a trustworthy fix", UNTRUSTED_MEANING
            ),
            Tile(
                f"{len(health.events):,}",
                "event" if len(health.events) == 1 else "events",
                f"In {wording.count_of(counts['fixes'], 'fix')}.",
            ),
            Tile(
                largest(health.largest_repair_m),
                "largest repair",
                f"Fixes replaced by an estimate: {counts['repaired']:,}.",
            ),
            Tile(
                largest(health.largest_jump_m),
                "largest believed jump",
                f"Times that the track went on from a new place: {counts['reanchored']:,}.",
            ),
            Tile(f"{counts['degraded']:,}", "fixes doubted", "Passed on, with a wider accuracy."),
            Tile(f"{counts['rejected']:,}", "fixes rejected", "No position could be passed on."),
        ]
    )


def controls(health: Health, drawn: Drawn) -> Html:
    unused = ["previous", "next"] * (not health.events) + ["map"] * ("raw_east" not in drawn.values)
    buttons = (
        tag("button", label, id=name, aria_keyshortcuts=key, title=f"Key: {key}")
        for name, (label, key) in _BUTTONS.items()
        if name not in unused
    )
    return tag(
        "div",
        tag("p", *buttons, class_="buttons"),
        tag("p", id="showing", role="status"),
        tag("p", id="readout", role="status", class_="soft"),
        id="controls",
    )


def hint() -> Html:
    return tag(
        "p",
        "Drag on any plot to zoom, and the others follow. Keys: n and p for the next and previous "
        "event, w for the whole log, + and - to zoom, comma and full stop to pan, ← and → for "
        "single fixes, m for the map.",
        class_="soft",
        id="hint",
    )


def events(health: Health) -> Html:
    if not health.events:
        return absent("Events", "There were none.")
    rows: list[list[str | Cell]] = [
        [
            Cell(str(number), number),
            Cell(wording.stopwatch(event.start_s), round(event.start_s, 3)),
            event.kind.label,
            Cell(wording.metres(event.size_m), round(event.size_m, 3) if event.size_m > 0 else 0),
            Cell(wording.seconds(event.duration_s), round(event.duration_s, 3)),
            wording.place(event),
        ]
        for number, event in enumerate(health.events, 1)
    ]
    names = ["No.", "Start", "Event", "Size", "Lasted", "Latitude, longitude"]
    return table(names, rows, "events")


def event_data(flight: Flight, health: Health) -> list[dict[str, Any]]:
    return [
        {
            "kind": event.kind.name,
            "first": event.first,
            "last": event.last,
            "start": round(event.start_s, 3),
            "end": round(_end_s(event, flight), 3),
            "story": _story(event, flight),
        }
        for event in health.events
    ]


def _end_s(event: Event, flight: Flight) -> float:
    """A silence lasts until the next fix. Any other event ends on its last."""
    silent = event.kind in (kinds.GAP, kinds.OUTAGE)
    return event.end_s if silent else float(flight.timeline.elapsed[event.last])


def _story(event: Event, flight: Flight) -> str:
    rows = slice(event.first, event.last + 1)
    done = {"repaired": flight.repaired, "rejected": flight.rejected, "doubted": flight.degraded}
    tally = [f"{count:,} {name}" for name, mask in done.items() if (count := mask[rows].sum())]
    sentence = wording.happened(event, signs_of(event, flight), _where(event))
    return (
        f"{sentence} Fixes: {wording.listed(tally)}."
        if tally and event.kind != kinds.GAP
        else sentence
    )
