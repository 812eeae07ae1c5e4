"""Builds and trains the two networks. Only `networks` imports TensorFlow."""
