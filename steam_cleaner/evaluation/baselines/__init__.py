"""The methods that a user might pick instead of the cleaner.

Each passes a fix that it accepts unchanged, and yields one step per fix. All but the smoother are
causal.
It runs many lanes at once: every trial, both channels, and while it is tuned every setting.
"""
