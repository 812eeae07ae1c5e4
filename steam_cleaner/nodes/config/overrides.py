"""Keeps the parameters that were set on the launch line or in flight, for a respawned node.

They outrank every section of the parameter file. The launch file makes a folder for them, which
lasts as long as the launch, and names it to the nodes in `FOLDER_VARIABLE`.
"""

import json
from pathlib import Path
from typing import Any, Final

FOLDER_VARIABLE: Final = "STEAM_CLEANER_OVERRIDES"


def recall(folder: str, node: str) -> dict[str, Any]:
    path = Path(folder, f"{node}.json")
    return json.loads(path.read_text()) if folder and path.exists() else {}


def remember(folder: str, node: str, values: dict[str, Any]) -> None:
    if folder:
        # Renamed into place, so that a node killed meanwhile leaves the earlier values whole.
        draft = Path(folder, f"{node}.draft")
        draft.write_text(json.dumps(recall(folder, node) | values))
        draft.replace(draft.with_suffix(".json"))
