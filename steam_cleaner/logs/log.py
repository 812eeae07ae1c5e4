"""What every reader takes and gives."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import repeat
from math import isfinite, pi
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from steam_cleaner.core.errors import InputError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from steam_cleaner.core.aids.samples import Aid
    from steam_cleaner.core.fix import Fix
    from steam_cleaner.logs.aids import AidSeries

Floats: TypeAlias = "NDArray[np.float64]"
"""In quotes, so that NumPy stays out of `--help`."""

COLUMN_ROLES = {
    "time": "the time",
    "lat": "latitude",
    "lon": "longitude",
    "alt": "altitude",
    "status": "the status, as in NavSatStatus",
    "eph": "the stated horizontal accuracy",
}
AID_TOPICS = {
    "velocity": "the receiver's own velocity",
    "pressure": "the static pressure",
    "odometry": "odometry that does not use GNSS",
}
LEAVE_OUT = "none"
"""Given as the name of a column or of an aid's topic, this leaves the quantity out."""

UNITS = {
    "time": {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9, "min": 1 / 60, "days": 1 / 86_400},
    "position": {"deg": 1.0, "1e-6deg": 1e6, "1e-7deg": 1e7, "rad": pi / 180},
    "alt": {"m": 1.0, "cm": 100.0, "mm": 1000.0, "km": 0.001, "ft": 1 / 0.3048},
}
"""How many of each unit make a second, a degree or a metre."""
SPEED_UNITS = {"m/s": 1.0, "cm/s": 100.0, "mm/s": 1000.0, "ft/s": 1 / 0.3048}
SPEED_UNITS |= {"km/h": 3.6, "mph": 3600 / 1609.344, "kt": 3600 / 1852}

DATE_ORDERS = ("dmy", "mdy", "ymd")
RATE_LIMITS_HZ = (0.001, 1000.0)
EARLIEST_UTC_S = 315_964_800
"""The start of GPS time, in 1980. An earlier time is counted from boot or from the log's start."""
LATEST_UTC_S = 4e9
"""The year 2096."""

NO_ELLIPSOID = (
    "The log gives no height above the ellipsoid, which a NavSatFix should hold, so its "
    "altitudes are used as they are."
)
FRAME_ID = "gps"
"""For fixes that have no frame. `navsat_transform` logs an error for each one without."""


@dataclass(frozen=True)
class ReadOptions:
    """Choices that a log may leave open. An empty value lets the reader decide, and say so."""

    topic: str = ""
    receiver: int | None = None
    system: int | None = None
    """The vehicle's MAVLink system id."""
    rate: float | None = None
    """Fixes per second, for a log with no usable times."""
    time_column: str = ""
    lat_column: str = ""
    lon_column: str = ""
    alt_column: str = ""
    status_column: str = ""
    eph_column: str = ""
    time_unit: str = ""
    position_unit: str = ""
    alt_unit: str = ""
    date_order: str = ""
    velocity_topic: str = ""
    pressure_topic: str = ""
    odometry_topic: str = ""
    aids: bool = True
    """Whether to read the aids."""
    keep_columns: bool = False
    """Whether to keep a CSV file's other columns, in `Log.other_columns`."""

    def __post_init__(self) -> None:
        low, high = RATE_LIMITS_HZ
        if self.rate is not None and not low <= self.rate <= high:
            raise InputError(f"rate must be from {low:g} to {high:g} Hz, not {self.rate:g}")
        choices = {f"{quantity}_unit": tuple(units) for quantity, units in UNITS.items()}
        for name, allowed in (choices | {"date_order": DATE_ORDERS}).items():
            if (value := getattr(self, name)) not in ("", *allowed):
                raise InputError(f"{name} must be one of {', '.join(allowed)}, not {value!r}")


@dataclass
class Log:
    """One receiver's fixes, in the order in which they were recorded."""

    fixes: list[Fix]
    notes: list[str] = field(default_factory=list)
    """What the reader chose, assumed or found damaged: one sentence each, to show to the user."""
    truth: Floats | None = None
    """True latitude, longitude and altitude, one row per fix, if the log has `true_*` columns."""
    topic: str = ""
    """The topic that was read, if the log is a ROS bag."""
    path: Path = Path()
    aids: list[AidSeries] = field(default_factory=list)
    """The receiver's velocity, the barometer and the odometry, as far as the log has them."""
    separation: Floats | None = None
    """What to add to each fix's altitude to give its height above the ellipsoid, if known."""
    bag_topics: list[str] = field(default_factory=list)
    """The name of every topic, if the log is a ROS bag."""
    recorded: Iterable[tuple[int, bytes]] = ()
    """If a bag's NavSatFix topic was read, each fix's record time in nanoseconds and its CDR."""
    satellites: Floats | None = None
    """This and the next three hold one value for each fix, or NaN, if the log has any."""
    fix_type: Floats | None = None
    """As `fix_types` numbers them: 1 none, 2 2D, 3 3D, 4 differential, 5 float, 6 fixed."""
    jamming: Floats | None = None
    """What the receiver says: 0 unknown, 1 clear, 2 a warning, 3 detected."""
    spoofing: Floats | None = None
    other_columns: list[tuple[str, list[str]]] = field(default_factory=list)
    """The name and the cells of each, one for each fix."""

    def inputs(self) -> Iterator[Fix | Aid]:
        """Yield the fixes and the aids' samples in order of arrival, for `Cleaner.run`."""
        from steam_cleaner.logs.aids import interleave

        return interleave(self.fixes, self.aids)

    def as_navsat(self) -> Log:
        """The same log as a driver would publish it: with a frame id, and above the ellipsoid.

        Where the log does not give that height, the altitudes stay, and a note says so.
        """
        lifts = repeat(0.0) if self.separation is None else self.separation.tolist()
        fixes = [
            fix._replace(alt=fix.alt + lift, frame_id=fix.frame_id or FRAME_ID)
            for fix, lift in zip(self.fixes, lifts, strict=False)
        ]
        unknown = self.separation is None and any(isfinite(fix.alt) for fix in fixes)
        separation = None if self.separation is None else 0 * self.separation
        notes = self.notes + [NO_ELLIPSOID] * unknown
        return replace(self, fixes=fixes, notes=notes, separation=separation)
