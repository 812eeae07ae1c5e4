"""The cleaner's parameters, defined once for the nodes, the command line, the YAML and the docs."""

from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from steam_cleaner.core.errors import InputError


class Spec(NamedTuple):
    """How one parameter is presented and checked."""

    name: str
    default: Any
    description: str
    unit: str = ""
    limits: tuple[float, float] | None = None

    def check(self, value: object) -> None:
        """Raise `InputError` unless `value` suits this parameter."""
        if self.limits is None:
            if not isinstance(value, type(self.default)):
                kind = "true or false" if isinstance(self.default, bool) else "text"
                raise InputError(f"{self.name} must be {kind}, not {value!r}")
            return
        low, high = self.limits
        if (
            isinstance(value, bool)
            or not isinstance(value, int | float)
            or not low <= value <= high
        ):
            span = f"{low:g} to {high:g} {self.unit}".strip()
            raise InputError(f"{self.name} must be a number from {span}, not {value!r}")


def parameter(
    default: Any, description: str, unit: str = "", limits: tuple[float, float] | None = None
) -> Any:
    """Declare a dataclass field that `specs` can describe."""
    return field(default=default, metadata={"spec": (description, unit, limits)})


def specs(settings: Any) -> list[Spec]:
    """Describe each field of a dataclass that was declared with `parameter`."""
    return [Spec(item.name, item.default, *item.metadata["spec"]) for item in fields(settings)]


@dataclass(frozen=True)
class Checked:
    """A set of parameters that refuses a bad value when it is made."""

    def __post_init__(self) -> None:
        for spec in specs(self):
            spec.check(getattr(self, spec.name))


@dataclass(frozen=True)
class Parameters(Checked):
    """What users may set on the cleaner."""

    max_repair_duration: float = parameter(
        10.0,
        "Longest unbroken disagreement with the receiver. After it, the receiver is believed.",
        "s",
        (0.0, 120.0),
    )
    max_blind_duration: float = parameter(
        4.0,
        "Longest prediction with no usable motion from the receiver. After it, fixes are rejected.",
        "s",
        (0.0, 60.0),
    )
    max_eph: float = parameter(
        0.0, "Reject a fix that states a worse horizontal accuracy. 0 is no limit.", "m", (0.0, 1e4)
    )
    min_status: float = parameter(
        0.0, "Reject a fix of a lower status: 1 asks for SBAS, and 2 for RTK.", "", (0.0, 2.0)
    )
    max_speed: float = parameter(
        0.0,
        "Flag a fix that takes a higher ground speed to reach. 0 is no limit.",
        "m/s",
        (0.0, 1e3),
    )
    max_climb: float = parameter(
        0.0,
        "Flag an altitude that takes a faster climb or descent. 0 is no limit.",
        "m/s",
        (0.0, 1e3),
    )
    bridge_dropouts: bool = parameter(
        False,
        "Also predict through fixes that the receiver marks STATUS_NO_FIX. "
        "This hides a short loss of GNSS from failsafes.",
    )
    monitor_only: bool = parameter(False, "Report everything and change nothing.")
    model: str = parameter(
        "", "Folder of a model that `steam-cleaner train` wrote. Empty for the shipped model."
    )
