"""Measures the cleaner and the baselines on flights whose truth is known. NumPy alone."""
