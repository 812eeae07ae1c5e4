"""Describes what was done to a fix, as the content of a `diagnostic_msgs/DiagnosticStatus`."""

from typing import Final, NamedTuple

from steam_cleaner.core.fix import Result

OK: Final = 0
WARN: Final = 1
ERROR: Final = 2
"""The levels of `diagnostic_msgs/DiagnosticStatus`."""


class Status(NamedTuple):
    """The content of one `diagnostic_msgs/DiagnosticStatus`."""

    level: int
    name: str
    message: str
    values: dict[str, str]


def flag_event(result: Result) -> Status | None:
    """Describe the detector's flag on a fix, if it raised one."""
    if not result.verdict.flagged:
        return None
    return _event(WARN, "flagged", result, score=result.score)


def repair_event(result: Result) -> Status | None:
    """Describe the repair, rejection, degrading or re-anchoring of a fix, if there was one."""
    name = result.verdict.reason if result.proposed == "passed" else result.proposed
    if not name:
        return None
    return _event(
        ERROR if result.proposed == "rejected" else WARN,
        name,
        result,
        angle_diff=result.angle_diff,
        moved=result.moved,
        sigma=result.sigma,
        sigma_alt=result.sigma_alt,
    )


def _event(level: int, name: str, result: Result, **figures: float) -> Status:
    verdict = result.verdict
    values = {
        "reason": verdict.reason,
        **{key: f"{figure:.6g}" for key, figure in figures.items()},
        "reanchored": str(verdict.reanchored).lower(),
        "monitor_only": str(verdict.monitor_only).lower(),
    }
    return Status(level, name, verdict.reason, values)
