"""What a track expects at one measurement, and the repairs that it could offer there."""

from math import hypot, log, sqrt

from steam_cleaner.core.decision import Estimate
from steam_cleaner.core.model import Model
from steam_cleaner.core.motion.history import SMALLEST_JUMP_M, SMALLEST_STALE_M, History
from steam_cleaner.core.motion.predictor import Forecast
from steam_cleaner.core.tracking.episode import Episode, Tentative
from steam_cleaner.core.tracking.observation import Observation
from steam_cleaner.core.tracking.torn import given_one_axis
from steam_cleaner.core.verdict import Finding

TINY_M = 0.01
"""Added to each sigma, so that a noiseless flight does not make every millimetre an outlier."""

_BRIDGE_HINDSIGHT = 0.4  # share of the velocity error after a jump that built up during it
_WANDER_M2_PER_S = 0.1  # an offset is never quite constant
_SLIDING_SHARE = 0.15  # of a change of velocity at the jump, that may be the fault's own
_SAME_OFFSET_ODDS = 4.0  # -2 log odds against a new offset, where the old one fits as well


class Outlook:
    """A read-only view that holds until the track is settled. The forecast is made on demand."""

    def __init__(
        self,
        seen: Observation,
        history: History,
        model: Model,
        shift: complex,
        episode: Episode | None,
        tentative: Tentative | None,
    ) -> None:
        self.seen, self.history, self.episode, self.tentative = seen, history, episode, tentative
        self._model, self._shift = model, shift
        self.horizon_s = max(seen.measurement.time_s - history.times[-1], 1e-3)
        self.last = history.points[-1] + shift
        """Our position at the history's last point."""
        self.offset = history.link - self.last
        """How far the receiver was displaced there."""
        self.displaced = abs(self.offset) >= SMALLEST_STALE_M
        self.carried_variance_m2 = episode.carried_variance_m2 if episode else 0.0
        self._forecast: Forecast | None = None

    @property
    def forecast(self) -> Forecast:
        if self._forecast is None:
            model, measurement = self._model, self.seen.measurement
            window = self.history.window(model.window, measurement.period_s, measurement.jitter)
            self._forecast = window.forecast(model.predictor, self.horizon_s)
        return self._forecast

    @property
    def coasted(self) -> complex:
        """The history's next point, by the forecast."""
        return self.history.points[-1] + self.forecast.displacement

    @property
    def innovation(self) -> complex:
        """The fix less the position that we expect."""
        return self.seen.position - self.last - self.forecast.displacement

    @property
    def sigma_m(self) -> float:
        """The innovation's, per axis."""
        return sqrt(self.forecast.sigma_m**2 + self.carried_variance_m2) + TINY_M

    def step_innovation(self, tentative: Tentative | None) -> tuple[complex, float]:
        """Return the receiver's step less the forecast one, and a sigma.

        The step is from `tentative`, or with None from the history's last point.
        """
        now, position = self.forecast, self.seen.position
        if tentative is None:
            return position - self.history.link - now.displacement, now.sigma_m
        then = tentative.forecast
        variance_m2 = max(now.sigma_m**2 - then.sigma_m**2, now.sigma_m**2 / 16)
        step = position - tentative.position
        return step - (now.displacement - then.displacement), sqrt(variance_m2)

    def kink(self, tentative: Tentative | None) -> tuple[complex, float]:
        """Return the same as a velocity, or else that across the episode's latest jump."""
        if tentative is None:
            return (self.episode.kink_mps, self.episode.kink_sigma_mps) if self.episode else (0j, 0)
        innovation, sigma_m = self.step_innovation(tentative)
        step_s = max(self.seen.measurement.time_s - tentative.time_s, 1e-3)
        return innovation / step_s, sigma_m / step_s

    def as_tentative(self, believed: bool) -> Tentative:
        time_s, position, last = self.seen.measurement.time_s, self.seen.position, self.tentative
        velocity = None
        if last and last.time_s < time_s:
            velocity = (position - last.position) / (time_s - last.time_s)
        return Tentative(time_s, position, self.forecast, believed, velocity)

    def continued(self, believed: bool) -> Tentative | None:
        """Return the tentative fix if this one follows on from it, and not from the last point."""
        tentative = self.tentative
        if tentative is None or tentative.time_s >= self.seen.measurement.time_s:
            return None
        if not believed and not self.displaced:
            return tentative
        old, new = _misfit(*self.step_innovation(None)), _misfit(*self.step_innovation(tentative))
        return tentative if old > new + _SAME_OFFSET_ODDS else None

    def carried(self, believed: bool) -> tuple[complex, float]:
        """Return the history's next point by the receiver's step, and our variance there."""
        history, position, tentative = self.history, self.seen.position, self.continued(believed)
        # The offset of a receiver that states centimetres wanders less, in proportion.
        share = 1.0 if self.seen.stale else min(self.seen.floor_m / SMALLEST_JUMP_M, 1.0)
        variance_m2 = self.carried_variance_m2 + _WANDER_M2_PER_S * share**2 * self.horizon_s
        if tentative is None:
            return history.points[-1] + position - history.link, variance_m2
        bridge = tentative.forecast.displacement
        bridge += (
            _BRIDGE_HINDSIGHT * self.kink(tentative)[0] * (tentative.time_s - history.times[-1])
        )
        variance_m2 += (1 - _BRIDGE_HINDSIGHT) * tentative.forecast.sigma_m**2
        return history.points[-1] + bridge + position - tentative.position, variance_m2

    def estimate(self, finding: Finding, fresh_axis: complex = 0j) -> Estimate:
        """Return the repair for a flagged fix. `fresh_axis` is the sound axis of a torn one."""
        episode = self.episode
        if finding is Finding.OFFSET:
            point, variance_m2 = self.carried(believed=False)
            sliding_m = 0.0
            if episode and episode.onset:
                age_s = self.seen.measurement.time_s - episode.onset.time_s
                sliding_m = _SLIDING_SHARE * abs(episode.kink_mps) * age_s
            return Estimate(point + self._shift, hypot(sqrt(variance_m2), sliding_m))
        forecast = self.forecast
        correction, variance_m2 = 0j, forecast.sigma_m**2
        if finding is Finding.TORN:
            correction, variance_m2 = given_one_axis(forecast, self.innovation, fresh_axis)
        position = self.last + forecast.displacement + correction
        return Estimate(position, sqrt(variance_m2 + self.carried_variance_m2))


def _misfit(innovation: complex, sigma_m: float) -> float:
    """Return -2 log likelihood, less a constant."""
    return (abs(innovation) / sigma_m) ** 2 + 4 * log(sigma_m)
