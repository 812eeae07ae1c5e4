"""How the nodes are set up: their parameters, the drivers' topics, and the checks on a launch."""
