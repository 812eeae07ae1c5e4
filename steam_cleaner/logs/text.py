"""What the text formats share."""

import json
from pathlib import Path
from typing import TextIO


def open_text(path: Path) -> TextIO:
    """Open UTF-8, -16 or -32. In any other encoding, only letters that do not matter are lost."""
    with path.open("rb") as file:
        encoding = json.detect_encoding(file.read(4))
    return path.open(encoding=encoding, errors="replace", newline="")


def ends_with_newline(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(-1, 2)
        return file.read(1) in b"\r\n"
