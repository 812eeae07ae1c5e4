"""The numbers that the page's scripts draw, one for each fix."""

from __future__ import annotations

from enum import IntFlag, auto
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from steam_cleaner.core.aids.samples import Barometer
from steam_cleaner.core.geodesy import to_metres
from steam_cleaner.core.intake.validity import HIGHEST_ALTITUDE_M
from steam_cleaner.evaluation.columns import Columns, is_place
from steam_cleaner.health import Flight, kinds
from steam_cleaner.health.events import Event

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from steam_cleaner.logs.log import Floats

_SINGLE_PRECISION_M = 100_000.0  # up to this, it holds a centimetre
_PROBE_DEG = 1e-3


class Mark(IntFlag):
    START = auto()
    REPAIRED = auto()
    REJECTED = auto()
    DOUBTED = auto()
    JUMPED = auto()
    BEFORE_OUTAGE = auto()


class Drawn(NamedTuple):
    flight: Flight
    values: dict[str, Floats]
    """Only the columns that hold a number."""
    marks: NDArray[np.uint8]
    origin: tuple[float, float]
    """The latitude and longitude of the plane's 0."""

    def has(self, mark: Mark) -> bool:
        return bool((self.marks & int(mark)).any())

    def for_script(self) -> dict[str, Any]:
        lat, lon = self.origin
        degree = complex(to_metres(lat + _PROBE_DEG, lon + _PROBE_DEG, lat, lon)) / _PROBE_DEG
        timeline, results = self.flight.timeline, self.flight.results
        reasons = {reason: code for code, reason in enumerate({r.reason: 0 for r in results})}
        return {
            "time": timeline.elapsed,
            "gaps": np.flatnonzero(timeline.before_gap).astype(np.int32),
            "marks": self.marks,
            "reasons": [reason.replace("_", " ") for reason in reasons],
            "reason": np.array([reasons[result.reason] for result in results], np.uint8),
            "origin": {"lat": lat, "lon": lon, "east": degree.real, "north": degree.imag},
            "columns": {name: self._packed(name) for name in self.values},
        }

    def _packed(self, name: str) -> dict[str, Any]:
        """Where most of a column is empty, or the same as its raw twin, keep only the rest."""
        values = self.values[name]
        twin = name.replace("clean_", "raw_")
        like = twin if twin != name and twin in self.values else None
        base = self.values[like] if like else np.nan
        rows = np.flatnonzero((values != base) & ~(np.isnan(values) & np.isnan(base)))
        if np.nanmax(np.abs(values)) < _SINGLE_PRECISION_M:
            values = values.astype(np.float32)
        if 2 * len(rows) > len(values):
            return {"values": values}
        return {"values": values[rows], "rows": rows.astype(np.int32), "like": like}


def columns_of(flight: Flight, events: list[Event]) -> Drawn:
    log, results = flight.log, flight.results
    raw = _positions(flight.raw, flight.raw.valid)
    clean, repairs = raw.copy(), np.flatnonzero(flight.repaired).tolist()
    clean[flight.rejected] = np.nan
    applied = np.array([results[row].action == "repaired" for row in repairs], bool)
    clean[repairs] = _positions(Columns.of([results[row].fix for row in repairs]), applied)
    placed = np.flatnonzero(np.isfinite(clean[:, 0]))
    # Not the first fix, which may be a continent away.
    lat, lon, _ = clean[placed[len(placed) // 2]].tolist() if len(placed) else (0.0, 0.0, 0.0)

    tracks = {"raw": raw, "clean": clean}
    if log.truth is not None:
        true_lat, true_lon, true_alt = log.truth.T
        true = Columns(flight.raw.time, true_lat, true_lon, true_alt, is_place(true_lat, true_lon))
        tracks["true"] = _positions(true, true.valid)
    values: dict[str, Floats | None] = {}
    for name, track in tracks.items():
        offset = to_metres(track[:, 0], track[:, 1], lat, lon)
        values |= {f"{name}_east": offset.real, f"{name}_north": offset.imag}
        values[f"{name}_alt"] = track[:, 2]
    sigma_m = np.full(len(raw), np.nan)
    sigma_m[repairs] = [
        max(results[row].sigma, results[row].sigma_alt) or np.nan for row in repairs
    ]
    values |= {
        "barometer": _barometer(flight, clean[:, 2]),
        "repair": flight.repair_m,
        "sigma": sigma_m,
        "jump": flight.jump_m,
        "stated": flight.stated_m,
        "published": flight.published_m,
        "satellites": log.satellites,
        "fix_type": log.fix_type,
        "jamming": _flag(log.jamming, flight.jammed),
        "spoofing": _flag(log.spoofing, flight.spoofed),
        **{f"aid_{name}": aid.test_ratio for name, aid in flight.aids.items()},
    }
    finite = {
        name: np.where(np.isfinite(column), column, np.nan)
        for name, column in values.items()
        if column is not None and np.isfinite(column).any()
    }
    return Drawn(flight, finite, _marks(flight, events, placed), (lat, lon))


def _positions(columns: Columns, valid: Any) -> Floats:
    """Latitude, longitude and altitude, with NaN where there is none."""
    with np.errstate(invalid="ignore"):
        alt = np.where(np.abs(columns.alt) < HIGHEST_ALTITUDE_M, columns.alt, np.nan)
    return np.where(valid, [columns.lat, columns.lon, alt], np.nan).T


def _barometer(flight: Flight, alt: Floats) -> Floats | None:
    """Its altitude at each fix, shifted to agree with the receiver where that is not in doubt."""
    aid = next((aid for aid in flight.log.aids if aid.kind is Barometer), None)
    if aid is None:
        return None
    heights = np.interp(np.arange(len(alt)), aid.arrival, aid.values[:, 1], np.nan, np.nan)
    offsets = (alt - heights)[~flight.degraded & ~flight.repaired]
    offsets = offsets[np.isfinite(offsets)]
    return np.asarray(heights + (np.median(offsets) if len(offsets) else 0))


def _flag(states: Floats | None, reported: Any) -> Floats | None:
    """From 1 for clear to 3 for detected. A receiver that always says 0 does not tell."""
    if states is None:
        return np.where(reported, 3.0, 1.0) if reported.any() else None
    return np.where(states > 0, states, np.nan)


def _marks(flight: Flight, events: list[Event], placed: Any) -> NDArray[np.uint8]:
    breaks = [
        event.first - (event.kind == kinds.OUTAGE)
        for event in events
        if event.kind == kinds.GAP or (event.kind == kinds.OUTAGE and event.first)
    ]
    marks = np.zeros(len(flight.lost), np.uint8)
    for mark, rows in {
        Mark.START: placed[:1],
        Mark.REPAIRED: flight.repaired & ~flight.lost,
        Mark.REJECTED: flight.rejected & ~flight.lost,
        Mark.DOUBTED: flight.degraded,
        Mark.JUMPED: flight.jump_m > 0,
        Mark.BEFORE_OUTAGE: breaks,
    }.items():
        marks[rows] |= int(mark)
    return marks
