"""How fixes and results map onto ROS messages, for the nodes and the bag files alike.

Nothing here imports ROS. A `message` is any object with the fields of `sensor_msgs/NavSatFix`,
whether rclpy or rosbags made it.
"""

from math import floor, isfinite, nan
from typing import Any, Final, NamedTuple

from steam_cleaner.core.fix import Fix, Result, stamp_to_seconds, stated_accuracy

OK: Final = 0
WARN: Final = 1
ERROR: Final = 2
"""The levels of `diagnostic_msgs/DiagnosticStatus`."""

_COVARIANCE_UNKNOWN, _COVARIANCE_APPROXIMATED = 0, 1
_STAMP_LIMIT_S = 2**31 - 1


class Status(NamedTuple):
    """The content of one `diagnostic_msgs/DiagnosticStatus`."""

    level: int
    name: str
    message: str
    values: dict[str, str]


def read_fix(message: Any, received: float = nan) -> Fix:
    header = message.header
    return Fix(
        stamp_to_seconds(header.stamp.sec, header.stamp.nanosec),
        message.latitude,
        message.longitude,
        message.altitude,
        message.status.status,
        *stated_accuracy(message.position_covariance.tolist()),
        header.frame_id,
        received,
    )


def write_fix(message: Any, fix: Fix) -> None:
    """Put the position, status and accuracy of `fix` into `message`, and leave the rest.

    An axis keeps its covariance unless its accuracy differs from what the message states.
    """
    message.latitude, message.longitude = float(fix.lat), float(fix.lon)
    message.altitude = float(fix.alt)
    message.status.status = int(fix.status)
    covariance = message.position_covariance.reshape(3, 3).copy()
    eph, epv = stated_accuracy(covariance.ravel())
    for axis, (stated, sigma) in enumerate([(eph, fix.eph), (eph, fix.eph), (epv, fix.epv)]):
        if isfinite(sigma) and sigma != stated:
            covariance[axis, :] = covariance[:, axis] = 0.0
            covariance[axis, axis] = sigma * sigma
            # Viewers ignore a covariance whose type is unknown.
            if message.position_covariance_type == _COVARIANCE_UNKNOWN:
                message.position_covariance_type = _COVARIANCE_APPROXIMATED
    message.position_covariance = covariance.ravel()


def fill_message(message: Any, fix: Fix) -> None:
    """Make a blank `message` carry all of `fix`."""
    write_stamp(message.header.stamp, fix.time)
    message.header.frame_id = fix.frame_id
    write_fix(message, fix)


def write_stamp(stamp: Any, seconds: float) -> None:
    """Set a `builtin_interfaces/Time`, to zero if it cannot hold `seconds`."""
    if not abs(seconds) < _STAMP_LIMIT_S:
        seconds = 0.0
    whole = floor(seconds)
    carry, stamp.nanosec = divmod(round((seconds - whole) * 1e9), 1_000_000_000)
    stamp.sec = whole + carry


def flag_event(result: Result) -> Status | None:
    """Describe the detector's flag on a fix, if it raised one."""
    if not result.verdict.flagged:
        return None
    return _event(WARN, "flagged", result, score=result.score)


def repair_event(result: Result) -> Status | None:
    """Describe the repair, rejection or re-anchoring of a fix, if there was one."""
    if result.proposed == "passed" and not result.verdict.reanchored:
        return None
    return _event(
        ERROR if result.proposed == "rejected" else WARN,
        "reanchored" if result.proposed == "passed" else result.proposed,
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
