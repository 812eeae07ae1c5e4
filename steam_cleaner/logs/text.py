"""What the text formats share."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TextIO


def open_text(path: Path) -> TextIO:
    """Open UTF-8, -16 or -32. In any other encoding, only letters that do not matter are lost."""
    with path.open("rb") as file:
        encoding = json.detect_encoding(file.read(4))
    return path.open(encoding=encoding, errors="replace", newline="")


def shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    """How many leading parts two names have in common."""
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, pair in pairs if pair[0] != pair[1]), min(len(one), len(other)))
