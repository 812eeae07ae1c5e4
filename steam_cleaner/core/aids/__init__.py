"""Sensors other than the GNSS position, which can show that it has gone wrong."""
