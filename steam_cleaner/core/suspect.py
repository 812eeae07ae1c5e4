"""A fix that needs a closer look."""

from math import hypot, sqrt

from steam_cleaner.core.stream import Stream
from steam_cleaner.core.track import Track

TINY_M = 0.01
"""Added to each sigma, so that a noiseless flight does not make every millimetre an outlier."""


class Suspect:
    """A fix that the straight-line gate did not clear, measured against the forecast."""

    def __init__(self, stream: Stream, track: Track) -> None:
        self.stream, self.track = stream, track
        forecast, carried_m2 = track.forecast, track.carried_variance_m2
        self.miss = track.raw - track.expected or complex(1e-9)
        self.miss_m = abs(self.miss)
        self.sigma_along_m = sqrt(forecast.sigma_along_m**2 + carried_m2) + TINY_M
        self.sigma_cross_m = sqrt(forecast.sigma_cross_m**2 + carried_m2) + TINY_M
        self.sigma_m = sqrt(forecast.sigma_m**2 + carried_m2) + TINY_M
        self.turned = self.miss / forecast.heading
        """The miss along and across the track."""
        self.sigmas = hypot(
            self.turned.real / self.sigma_along_m, self.turned.imag / self.sigma_cross_m
        )
        self.is_altitude = track is stream.vertical
        self.stated_m, self.anchor_stated_m = stream.accuracies(track)

    def sigmas_along(self, axis: complex) -> float:
        """Return the miss along one direction, in sigmas."""
        turned = axis / self.track.forecast.heading
        sigma_m = hypot(turned.real * self.sigma_along_m, turned.imag * self.sigma_cross_m)
        return abs((self.miss / axis).real) / sigma_m
