"""What the detector, and then the aids, decide about a measurement."""

from typing import NamedTuple

from steam_cleaner.core.verdict import Finding


class Estimate(NamedTuple):
    """A position to put in place of the receiver's. An altitude lies on the real axis."""

    position: complex
    sigma_m: float
    """Its uncertainty per axis, given that the finding is right."""


class Ruling(NamedTuple):
    """The decision on one channel."""

    finding: Finding = Finding.GOOD
    estimate: Estimate | None = None
    """The repair, if the fix is flagged and can be repaired."""
    doubt_m: float = 0.0
    """A standard deviation that allows for the finding being wrong, and widens the covariance.

    That of a re-anchoring fades over the following seconds. Any other is for this fix alone.
    """
    score: float = 0.0
    """The belief that the fix is bad, from 0 to 1."""


class Decision(NamedTuple):
    horizontal: Ruling
    vertical: Ruling


BELIEVED = Ruling()
"""The ruling on a good fix that follows on from a believed one."""
PLAIN = Decision(BELIEVED, BELIEVED)
"""The decision on nearly every fix. It is recognised by identity, so that it costs nothing."""
