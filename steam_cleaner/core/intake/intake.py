"""Turns one receiver's fixes into measurements, before any tracking sees them."""

from collections import Counter
from math import nan

from steam_cleaner.core.fix import Fix
from steam_cleaner.core.geodesy import Frame
from steam_cleaner.core.intake.clock import Clock
from steam_cleaner.core.intake.coordinates import Coordinates
from steam_cleaner.core.intake.measurement import Measurement
from steam_cleaner.core.intake.republishing import Republishing
from steam_cleaner.core.intake.retiming import completes_torn, fits, retime
from steam_cleaner.core.intake.validity import HIGHEST_ALTITUDE_M, defect_of, has_no_fix
from steam_cleaner.core.motion.history import SMALLEST_STALE_M, History
from steam_cleaner.core.parameters import Parameters

_new = tuple.__new__  # half the cost of a NamedTuple's own constructor


class Intake:
    """Decides whether each fix is valid and new, and when and where it was measured."""

    def __init__(self, notices: Counter[str]) -> None:
        self._notices = notices
        self._restart()

    def _restart(self) -> None:
        self.frame = Frame(0.0, 0.0)
        self.coordinates = Coordinates()
        self.republishing = Republishing()
        self._clock = Clock()
        self._fix = self.coordinates.latest  # of the last measurement, valid or not
        self._position: complex | None = None
        self._retimed_s = 0.0  # how far the last measurement was moved from its stamp
        self._has_moved = self._was_fresh = self._was_late = self._completed_torn = False

    def take(self, fix: Fix, motion: History, parameters: Parameters) -> Measurement | None:
        """Return the measurement in `fix`, or None if it is the last one sent again.

        `motion` is only read, to tell a wrong stamp from a wrong position.
        """
        clock, coordinates = self._clock, self.coordinates
        lat, lon, alt = fix.lat, fix.lon, fix.alt
        again = (lat == self._fix.lat or lat != lat) and self._is_again(fix)
        interval_s = clock.interval_to(fix, again)
        if not again:
            self.republishing.note_fresh(interval_s)
        elif not self.republishing.is_new(interval_s, clock.period_s * self._has_moved):
            return None
        self._fix = fix
        defect = defect_of(fix, coordinates.latest, parameters)
        if defect or not -HIGHEST_ALTITUDE_M < alt < HIGHEST_ALTITUDE_M:
            alt = nan
        if self._position is None and not defect:
            self.frame, self._position = Frame(lat, lon), 0j
        last = self._position or 0j
        position = last if defect else self.frame.project(lat, lon)

        if interval_s < 0:
            if defect or not fits(motion, position, clock.time_s + clock.period_s):
                when = clock.time_s + interval_s, clock.stamp_s, interval_s, clock.period_s
                late = Measurement(fix, *when, clock.jitter, position, alt, defect, late=True)
                return self._from_the_past(late, parameters)
            self._notices["clock_jump"] += 1  # the stamp went back, but the flight went on
            interval_s = clock.period_s

        elapsed_s, stale, completes = clock.elapsed(interval_s), False, False
        retimed_s = 0.0
        if not defect:
            if lat == coordinates.latest.lat or lon == coordinates.latest.lon:
                stale, completes = self._staleness(fix, position, motion, elapsed_s)
            if completes:
                elapsed_s = 0.0
            elif not stale and (clock.doubtful(interval_s) or coordinates.repeats):
                after_repeat = coordinates.repeats == 1
                found_s = retime(motion, position, clock, interval_s, elapsed_s, after_repeat)
                # A second stamp that is wrong the same way is rather a change of speed.
                if clock.loose or (found_s - interval_s) * self._retimed_s <= 0:
                    retimed_s, elapsed_s = (found_s - interval_s) * (found_s != elapsed_s), found_s

        fresh = not (defect or again)
        # Only fresh fixes in a row show the rate, but a vehicle may start parked on repeats.
        self._has_moved |= fresh and self._was_fresh
        shows_rate = fresh and self._was_fresh if self._has_moved else not defect
        if clock.advance(fix, interval_s, elapsed_s, position - last if shows_rate else None):
            self._notices["clock_jump"] += 1
        if clock.stuck and fresh:
            self._notices["stamps_unusable"] += 1
        if not defect:
            self._position = position
            coordinates.add(fix, clock.stamp_s)
        self._was_fresh, self._was_late, self._completed_torn = fresh, False, completes
        self._retimed_s = retimed_s
        repeats = 0 if defect else coordinates.repeats
        values = (
            fix, clock.time_s, clock.stamp_s, elapsed_s, clock.period_s, clock.jitter,
            position, alt, defect, repeats, stale, False, clock.miscounted,
        )  # fmt: skip
        return _new(Measurement, values)

    def recentre(self) -> complex:
        """Move the frame to the last valid fix. Return the rotation that directions undergo."""
        lat, lon = self.coordinates.latest[1:3]
        east = self.frame.east_at(lat, lon)
        self.frame, self._position = Frame(lat, lon), 0j
        return east.conjugate()

    def _from_the_past(self, late: Measurement, parameters: Parameters) -> Measurement | None:
        """One such fix is late, but two in a row are a new timeline, as when a bag loops."""
        if not self._was_late:
            self._notices["late"] += 1
            self._was_late = True
            return late
        self._notices["clock_jump"] += 1
        self._restart()
        measurement = self.take(late.fix, History(is_altitude=False), parameters)
        return measurement and measurement._replace(afresh=True)

    def _staleness(
        self, fix: Fix, position: complex, motion: History, elapsed_s: float
    ) -> tuple[bool, bool]:
        """Return whether a repeated coordinate is stale, and whether it completes a torn fix."""
        clock, last = self._clock, self.coordinates
        lat_stale, lon_stale = fix.lat == last.latest.lat, fix.lon == last.latest.lon
        # A flight due north has a constant longitude, and that is not stale.
        step = motion.velocity * clock.period_s
        missed_m = abs(step.imag if lat_stale else step.real)
        stale = lat_stale == lon_stale or missed_m > SMALLEST_STALE_M / 2
        swapped = lat_stale == last.lon_stale != lon_stale == last.lat_stale
        if not swapped or self._completed_torn:
            return stale, False
        return stale, completes_torn(motion, position, clock.time_s, elapsed_s)

    def _is_again(self, fix: Fix) -> bool:
        last = self._fix
        same = all(a == b or (a != a and b != b) for a, b in zip(fix[1:4], last[1:4], strict=True))
        return same and has_no_fix(fix) == has_no_fix(last) and self._clock.stamp_s > 0
