"""Where we believe the vehicle to be, on one channel: horizontal position, or altitude.

Motion and position are kept apart. During most faults the receiver is displaced but still moves
with the vehicle, so its steps go on feeding the history while `shift` holds our own anchor.
Altitude runs through the same code, as a position that never leaves the real axis.
"""

from math import exp

from steam_cleaner.core.decision import Estimate, Ruling
from steam_cleaner.core.intake.measurement import Measurement
from steam_cleaner.core.intake.validity import stated_sigma_m
from steam_cleaner.core.model import Model
from steam_cleaner.core.motion.history import (
    SMALLEST_ALTITUDE_JUMP_M,
    SMALLEST_JUMP_M,
    SMALLEST_STALE_M,
    History,
)
from steam_cleaner.core.motion.predictor import LONGEST_HORIZON_S
from steam_cleaner.core.tracking.episode import Departure, Episode, Onset, State, Tentative
from steam_cleaner.core.tracking.observation import Observation
from steam_cleaner.core.tracking.outlook import Outlook
from steam_cleaner.core.verdict import BY_MOTION, DISPUTES, Finding

LONGEST_SILENCE_S = 4.0
"""After this long with no fresh fix, the track says little about where the next should be."""

_SMALLEST_JUMP_SIGMAS = 10.0  # of the stated accuracy, where that gives a lower floor, as with RTK
_SAME_PLACE = 0.05  # of a jump: how nearly another must undo it to be the way back
_DEPARTURES = 8
_DEPARTURE_MEMORY_S = 300.0
_TROUBLE_MEMORY_S = 30.0
_RIVAL_POINTS = 5  # two of ours, and three fixes
_new = tuple.__new__

Rival = tuple[tuple[float, complex], ...]
"""Times and positions."""


class Track:
    """One channel of one receiver. It observes a measurement, and is settled by a finding."""

    def __init__(self, model: Model, is_altitude: bool) -> None:
        self._model = model
        self.is_altitude = is_altitude
        self.history = History(is_altitude)
        self.shift = 0j
        """Our position less the history's."""
        self.episode: Episode | None = None
        self.tentative: Tentative | None = None
        self.departures: tuple[Departure, ...] = ()
        self.anchor: Observation | None = None
        """The last fix that was believed."""
        self.anchored_s = 0.0
        """The stamp at which the present line of believed fixes began."""
        self.believed_s = self.linked_s = self.fresh_s = 0.0
        """When a fix was last believed, last gave usable motion, and last was fresh and valid."""
        self.moving_velocity = 0j
        """The velocity when the position last changed."""
        self._floor_m = SMALLEST_ALTITUDE_JUMP_M if is_altitude else SMALLEST_JUMP_M
        self._troubles = 0.0, 0.0
        self._rival: Rival = ()
        self._aided = False
        self._outlook: Outlook | None = None

    @property
    def state(self) -> State:
        return self.episode.state if self.episode else State.FOLLOWING

    @property
    def held_s(self) -> float:
        """How long the anchor had held, when a fix was last believed."""
        return self.believed_s - self.anchored_s

    def troubles(self, time_s: float) -> float:
        """Return a fading count of recent episodes and jumps."""
        count, at_s = self._troubles
        return count * exp((at_s - time_s) / _TROUBLE_MEMORY_S)

    def is_silent(self, measurement: Measurement) -> bool:
        return measurement.stamp_s - self.fresh_s > LONGEST_SILENCE_S + 1e-6

    def is_way_back(self, jump: complex, sigma_m: float, time_s: float) -> bool:
        """Whether `jump` leads to a track that we have lately left."""
        back = 0j
        for departure in reversed(self.departures):
            back -= departure.jump
            if time_s - departure.time_s > _DEPARTURE_MEMORY_S:
                break
            tolerance_m = min(_SAME_PLACE * abs(back) + 2 * sigma_m, abs(back) / 2)
            if abs(jump - back) < tolerance_m and not departure.returning:
                return True
        return False

    def rival(self, seen: Observation) -> Rival:
        """Return the receiver's own track up to this fix, if it has only just parted from ours."""
        point = seen.measurement.time_s, seen.position
        if 0 < len(self._rival) < _RIVAL_POINTS:
            return (*self._rival, point)
        if self.anchor is None or (self.episode and self.episode.jumps):
            return ()
        time_s, period_s = self.anchor.measurement.time_s, self.anchor.measurement.period_s
        velocity = (self.tentative and self.tentative.velocity) or self.history.velocity
        start = self.anchor.position
        return (time_s - period_s, start - velocity * period_s), (time_s, start), point

    def observe(self, measurement: Measurement, position: complex, usable: bool) -> Observation:
        """Set a measurement against a straight line. This changes nothing."""
        history, floor_m, stale, ratio = self.history, self._floor_m, False, 0.0
        if not usable:
            return _new(Observation, (measurement, position, False, floor_m, 0.0, False))
        if not history.ready:
            step, times = position - history.link, history.times
            plain = not (times and step and history.is_wild(step, measurement.time_s - times[-1]))
            return _new(Observation, (measurement, position, False, floor_m, 0.0, plain))
        if measurement.fix.eph * _SMALLEST_JUMP_SIGMAS < floor_m:
            floor_m = self._stated_floor_m(measurement)
        if measurement.stale and not self.is_altitude:
            # A fix that is wrong in both coordinates is not torn.
            stale = bool(measurement.repeats or not self.episode or not self._displaced())
            floor_m = SMALLEST_STALE_M if stale else floor_m
        ratio = history.test_ratio(position, measurement.time_s, floor_m)
        # Noise can hide one missing step from the straight line.
        plain = ratio < 1 and not (
            self.episode or self.tentative or (stale and measurement.repeats == 1)
        )
        return _new(Observation, (measurement, position, stale, floor_m, ratio, plain))

    def outlook(self, seen: Observation) -> Outlook:
        """Return what the track expects at this measurement. The history must be ready."""
        if self._outlook is None or self._outlook.seen is not seen:
            self._outlook = Outlook(
                seen, self.history, self._model, self.shift, self.episode, self.tentative
            )
        return self._outlook

    def accept(self, seen: Observation) -> None:
        """Believe a fix that plainly follows on. This is the path that nearly every fix takes."""
        history, measurement = self.history, seen.measurement
        stamp_s = measurement.stamp_s
        if stamp_s - self.linked_s > LONGEST_HORIZON_S or (self.episode and not history.ready):
            self._restart()
        position = seen.position
        history.append(measurement.time_s, position - self.shift, position, measurement.period_s)
        if len(history.times) == 1:
            self.anchored_s, self.departures = stamp_s, ()
        if not measurement.repeats:
            self.moving_velocity = history.velocity
        self.anchor = seen
        self.believed_s = self.linked_s = self.fresh_s = stamp_s

    def settle(self, seen: Observation, own: Ruling, final: Ruling) -> None:
        """Act on the final ruling on a fix, which an aid may have put in place of our own."""
        measurement, finding = seen.measurement, final.finding
        aided = final.estimate if final.estimate is not own.estimate else None
        if finding is Finding.DEGRADED:  # it goes out as it came, so follow it unless it is stuck
            finding = own.finding
            if finding is Finding.DEGRADED and self.state is State.FROZEN:
                finding = Finding.FROZEN
            elif finding.flagged:
                moving = finding is Finding.OFFSET
                finding = Finding.REANCHORED if moving else Finding.REANCHORED_BY_JUMP
        if not finding.flagged:
            self._believe(seen, finding)
        elif self.history.ready:
            if aided:
                self._follow_aid(seen, finding, aided)
            else:
                self._doubt(self.outlook(seen), finding)
            if not (measurement.repeats or measurement.defect):
                self.moving_velocity = self.history.velocity
        self._aided = aided is not None

    def rebase(self, turn: complex) -> None:
        """Follow a change of frame to the fix that was just accepted."""
        self.history.rebase(turn)
        self.shift = 0j
        self.anchor = self.anchor and self.anchor._replace(position=0j)
        self.departures = tuple(left._replace(jump=left.jump * turn) for left in self.departures)

    def _displaced(self) -> bool:
        return abs(self.history.link - self.history.points[-1] - self.shift) >= SMALLEST_STALE_M

    def _stated_floor_m(self, measurement: Measurement) -> float:
        """A receiver that states centimetres, before a step and after it, makes no large ones."""
        fixes = measurement.fix, self.anchor.measurement.fix if self.anchor else measurement.fix
        sigmas_m = [stated_sigma_m(fix, self.is_altitude) or self._floor_m for fix in fixes]
        return min(max(_SMALLEST_JUMP_SIGMAS * max(sigmas_m), 2 * SMALLEST_STALE_M), self._floor_m)

    def _restart(self) -> None:
        self.history.restart()
        self.shift, self.tentative, self.episode, self._rival = 0j, None, None, ()

    def _believe(self, seen: Observation, finding: Finding) -> None:
        measurement, history = seen.measurement, self.history
        time_s, stamp_s, moving = measurement.time_s, measurement.stamp_s, finding in BY_MOTION
        lost = not history.ready or stamp_s - self.linked_s > LONGEST_HORIZON_S
        if self.is_silent(measurement) and seen.test_ratio >= 1:
            self.anchored_s = stamp_s
        if lost or (moving and not (self.episode or self.tentative)):
            self.accept(seen)
            return
        outlook = self.outlook(seen)
        point = outlook.carried(believed=True)[0] if moving else outlook.coasted
        jump = seen.position - point - self.shift
        if history.is_wild(jump, LONGEST_HORIZON_S):  # so far off, our frame bends every step
            self._restart()
            self.accept(seen)
            return
        if abs(jump) > self._floor_m / 2:
            self._depart(jump, outlook, finding)
        if not moving or (self.episode and self.episode.jumps):
            self._troubles = self.troubles(time_s) + 1, time_s
        self._rival = () if moving else self.rival(seen)
        if moving:
            self._follow(outlook, believed=True)
        else:
            self.tentative = outlook.as_tentative(believed=True)
        self.shift, self.episode, self.anchor = seen.position - point, None, seen
        self.believed_s = self.fresh_s = stamp_s
        if not measurement.repeats:
            self.moving_velocity = history.velocity

    def _depart(self, jump: complex, outlook: Outlook, finding: Finding) -> None:
        time_s = outlook.seen.measurement.time_s
        returning = self.is_way_back(jump, outlook.sigma_m, time_s)
        self.departures = (*self.departures[1 - _DEPARTURES :], Departure(time_s, jump, returning))
        if finding.reanchors and not returning and self.held_s < LONGEST_SILENCE_S:
            self.anchored_s = self.believed_s  # the new anchor is no better confirmed than the old

    def _doubt(self, outlook: Outlook, finding: Finding) -> None:
        seen, episode = outlook.seen, self.episode or Episode()
        measurement = seen.measurement
        if finding not in DISPUTES:
            frozen = finding is Finding.FROZEN or episode.state is State.FROZEN
            self.episode = episode._replace(state=State.FROZEN if frozen else State.COASTING)
            return
        if self.is_silent(measurement):
            self.episode = episode._replace(refused_s=episode.refused_s or measurement.stamp_s)
            return
        self.fresh_s = measurement.stamp_s
        self._rival = self.rival(seen)
        if finding is Finding.OFFSET:
            kink_mps, kink_sigma_mps = outlook.kink(outlook.continued(believed=False))
            variance_m2 = outlook.carried(believed=False)[1]
            self._follow(outlook, believed=False)
            offset = seen.position - self.history.points[-1] - self.shift
            self.episode = Episode(
                *(State.OFFSET, episode.onset, episode.jumps, episode.steps + 1, offset),
                *(variance_m2, kink_mps, kink_sigma_mps),
            )
            return
        if finding is Finding.JUMP:
            self.tentative = outlook.as_tentative(believed=False)
        self.episode = episode._replace(
            state=State.COASTING,
            onset=episode.onset or self._onset(outlook),
            jumps=episode.jumps + 1,
            steps=0,
            innovation=outlook.innovation,
        )

    def _onset(self, outlook: Outlook) -> Onset:
        forecast = outlook.forecast
        return Onset(
            outlook.seen.measurement.time_s,
            outlook.innovation,
            outlook.coasted,
            forecast.displacement / outlook.horizon_s,
            forecast.sigma_m / outlook.horizon_s,
            self.history.along_noise_m + self.history.cross_noise_m,
        )

    def _follow(self, outlook: Outlook, believed: bool) -> None:
        """Take the receiver's step as real motion."""
        seen, tentative = outlook.seen, outlook.continued(believed)
        measurement, point = seen.measurement, outlook.carried(believed)[0]
        if tentative:
            start = point - (seen.position - tentative.position)
            self.history.append(tentative.time_s, start, tentative.position, measurement.period_s)
        self.history.append(measurement.time_s, point, seen.position, measurement.period_s)
        self.tentative, self.linked_s = None, measurement.stamp_s

    def _follow_aid(self, seen: Observation, finding: Finding, aided: Estimate) -> None:
        """Take an aid's repair as our position, and its steps as real motion."""
        measurement, history, outlook = seen.measurement, self.history, self.outlook(seen)
        episode = self.episode or Episode()
        if not self._aided:  # its first repair also undoes what we had wrongly believed
            self.shift = aided.position - outlook.coasted
        point = aided.position - self.shift
        state, link = State.OFFSET, seen.position
        if finding in DISPUTES:
            self.fresh_s = measurement.stamp_s
            episode = episode._replace(
                onset=episode.onset or self._onset(outlook),
                jumps=episode.jumps or 1,
                steps=episode.steps + 1,
                innovation=seen.position - aided.position,
            )
        else:
            frozen = finding is Finding.FROZEN or episode.state is State.FROZEN
            state = State.FROZEN if frozen else State.COASTING
            link = history.link + point - history.points[-1]
        self._rival = ()
        history.append(measurement.time_s, point, link, measurement.period_s)
        self.episode = episode._replace(state=state, carried_variance_m2=aided.sigma_m**2)
        self.tentative, self.linked_s = None, measurement.stamp_s
