"""What the filter and the predictor tell the diagnostics node, twice a second.

Good fixes cause no event, so this is how they are counted, and how a dead node is noticed.
"""

import json
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Final, NamedTuple

from steam_cleaner.messages import OK, Status

PERIOD_S: Final = 0.5

FILTER: Final = "filter_node"
PREDICTOR: Final = "predictor_node"

PASSED: Final = "passed"
DEGRADED: Final = "passed degraded"

NOTICES: Final = {
    "stamps_unusable": "Stamps are zero or constant, so receipt time is used. "
    "Make the driver stamp its fixes.",
    "clock_jump": "Stamps jumped. Outside a looping replay, check the driver's time source.",
    "late": "Fixes arrive out of order. Check the driver's time source and the link to it.",
    "mixed_sources": "Fixes with different frame ids share the input topic. "
    "Choose one with the receiver parameter.",
}
"""What to tell a person about each of the cleaner's notices."""


class AidState(NamedTuple):
    topic: str
    state: str = "absent"
    """As in the cleaner's reports, or `absent`, or `unreadable`."""
    test_ratio: float | None = None
    cause: str = ""


@dataclass
class Heartbeat:
    """One node's state, and what it did since its last heartbeat. Times are in seconds."""

    node: str = ""
    started: float = 0.0
    """Differs when the node has been restarted."""
    model: str = ""
    parameters: dict[str, Any] = field(default_factory=dict)
    input_topic: str = ""
    input_type: str = ""
    input_problem: str = ""
    output_topic: str = ""
    publishers: int = 0
    subscribers: int = 0
    clock_paused: bool = False
    silence: float = 0.0
    """Since the last fix, or since the start if there has been none."""
    last_outcome: str = ""
    """Empty if there has been no fix."""
    repair_age: float = 0.0
    """How long fixes have been repaired or rejected without a break."""
    degraded_age: float = 0.0
    aids: dict[str, AidState] = field(default_factory=dict)

    period: float = 0.0
    outcomes: dict[str, int] = field(default_factory=Counter)
    """Fixes by outcome: `PASSED`, `DEGRADED`, or `repaired` or `rejected` and the reason. The
    filter counts what a predictor would do."""
    lost: int = 0
    notices: dict[str, int] = field(default_factory=dict)
    frame_ids: dict[str, int] = field(default_factory=Counter)
    dropped_frame_ids: dict[str, int] = field(default_factory=Counter)
    unknown_status: int = 0
    satellites: int | None = None
    interference: str = ""
    degraded_eph: float | None = None
    latency_total: float = 0.0
    latency_max: float = 0.0
    failures: int = 0
    failure: str = ""

    @property
    def fixes(self) -> int:
        return sum(self.outcomes.values())

    def to_status(self) -> Status:
        return Status(OK, self.node, "", {key: json.dumps(v) for key, v in vars(self).items()})

    @staticmethod
    def from_status(status: Status) -> "Heartbeat":
        beat = Heartbeat(**{key: json.loads(text) for key, text in status.values.items()})
        beat.aids = {name: AidState(*state) for name, state in dict(beat.aids).items()}
        return beat
