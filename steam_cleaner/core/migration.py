"""Brings a stored detector up to today's format, in memory. Its folder is never written."""

from math import asinh, log, log1p
from typing import NamedTuple

import numpy as np

from steam_cleaner.core.features import FEATURE_NAMES
from steam_cleaner.core.network import Network


class _Ramp(NamedTuple):
    """How far a weighted sum of inputs exceeds a threshold, or 0."""

    weights: dict[str, float]
    threshold: float


def _over(name: str, threshold: float) -> _Ramp:
    return _Ramp({name: 1.0}, threshold)


def _under(name: str, threshold: float) -> _Ramp:
    return _Ramp({name: -1.0}, -threshold)


class _Term(NamedTuple):
    """Log odds that a fix is bad: a constant and some ramps, unless any veto is positive."""

    constant: float
    vetoes: tuple[_Ramp, ...]
    ramps: tuple[tuple[float, _Ramp], ...] = ()


_NOT_GLARING = (
    _over("in_episode", 0.5),
    _over("log_period", log(0.3)),
    _under("miss_sigmas", asinh(8)),
)
_TROUBLED = _over("log_troubles", log1p(2))
_IN_NOISE = _Ramp({"log_along_noise": 1.0, "log_miss": -1.0}, -log(20))
_VERSION_1_TERMS = (
    _Term(1.2, _NOT_GLARING),
    _Term(13.8, (*_NOT_GLARING, _under("log_miss", log(25)), _over("after_stray", 0.5))),
    _Term(2.0, (_under("is_altitude", 0.5), _under("log_episode_jumps", 0.5), _IN_NOISE)),
    _Term(0.8, (_TROUBLED, _under("log_episode_steps", 1.5), _over("log_link_slip", log(2)))),
    _Term(
        0.0, (_TROUBLED,), ((0.8, _over("log_miss", log(8))), (-0.8, _over("log_miss", log(97))))
    ),
)
"""Version 1 detectors were trained to have these added to their answer, and do poorly without."""

_VETO = 1000.0  # per unit of an input: steep enough to act as a switch


def from_version_1(detector: Network) -> Network:
    """Give no weight to the inputs added since, and build the fixed terms in as further units."""
    added = len(FEATURE_NAMES) - len(detector.mean)
    mean = np.pad(detector.mean, (0, added))
    scale = np.pad(detector.scale, (0, added), constant_values=1)
    (weights, bias), *later = detector.layers
    layers = [(np.pad(weights, ((0, added), (0, 0))), bias), *later]
    if len(layers) != 3:  # `train` wrote no other shape
        return Network(mean, scale, layers)

    uses = [
        (row, gain, ramp)
        for row, term in enumerate(_VERSION_1_TERMS)
        for gain, ramp in (*term.ramps, *((-_VETO, veto) for veto in term.vetoes))
    ]
    reading = np.array([[r.weights.get(name, 0.0) for *_, r in uses] for name in FEATURE_NAMES])
    first = reading * scale[:, None], mean @ reading - [ramp.threshold for *_, ramp in uses]
    rows = range(len(_VERSION_1_TERMS))
    second = np.array([[gain * (row == term) for term in rows] for row, gain, _ in uses])
    (w1, b1), (w2, b2), (w3, b3) = layers
    w2 = np.pad(w2, ((0, len(uses)), (0, len(rows))))
    w2[-len(uses) :, -len(rows) :] = second
    grown = (
        (np.hstack([w1, first[0]]), np.append(b1, first[1])),
        (w2, np.append(b2, [term.constant for term in _VERSION_1_TERMS])),
        (np.vstack([w3, [[1.0, 0.0]] * len(rows)]), b3),
    )
    return Network(mean, scale, [(w.astype(np.float32), b.astype(np.float32)) for w, b in grown])
