"""One disagreement between the position and an aid, from its onset until it is over."""

from math import cos, radians

from steam_cleaner.core.aids.blame import Blame
from steam_cleaner.core.aids.kinds import Kind
from steam_cleaner.core.aids.trail import Record

_SAME_WAY = cos(radians(25))
_OPPOSED = cos(radians(37))
_CALM_S = 1.5  # a gap that has been steady for this long has stopped growing
_LONGEST_S = 30.0
_SLIDES = 2  # further steps the same way, after which a jump was the start of a run-off
_JUMP_SHARE = 0.7  # of a change of the gap that must be new, for it to be a jump
_LEFT_SHARE = 0.25  # of a large gap, that the reckoning's own error may leave when it closes
_SNAP_SHARE = 0.6  # of the largest gap, that a jump must cover to be the way back
_SMALLEST_UNDOING = 0.6  # of a drift
_SLIDE_SHARE = 0.3  # of the first jump; a slower slide is a new fault, and more likely the aid's


def undoes(jump: complex, drift: complex, kind: Kind) -> bool:
    """Whether a jump takes back a drift, of which the aid may have seen only a part."""
    opposed = -(jump * drift.conjugate()).real > _OPPOSED * abs(jump * drift)
    return opposed and _SMALLEST_UNDOING * abs(drift) < abs(jump) < kind.largest_error * abs(drift)


class Dispute:
    """The gap is how far the position has moved from the aid since the onset."""

    def __init__(
        self, kind: Kind, onset: Record, sudden: bool, flagged: bool, slack_m: float
    ) -> None:
        self._kind, self.onset = kind, onset
        self.sudden = sudden
        """Whether the gap was made by jumps, and not by sliding."""
        self.flagged = flagged
        """Whether the detector too disbelieved its first fix."""
        self.slack_m = slack_m
        """What sampling and imperfect calibration may have added to the gap."""
        self.blame = Blame(0.0)
        self.gap: complex = 0.0
        self.change: complex = 0.0
        self.jumped = False
        """Whether the latest change was a jump."""
        self.over = False
        """Whether the position has just come back to the aid."""
        self.spoiled = False
        """Whether a second fault has begun, so that the gap no longer measures the first."""
        self.peak_m = 0.0
        self.calm_s = 0.0
        """How long the gap has been steady."""
        self.repairing = self.conceded = False
        self.support = 0.0
        """Log odds against the position, from other aids and the other channel."""
        self.age_s = 0.0
        self._slides = 0
        self._first: complex = 0.0

    @property
    def log_odds(self) -> float:
        """That the position is at fault."""
        return self.blame.log_odds + self.support

    @property
    def spent(self) -> bool:
        """Whether nothing more will be learned by waiting."""
        return self.calm_s >= _CALM_S or self.age_s > _LONGEST_S

    @property
    def jumped_back(self) -> bool:
        """Whether the latest change goes some way to undo the jump that began the dispute."""
        left_m = abs(self.change + self._first)
        return self.sudden and self.jumped and left_m < abs(self._first)

    def update(self, offset: complex, change: complex, step_gate_m: float, gate_m: float) -> None:
        """Take in a fix. The gates are the largest change, and gap, that could be noise."""
        last, last_change, peak_m = self.gap, self.change, self.peak_m
        gap = self.gap = offset - self.onset.offset
        self.change, change_m = change, abs(change)
        self.peak_m = max(peak_m, abs(gap))
        moved = change_m > step_gate_m
        self.jumped = moved and abs(change - last_change) > _JUMP_SHARE * change_m
        onward = (change * last_change.conjugate()).real > _SAME_WAY * abs(change * last_change)
        self._slides = self._slides + 1 if moved and onward else 0
        if self.sudden and self._slides >= _SLIDES:
            self.sudden, self.spoiled = False, change_m < _SLIDE_SHARE * abs(self._first)

        left_m = 0.0 if moved or self.sudden else _LEFT_SHARE * peak_m
        faded = abs(gap) < min(gate_m + left_m, peak_m / 2)
        alone = abs(last_change) < (1 - _JUMP_SHARE) * change_m  # so not scatter, nor a fast fade
        snapped = self.jumped and alone and change_m > _SNAP_SHARE * peak_m
        back = abs(gap) < _LEFT_SHARE * abs(last) or (
            not self.sudden and undoes(change, last, self._kind)
        )
        self.over = faded or (snapped and back)
        self._first = self._first or change
