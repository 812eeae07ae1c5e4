"""The parts of the filter and the predictor."""
