"""Sizes, times and events in the words that the table, the JSON and the pages share."""

from datetime import datetime, timezone
from math import isfinite

from steam_cleaner.health import kinds
from steam_cleaner.health.events import Event
from steam_cleaner.logs.log import EARLIEST_UTC_S, LATEST_UTC_S

_HAPPENED = {
    kinds.GLITCH: "the position glitched for {lasted}",
    kinds.RUN_OFF: "the position ran off for {lasted}",
    kinds.DOUBT: "the position was in doubt for {lasted}",
    kinds.OUTAGE: "the receiver had no fix for {lasted}",
    kinds.GAP: "no fix was logged for {lasted}",
    kinds.POOR_ACCURACY: "the fix was poor for {lasted}",
    kinds.JAMMING: "the receiver reported jamming for {lasted}",
    kinds.SPOOFING: "the receiver reported spoofing for {lasted}",
}
_HAPPENED_BY = {
    kinds.GLITCH: "the position glitched by {size} for {lasted}",
    kinds.RUN_OFF: "the position ran off by {size} over {lasted}",
    kinds.BELIEVED_JUMP: "the position jumped by {size} and stayed there",
    kinds.DOUBT: "the position was in doubt by up to {size} for {lasted}",
    kinds.POOR_ACCURACY: "the stated accuracy was as poor as {size} for {lasted}",
}


def metres(size_m: float) -> str:
    if not isfinite(size_m):
        return ""
    if size_m >= 999.5:
        return f"{size_m / 1000:,.{int(size_m < 99_950)}f} km"
    return f"{size_m:.{int(size_m < 9.95)}f} m"


def seconds(duration_s: float) -> str:
    if duration_s < 119.5:
        return f"{duration_s:.{int(0 < duration_s < 9.95) + int(0 < duration_s < 0.05)}f} s"
    minutes, second = divmod(round(duration_s), 60)
    return (
        f"{minutes} min {second} s" if minutes < 60 else f"{minutes // 60:,} h {minutes % 60} min"
    )


def stopwatch(elapsed_s: float) -> str:
    """A time from the log's start, as 2:03 or 1:02:03."""
    minutes, second = divmod(int(elapsed_s + 1e-3), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"


def date_of(time_s: float) -> datetime | None:
    """None if the log's clock counts from boot or from its own start."""
    dated = EARLIEST_UTC_S < time_s < LATEST_UTC_S
    return datetime.fromtimestamp(time_s, timezone.utc) if dated else None


def place(event: Event) -> str:
    return f"{event.lat:.6f}, {event.lon:.6f}" if isfinite(event.lat) else ""


def brief(event: Event) -> str:
    """As in `104 m run-off at 2:03`."""
    size = metres(event.size_m) if event.size_m > 0 else seconds(event.duration_s)
    return f"{size} {event.kind.label} at {stopwatch(event.start_s)}"


def happened(event: Event, signs: list[str], where: str = "") -> str:
    """A sentence on an event, and on what else was seen round it."""
    template = (_HAPPENED_BY if event.size_m > 0 else _HAPPENED)[event.kind]
    what = template.format(size=metres(event.size_m), lasted=seconds(event.duration_s))
    meanwhile = f", while {listed(signs)}" if signs else ""
    return f"At {stopwatch(event.start_s)} into the log{where}, {what}{meanwhile}."


def listed(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def count_of(count: int, noun: str) -> str:
    return f"{count:,} {noun}{('es' if noun.endswith('x') else 's') * (count != 1)}"
