"""Which code made a model."""

import subprocess
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]


def commit() -> str:
    """Return the commit that this package runs from, or `unknown` if it is not in a clone."""
    try:
        _git(
            "ls-files", "--error-unmatch", "__init__.py"
        )  # or it is installed inside another clone
        changed = _git("status", "--porcelain", "--", ".")
        return _git("rev-parse", "HEAD") + (" with changes" if changed else "")
    except (OSError, subprocess.CalledProcessError):
        return "unknown"


def _git(*words: str) -> str:
    run = subprocess.run(["git", *words], cwd=_PACKAGE, capture_output=True, check=True, text=True)
    return run.stdout.strip()
