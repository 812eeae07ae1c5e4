"""What a track remembers while it disagrees with the receiver."""

from dataclasses import dataclass, field
from typing import NamedTuple

from steam_cleaner.core.forecast import Forecast


class Stray(NamedTuple):
    """A fix that real motion did not lead to. The next one may still follow on from it."""

    time_s: float
    raw: complex
    forecast: Forecast
    believed: bool


class Onset(NamedTuple):
    """How things stood at the first jump of an episode."""

    time_s: float
    miss: complex
    point: complex
    velocity: complex
    sigma_mps: float
    noise_m: float


@dataclass
class Episode:
    """One unbroken run of fixes that were not believed."""

    jumps: int = 0
    last_miss: complex = 0j
    carried_variance_m2: float = 0.0
    kink_mps: complex = 0j
    """How the receiver's velocity changed across its latest jump, beyond the forecast."""
    kink_sigma_mps: float = 0.0
    scatter: list[tuple[complex, float]] = field(default_factory=list)
    """Each miss since the last usable motion, with the forecast's sigma at the time."""
    onset: Onset | None = None
    steps: int = 0
    """Usable steps since the latest jump."""
    frozen: bool = False
    """Whether the receiver has been repeating itself ever since it stopped dead in cruise."""
    sure_until_s: float = 0.0
    """Until then, the detector's last opinion stands for steps that plainly follow on."""
