"""The witnesses on one channel, taken together."""

from math import inf

from steam_cleaner.core.aids.dispute import Dispute
from steam_cleaner.core.aids.witness import Witness
from steam_cleaner.core.intake.measurement import Measurement

MOVE_LOG_ODDS = 2.0
"""The odds against the position that are needed to begin a repair."""

_HINT_RATIO, _HINT_LOG_ODDS = 0.6, 4.0  # a receiver that is wrong on one channel is suspect on both
_SECONDED_LOG_ODDS = 5.0  # two aids seldom make the same mistake at once
_SUSPECT_LOG_ODDS = 4.0
_UNSEEN_SHARE = 0.7  # of a disagreement: an aid that misses so much of it contradicts it
_HOPELESS_LOG_ODDS = -8.0  # below this, even a jump that closes an aid's gap is a coincidence
_DOUBT_STRAYS = 0.8  # a position that we doubt stays so until its lean is down to this


class Panel:
    """Keeps the witnesses in step, and says which of them to listen to."""

    def __init__(self) -> None:
        self.witnesses: list[Witness] = []
        self.lead: Witness | None = None
        """The witness whose dispute is being acted on."""

    @property
    def dispute(self) -> Dispute | None:
        return self.lead.dispute if self.lead else None

    def advance(self, measurement: Measurement, position: complex | None) -> bool:
        """Bring each witness up to a fix. Return whether all plainly agree with it."""
        quiet = self.lead is None
        for witness in self.witnesses:
            witness.advance(measurement, position)
            if witness.dispute or witness.test.ratio > _HINT_RATIO or not witness.anchored:
                quiet = False
        return quiet

    def best(self) -> Witness | None:
        """Return the usable witness whose reckoning is the surest."""
        usable = [witness for witness in self.witnesses if witness.usable]
        return min(usable, key=lambda w: (not w.steady, w.spread_m), default=None)

    def weigh(self, flagged: bool, hinted: bool) -> None:
        """Open, update and drop the witnesses' disputes, and choose the lead."""
        for witness in self.witnesses:
            if witness.anchored and not witness.dispute:
                jumped = flagged and abs(witness.offset - witness.anchor) > witness.kind.floor_m
                if jumped or witness.test.ratio > (_HINT_RATIO if hinted else 1.0):
                    witness.open(jumped)
            if witness.dispute:
                witness.weigh(witness.dispute)
        disputes = [(witness, witness.dispute) for witness in self.witnesses if witness.dispute]
        ranks = {}
        for witness, dispute in disputes:
            gaps = [
                d.gap for other, d in disputes if other is not witness and not other.trust.fault
            ]
            seconded = any(abs(gap - dispute.gap) < abs(dispute.gap) / 2 for gap in gaps)
            dispute.support = _SECONDED_LOG_ODDS * seconded + _HINT_LOG_ODDS * hinted
            if not witness.blamed:
                # In a run-off, odometry is safer than the receiver's velocity, however sharp.
                apart = witness.kind.any_heading and not dispute.sudden
                ranks[witness] = dispute.log_odds > MOVE_LOG_ODDS, apart, -witness.spread_m
            elif dispute.spent or (dispute.over and not dispute.jumped):
                witness.take_blame()
        self.lead = max(ranks, key=ranks.__getitem__, default=None)

    def ended(self, repairing: bool) -> Dispute | None:
        """Return a dispute which shows that the position has just come back."""
        for witness in self.witnesses:
            if (dispute := witness.dispute) and dispute.over:
                snapped = dispute.jumped and not (dispute.sudden and self.lead)
                heeded = not witness.blamed or (not repairing and _may_be_right(witness, dispute))
                if witness is self.lead or (snapped and heeded):
                    return dispute
        return None

    def clears_blamed(self) -> bool:
        """At a flagged fix, ask whether it proves a blamed aid right after all.

        If not, that aid stands aside, since two faults at once cannot be told apart.
        """
        for witness in self.witnesses:
            if dispute := witness.dispute:
                witness.weigh(dispute)
                if dispute.over and witness.dispute and _may_be_right(witness, dispute):
                    return True
                witness.take_blame()
        return False

    def contradicts(self, lead: Witness, dispute: Dispute, hinted: bool) -> bool:
        """Whether another aid, which should have seen the same disagreement, has not."""
        # The receiver's climb rate is a fair check on a barometer, until the receiver is suspect.
        suspect = hinted or dispute.log_odds > _SUSPECT_LOG_ODDS
        for other in self.witnesses:
            apart = other.kind.independent or (lead.kind.is_vertical and not suspect)
            if apart and other.usable and not other.dispute:
                unseen_m = abs(other.test.long - lead.test.long)
                if unseen_m > max(_UNSEEN_SHARE * abs(lead.test.long), other.gate_m):
                    return True
        return False

    def lean_m(self, doubting: bool) -> float:
        """Return how far the position leans from the aids, if that is beyond a sound receiver."""
        lean_m = 0.0
        for witness in self.witnesses:
            if (size_m := abs(witness.lean)) > _DOUBT_STRAYS * witness.kind.stray_m:
                leaning = doubting or size_m > witness.lean_limit_m
                if leaning and witness.usable and not witness.dispute:
                    lean_m = max(lean_m, size_m)
        return lean_m

    def follow(self, position: complex, learn: bool) -> None:
        for witness in self.witnesses:
            if witness.anchored:
                witness.follow(learn)
            else:
                witness.settle(position)

    def settle(self, position: complex, wrong_from_s: float = inf, keep_lean: bool = False) -> None:
        self.lead = None
        for witness in self.witnesses:
            witness.settle(position, wrong_from_s)
            witness.lean *= keep_lean

    def let_lie(self, position: complex) -> None:
        self.lead = None
        for witness in self.witnesses:
            witness.let_lie(position)


def _may_be_right(witness: Witness, dispute: Dispute) -> bool:
    return dispute.log_odds > _HOPELESS_LOG_ODDS and not witness.trust.cause(witness.now_s)
