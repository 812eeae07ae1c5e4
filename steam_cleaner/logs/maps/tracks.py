"""Cuts a cleaned log into the lines that a map shows: raw, clean, and one for each episode."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta, timezone
from itertools import groupby
from math import isfinite
from typing import NamedTuple, Protocol

from steam_cleaner.core.fix import STATUS_NO_FIX, Fix, Result
from steam_cleaner.logs.columns import clock_of
from steam_cleaner.logs.formats import stem_of
from steam_cleaner.logs.log import EARLIEST_UTC_S, LATEST_UTC_S, Log

EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)


class Span(Protocol):
    """The numbers of an episode's first and last fix."""

    @property
    def first(self) -> int: ...
    @property
    def last(self) -> int: ...


class Track(NamedTuple):
    kind: str
    """`raw`, `clean` or `episode`."""
    lines: list[list[Fix]]
    properties: dict[str, str | float]


def title_of(log: Log) -> str:
    return "".join(filter(str.isprintable, stem_of(log.path)))


def date_of(time_s: float) -> datetime:
    """A damaged time is kept within what a date can hold."""
    return EPOCH + timedelta(seconds=min(max(time_s, 0), LATEST_UTC_S))


def _has_position(fix: Fix) -> bool:
    valid = fix.status != STATUS_NO_FIX and (fix.lat, fix.lon) != (0, 0)
    return valid and abs(fix.lat) <= 90 and abs(fix.lon) <= 180


def segments(fixes: Sequence[Fix]) -> list[list[int]]:
    """The numbers of the fixes in each unbroken stretch.

    A lone fix comes twice, since a line of one point stops GeoPandas and others.
    """
    runs = groupby(range(len(fixes)), key=lambda at: _has_position(fixes[at]))
    found = [list(run) for valid, run in runs if valid]
    return [run * 2 if len(run) == 1 else run for run in found]


def _lines(fixes: Sequence[Fix]) -> list[list[Fix]]:
    """Also cut at the antimeridian, which a map would cross the long way round."""
    lines = []
    for run in segments(fixes):
        lines.append([fixes[run[0]]])
        for at in run[1:]:
            if abs(fixes[at].lon - lines[-1][-1].lon) > 180:
                lines.append([])
            lines[-1].append(fixes[at])
    return [line * 2 if len(line) == 1 else line for line in lines]


def coordinates(line: list[Fix]) -> list[tuple[float, ...]]:
    """Longitude and latitude, and the altitude if every fix of the line has one."""
    size = 3 if all(isfinite(fix.alt) for fix in line) else 2
    return [(fix.lon, fix.lat, fix.alt)[:size] for fix in line]


def tracks(log: Log, results: Sequence[Result], episodes: Iterable[Span]) -> list[Track]:
    times, clean = clock_of(log.fixes).tolist(), [result.fix for result in results]

    def extent(first: int, last: int) -> dict[str, str | float]:
        found: dict[str, str | float] = {"start": times[first], "end": times[last]}
        if times[first] > EARLIEST_UTC_S:
            found["start_utc"] = date_of(times[first]).isoformat(timespec="milliseconds")
        return found | {"fixes": last - first + 1}

    whole = extent(0, len(clean) - 1)
    found = [Track("raw", _lines(log.fixes), whole), Track("clean", _lines(clean), whole)]
    for episode in episodes:
        part = results[episode.first : episode.last + 1]
        reasons = Counter(result.reason for result in part if result.reason)
        figures: dict[str, str | float] = {
            "reason": ", ".join(reason for reason, _ in reasons.most_common()),
            "moved_m": round(max(result.moved for result in part), 3),
        }
        # The fixes on either side tie it to the track, and place one that has no position.
        lines = _lines(log.fixes[max(episode.first - 1, 0) : episode.last + 2])
        found.append(Track("episode", lines, extent(episode.first, episode.last) | figures))
    return found
