"""The state of a track's dispute with its receiver."""

from enum import Enum
from math import inf
from typing import NamedTuple

from steam_cleaner.core.motion.predictor import Forecast


class State(Enum):
    FOLLOWING = "the receiver is believed"
    COASTING = "it gives no usable motion, so the forecast stands in"
    OFFSET = "it is displaced but moves with the vehicle, so its steps are added to our position"
    FROZEN = "it stopped dead, and has repeated itself ever since"


class Tentative(NamedTuple):
    """A fix that real motion did not lead to. It starts a track if the next one follows on."""

    time_s: float
    position: complex
    forecast: Forecast
    believed: bool
    velocity: complex | None
    """Of the step to it, if the fix before was tentative too."""

    def bend_m(self, position: complex, time_s: float) -> float:
        """Return how far a fix is from the line through this one and the one before, if any."""
        if self.velocity is None:
            return inf
        return abs(position - self.position - self.velocity * (time_s - self.time_s))


class Onset(NamedTuple):
    """How things stood at the first jump of an episode."""

    time_s: float
    innovation: complex
    point: complex
    velocity: complex
    sigma_mps: float
    noise_m: float


class Episode(NamedTuple):
    """One unbroken run of fixes that were not believed."""

    state: State = State.COASTING
    onset: Onset | None = None
    jumps: int = 0
    steps: int = 0
    """Usable steps since the latest jump."""
    innovation: complex = 0j
    """That of the latest disputed fix."""
    carried_variance_m2: float = 0.0
    """Of our position at the history's last point."""
    kink_mps: complex = 0j
    """How the receiver's velocity changed across its latest jump, beyond the forecast."""
    kink_sigma_mps: float = 0.0
    refused_s: float | None = None
    """The stamp of the first fix that came, after a silence, from out of reach."""


class Departure(NamedTuple):
    """A jump of our own position, remembered so that the way back can be recognised."""

    time_s: float
    jump: complex
    returning: bool
    """Whether it was itself the way back, from a track that is then known to be wrong."""
