"""The formats of mapping tools."""
