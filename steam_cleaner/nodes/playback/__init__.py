"""The parts of the replay node."""
