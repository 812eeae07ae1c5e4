"""A fix that the straight line did not clear, with all that the detector may look at."""

from math import hypot, sqrt

from steam_cleaner.core.intake.intake import Intake
from steam_cleaner.core.intake.validity import stated_sigma_m
from steam_cleaner.core.tracking.observation import Observation
from steam_cleaner.core.tracking.outlook import TINY_M
from steam_cleaner.core.tracking.track import Track


class Suspect:
    """One channel of a measurement against its forecast. It only reads the stages before it."""

    def __init__(
        self, track: Track, seen: Observation, other: tuple[Track, Observation], intake: Intake
    ) -> None:
        self.track, self.seen, self.measurement = track, seen, seen.measurement
        self.other, self._intake = other, intake
        """The other channel."""
        self.is_altitude = track.is_altitude
        outlook = self.outlook = track.outlook(seen)
        forecast, carried_m2 = outlook.forecast, outlook.carried_variance_m2
        self.innovation = outlook.innovation or complex(1e-9)
        self.size_m = abs(self.innovation)
        self.sigma_m = outlook.sigma_m
        self.sigma_along_m = sqrt(forecast.sigma_along_m**2 + carried_m2) + TINY_M
        self.sigma_cross_m = sqrt(forecast.sigma_cross_m**2 + carried_m2) + TINY_M
        turned = self.turned = self.innovation / forecast.heading
        """The innovation along and across the track."""
        self.mahalanobis = hypot(turned.real / self.sigma_along_m, turned.imag / self.sigma_cross_m)
        self.stated_m = stated_sigma_m(seen.measurement.fix, self.is_altitude)
        anchor = (other[0] if self.is_altitude else track).anchor or seen
        self.anchor_stated_m = stated_sigma_m(anchor.measurement.fix, self.is_altitude)
        self.repeats = 0 if self.is_altitude else seen.measurement.repeats
        self.digits = intake.coordinates.digits()
        self.looked_back: list[float] = []
        """What a search of the history found for this jump, if one was made."""
        self._quantisation_m: complex | None = None

    @property
    def quantisation_m(self) -> complex:
        """As `Coordinates.quantisation_m`."""
        if self._quantisation_m is None:
            self._quantisation_m = self._intake.coordinates.quantisation_m(self.is_altitude)
        return self._quantisation_m

    @property
    def fresh_axis(self) -> complex:
        """The direction of the coordinate that changed, if only one did."""
        east = self._intake.frame.east_at(self.measurement.fix.lat, self.measurement.fix.lon)
        return east if self.digits.lat_stale else east * 1j

    def mahalanobis_along(self, axis: complex) -> float:
        turned = axis / self.outlook.forecast.heading
        sigma_m = hypot(turned.real * self.sigma_along_m, turned.imag * self.sigma_cross_m)
        return abs((self.innovation / axis).real) / sigma_m

    def missed_steps(self, velocity: complex) -> float:
        """Return how many quantisation steps a stale coordinate should have moved in a period.

        A coordinate repeats by chance only if this is small.
        """
        step, grid = velocity * self.measurement.period_s, self.quantisation_m
        if not grid:
            return 0.0
        return max(
            abs(step.imag) / grid.imag * self.digits.lat_stale,
            abs(step.real) / grid.real * self.digits.lon_stale,
        )
