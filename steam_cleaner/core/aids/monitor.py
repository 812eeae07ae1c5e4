"""The stage that sets a decision against the aids."""

from typing import NamedTuple

from steam_cleaner.core.aids.samples import Aid
from steam_cleaner.core.decision import Decision
from steam_cleaner.core.intake.measurement import Measurement
from steam_cleaner.core.parameters import Parameters


class AidReport(NamedTuple):
    name: str
    state: str
    test_ratio: float
    cause: str


class AidMonitor:
    """Uses no aid yet, and so leaves each decision as it is."""

    def hear(self, sample: Aid) -> None: ...

    def reports(self) -> list[AidReport]:
        return []

    def review(
        self, measurement: Measurement, decision: Decision, parameters: Parameters
    ) -> Decision:
        return decision

    def rebase(self, shift: complex, turn: complex) -> None: ...

    def restart(self) -> None: ...
