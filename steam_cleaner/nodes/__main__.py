"""Runs an executable by name where it is not on the path: `python -m steam_cleaner.nodes chain`."""

import sys

from steam_cleaner.nodes import main

sys.exit(getattr(main, sys.argv.pop(1))())
