"""Whether to believe a fix: the detector network, inside a few physical limits."""
