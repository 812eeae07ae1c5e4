"""Reads NMEA 0183."""

from datetime import datetime, timezone
from functools import cache
from math import nan
from pathlib import Path
from typing import Any

import numpy as np

from steam_cleaner.logs import aids, fix_types
from steam_cleaner.logs.clocks import DAY_S, complete_times, unwrap
from steam_cleaner.logs.columns import assemble, latest
from steam_cleaner.logs.log import SPEED_UNITS, Floats, Log, ReadOptions
from steam_cleaner.logs.receivers.nmea_sentences import Sentences, read_sentences

POSITION_KINDS = ("GGA", "GNS", "RMC", "GLL")
"""Best first. Only the first two have an altitude."""
FIX_TYPE_OF = {
    **dict.fromkeys("13AP", fix_types.FIX_3D),
    **dict.fromkeys("29D", fix_types.DIFFERENTIAL),
    **dict.fromkeys("5F", fix_types.RTK_FLOAT),
    **dict.fromkeys("4R", fix_types.RTK_FIXED),
}
"""GGA's digits and the others' letters. The rest are no fix."""
SIMULATED = ("8", "S")
SIGMAS = ("std_dev_latitude", "std_dev_longitude", "std_dev_altitude")


def read(path: Path, options: ReadOptions) -> Log:
    kinds, notes = read_sentences(path)
    counts = {kind: len(kinds[kind].rows) for kind in POSITION_KINDS if kind in kinds}
    if not counts:
        return Log([], notes)
    fixes = kinds[next(kind for kind in counts if 2 * counts[kind] >= max(counts.values()))]
    if fixes.kind != POSITION_KINDS[0]:
        notes.append(f"Positions are from {fixes.kind} sentences.")

    places, clock = np.array(fixes.places), fixes.clock()
    lat, lon = fixes.degrees("lat"), fixes.degrees("lon")
    fix_type = np.where(np.isfinite(lat + lon), _fix_types(fixes, notes), fix_types.NO_FIX)
    if "GSA" in kinds:
        fix_type[_is_2d(places, kinds["GSA"]) & (fix_type > fix_types.NO_FIX)] = fix_types.FIX_2D
    status = fix_types.status_of(fix_type)
    sigmas = _of_each_fix(places, clock, kinds.get("GST"), *SIGMAS)
    log = assemble(
        notes,
        time=complete_times(_dated(places, clock, kinds), lat, lon, status, options, notes),
        lat=lat,
        lon=lon,
        alt=fixes.numbers("altitude"),
        fix_type=fix_type.astype(float),
        eph=np.maximum(sigmas[0], sigmas[1]),
        epv=sigmas[2],
        satellites=fixes.numbers("num_sats"),
        separation=fixes.numbers("geo_sep"),
    )
    log.aids += _velocity(log, places, clock, kinds)
    return log


def _fix_types(fixes: Sentences, notes: list[str]) -> list[int]:
    qualities = fixes.text({"GGA": "gps_qual", "GLL": "faa_mode"}.get(fixes.kind, "mode_indicator"))
    if simulated := sum(quality[:1] in SIMULATED for quality in qualities):
        notes.append(f"{simulated} fixes are simulated, which counts as no fix.")
    if fixes.kind in ("RMC", "GLL"):
        flags = zip(qualities, fixes.text("status"), strict=True)
        qualities = [(mode or "A") if flag == "A" else "N" for mode, flag in flags]
    best = {
        letters: max(FIX_TYPE_OF.get(letter, fix_types.NO_FIX) for letter in letters or "N")
        for letters in set(qualities)
    }
    return [best[letters] for letters in qualities]


def _is_2d(places: Any, modes: Sentences) -> Any:
    """GSA has no time. It follows its fix, once for each constellation, but not every fix."""
    owners = np.searchsorted(places, modes.places) - 1
    best = np.zeros(len(places) + 1)
    np.fmax.at(best, owners, modes.numbers("mode_fix_type"))
    told = np.unique(owners[owners >= 0])
    return latest(np.arange(len(places)), told, best[told]) == fix_types.FIX_2D


def _velocity(
    log: Log, places: Any, clock: Floats, kinds: dict[str, Sentences]
) -> list[aids.AidSeries]:
    if "RMC" in kinds:
        kind = "RMC"
        knots, course = _of_each_fix(places, clock, kinds[kind], "spd_over_grnd", "true_course")
    elif vtg := kinds.get(kind := "VTG"):  # It has no time, and goes with the nearest fix.
        knots, course = np.full((2, len(places)), nan)
        owners = np.round(aids.arrival_among(vtg.places, places)).astype(int)
        owners = owners.clip(0, len(places) - 1)
        knots[owners], course[owners] = vtg.numbers("spd_over_grnd_kts"), vtg.numbers("true_track")
    else:
        return []
    return aids.velocity_of(log, kind, *aids.east_and_north(knots / SPEED_UNITS["kt"], course))


def _same_epoch(places: Any, clock: Floats, other_places: Any, other_clock: Floats) -> Any:
    """For each fix, the other sentence just before or just after it: the nearer in time."""
    after = np.minimum(np.searchsorted(other_places, places), len(other_places) - 1)
    before = np.maximum(after - 1, 0)
    apart = [np.abs(other_clock[rows] - clock) for rows in (before, after)]
    return np.where(apart[0] < apart[1], before, after)


def _of_each_fix(places: Any, clock: Floats, others: Sentences | None, *names: str) -> Floats:
    """Fields of the other sentence that has each fix's time: one row for each name."""
    if others is None:
        return np.full((len(names), len(places)), nan)
    other_clock = others.clock()
    rows = _same_epoch(places, clock, others.places, other_clock)
    values = np.array([others.numbers(name) for name in names])[:, rows]
    return np.where(other_clock[rows] == clock, values, nan)


def _dated(places: Any, clock: Floats, kinds: dict[str, Sentences]) -> Floats:
    """Add the date from RMC or ZDA. With no fix, a receiver's date may be its factory default."""
    if source := kinds.get("RMC"):
        flags = zip(source.text("datestamp"), source.text("status"), strict=True)
        dates = [date if flag == "A" else "" for date, flag in flags]
    elif source := kinds.get("ZDA"):
        parts = zip(*map(source.text, ("day", "month", "year")), strict=True)
        dates = [day + month + year[2:] for day, month, year in parts]
    else:
        return unwrap(clock, DAY_S)
    midnight, date_clock = np.array(list(map(_midnight, dates))), source.clock()
    known = np.flatnonzero(np.isfinite(midnight + date_clock))
    if len(known) == 0:
        return unwrap(clock, DAY_S)
    rows = known[_same_epoch(places, clock, np.array(source.places)[known], date_clock[known])]
    return np.asarray(midnight[rows] + DAY_S * np.round((date_clock[rows] - clock) / DAY_S) + clock)


@cache
def _midnight(ddmmyy: str) -> float:
    try:
        return datetime.strptime(ddmmyy, "%d%m%y").replace(tzinfo=timezone.utc).timestamp()
    except ValueError:
        return nan
