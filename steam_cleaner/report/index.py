"""The page that ranks several flights by their health, and links to the report on each."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from steam_cleaner.health import Health, kinds, wording
from steam_cleaner.health.rating import GRADES
from steam_cleaner.report.flight.text import GRADE_MEANINGS, UNTRUSTED_MEANING, anchor_of
from steam_cleaner.report.page import (
    Cell,
    Page,
    Tile,
    badge,
    bullets,
    heading,
    table,
    tag,
    terms,
    tiles,
)

_TITLE = "GNSS health of"
_HEAD_BYTES = 1000
_COLUMNS = ["Health", "Log", "Why", "Without a trustworthy fix", "Worst event", "Date", "Length"]


class Entry(NamedTuple):
    name: str
    report: Path
    health: Health


def link_to(target: Path, page: Path) -> str:
    """An address that holds when the folder of pages is moved."""
    relative = os.path.relpath(target.resolve(), page.resolve().parent)
    return quote(os.fsencode(Path(relative).as_posix()))


def is_index(path: Path) -> bool:
    """Whether `write_index` wrote this, and not someone else who had a use for its name."""
    if not path.is_file():
        return False
    with path.open("rb") as page:
        return f"<title>{_TITLE} ".encode() in page.read(_HEAD_BYTES)


def write_index(path: Path, entries: Sequence[Entry], failures: Sequence[str] = ()) -> None:
    """Write the page, with the worst flight first. `failures` are the logs that gave no report."""
    ranked = sorted(entries, key=lambda entry: (entry.health.rank, entry.name))
    counts = Counter(entry.health.grade for entry in ranked)
    page = Page(f"{_TITLE} {wording.count_of(len(ranked), 'flight')}")
    page.add(
        tiles(
            Tile(f"{counts[grade]:,}", badge(grade, grade), GRADE_MEANINGS[grade])
            for grade in GRADES
        )
    )
    worst = {entry.health.worst.kind for entry in ranked if entry.health.worst}
    meanings = {
        "Fix.": "One position from the GNSS receiver.",
        "Without a trustworthy fix.": UNTRUSTED_MEANING,
        "Event.": "One stretch of trouble, timed in minutes and seconds from the log's start.",
        **{f"{kind.label.capitalize()}.": kind.meaning for kind in kinds.KINDS if kind in worst},
    }
    rows = (_row(entry, path) for entry in ranked)
    page.add(terms(meanings), table(_COLUMNS, rows, "flights", wide=True))
    if failures:
        page.add(heading("Logs with no report"), bullets(failures))
    page.write(path)


def _row(entry: Entry, page: Path) -> list[str | Cell]:
    health, address = entry.health, link_to(entry.report, page)
    date, worst = wording.date_of(health.start_time), Cell("", 0)
    if health.worst:
        link = tag("a", wording.brief(health.worst), href=f"{address}#{anchor_of(health)}")
        worst = Cell(link, health.worst.severity)
    return [
        Cell(badge(health.grade, health.grade), health.severity),
        tag("a", entry.name, href=address),
        health.why,
        Cell(wording.seconds(health.untrusted_s), health.untrusted_s),
        worst,
        Cell(f"{date:%Y-%m-%d %H:%M} UTC", health.start_time) if date else Cell("", 0),
        Cell(wording.seconds(health.duration_s), health.duration_s),
    ]
