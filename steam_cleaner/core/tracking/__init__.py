"""Where we believe the vehicle to be, and the state of any dispute with the receiver."""
