"""The methods that a user might pick instead of the cleaner.

Each is causal, passes a fix that it accepts unchanged, and is a generator with one step per fix.
It runs many lanes at once: every trial, both channels, and while it is tuned every setting.
"""
