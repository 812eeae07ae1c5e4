"""Dead reckoning on one aid."""

from steam_cleaner.core.aids.calibration import WINDOW_S, Calibration
from steam_cleaner.core.aids.feeds import Feed
from steam_cleaner.core.aids.kinds import Kind

_UNSEEN, _CALM_MPS = 0.3, 1.0  # the share of the acceleration that is new, and the least assumed
_SILENT = 1.3  # so that the slack of a silent aid is about half its acceleration times time squared
_LAG_JITTER = 0.1  # periods; an aid's lag is never quite constant


class Reckoning:
    """Where the aid puts the vehicle, from an arbitrary origin, in the axes of the fixes."""

    def __init__(self, kind: Kind) -> None:
        self.calibration = Calibration.assumed(kind)
        self.position: complex = 0.0
        self.step: complex = 0.0
        self.velocity: complex = 0.0
        self.kick_mps = 0.0
        """How much the aid's velocity has changed since the last fix."""
        self.seen: complex = 0.0
        self.told: complex = 0.0
        self.manoeuvre: complex = 0.0
        """The parts of the latest `Window`. The witness adds the receiver's share to `seen`."""
        self.step_slack_m = self.slack_m = self.heading_slack_m = 0.0
        """What sampling and imperfect calibration may add to a step, and to a window; and the
        part of the latter that is due to an unknown heading."""
        self._rate: complex | None = None
        self._sampling_m = 0.0
        self._scale_error = kind.scale_error

    def advance(self, feed: Feed, elapsed_s: float, period_s: float) -> None:
        gain, lead_s, bias_mps, gain_sigma, lag_sigma_s, _, _ = self.calibration
        travel, rate, keep = feed.travel, feed.rate, WINDOW_S / (WINDOW_S + elapsed_s)
        change = 0.0 if self._rate is None else rate - self._rate
        step = gain * travel + lead_s * change + bias_mps * elapsed_s
        self._rate, self.velocity, self.step = rate, gain * rate, step
        self.position += step
        self.seen = self.seen * keep + step
        told = self.told = self.told * keep + travel
        manoeuvre = self.manoeuvre = self.manoeuvre * keep + change

        kick_mps = self.kick_mps = abs(change)
        # A late aid cannot show what the vehicle has done since, least of all across missed fixes.
        unseen_s = abs(lead_s) * (elapsed_s / period_s if elapsed_s > period_s else 1.0)
        unseen_s += _SILENT * feed.silent_s
        new_m = feed.slack_m + _UNSEEN * unseen_s * unseen_s * (abs(manoeuvre) + _CALM_MPS)
        sampling_m = self._sampling_m = self._sampling_m * keep * keep + new_m
        self.step_slack_m = new_m + lag_sigma_s * kick_mps + gain_sigma * abs(travel)
        self.heading_slack_m = gain_sigma * abs(told)
        self.slack_m = (
            sampling_m
            + (lag_sigma_s + _LAG_JITTER * elapsed_s) * abs(manoeuvre)
            + (gain_sigma + self._scale_error) * abs(told)
        )

    def interrupt(self) -> None:
        """Note that the aid has missed some of the motion, or jumped."""
        self._rate, self._sampling_m = None, 0.0

    def start_window(self) -> None:
        self.seen = self.told = self.manoeuvre = 0.0

    def rebase(self, shift: complex, turn: complex) -> None:
        self.position = (self.position - shift) * turn
        self.calibration = self.calibration.turned(turn)
