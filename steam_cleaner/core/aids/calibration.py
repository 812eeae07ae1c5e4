"""An aid's lag, bias, heading and scale, learned in flight by a Kalman filter."""

from math import sqrt
from typing import NamedTuple

from steam_cleaner.core.aids.kinds import Kind

WINDOW_S = 1.0
"""Motion is compared over about this long, which rises above the noise of one fix."""

_LAG_SIGMA_S = 0.5  # receivers smooth their velocity, and most drivers send it after its fix
_LAG_DRIFT_S2_PER_S = 3e-5
_GAIN_DRIFT_PER_S = 2e-5  # variance; odometry's heading wanders by a few degrees in a minute
_REOPEN_PER_S, _SLOW_M = 0.1, 2.0  # more, for a residual as large as a motion well above this
_LEAST_MOTION_M = 0.5  # less is mostly noise, which would pull the scale towards 0
_LIKE_LENGTH = 1.3  # windows whose lengths differ by more say nothing of the heading
_SCALE_PER_S = 0.05  # the scale is learned no faster, since odometry is nearly always metric
_BIAS_MEMORY_S = 30.0
_CORRELATION_S = 3.0  # residuals within this time of each other are one piece of evidence
_CLIP_SIGMAS = 3.0


class Window(NamedTuple):
    """The motion over the last `WINDOW_S`."""

    seen: complex
    """The receiver's travel."""
    told: complex
    """The aid's, in its own axes."""
    manoeuvre: complex
    """The aid's change of velocity."""


class Calibration(NamedTuple):
    """The receiver travels `gain * travel + lead_s * change of velocity + bias_mps * time`.

    Only odometry has a gain to learn, and it is complex: a turn and a scale. `lead_s` is the
    aid's lag times that gain. In a steady turn the two look alike, so their covariance is kept.
    """

    gain: complex
    lead_s: complex
    bias_mps: complex
    gain_sigma: float
    lag_sigma_s: float
    covariance: complex
    scale: float
    """The median ratio of the two lengths of travel, which can be had with no heading."""

    @staticmethod
    def assumed(kind: Kind) -> "Calibration":
        unknown = float(kind.any_heading)
        return Calibration(1 - unknown, 0.0, 0.0, unknown, _LAG_SIGMA_S, 0.0, 1.0)

    @property
    def lag_s(self) -> float:
        return (self.lead_s / self.gain).real if self.gain else 0.0

    def learned(self, window: Window, noise_m2: float, elapsed_s: float) -> "Calibration":
        """Learn from a window whose residual usually has the variance `noise_m2`."""
        gain, lead_s, bias_mps, gain_sigma, lag_sigma_s, covariance, scale = self
        seen, told, manoeuvre = window
        residual = seen - gain * told - lead_s * manoeuvre - bias_mps * WINDOW_S
        gain_variance, lag_variance = 0.0, lag_sigma_s**2 + _LAG_DRIFT_S2_PER_S * elapsed_s
        if not gain_sigma:
            weight = elapsed_s / (_BIAS_MEMORY_S + elapsed_s)
            bias_mps += _clipped(residual, noise_m2) / WINDOW_S * weight
        elif abs(told) < _LEAST_MOTION_M:
            return self
        else:
            ratio = abs(seen) / abs(told) / scale
            scale *= (1 + _SCALE_PER_S * elapsed_s) ** (1 if ratio > 1 else -1)
            if not 1 / _LIKE_LENGTH < ratio < _LIKE_LENGTH:
                return self._replace(scale=scale)
            share = min(abs(residual) ** 2 / (abs(told) ** 2 + _SLOW_M**2), 1.0)
            gain_variance = (
                gain_sigma**2 + (_GAIN_DRIFT_PER_S + _REOPEN_PER_S * share**2) * elapsed_s
            )

        to_gain = gain_variance * told.conjugate() + covariance * manoeuvre.conjugate()
        to_lead = (covariance * told).conjugate() + lag_variance * manoeuvre.conjugate()
        unknown_m2 = abs(told * to_gain + manoeuvre * to_lead)
        total_m2 = unknown_m2 + noise_m2 * (1 + _CORRELATION_S / elapsed_s)
        residual = _clipped(residual, noise_m2 + unknown_m2) / total_m2
        lead_s += to_lead * residual
        return Calibration(
            gain + to_gain * residual,
            lead_s if gain_sigma else lead_s.real,
            bias_mps,
            sqrt(abs(gain_variance - abs(to_gain) ** 2 / total_m2)),
            sqrt(abs(lag_variance - abs(to_lead) ** 2 / total_m2)),
            covariance - to_gain * to_lead.conjugate() / total_m2,
            scale,
        )

    def with_heading_lost(self) -> "Calibration":
        """Odometry that has lost track may start again on any heading."""
        if not self.gain_sigma:
            return self
        return self._replace(gain_sigma=1.0, lag_sigma_s=_LAG_SIGMA_S, covariance=0.0)

    def turned(self, turn: complex) -> "Calibration":
        if not self.gain_sigma:
            return self._replace(bias_mps=self.bias_mps * turn)
        return self._replace(gain=self.gain * turn, lead_s=self.lead_s * turn)


def _clipped(residual: complex, variance_m2: float) -> complex:
    most_m = _CLIP_SIGMAS * sqrt(variance_m2)
    return residual if abs(residual) <= most_m else residual * most_m / abs(residual)
