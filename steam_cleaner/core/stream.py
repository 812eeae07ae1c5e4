"""The state kept for one receiver: its clock, its local frame, and a track for each channel."""

from collections import Counter, deque
from math import cos, nan, radians
from operator import sub

from steam_cleaner.core.fix import STATUS_UNKNOWN, Fix
from steam_cleaner.core.geodesy import Frame
from steam_cleaner.core.model import Model
from steam_cleaner.core.timing import Clock
from steam_cleaner.core.track import SMALLEST_STALE_M, Track
from steam_cleaner.core.verdict import FIRST_FLAGGED, Finding, Verdict

HIGHEST_ALTITUDE_M = 100_000.0
USELESS_ACCURACY_M = 1e6
"""Drivers state such figures to say that they have none."""

_EPV_PER_EPH = 1.5  # typical of GNSS geometry
_FRAME_RADIUS_M = 20_000.0
_NULL_ISLAND_DEG = 0.002  # 0,0 is a real place only for a vehicle that was just this near it
_STALE_MEMORY = 1 / 32
_GRAIN_FIXES = 24
_NO_GRAIN_DEG = 3e-9  # any smaller difference is the rounding of our own arithmetic
_METRES_PER_DEGREE = 111_000.0
_LATEST_S = 5.0  # a stamp further back is a new timeline, not a late fix
_NOTHING = Fix(nan, nan, nan)


class Stream:
    """Observes each fix, and then settles it by a verdict. The filter and predictor keep step."""

    def __init__(self, model: Model, notices: Counter[str]) -> None:
        self._model = model
        self._notices = notices
        self.restart()

    def restart(self) -> None:
        self.clock = Clock()
        self.horizontal = Track(self.clock, self._model)
        self.vertical = Track(self.clock, self._model, is_altitude=True)
        self.frame = Frame(0.0, 0.0)
        self.fix = self.previous = _NOTHING
        """The fix being judged, and the last valid one before it."""
        self.anchor = _NOTHING
        """The last fix whose horizontal position was believed."""
        self.defect: Finding | None = None
        """What makes the fix unusable, whatever the track says."""
        self.has_altitude = False
        self.duplicate = self.late = self.completes_torn = False
        self.lat_stale = self.lon_stale = False
        self.stale_share = self.repeat_share = 0.0
        """How often one coordinate, and both, have lately repeated."""
        self._recent: deque[Fix] = deque(maxlen=_GRAIN_FIXES)
        self.moved_wall_s, self.moving_velocity = 0.0, 0j
        """When the position last changed, and the velocity then."""

    def observe(self, fix: Fix) -> bool:
        """Take in a fix. Return whether it is plainly good, so that no network need see it."""
        lat, lon, alt = fix.lat, fix.lon, fix.alt
        last, clock = self.fix, self.clock
        repeats = lat == last.lat and lon == last.lon and _no_fix(fix) == _no_fix(last)
        interval_s = clock.interval_to(fix, repeats and (alt == last.alt or alt != alt))
        self.duplicate = not interval_s
        if self.duplicate:
            return False
        previous = self.previous = self.previous if self.defect or self.late else last
        self.fix = fix
        self.defect = None
        if fix.status < 0 or not (-90 <= lat <= 90 and -180 <= lon <= 180) or lat == 0 == lon:
            self.defect = self._defect(fix)
        self.has_altitude = not self.defect and -HIGHEST_ALTITUDE_M < alt < HIGHEST_ALTITUDE_M
        horizontal = self.horizontal
        if clock.miscounted:
            horizontal.restart()
            self.vertical.restart()
        if not (self.defect or horizontal.history.times):
            self.frame = Frame(lat, lon)
        raw = horizontal.raw if self.defect else self.frame.project(lat, lon)
        if interval_s < 0:
            if not self._leapt_back(raw):
                return self._observe_late(fix, interval_s, raw)
            interval_s = clock.period_s
        completed, self.late, self.completes_torn = self.completes_torn, False, False
        elapsed_s = clock.elapsed(interval_s)
        if self.defect:
            clock.advance(fix, interval_s, elapsed_s, 0j)
            return False

        step = raw - horizontal.raw
        lat_stale, lon_stale = lat == previous.lat, lon == previous.lon
        stale = (lat_stale or lon_stale) and self._should_have_moved(lat_stale, lon_stale)
        plain = horizontal.observe(raw, stale, clock.now_s + elapsed_s)
        if horizontal.surprise >= 1:
            swapped = lat_stale == self.lon_stale != lon_stale == self.lat_stale
            elapsed_s = self._retime(interval_s, elapsed_s, swapped and not completed)
            plain = horizontal.observe(raw, stale, clock.now_s + elapsed_s)
        if plain and lat_stale and lon_stale and horizontal.history.ready and horizontal.cruising:
            plain = horizontal.plain = False
        self.lat_stale, self.lon_stale = lat_stale, lon_stale
        if clock.advance(fix, interval_s, elapsed_s, step):
            self._notices["clock_jump"] += 1
        if clock.stamps_stuck and previous is last:
            self._notices["stamps_unusable"] += 1
        if self.has_altitude:
            return self.vertical.observe(complex(alt), False, clock.now_s) and plain
        self.vertical.surprise = 0.0
        return plain and alt != alt and not self.vertical.history.ready

    def accept(self) -> None:
        """Settle a plainly good fix."""
        self.horizontal.accept()
        if self.has_altitude:
            self.vertical.accept()
        self.anchor = self.fix
        self._after_valid_fix()

    def settle(self, verdict: Verdict) -> None:
        """Settle any fix but a duplicate or a late one."""
        self.horizontal.settle(verdict.horizontal)
        usable = self.has_altitude or verdict.vertical >= FIRST_FLAGGED
        self.vertical.settle(verdict.vertical if usable else Finding.INVALID)
        if verdict.horizontal < FIRST_FLAGGED:
            self.anchor = self.fix
        if not self.defect:
            self._after_valid_fix()

    @property
    def repeats(self) -> bool:
        """Whether the horizontal position is exactly that of the last valid fix."""
        return self.lat_stale and self.lon_stale

    def fresh_axis(self) -> complex:
        """Return the direction of the coordinate that changed, if only one did."""
        east = self.frame.east_at(self.fix.lat, self.fix.lon)
        return east if self.lat_stale else east * 1j

    def _grain_m(self, of_lat: bool) -> float:
        """Return the coarsest rounding that a coordinate can have, going by its recent steps."""
        values = [fix.lat if of_lat else fix.lon for fix in self._recent]
        steps = list(map(sub, values[1:], values))
        changes = map(abs, [*steps, *map(sub, steps[1:], steps)])
        grain_deg = min((change for change in changes if change > _NO_GRAIN_DEG), default=1e-4)
        return grain_deg * _METRES_PER_DEGREE * (1 if of_lat else cos(radians(self.fix.lat)))

    def stale_grains(self) -> float:
        """Return the step that a stale coordinate should have made, in units of its rounding.

        A coordinate repeats by chance only if this is small.
        """
        step = self.horizontal.history.velocity * self.clock.period_s
        return max(
            abs(step.imag) / self._grain_m(of_lat=True) if self.lat_stale else 0.0,
            abs(step.real) / self._grain_m(of_lat=False) if self.lon_stale else 0.0,
        )

    def accuracies(self, track: Track) -> tuple[float, float]:
        """Return the stated accuracy of this fix and of the anchor on a channel. 0 is unknown."""
        is_altitude = track is self.vertical
        return _accuracy(self.fix, is_altitude), _accuracy(self.anchor, is_altitude)

    def _after_valid_fix(self) -> None:
        horizontal = self.horizontal
        self._recent.append(self.fix)
        repeats = self.lat_stale and self.lon_stale
        self.stale_share += ((self.lat_stale != self.lon_stale) - self.stale_share) * _STALE_MEMORY
        self.repeat_share += (repeats - self.repeat_share) * _STALE_MEMORY
        if not repeats:
            self.moved_wall_s = self.clock.wall_s
            self.moving_velocity = horizontal.history.velocity
        if abs(horizontal.raw) > _FRAME_RADIUS_M and not (horizontal.episode or horizontal.stray):
            east = self.frame.east_at(self.fix.lat, self.fix.lon)
            self.frame = Frame(self.fix.lat, self.fix.lon)
            horizontal.move(0j, east.conjugate())

    def _defect(self, fix: Fix) -> Finding | None:
        if _no_fix(fix):
            return Finding.NO_FIX
        if not (-90 <= fix.lat <= 90 and -180 <= fix.lon <= 180):
            return Finding.INVALID
        nearby = abs(self.anchor.lat) + abs(self.anchor.lon) < _NULL_ISLAND_DEG
        return Finding.INVALID if fix.lat == 0 == fix.lon and not nearby else None

    def _should_have_moved(self, lat_stale: bool, lon_stale: bool) -> bool:
        """A flight due north has a constant longitude, and that is not stale."""
        if lat_stale and lon_stale:
            return True
        history = self.horizontal.history
        if self.horizontal.episode and self.horizontal.displaced:
            return False  # a fix that is wrong in both coordinates is not torn
        step = history.velocity * self.clock.period_s
        return abs(step.imag if lat_stale else step.real) > SMALLEST_STALE_M / 2

    def _misfit(self, raw: complex, elapsed_s: float) -> float:
        """How surprising `raw` would be, `elapsed_s` after the last fix."""
        track = self.horizontal
        horizon_s = self.clock.now_s + elapsed_s - track.history.times[-1]
        return track.history.surprise(raw - track.link, horizon_s, track.smallest_jump_m)

    def _retime(self, interval_s: float, elapsed_s: float, swapped: bool) -> float:
        """Blame the stamp, if the position is just where another span of time would put it.

        `swapped` says that the coordinate which was stale is now the only fresh one. Then this
        fix may be the rest of a torn one, from the same instant.
        """
        raw = self.horizontal.raw
        misfit = self._misfit(raw, elapsed_s)
        if misfit < 1 and not swapped:
            return elapsed_s
        if swapped and self._misfit(raw, 0.0) < misfit and self._moved_less_than_half(elapsed_s):
            self.completes_torn = True
            return 0.0
        if self.horizontal.stale:
            return elapsed_s
        least, best_s = min((self._misfit(raw, s), s) for s in self.clock.alternatives(interval_s))
        return best_s if least < min(1, misfit / 3) else elapsed_s

    def _moved_less_than_half(self, elapsed_s: float) -> bool:
        track = self.horizontal
        history = track.history
        waited_s = self.clock.now_s - history.times[-1]
        onward = ((track.raw - track.link) / history.heading).real
        return onward < abs(history.velocity) * (waited_s + elapsed_s * 0.6)

    def _leapt_back(self, raw: complex) -> bool:
        """Whether the stamp went back while the flight simply went on."""
        if self.defect or not self.horizontal.history.ready:
            return False
        went_on = self._misfit(raw, self.clock.period_s) < 1
        self._notices["clock_jump"] += went_on
        return went_on

    def _observe_late(self, fix: Fix, interval_s: float, raw: complex) -> bool:
        """One fix from the past leaves the track alone. A second means that time began again."""
        if self.late:
            self._notices["clock_jump"] += 1
            self.restart()
            return self.observe(fix)
        self._notices["late"] += 1
        self.late = True
        track = self.horizontal
        if not self.defect and track.history.ready and -interval_s <= _LATEST_S:
            span_s = track.horizon_s - interval_s
            reach_m = (1.5 * abs(track.history.velocity) + 5) * span_s + 2 * track.smallest_jump_m
            if abs(raw - track.link + track.offset) > reach_m:
                self.defect = Finding.LATE
        return False


def _no_fix(fix: Fix) -> bool:
    return fix.status < 0 and fix.status != STATUS_UNKNOWN


def _accuracy(fix: Fix, of_altitude: bool) -> float:
    if of_altitude and 0 < fix.epv < USELESS_ACCURACY_M:
        return fix.epv
    if 0 < fix.eph < USELESS_ACCURACY_M:
        return fix.eph * _EPV_PER_EPH if of_altitude else fix.eph
    return 0.0
