"""A fault with a jump at one end only: a drift that snaps back, or a jump that fades away.

The jump says how large the error grew. Each fix is then tried as the other end, with each shape.
The right one takes a kink out of the track at both ends, and is rewarded for that.
"""

from math import log, sqrt, tau
from typing import NamedTuple

import numpy as np

from steam_cleaner.core.verdict import Finding
from steam_cleaner.smoothing.arrays import Floats, Points, Rows, axes_of, power
from steam_cleaner.smoothing.evidence import Evidence, Residuals
from steam_cleaner.smoothing.patch import Patch

# The length of a ramp is a mixture of log-normals: each one's share, median seconds and spread.
_LENGTHS = np.array([[0.93, 5.0, 0.6], [0.07, 30.0, 0.8]])
_ANY_S, _SLOWEST_MPS = 15.0, 1.0  # a longer ramp than the first needs a jump that is large for it
_NEAR_S, _FINEST_S = 10.0, 0.2  # ends this near are tried at this spacing
_FAR_ENDS, _KINKS = 12, 4  # and so many of those beyond, and of the sharpest kinks
_NEGLIGIBLE = 1e-4

# A ramp is a sum of a line, a parabola and a cubic. A shape's columns are the parts that vary by
# themselves, in sizes of the jump. The first is loose, so that the jump alone settles it.
_LOOSE = 3.0
_SHAPES = np.array(
    [
        [[_LOOSE, 0, 0], [0, 0, 0], [0, 0, 0]],  # at a steady speed
        [[_LOOSE, 0, 0], [_LOOSE, 0, 0], [0, 0, 0]],  # at a steady acceleration
        [[_LOOSE, 0, 0], [_LOOSE / 2, 0.7, 0], [0, 0, 1.0]],  # on any smooth curve
    ]
)
_SHAPE_LOG_PRIORS = np.log([0.6, 0.15, 0.25])
_MOST_BOW = 3.0  # of the jump: a ramp that bows more would swing wider than the jump itself
_FOLLOWING = np.array([0.0, 0.5, 1.0])  # how much of a drift an aid may have gone along with
_FOLLOWING_LOG_PRIORS = np.log([0.6, 0.15, 0.25])


class Ramp(NamedTuple):
    log_odds: float
    """Over a jump that is never undone."""
    patch: Patch


def fit_ramp(evidence: Evidence, at: int, limit: int, longest_s: float) -> Ramp | None:
    """Fit the jump into fix `at`. The sound fix at the other end is no further off than `limit`."""
    time_s, way = evidence.time_s, 1 if limit >= at else -1
    peak = at if way > 0 else at - 1
    longest_s = min(longest_s, _ANY_S + abs(evidence.steps.miss[at]) / _SLOWEST_MPS)
    ends = _ends(evidence, peak, limit, longest_s)
    if len(ends) < 2:
        return None
    length_s = np.abs(time_s[ends] - time_s[peak])
    share, usual_s, spread = _LENGTHS.T[..., None]
    density = share / spread * np.exp(-((np.log(length_s / usual_s) / spread) ** 2) / 2)
    log_prior = np.log(density.sum(axis=0) * np.gradient(length_s) / length_s / sqrt(tau))

    rows = evidence.around(min(peak, ends[-1]), max(peak, ends[-1]))
    age_s = (time_s[rows] - time_s[peak]) * way
    line = np.maximum(1 - age_s / length_s[:, None], 0) * (age_s >= 0)
    bow = line * (line - 1)
    parts = np.stack([line, bow, bow * (2 * line - 1)], axis=1)
    columns = np.vstack([age_s >= 0, parts.reshape(-1, len(age_s))])
    views = [view.residuals(rows, [at], columns) for view in (evidence.own, *evidence.aided)]
    may_follow = [view.may_follow for view in (evidence.own, *evidence.aided)]
    axes, steps = axes_of(evidence.track), evidence.steps
    size_m = sqrt(power(steps.miss[at]) / axes + steps.variance_m2[at])
    shapes = size_m * _SHAPES[:, None, None]

    gram, pull = _normal_equations(views, may_follow)
    gram = shapes.swapaxes(-1, -2) @ gram @ shapes + np.eye(3)
    pull = shapes.swapaxes(-1, -2) @ pull
    covariance = np.linalg.inv(gram)
    mean = covariance @ pull
    log_odds = (
        (mean * pull.conj()).real.sum(axis=(-1, -2)) - axes * np.log(np.linalg.det(gram))
    ) / 2
    log_odds += log_prior + _SHAPE_LOG_PRIORS[:, None, None] - _lasting(views, _LOOSE * size_m)
    log_odds += _FOLLOWING_LOG_PRIORS[:, None] if any(may_follow) else 0

    bows_m = np.abs(shapes @ mean)[..., 1:, 0].max(axis=-1)
    log_odds[bows_m > _MOST_BOW * size_m] = -1e9

    weight = np.exp(log_odds - log_odds.max())
    total = float(log_odds.max()) + log(weight.sum())
    likely = np.nonzero(weight > _NEGLIGIBLE)
    weight = weight[likely] / weight[likely].sum()
    basis = shapes[likely[0], 0, 0].swapaxes(-1, -2) @ parts[likely[2]]
    errors = (mean[likely] * basis).sum(axis=1)
    error = weight @ errors
    spreads_m2 = ((covariance[likely] @ basis) * basis).sum(axis=1) + power(errors - error) / axes
    finding = Finding.OFFSET if way > 0 else Finding.RUN_OFF
    chance = weight @ (line[likely[2]] > 0)
    return Ramp(total, Patch(finding, rows, error, weight @ spreads_m2, chance))


def _ends(evidence: Evidence, peak: int, limit: int, longest_s: float) -> Rows:
    """Return the fixes to try as the sound end. A ramp covers two fixes or more."""
    reach = min(abs(limit - peak), round(longest_s / evidence.period_s))
    stride = max(round(_FINEST_S / evidence.period_s), 1)
    near = min(round(_NEAR_S / evidence.period_s) + 2, reach + 1)
    lags = np.arange(2, near, stride)
    if near <= reach:
        lags = np.append(lags, np.geomspace(near, reach, _FAR_ENDS).round().astype(int))
    every = np.arange(2, reach + 1)
    for view in evidence.own, *evidence.aided:  # an end that misses its kink by a fix gains nothing
        kinks = view.noise.kinks[peak + np.sign(limit - peak) * every]
        sharpest = every[np.argsort(kinks)[-_KINKS:]]
        lags = np.concatenate([lags, sharpest - 1, sharpest, sharpest + 1])
    lags = np.unique(lags[(lags >= 2) & (lags <= reach)])
    ends = peak + np.sign(limit - peak) * lags
    return np.asarray(ends[np.abs(evidence.time_s[ends] - evidence.time_s[peak]) <= longest_s])


def _normal_equations(views: list[Residuals], may_follow: list[bool]) -> tuple[Floats, Points]:
    """Return them for the three parts, by how far the aids followed, and by end."""
    grams, pulls = [], []
    for following in _FOLLOWING if any(may_follow) else _FOLLOWING[:1]:
        gram = pull = np.zeros(())
        for (track, shapes), follows in zip(views, may_follow, strict=True):
            parts = shapes[1:].reshape(-1, 3, len(track))
            if follows and following:  # an aid that drifted too shows the jump and no more
                parts = (1 - following) * parts
                parts[:, 0] += following * shapes[0]
            gram, pull = gram + parts @ parts.swapaxes(1, 2), pull + parts @ track[:, None]
        grams.append(gram)
        pulls.append(pull)
    return np.array(grams), np.array(pulls)


def _lasting(views: list[Residuals], sigma_m: float) -> float:
    """Return the log odds for a jump that lasts, which a ramp has to beat."""
    gram = 1 + sigma_m**2 * sum(shapes[0] @ shapes[0] for _, shapes in views)
    pull = sigma_m * sum(shapes[0] @ track for track, shapes in views)
    return float(abs(pull) ** 2 / gram - axes_of(views[0].track) * log(gram)) / 2
