"""Reads and writes `sensor_msgs/NavSatFix`."""

from math import isfinite, nan
from typing import Any

from steam_cleaner.core.fix import Fix, stated_accuracy
from steam_cleaner.messages.stamps import read_stamp, write_stamp

_COVARIANCE_UNKNOWN, _COVARIANCE_APPROXIMATED = 0, 1
_SERVICE_GPS = 1


def read_fix(message: Any, received: float = nan) -> Fix:
    return Fix(
        read_stamp(message.header.stamp),
        message.latitude,
        message.longitude,
        message.altitude,
        message.status.status,
        *stated_accuracy(message.position_covariance.tolist()),
        message.header.frame_id,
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


def fill_from_receiver(message: Any, original: Any, fix: Fix) -> None:
    """Make a blank `message` carry `fix`, which was read from an `original` of another type."""
    if hasattr(original, "position_covariance"):
        message.position_covariance = original.position_covariance.copy()
        message.position_covariance_type = original.position_covariance_type
    fill_message(message, fix)
    message.status.service = _SERVICE_GPS
    # A float does not hold a stamp to the nanosecond.
    if hasattr(original, "header"):
        message.header = original.header
    else:  # PX4 counts in microseconds.
        message.header.stamp.nanosec = round(message.header.stamp.nanosec, -3)


def fill_message(message: Any, fix: Fix) -> None:
    """Make a blank `message` carry all of `fix`."""
    write_stamp(message.header.stamp, fix.time)
    message.header.frame_id = fix.frame_id
    write_fix(message, fix)
