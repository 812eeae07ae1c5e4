"""How the vehicle has moved, and the predictor network's forecast of how it goes on."""
