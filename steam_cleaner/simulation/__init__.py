"""Made-up flights, receivers and faults, for training, evaluation and the demo."""
