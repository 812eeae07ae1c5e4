"""The logs of PX4, ArduPilot and their ground stations."""
