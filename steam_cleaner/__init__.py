"""Flags and repairs bad GNSS fixes between a UAV's receiver and its navigation."""

from steam_cleaner.core.cleaner import Cleaner
from steam_cleaner.core.fix import Fix, Result
from steam_cleaner.core.parameters import Parameters

__all__ = ["Cleaner", "Fix", "Parameters", "Result"]
__version__ = "0.1.0"
