"""Says how healthy a log's GNSS was, and where and why it was not. It needs only NumPy."""

from steam_cleaner.health.flight import Flight, watch_aids
from steam_cleaner.health.rating import Health, assess

__all__ = ["Flight", "Health", "assess", "watch_aids"]
