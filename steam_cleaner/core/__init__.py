"""A fix's whole path, on NumPy alone. Start reading at `cleaner.Cleaner.update`."""
