"""The forward pass of a small Keras network, in NumPy."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Network:
    """Dense layers with ReLU between them, and the normalisation of their inputs."""

    mean: Array
    scale: Array
    layers: Sequence[tuple[Array, Array]]
    """Each layer's weights, shaped inputs by outputs, and its biases."""

    @cached_property
    def _folded(self) -> tuple[list[tuple[Array, Array]], tuple[Array, Array]]:
        """The hidden layers and the last one, with the normalisation folded into the first."""
        weights, bias = self.layers[0]
        weights = weights / self.scale[:, None]
        *hidden, last = (weights, bias - self.mean @ weights), *self.layers[1:]
        return hidden, last

    @property
    def size(self) -> int:
        """The number of weights and biases."""
        return sum(weights.size + bias.size for weights, bias in self.layers)

    def __call__(self, features: Sequence[float] | Array) -> Array:
        """Run on one row of features, or on many."""
        hidden, (last_weights, last_bias) = self._folded
        values: Array = np.asarray(features, np.float32)
        for weights, bias in hidden:
            values = values.dot(weights)
            values += bias
            np.maximum(values, _ZERO, out=values)
        outputs: Array = values.dot(last_weights) + last_bias
        return outputs


_ZERO = np.zeros((), np.float32)
