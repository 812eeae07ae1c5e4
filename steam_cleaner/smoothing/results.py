"""Revises a leg's two channels, and puts the outcome in place of the live results."""

from cmath import isnan as has_nan
from collections.abc import Iterator
from math import hypot, isnan, nan

import numpy as np

from steam_cleaner.core.covariance import widened
from steam_cleaner.core.fix import Fix, Result
from steam_cleaner.core.geodesy import Frame, to_metres
from steam_cleaner.core.intake.validity import stated_sigma_m
from steam_cleaner.core.motion.history import SMALLEST_ALTITUDE_JUMP_M, SMALLEST_JUMP_M
from steam_cleaner.core.parameters import Parameters
from steam_cleaner.core.repair import Assessment, Correction, resolve
from steam_cleaner.core.verdict import ALL_GOOD, DEFECTS, Finding, Verdict
from steam_cleaner.smoothing.arrays import Flags
from steam_cleaner.smoothing.channel import revise
from steam_cleaner.smoothing.hypotheses import Limits
from steam_cleaner.smoothing.outcome import FLAGGED, Outcome, Rules, merge
from steam_cleaner.smoothing.reckoning import Travel
from steam_cleaner.smoothing.revision import Findings, Series
from steam_cleaner.smoothing.stale import find_frozen, quantisation_m
from steam_cleaner.smoothing.survey import Leg

ONE_END, BOTH_ENDS = 12.0, 60.0
"""The longest fault over `max_repair_duration`, by how many of its ends are jumps."""

_GRID_STEPS = 2.5  # the smallest fault, on a coarse grid
_EAST_EVERY = 16  # fixes
_WARNINGS = (Finding.DEGRADED, Finding.RUN_OFF)  # an aid's, which speak for the altitude too
_FINDINGS = sorted(Finding)


def revise_results(results: list[Result], leg: Leg, parameters: Parameters) -> None:
    lat, lon = np.array([fix.lat for fix in leg.fixes]), np.array([fix.lon for fix in leg.fixes])
    lat, lon = lat[leg.valid], lon[leg.valid]
    middle = np.argsort(lat)[len(lat) // 2]
    frame = Frame(float(lat[middle]), float(lon[middle]))
    track = np.zeros(len(leg.fixes), complex)
    track[leg.valid] = np.fromiter(map(frame.project, map(float, lat), map(float, lon)), complex)
    on_grid = to_metres(lat, lon, lat[middle], lon[middle])
    grid_m = quantisation_m([on_grid.real, on_grid.imag])
    noted, live_level, live_height = _live_outcomes(results, leg, frame)

    ruled = live_level.finding * np.isin(live_level.finding, (*DEFECTS, Finding.TORN))
    frozen = find_frozen(leg, track, live_level.finding == Finding.FROZEN, grid_m)
    ruled[frozen] = Finding.FROZEN
    aids = [_on_our_axes(aid, leg, frame, frozen) for aid in leg.aids]
    floor_m = max(SMALLEST_JUMP_M, _GRID_STEPS * grid_m)
    series = Series(
        leg.time_s,
        track,
        ruled == 0,
        live_level.finding,
        floor_m,
        grid_m,
        [aid for aid in aids if not aid.kind.is_vertical],
    )
    level = _outcome(series, live_level, ruled, leg, parameters)

    absent, altitude = np.isnan(leg.altitude), np.nan_to_num(leg.altitude)
    frozen &= np.diff(leg.altitude, prepend=nan) == 0
    ruled = np.where(frozen, Finding.FROZEN, absent * live_height.finding).astype(np.uint8)
    ruled[~leg.valid] = Finding.INVALID
    grid_m = min(quantisation_m([altitude[~absent]]), SMALLEST_ALTITUDE_JUMP_M)
    there, floor_m = ~(absent | frozen), SMALLEST_ALTITUDE_JUMP_M
    series = Series(
        leg.time_s,
        altitude,
        there,
        live_height.finding,
        floor_m,
        grid_m,
        [aid for aid in aids if aid.kind.is_vertical],
    )
    height = _outcome(series, live_height, ruled, leg, parameters)

    # GNSS seldom runs off sideways alone, so an altitude that was not checked shares the doubt.
    unchecked = (level.finding == Finding.RUN_OFF) & ~FLAGGED[height.finding] & ~absent
    moved_m = np.abs(level.position - track) * (unchecked & bool(aids))
    height.accuracy_m[:] = np.fmax(height.accuracy_m, np.where(moved_m > floor_m, moved_m, nan))

    for outcome in level, height:
        noted |= (outcome.finding > 0) | (outcome.accuracy_m > 0)
    for row, assessment in _assessments(leg, frame, noted, level, height):
        results[row] = resolve(assessment, parameters.bridge_dropouts)


def _on_our_axes(aid: Travel, leg: Leg, frame: Frame, frozen: Flags) -> Travel:
    if aid.kind.independent:
        return aid
    steps = aid.steps
    if not aid.kind.is_vertical:  # it is given by the local east, which turns as meridians converge
        rows = np.flatnonzero(leg.valid)[::_EAST_EVERY]
        east = [frame.east_at(*leg.fixes[row][1:3]) for row in rows.tolist()]
        steps = steps * np.interp(np.arange(len(steps)), rows, east)
    # A receiver that has frozen freezes its velocity too.
    return aid._replace(steps=steps, blind=aid.blind | frozen | np.roll(frozen, 1))


def _outcome(
    series: Series, live: Outcome, ruled: Findings, leg: Leg, parameters: Parameters
) -> Outcome:
    longest_s = parameters.max_repair_duration
    revision = revise(series, Limits(ONE_END * longest_s, BOTH_ENDS * longest_s))
    if revision is None or not longest_s:
        return live
    is_altitude = not np.iscomplexobj(series.track)
    stated_m = np.array([stated_sigma_m(fix, is_altitude) for fix in leg.fixes])
    warned = np.array([bool(fix.interference) for fix in leg.fixes])
    speed_mps = parameters.max_climb if is_altitude else parameters.max_speed
    rules = Rules(ruled, stated_m, warned, leg.resent, parameters.max_blind_duration, speed_mps)
    return merge(series, revision, live, rules)


def _live_outcomes(results: list[Result], leg: Leg, frame: Frame) -> tuple[Flags, Outcome, Outcome]:
    """Return which fixes the live cleaner did not simply pass, and its outcome on each channel."""
    count = len(leg.fixes)
    noted = np.zeros(count, bool)
    level, height = (
        Outcome(
            np.zeros(count, np.uint8),
            np.full(count, none),
            np.zeros(count),
            np.full(count, nan),
            np.zeros(count),
        )
        for none in (complex(nan), nan)
    )
    for at, (row, fix) in enumerate(zip(leg.rows.tolist(), leg.fixes, strict=True)):
        result = results[row]
        out = result.fix
        if out is fix and result.verdict == ALL_GOOD:
            continue
        noted[at] = True
        level.finding[at], height.finding[at], _ = result.verdict
        if out.eph != fix.eph:
            level.accuracy_m[at] = out.eph
        if out.epv != fix.epv:
            height.accuracy_m[at] = out.epv
            if result.verdict.horizontal in _WARNINGS and not result.verdict.vertical:
                height.finding[at] = Finding.DEGRADED
        if result.verdict.reanchored and not result.verdict.flagged:
            level.jump_m[at] = result.moved
        if result.action == "repaired":
            level.position[at], height.position[at] = frame.project(out.lat, out.lon), out.alt
            level.sigma_m[at], height.sigma_m[at] = result.sigma, result.sigma_alt
    return noted, level, height


def _assessments(
    leg: Leg, frame: Frame, changed: Flags, level: Outcome, height: Outcome
) -> Iterator[tuple[int, Assessment]]:
    """Yield the place and the assessment of each changed fix, and of each time that it was sent."""
    places = np.flatnonzero(changed)
    columns = (column[places].tolist() for column in (leg.rows, *level, *height))
    for at, row, across, position, sigma_m, eph, level_m, up, alt, sigma_alt_m, epv, rise_m in zip(
        places.tolist(), *columns, strict=True
    ):
        fix, verdict = leg.fixes[at], Verdict.of(_FINDINGS[across], _FINDINGS[up])
        correction, jump_m = None, hypot(level_m, rise_m)
        if verdict.horizontal.flagged and not has_nan(position):
            lat, lon = _with_fresh_half(*frame.unproject(position), verdict, leg.fixes, at)
            correction = Correction(lat, lon, 0.0, 0.0, 0.0, alt, sigma_m, sigma_alt_m, eph, epv)
        elif not verdict.horizontal.flagged and (not isnan(alt) or isnan(leg.altitude[at])):
            correction = Correction(nan, nan, 0.0, 0.0, 0.0, alt, 0.0, sigma_alt_m, eph, epv)
        for place, sent in (row, fix), *leg.repeated.get(row, ()):
            if verdict.flagged:
                yield place, Assessment(sent, verdict, 1.0, correction)
                continue
            yield place, Assessment(widened(sent, eph, epv), verdict, 0.0, None, jump_m)
            if verdict.reanchored:  # a jump is reported once
                verdict, jump_m = ALL_GOOD, 0.0


def _with_fresh_half(
    lat: float, lon: float, verdict: Verdict, fixes: list[Fix], at: int
) -> tuple[float, float]:
    """A torn fix keeps the coordinate that did change."""
    if verdict.horizontal is not Finding.TORN or not at:
        return lat, lon
    fix, last = fixes[at], fixes[at - 1]
    return (fix.lat if fix.lon == last.lon else lat), (fix.lon if fix.lat == last.lat else lon)
