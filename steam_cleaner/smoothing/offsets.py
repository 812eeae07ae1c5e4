"""A fault with a jump at both ends, and perhaps more between them.

The error is a constant for each piece, plus a wander. It may also slide, bend or scatter: each
kind is a Gaussian prior, and the kinds are averaged by how well they explain the track.
"""

import numpy as np

from steam_cleaner.core.verdict import Finding
from steam_cleaner.smoothing.arrays import axes_of, power
from steam_cleaner.smoothing.evidence import Evidence
from steam_cleaner.smoothing.patch import Patch

WANDER_M2_PER_S = 0.05
"""An offset is never quite constant."""

_KNOTS = 24  # the error is linear between these
_LOOSE = 100.0  # the variance of a piece's constant, over the largest jump's square

# Each kind's prior, its wander over the usual, and the variances of its slide, its bend and its
# scatter, over the largest jump's square.
_KINDS = np.array(
    [
        [0.30, 1.00, 0.00, 0.00, 0.00],
        [0.20, 0.04, 0.00, 0.00, 0.00],
        [0.10, 10.0, 0.00, 0.00, 0.00],
        [0.10, 1.00, 0.03, 0.00, 0.00],
        [0.10, 1.00, 1.00, 0.00, 0.00],
        [0.04, 1.00, 0.10, 0.10, 0.00],
        [0.04, 1.00, 1.00, 3.00, 0.00],
        [0.04, 1.00, 1.00, 99.0, 0.00],
        [0.04, 1.00, 0.03, 0.00, 0.02],
        [0.04, 1.00, 0.03, 0.00, 0.50],
    ]
)


def fit_offset(evidence: Evidence, edges: list[int]) -> Patch:
    """`edges` are the first fix of each piece, and then the first sound fix."""
    time_s, start, stop = evidence.time_s, edges[0], edges[-1]
    rows, axes = evidence.around(start, stop), axes_of(evidence.track)
    inner = np.array(edges[1:-1], int)
    even = np.linspace(start, stop - 1, _KNOTS).round().astype(int)
    knots = np.unique(np.concatenate([even, inner, inner - 1]))
    inside = np.zeros(rows.stop - rows.start)
    inside[start - rows.start : stop - rows.start] = 1
    place = np.interp(time_s[rows], time_s[knots], np.arange(len(knots)))
    hats = np.maximum(1 - np.abs(place - np.arange(len(knots))[:, None]), 0) * inside

    jumps = [edge for edge in edges if 0 < edge < len(time_s)]
    size_m2 = power(evidence.steps.miss[jumps]).max() / axes + 1
    age_s = time_s[knots] - time_s[start]
    phase = age_s / (age_s[-1] + evidence.period_s)
    early, late = np.minimum.outer(phase, phase), np.maximum.outer(phase, phase)
    shapes = early * late, early**2 * (late / 2 - early / 6), np.eye(len(knots))
    walk, piece = np.minimum.outer(age_s, age_s), np.searchsorted(edges, knots, side="right")
    kinds = _KINDS if len(jumps) == len(edges) else _KINDS[:1]  # with one end, nothing can tell
    prior = np.tensordot(
        kinds[:, 1:], [WANDER_M2_PER_S * walk, *(size_m2 * shape for shape in shapes)], 1
    )
    prior += _LOOSE * size_m2 * (piece[:, None] == piece)

    views = [view.residuals(rows, edges, hats) for view in (evidence.own, *evidence.aided)]
    track, white = (np.hstack(parts) for parts in zip(*views, strict=True))
    system, pull = np.eye(len(knots)) + prior @ (white @ white.T), white @ track
    covariance = np.linalg.solve(system, prior)
    mean = covariance @ pull
    log_odds = ((mean @ pull.conj()).real - axes * np.linalg.slogdet(system)[1]) / 2
    weight = kinds[:, 0] * np.exp(log_odds - log_odds.max())
    weight /= weight.sum()
    error = weight @ mean
    spreads_m2 = np.abs(np.diagonal(covariance, axis1=1, axis2=2)) + power(mean - error) / axes
    return Patch(Finding.OFFSET, rows, error @ hats, weight @ spreads_m2 @ hats, inside)
