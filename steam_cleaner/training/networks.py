"""The two networks in Keras: their shape, their losses, and the way to and from NumPy."""

import os
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")  # its sums vary from run to run

import keras
import numpy as np
import tensorflow as tf
from numpy.random import Generator

from steam_cleaner.core.network import Network
from steam_cleaner.training.recording import Samples

Loss = Callable[[Any, Any, Any], Any]
"""From features, targets and outputs to the mean loss."""

_BATCH = 512
_BATCHES_PER_CALL = 64
_WEIGHT_DECAY = 0.05
_WARM_UP_STEPS = 100
_VALIDATION_ROWS = 250_000


def versions() -> dict[str, str]:
    return {"tensorflow": tf.__version__, "keras": keras.__version__}


def to_keras(network: Network) -> Any:
    """Build the Keras model that computes the same as `network`, normalisation included."""
    layers = [
        keras.layers.Dense(len(bias), "relu" if index + 1 < len(network.layers) else None)
        for index, (_, bias) in enumerate(network.layers)
    ]
    normalise = keras.layers.Normalization(mean=network.mean, variance=network.scale**2)
    model = keras.Sequential([keras.Input((len(network.mean),)), normalise, *layers])
    for layer, arrays in zip(layers, network.layers, strict=True):
        layer.set_weights(list(arrays))
    return model


def _from_keras(model: Any, like: Network) -> Network:
    return Network(
        like.mean, like.scale, [tuple(layer.get_weights()) for layer in model.layers[1:]]
    )


def predictor_loss(features: Any, targets: Any, outputs: Any) -> Any:
    """The negative log likelihood of a Laplace distribution, on each axis."""
    count = (outputs.shape[1] - 4) // 2
    terms = tf.reshape(features[:, : 2 * count] * outputs[:, : 2 * count], (-1, 2, count))
    error = tf.abs(tf.reduce_sum(terms, axis=2) + outputs[:, -4:-2] - targets)
    log_mean_error = tf.clip_by_value(outputs[:, -2:], -5.0, 8.0)
    relative = (error + 0.003) * tf.exp(-log_mean_error)
    # Past a few times the usual error the cost grows slowly, so that rare surprises do not rule.
    return tf.reduce_mean(9 * tf.math.log1p(relative / 8) + log_mean_error)


def detector_loss(class_weight: float) -> Loss:
    """Cross entropy, with each fix weighed by the metres that hang on its verdict."""

    def loss(features: Any, targets: Any, outputs: Any) -> Any:
        labels, weights = targets[:, ::2], targets[:, 1::2]
        weights *= 1 + labels * [class_weight - 1, 0]
        return tf.reduce_mean(weights * tf.nn.sigmoid_cross_entropy_with_logits(labels, outputs))

    return loss


def mean_loss(network: Network, loss: Loss, samples: Samples) -> float:
    features, targets = (column[:_VALIDATION_ROWS] for column in samples)
    return float(loss(features, targets, network(features)))


def fit(
    network: Network,
    loss: Loss,
    samples: Samples,
    epochs: int,
    rate: float,
    blur: float,
    rng: Generator,
) -> Iterator[tuple[Network, float]]:
    """Train with Adam on a cosine schedule. Yield the network and its loss after each epoch.

    `blur` is the noise added to each feature, in its own standard deviations.
    """
    model = to_keras(network)
    rows_per_call = _BATCH * _BATCHES_PER_CALL
    calls = -(-len(samples.features) // rows_per_call)
    steps = epochs * calls * _BATCHES_PER_CALL
    warm_up = min(_WARM_UP_STEPS, steps // 4)
    schedule = keras.optimizers.schedules.CosineDecay(
        0.0, steps - warm_up, alpha=0.01, warmup_target=rate, warmup_steps=warm_up
    )
    optimizer = keras.optimizers.AdamW(schedule, weight_decay=_WEIGHT_DECAY, global_clipnorm=5.0)
    optimizer.build(model.trainable_variables)

    def train(features: Any, targets: Any, noise: Any) -> Any:
        total = 0.0
        for batch in tf.range(_BATCHES_PER_CALL):
            with tf.GradientTape() as tape:
                outputs = model(features[batch] + noise[batch])
                value = loss(features[batch], targets[batch], outputs)
            optimizer.apply(tape.gradient(value, model.trainable_variables))
            total += value
        return total / _BATCHES_PER_CALL

    compiled = tf.function(train, jit_compile=True)
    for _ in range(epochs):
        order = np.resize(
            rng.permutation(len(samples.features)), (calls, _BATCHES_PER_CALL, _BATCH)
        )
        noise = rng.standard_normal((*order.shape[1:], len(network.scale)), np.float32)
        noise *= blur * network.scale
        losses = [
            float(compiled(samples.features[rows], samples.targets[rows], noise)) for rows in order
        ]
        yield _from_keras(model, network), float(np.mean(losses))


def fresh(features: Any, widths: Sequence[int], outputs: int, rng: Generator) -> Network:
    """Return an untrained network, normalised for `features`, that answers about 0."""
    sizes = [features.shape[1], *widths, outputs]
    layers = [
        (rng.normal(0, (2 / a) ** 0.5, (a, b)).astype(np.float32), np.zeros(b, np.float32))
        for a, b in pairwise(sizes)
    ]
    layers[-1][0][:] *= 0.02
    spread = features.std(axis=0, dtype=float).astype(np.float32)
    scale = np.where(spread > 1e-3, spread, np.float32(1))
    return Network(features.mean(axis=0, dtype=float).astype(np.float32), scale, layers)
