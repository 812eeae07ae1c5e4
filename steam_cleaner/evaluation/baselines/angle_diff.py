"""Our re-implementation of mlSteamCleaner's method. None of its code or weights is used.

A track becomes a distance and an angle per step. angleDiff is the change of angle, and
angleDiffDiff the change of that. A 9-32-64-64-1 network reads the last nine angleDiffDiff values
and predicts the next angleDiff, which redirects a flagged fix at its own distance.

Its detector is a network that learns to imitate two rules. Limits on angleDiff and angleDiffDiff
stand in for that here. Angles are taken in metres, not in degrees of latitude and longitude.
"""

from collections.abc import Sequence
from itertools import pairwise
from math import inf, nan

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from steam_cleaner.core.network import Array, Network
from steam_cleaner.evaluation.baselines.tuning import Grid, Steps
from steam_cleaner.evaluation.trials import HORIZONTAL, held
from steam_cleaner.simulation.signals import Plane, Real

GRID: Grid = {
    "angle_diff_limit": [0.05, 0.15, 0.4, 0.8, 1.5, 2.5],
    "angle_diff_diff_limit": [0.05, 0.15, 0.4, 1, inf],
    "most_in_a_row": [1, 3],
}

_SIZES = (9, 32, 64, 64, 1)
_SLOWEST_MPS = 5.14  # 10 knots, below which the method takes angles for noise
_ADAM_STEPS, _BATCH, _LEARNING_RATE = 200, 64, 2e-3


def _angle_diffs(track: Plane) -> Real:
    """Return the angleDiff at each fix, which is 0 for the first two."""
    steps = np.diff(track, axis=0, prepend=track[:1])
    return np.angle(steps * np.roll(steps, 1, axis=0).conj() + 0.0)


def _histories(track: Plane) -> Real:
    """Return the nine angleDiffDiff values before each fix."""
    padding = np.zeros((_SIZES[0] + 1, *track.shape[1:]))
    changes = np.diff(np.concatenate([padding, _angle_diffs(track)[:-1]]), axis=0)
    return np.asarray(sliding_window_view(changes, _SIZES[0], axis=0))


def train(flights: Sequence[tuple[Real, Plane]]) -> Network:
    """Fit the predictor by Adam to sound flights, each given as stamps and horizontal positions."""
    histories, answers = [np.zeros((1, _SIZES[0]))], [np.zeros(1)]
    for time, track in flights:
        fast = np.append(False, np.abs(np.diff(track)) > _SLOWEST_MPS * np.diff(time))
        histories.append(_histories(track)[fast])
        answers.append(_angle_diffs(track)[fast])
    inputs, targets = np.concatenate(histories), np.concatenate(answers)[:, None]
    low, span, unit = inputs.min(), np.ptp(inputs) or 1.0, targets.std() or 1.0
    inputs, targets = (inputs - low) / span, targets / unit  # the method scales to 0..1

    rng = np.random.default_rng(0)
    layers = [(rng.normal(0, (2 / a) ** 0.5, (a, b)), np.zeros(b)) for a, b in pairwise(_SIZES)]
    values = [value for layer in layers for value in layer]
    moments = [(np.zeros_like(value), np.zeros_like(value)) for value in values]
    for step in range(1, _ADAM_STEPS + 1):
        rows = rng.integers(len(inputs), size=_BATCH)
        rate = _LEARNING_RATE * (1 - 0.999**step) ** 0.5 / (1 - 0.9**step)
        gradients = _gradients(layers, inputs[rows], targets[rows])
        for value, gradient, (mean, square) in zip(values, gradients, moments, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient**2 - square)
            value -= rate * mean / (np.sqrt(square) + 1e-8)
    layers[-1] = layers[-1][0] * unit, layers[-1][1] * unit
    mean, scale = (np.full(_SIZES[0], value) for value in (low, span))
    return Network(_single(mean), _single(scale), [(_single(w), _single(b)) for w, b in layers])


def _single(values: Real) -> Array:
    return values.astype(np.float32)


def _gradients(layers: Sequence[tuple[Real, Real]], inputs: Real, targets: Real) -> list[Real]:
    """Differentiate the mean squared error by each layer's weights and biases."""
    seen = [inputs]
    for weights, bias in layers[:-1]:
        seen.append(np.maximum(seen[-1] @ weights + bias, 0))
    error = (seen[-1] @ layers[-1][0] + layers[-1][1] - targets) / len(inputs)
    gradients: list[Real] = []
    for (weights, _), values in zip(layers[::-1], seen[::-1], strict=True):
        gradients[:0] = values.T @ error, error.sum(axis=0)
        error = error @ weights.T * (values > 0)
    return gradients


def angle_diff(
    time: Real,
    raw: Plane,
    angle_diff_limit: Real,
    angle_diff_diff_limit: Real,
    most_in_a_row: Real,
    network: Network,
) -> Steps:
    """Redirect each fix that turns too sharply. Altitude and dropouts are left as they are."""
    raw = held(raw)
    histories = _histories(raw[..., HORIZONTAL]).astype(np.float32)
    predictions = network(histories.reshape(-1, _SIZES[0])).reshape(*raw.shape[:2], 1)
    is_horizontal = np.arange(2) == HORIZONTAL
    last, last_step, last_turn, in_a_row = raw[0], np.zeros_like(raw[0]), np.zeros(1), np.zeros(1)
    for step_s, fix, predicted in zip(np.diff(time), raw[1:], predictions[1:], strict=True):
        step = fix - last
        turn = np.angle(step * last_step.conj())
        odd = (np.abs(turn) > angle_diff_limit) | (np.abs(turn - last_turn) > angle_diff_diff_limit)
        fast = np.minimum(np.abs(step), np.abs(last_step)) > _SLOWEST_MPS * step_s
        flagged = odd & fast & is_horizontal & (in_a_row < most_in_a_row)
        redirected = step * np.exp(1j * (predicted - turn))
        last_step = np.where(flagged, redirected, step)
        last, last_turn = (
            np.where(flagged, last + redirected, fix),
            np.where(flagged, predicted, turn),
        )
        in_a_row = (in_a_row + 1) * flagged
        yield last, nan
