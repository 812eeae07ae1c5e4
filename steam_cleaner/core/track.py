"""Where we believe the vehicle to be, on one channel: horizontal position, or altitude.

Motion and position are kept apart. During most faults the receiver is displaced but still moves
with the vehicle, so its steps go on feeding the history while `shift` holds our own anchor.
Altitude runs through the same code, as a position that never leaves the real axis.
"""

from math import exp, log, sqrt
from typing import NamedTuple

from steam_cleaner.core.corrections import given_one_axis, through_scatter
from steam_cleaner.core.episode import Episode, Onset, Stray
from steam_cleaner.core.forecast import LONGEST_HORIZON_S, Forecast
from steam_cleaner.core.history import History
from steam_cleaner.core.model import Model
from steam_cleaner.core.parameters import Parameters
from steam_cleaner.core.timing import Clock
from steam_cleaner.core.verdict import FIRST_FLAGGED, Finding

SMALLEST_JUMP_M = 1.5
SMALLEST_ALTITUDE_JUMP_M = 2.5
"""Sound receivers make smaller steps than these as satellites come and go."""
SMALLEST_STALE_M = 0.1
"""A coordinate that repeats exactly is evidence in itself, so a smaller miss counts."""

CRUISE_SPEED_MPS = 3.0
"""A slower vehicle may really have stopped, so its repeated position is believed in the end."""
ROUNDING_S = 1e-6
"""Allowed on a time limit, so that sums of stamps do not miss it by their last digit."""

_BRIDGE_HINDSIGHT = 0.4  # share of the velocity error after a jump that built up during it
_BRIDGE_VARIANCE = 0.6  # what that hindsight leaves of the forecast's variance
_WANDER_M2_PER_S = 0.1  # an offset is never quite constant
_SLIDING_SHARE = 0.15  # of a change of velocity at the jump, that may be the fault's own
_SAME_OFFSET_ODDS = 4.0  # -2 log odds against a new offset, where the old one fits as well
_OTHER_PLACE_M = 50_000.0
_FORMER_TRACKS = 8
_TROUBLE_MEMORY_S = 30.0
_DISPUTES = (Finding.JUMP, Finding.OFFSET, Finding.TORN)  # a fresh, valid fix that we doubt


class Estimate(NamedTuple):
    position: complex
    sigma_m: float


class Track:
    """One channel of one receiver. Each fix is first observed, and then settled by a finding."""

    def __init__(self, clock: Clock, model: Model, is_altitude: bool = False) -> None:
        self.clock = clock
        self._model = model
        self.history = History(clock, is_altitude)
        self.smallest_jump_m = SMALLEST_ALTITUDE_JUMP_M if is_altitude else SMALLEST_JUMP_M
        self.raw = 0j
        """The fix being judged."""
        self.stale = False
        """Whether a coordinate of it is an exact repeat."""
        self.surprise = 0.0
        """How far its step is from a straight line. Below 1 is unremarkable."""
        self.plain = True
        """Whether it plainly follows on from a believed fix."""
        self.link = 0j
        """The receiver's position at the history's last point."""
        self.shift = 0j
        """Our position less the history's."""
        self.stray: Stray | None = None
        self.episode: Episode | None = None
        self.former: list[tuple[float, complex]] = []
        """When and how far our position has lately jumped, so that a return can be recognised."""
        self.hindsight: tuple[complex, list[float]] = 0j, []
        """The detector's latest search of the history, and the jump that it was for."""
        self._troubles = 0.0, 0.0
        self.believed_wall_s = self.linked_wall_s = self.fresh_wall_s = 0.0
        """When a fix was last believed, last gave usable motion, and last was fresh and valid."""
        self._forecast_s, self._forecast = -1.0, Forecast(0j, 1 + 0j, 0.0, 0.0)

    def observe(self, raw: complex, stale: bool, now_s: float) -> bool:
        """Take in a fix. Return whether it plainly follows on from a believed one."""
        self.raw, self.stale = raw, stale
        history = self.history
        if not history.ready:
            self.surprise, self.plain = 0.0, True
            return True
        self.surprise = history.surprise(
            raw - self.link,
            now_s - history.times[-1],
            SMALLEST_STALE_M if stale else self.smallest_jump_m,
        )
        self.plain = self.surprise < 1 and self.episode is None and self.stray is None
        return self.plain

    @property
    def plain_step(self) -> bool:
        return self.surprise < 1

    @property
    def troubles(self) -> float:
        """A fading count of recent episodes and jumps."""
        count, at_s = self._troubles
        return count * exp((at_s - self.clock.now_s) / _TROUBLE_MEMORY_S)

    @property
    def horizon_s(self) -> float:
        horizon_s = self.clock.now_s - self.history.times[-1]
        return horizon_s if horizon_s > 1e-3 else 1e-3

    @property
    def offset(self) -> complex:
        """How far the receiver was displaced when it last gave usable motion."""
        return self.link - self.history.points[-1] - self.shift

    @property
    def displaced(self) -> bool:
        return abs(self.offset) >= SMALLEST_STALE_M

    @property
    def cruising(self) -> bool:
        return abs(self.history.mean_velocity(-1)) >= CRUISE_SPEED_MPS

    @property
    def forecast(self) -> Forecast:
        """The predictor's answer for now. It costs a pass of the network, so is made on demand."""
        if self._forecast_s != self.clock.wall_s:
            window = self.history.window(self._model.window)
            self._forecast = window.forecast(self._model.predictor, self.horizon_s)
            self._forecast_s = self.clock.wall_s
        return self._forecast

    @property
    def expected(self) -> complex:
        return self.history.points[-1] + self.shift + self.forecast.displacement

    @property
    def carried_variance_m2(self) -> float:
        return self.episode.carried_variance_m2 if self.episode else 0.0

    def slip_from_link(self) -> tuple[complex, float]:
        """Return how the receiver's move since the last point differs from ours, and a sigma."""
        forecast = self.forecast
        return self.raw - self.link - forecast.displacement, forecast.sigma_m

    def slip_from_stray(self, stray: Stray) -> tuple[complex, float]:
        """The same for its step since `stray`."""
        now, then = self.forecast, stray.forecast
        variance_m2 = max(now.sigma_m**2 - then.sigma_m**2, now.sigma_m**2 / 16)
        return self.raw - stray.raw - (now.displacement - then.displacement), sqrt(variance_m2)

    def continued_stray(self, believed: bool) -> Stray | None:
        """Return the stray fix if this one follows on from it, and not from the last point."""
        stray = self.stray
        if stray is None or stray.time_s >= self.clock.now_s:
            return None
        if not believed and not self.displaced:
            return stray
        old, new = _misfit(*self.slip_from_link()), _misfit(*self.slip_from_stray(stray))
        return stray if old > new + _SAME_OFFSET_ODDS else None

    def can_repair(self, finding: Finding, parameters: Parameters) -> bool:
        """Whether a repair for this finding is possible, and inside the limits."""
        if not self.history.ready or (finding is Finding.NO_FIX and not parameters.bridge_dropouts):
            return False
        if finding is Finding.OFFSET:
            return True
        wall_s = self.clock.wall_s - ROUNDING_S
        if (
            finding not in _DISPUTES
            and wall_s - self.believed_wall_s > parameters.max_repair_duration
        ):
            return False  # the detector ends a dispute by itself, and the rest end here
        return wall_s - self.linked_wall_s <= parameters.max_blind_duration

    def step_to(self, estimate: Estimate) -> complex:
        return estimate.position - self.history.points[-1] - self.shift

    def estimate(self, finding: Finding, fresh_axis: complex = 0j) -> Estimate:
        """Return the repair for a flagged fix. `fresh_axis` is the sound axis of a torn one."""
        if finding is Finding.OFFSET:
            point, variance_m2 = self._carry(self.continued_stray(believed=False))
            if (episode := self.episode) and episode.onset:  # the offset may be sliding
                sliding_mps = _SLIDING_SHARE * abs(episode.kink_mps)
                variance_m2 += (sliding_mps * (self.clock.now_s - episode.onset.time_s)) ** 2
            return Estimate(point + self.shift, sqrt(variance_m2))
        forecast, expected = self.forecast, self.expected
        correction, variance_m2 = 0j, forecast.sigma_m**2
        if finding is Finding.TORN:
            correction, variance_m2 = given_one_axis(forecast, self.raw - expected, fresh_axis)
        elif finding is Finding.JUMP:
            earlier = self.episode.scatter if self.episode else []
            correction = through_scatter([*earlier, (self.raw - expected, forecast.sigma_m)])
        return Estimate(expected + correction, sqrt(variance_m2 + self.carried_variance_m2))

    def accept(self) -> None:
        """Believe a fix that plainly follows on. This is the path that nearly every fix takes."""
        history, clock = self.history, self.clock
        if self._lost():
            self._warm_up()
        history.append(clock.now_s, self.raw - self.shift)
        self.link = self.raw
        self.believed_wall_s = self.linked_wall_s = self.fresh_wall_s = clock.wall_s

    def settle(self, finding: Finding) -> None:
        """Act on the finding for the fix last observed."""
        if finding >= FIRST_FLAGGED:
            if self.history.ready:
                self._doubt(finding)
        elif self._lost() or (finding is Finding.GOOD and not (self.episode or self.stray)):
            self.accept()
        else:
            self._believe(moving=finding in (Finding.GOOD, Finding.REANCHORED))

    def move(self, raw: complex, turn: complex) -> None:
        """Follow a change of frame, just after a fix was accepted. `raw` is that fix anew."""
        self.history.move(raw, turn)
        self.raw, self.link, self.shift = raw, raw, 0j
        self.former = [(time_s, jump * turn) for time_s, jump in self.former]

    def restart(self) -> None:
        """Forget the motion, and with it any dispute."""
        self.history.restart()
        self.shift, self.stray, self.episode, self.former = 0j, None, None, []

    def _lost(self) -> bool:
        """Whether the history is too short, or too old, to lead anywhere."""
        return not self.history.ready or self.clock.wall_s - self.linked_wall_s > LONGEST_HORIZON_S

    def _warm_up(self) -> None:
        if self.episode or self.clock.wall_s - self.linked_wall_s > LONGEST_HORIZON_S:
            self.restart()
        self.stray, self.former = None, []

    def _believe(self, moving: bool) -> None:
        clock, history = self.clock, self.history
        if moving:
            self._follow(self.continued_stray(believed=True))
            point = history.points[-1]
        else:
            point = history.points[-1] + self.forecast.displacement
            self.stray = Stray(clock.now_s, self.raw, self.forecast, believed=True)
        jump = self.raw - point - self.shift
        if abs(jump) > _OTHER_PLACE_M:  # so far off, our frame has been bending every step
            self.restart()
            self.accept()
            return
        if abs(jump) > self.smallest_jump_m / 2:
            self.former = [*self.former[1 - _FORMER_TRACKS :], (clock.now_s, jump)]
        self.shift = self.raw - point
        if not moving or (self.episode and self.episode.jumps):
            self._troubles = self.troubles + 1, clock.now_s
        self.episode, self.hindsight = None, (0j, [])
        self.believed_wall_s = self.fresh_wall_s = clock.wall_s

    def _doubt(self, finding: Finding) -> None:
        episode = self.episode = self.episode or Episode()
        if finding is Finding.FROZEN:
            episode.frozen = episode.frozen or self.cruising
        elif finding in _DISPUTES:
            episode.frozen = False
        if finding is not Finding.OFFSET:
            episode.sure_until_s = 0.0
        if finding not in _DISPUTES:
            return
        clock = self.clock
        self.fresh_wall_s = clock.wall_s
        if finding is Finding.OFFSET:
            stray = self.continued_stray(believed=False)
            _, episode.carried_variance_m2 = self._carry(stray)
            if stray:
                slip, sigma_m = self.slip_from_stray(stray)
                step_s = clock.now_s - stray.time_s
                episode.kink_mps, episode.kink_sigma_mps = slip / step_s, sigma_m / step_s
            self._follow(stray)
            episode.last_miss = self.offset
            episode.scatter.clear()
            episode.steps += 1
            return
        episode.last_miss = self.raw - self.expected
        if not episode.jumps:
            forecast, history = self.forecast, self.history
            episode.onset = Onset(
                clock.now_s,
                episode.last_miss,
                history.points[-1] + forecast.displacement,
                forecast.displacement / self.horizon_s,
                forecast.sigma_m / self.horizon_s,
                history.along_noise_m + history.cross_noise_m,
            )
        episode.jumps += 1
        episode.steps = 0
        if finding is Finding.JUMP:
            episode.scatter.append((episode.last_miss, self.forecast.sigma_m))
            self.stray = Stray(clock.now_s, self.raw, self.forecast, believed=False)

    def _carry(self, stray: Stray | None) -> tuple[complex, float]:
        """Return the history's next point by the receiver's step, and our variance there."""
        variance_m2 = self.carried_variance_m2 + _WANDER_M2_PER_S * self.horizon_s
        last = self.history.points[-1]
        if stray is None:
            return last + self.raw - self.link, variance_m2
        slip, _ = self.slip_from_stray(stray)
        bridged = (stray.time_s - self.history.times[-1]) / (self.clock.now_s - stray.time_s)
        bridge = stray.forecast.displacement + _BRIDGE_HINDSIGHT * bridged * slip
        variance_m2 += _BRIDGE_VARIANCE * stray.forecast.sigma_m**2
        return last + bridge + self.raw - stray.raw, variance_m2

    def _follow(self, stray: Stray | None) -> None:
        point, _ = self._carry(stray)
        if stray:
            self.history.append(stray.time_s, point - (self.raw - stray.raw))
        self.history.append(self.clock.now_s, point)
        self.link, self.stray, self.linked_wall_s = self.raw, None, self.clock.wall_s


def _misfit(slip: complex, sigma_m: float) -> float:
    """Return -2 log likelihood, less a constant."""
    return (abs(slip) / sigma_m) ** 2 + 4 * log(sigma_m)
