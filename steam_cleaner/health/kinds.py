"""The kinds of event, what each means, and how large or long one must be to matter."""

from math import inf
from typing import NamedTuple

DEGRADED, BAD = 1.0, 10.0
"""The severities from which a log is no longer good, and from which it is bad."""

POOR_ACCURACY_M = 10.0
"""Several times what a receiver states under an open sky."""


class Kind(NamedTuple):
    name: str
    """As the JSON gives it."""
    label: str
    meaning: str
    notable_m: float
    notable_s: float
    """An event of this size, or of this length, has a severity of 1."""
    least: float = 0.0
    """The severity of the smallest event of the kind."""

    def severity(self, size_m: float, duration_s: float) -> float:
        by_size = size_m / self.notable_m if size_m > 0 else 0.0
        return max(self.least + duration_s / self.notable_s, by_size)


GLITCH = Kind(
    "glitch",
    "glitch",
    "The position jumped or froze, and was not believed. Its size is how far out it was.",
    notable_m=10.0,
    notable_s=3.0,
)
RUN_OFF = Kind(
    "run_off",
    "run-off",
    "The position slid smoothly away from the truth. Its size is the largest repair, and it may "
    "have been further out.",
    notable_m=10.0,
    notable_s=3.0,
)
BELIEVED_JUMP = Kind(
    "believed_jump",
    "believed jump",
    "The position jumped, and the new one was taken as right. Either it or the track before it "
    "is wrong by the jump's size.",
    notable_m=10.0,
    notable_s=inf,
)
DOUBT = Kind(
    "doubt",
    "doubt",
    "The position was passed on, but it was erratic or an aid disagreed with it. Its size is "
    "how far out it may have been.",
    notable_m=10.0,
    notable_s=10.0,
)
OUTAGE = Kind(
    "outage", "outage", "The receiver reported no position.", notable_m=inf, notable_s=2.0
)
GAP = Kind(
    "gap",
    "gap",
    "The log holds no fixes. Either the receiver was silent, or nothing was recorded.",
    notable_m=inf,
    notable_s=4.0,
)
POOR_ACCURACY = Kind(
    "poor_accuracy",
    "poor accuracy",
    f"The receiver stated an accuracy worse than {POOR_ACCURACY_M:g} m, or a fix was outside "
    "your limits. Its size is the worst that was stated.",
    notable_m=2 * POOR_ACCURACY_M,
    notable_s=5.0,
)
JAMMING = Kind(
    "jamming",
    "jamming",
    "The receiver reported radio noise that drowns the satellites' signals.",
    notable_m=inf,
    notable_s=3.0,
    least=DEGRADED,
)
SPOOFING = Kind(
    "spoofing",
    "spoofing",
    "The receiver reported counterfeit satellite signals.",
    notable_m=inf,
    notable_s=3.0,
    least=BAD,
)

KINDS = (GLITCH, RUN_OFF, BELIEVED_JUMP, DOUBT, OUTAGE, GAP, POOR_ACCURACY, JAMMING, SPOOFING)
