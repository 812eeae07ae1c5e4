"""Flags and repairs bad GNSS fixes between a UAV's receiver and its navigation."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from steam_cleaner.api import clean
    from steam_cleaner.core.cleaner import Cleaner
    from steam_cleaner.core.errors import InputError
    from steam_cleaner.core.fix import Fix, Result
    from steam_cleaner.core.parameters import Parameters

__all__ = ["Cleaner", "Fix", "InputError", "Parameters", "Result", "clean"]
__version__ = "0.1.0"

_MODULES = {
    "Cleaner": "core.cleaner",
    "Fix": "core.fix",
    "InputError": "core.errors",
    "Parameters": "core.parameters",
    "Result": "core.fix",
    "clean": "api",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that executables can set NumPy's threads before it loads."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"steam_cleaner.{_MODULES[name]}"), name)
