"""What a fault is weighed against: the track, and the track less each aid's reckoning."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from steam_cleaner.smoothing.arrays import Flags, Floats, Points, axes_of, power, steps_of
from steam_cleaner.smoothing.noise import Noise, Trace, freedom_m2, learn_noise
from steam_cleaner.smoothing.process import ORDER, Process, Test, blocks, factorise, whiten
from steam_cleaner.smoothing.reckoning import Reckoning

_CONTEXT_S, _CONTEXT_FIXES = 2.0, 8  # of sound track that a fault is fitted between
_CONTRADICTION_SIGMAS = 4.5
_SHARED_NOISE = 1.3  # the receiver's own noise is in every view, so they are not independent


class Residuals(NamedTuple):
    """Whitened: a sound track's are independent, with a variance of 1."""

    track: Points
    shapes: Floats
    """What an error of each shape would add to them, one row each."""


class View:
    """A series that shows the receiver's errors, with the noise that hides them."""

    def __init__(
        self,
        time_s: Floats,
        track: Points,
        noise: Noise,
        blind: Flags | bool = False,
        may_follow: bool = False,
    ) -> None:
        """Steps that are `blind` say nothing, even of a fault that begins there."""
        self.time_s, self.noise, self.blind = time_s, noise, blind | np.zeros(len(track), bool)
        self.may_follow = may_follow
        """Whether its aid can go wrong along with the position, and so hide a drift."""
        self._free = noise.broken | blind
        self._jumps = noise.steps.miss * self._free
        self._mended = np.cumsum(steps_of(track) - self._jumps)
        count = len(track)
        self._bands, self._loads = np.zeros((ORDER + 1, count)), np.empty((ORDER, count))
        for block, padded, within in blocks(count):
            process = Process(time_s[padded])
            bands = process.covariance(noise.levels[:, padded])[:, within]
            self._bands[:, block.start : block.start + bands.shape[1]] = bands
            free_m = np.sqrt(freedom_m2(noise.steps.variance_m2[padded], process.span_s))
            self._loads[:, block] = (process.step_loads[:ORDER] * free_m)[:, within]

    def residuals(self, rows: slice, tied: Collection[int], shapes: Floats) -> Residuals:
        """Whiten the `rows`. The `tied` breaks are left in, for the shapes to explain."""
        start, count = rows.start, rows.stop - rows.start - ORDER
        bands = np.zeros((ORDER + 1, count + 2 * ORDER))
        bands[:, ORDER:-ORDER] = self._bands[:, start : start + count]
        track = self._mended[rows] - self._mended[start]
        for at in np.flatnonzero(self._free[rows]).tolist():
            if start + at in tied and not self.blind[start + at]:
                track[at:] += self._jumps[start + at]
                continue
            load = self._loads[:, start + at]
            for band in range(ORDER):
                bands[band, at : at + ORDER - band] += load[band:] * load[: ORDER - band]
        axes = axes_of(track)
        series = np.vstack([*(track.real, track.imag)[:axes], shapes])
        white = whiten(factorise(bands[:, ORDER:-ORDER]), self.time_s[rows], series)
        return Residuals(white[0] + 1j * white[1] if axes == 2 else white[0], white[axes:])


class Evidence:
    """One channel's usable fixes, in every view."""

    def __init__(self, track: Points, own: View, aided: Sequence[View] = ()) -> None:
        self.time_s, self.track, self.own, self.aided = own.time_s, track, own, aided
        self.span_s = np.maximum(steps_of(own.time_s), 1e-3)
        self.period_s = float(np.median(self.span_s))
        self.steps = _combined(own.noise.steps, aided)
        self.broken = np.any([view.noise.broken & ~view.blind for view in (own, *aided)], axis=0)

    def around(self, first: int, last: int) -> slice:
        """Return the rows that bear on a fault from one fix to another."""
        reach = max(round(_CONTEXT_S / self.period_s), _CONTEXT_FIXES)
        return slice(max(first - reach, 0), min(last + reach + 1, len(self.time_s)))


def aided_view(trace: Trace, own: Noise, aid: Reckoning, floor_m: float, grid_m: float) -> View:
    """The track less an aid's reckoning shows the same faults, and little of the flight."""
    apart = np.cumsum(steps_of(trace.track - aid.position) * ~aid.blind)
    noise = learn_noise(Trace(trace.time_s, apart, own.broken), floor_m, grid_m, blind=aid.blind)
    # A jump that the track itself rules out is the aid's own. One that only the track shows is a
    # manoeuvre, unless the aid comes from the same receiver.
    spread_m2 = noise.steps.variance_m2 + own.steps.variance_m2
    wrong = power(noise.steps.miss - own.steps.miss) > _CONTRADICTION_SIGMAS**2 * spread_m2
    wrong &= noise.broken | (not aid.kind.independent)
    return View(trace.time_s, apart, noise, aid.blind | wrong, not aid.kind.independent)


def _combined(own: Test, aided: Sequence[View]) -> Test:
    weight, pull = 1 / own.variance_m2, own.miss / own.variance_m2
    for view in aided:
        share = ~view.blind / view.noise.steps.variance_m2
        weight, pull = weight + share, pull + share * view.noise.steps.miss
    return Test(pull / weight, np.minimum(_SHARED_NOISE / weight, own.variance_m2))
