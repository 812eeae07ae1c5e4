"""The aids' last word on one channel: horizontal position, or altitude."""

from math import inf
from typing import NamedTuple

from steam_cleaner.core.aids.dispute import Dispute
from steam_cleaner.core.aids.fusion import Fusion
from steam_cleaner.core.aids.panel import MOVE_LOG_ODDS, Panel
from steam_cleaner.core.aids.rulings import carried, doubted, fused, reckoned
from steam_cleaner.core.aids.witness import Witness
from steam_cleaner.core.decision import BELIEVED, Ruling
from steam_cleaner.core.intake.measurement import Measurement
from steam_cleaner.core.verdict import Finding

_TESTED = (Finding.JUMP, Finding.OFFSET, Finding.RUN_OFF)  # flagged, but fresh and whole
_BY_JUMP = (Finding.RETURNED, Finding.REANCHORED, Finding.REANCHORED_BY_JUMP)
_RETURNED = Ruling(Finding.RETURNED)

_CLEAR_SPREADS = 4.0  # a smaller gap is too near the reckoning's own error to be worth moving
_HELD_FACTOR = 3.0  # an anchor is defended for at most this many times as long as it had held
_SETTLED_S = 5.0  # a younger anchor is no ground to overrule the detector
_SMALL_JUMP_M = 20.0  # a larger one may end a fault that the receiver's velocity shared
_TAIL_SHARE, _TAIL_S = 0.25, 1.2  # a run-off that fades may still have this far and long to go
_FURTHER_OUT = 0.5  # the cosine from a doubted offset, within which a jump only adds to it
_BLIND_MPS2 = 5.0  # times the square of a time with no fix: how far off its end may fairly be
_LATEST_START_S = 12.0  # an older dispute's reckoning is no place to begin a repair
_SHARED = 1.5  # times the gap, since the receiver's velocity may have shared the error
_SCATTERED, _SCATTER_MEMORY_S = 0.3, 8.0  # more steps than sudden faults can spoil
_HARDEST_MPS2 = 10.0  # while the receiver is erratic, a sharper change of velocity is an outlier


class Context(NamedTuple):
    """What bears on a channel from outside it."""

    max_repair_s: float
    hinted: bool
    """Whether the other channel has run off."""
    warned: bool
    """Whether the receiver itself doubts its solution, and so its velocity too."""
    scatter_m: float
    """How far the fixes scatter, if the receiver is erratic. Otherwise 0."""


class Channel:
    """Takes the detector's ruling and the witnesses' accounts, and gives the final ruling."""

    def __init__(self) -> None:
        self.panel = Panel()
        self.run_off_m = 0.0
        """How far the position has slid from an aid that is taken to be right."""
        self._fusion: Fusion | None = None
        self._flagged = False  # whether the last fix was
        self._sliding = False  # whether it was flagged only because it had slid from an aid
        self._doubting = False  # whether we follow a position that we had cause to doubt
        self._scattered = 2 * _SCATTERED  # the share of an erratic receiver's steps that miss
        self._held_s = 0.0  # how long the position has been followed with no re-anchoring
        self._believed_s = self._blind_s = self._tail_m = self._tail_s = 0.0

    def review(
        self, measurement: Measurement, position: complex | None, ruling: Ruling, context: Context
    ) -> Ruling:
        """Return the final ruling. `position` is None if the fix has none on this channel."""
        panel, finding = self.panel, ruling.finding
        tested = not finding.flagged or finding in _TESTED
        quiet = panel.advance(measurement, position if tested else None)
        self.run_off_m = 0.0
        if position is None or not tested:
            self._blind_s += measurement.elapsed_s
            return carried(ruling, position, panel.best())

        may_repair = measurement.stamp_s - self._believed_s <= context.max_repair_s
        if context.scatter_m and self._sees_scatter(measurement.elapsed_s):
            ruling = self._fuse(measurement, position, ruling, context, may_repair)
        elif quiet and finding is Finding.GOOD:
            self._fusion = None
            panel.follow(position, learn=not context.hinted)
        else:
            self._fusion = None
            ruling = self._judge(measurement, position, ruling, context, may_repair)

        self._flagged = ruling.finding.flagged
        self._tail_s, self._blind_s = self._tail_s - measurement.elapsed_s, 0.0
        if not self._flagged:
            self._believed_s, self._sliding = measurement.stamp_s, False
        lean_m = panel.lean_m(self._doubting)
        if not panel.lead:
            self._doubting = lean_m > 0
            self._held_s += measurement.elapsed_s
        return doubted(ruling, lean_m) if lean_m else ruling

    def rebase(self, shift: complex, turn: complex) -> None:
        self._fusion = None
        for witness in self.panel.witnesses:
            witness.rebase(shift, turn)

    def _judge(
        self,
        measurement: Measurement,
        position: complex,
        ruling: Ruling,
        context: Context,
        may_repair: bool,
    ) -> Ruling:
        panel = self.panel
        if ruling.finding.flagged and not self._flagged and (jump_m := self._correction_m()):
            self._held_s = 0.0
            return self._settle(position, Ruling(Finding.REANCHORED_BY_JUMP, None, jump_m))
        if not panel.dispute:
            if settled := self._accept_jump(position, ruling):
                return settled
            if ruling.finding.flagged and self._is_vouched_for(position, ruling):
                ruling = BELIEVED

        repairing = bool(panel.dispute and panel.dispute.repairing)
        panel.weigh(ruling.finding.flagged and not self._sliding, context.hinted)
        if ended := panel.ended(repairing):
            if not ended.sudden:
                self._tail_m, self._tail_s = _TAIL_SHARE * ended.peak_m, _TAIL_S
            return self._settle(position, _RETURNED if ended.jumped else BELIEVED)

        lead, dispute, flagged = panel.lead, panel.dispute, ruling.finding.flagged
        if lead and dispute:
            if dispute.jumped_back and not flagged:
                return self._settle(position, _RETURNED)
            waited_s = measurement.stamp_s - self._believed_s
            in_time = may_repair and waited_s <= _HELD_FACTOR * self._held_s
            ruling = self._argue(lead, dispute, position, ruling, context, in_time)
        elif flagged and self._sliding:  # the repair has lost its aid
            moved_m = abs(position - ruling.estimate.position) if ruling.estimate else 0.0
            ruling = Ruling(Finding.REANCHORED, None, moved_m)
        elif flagged:
            ruling = carried(ruling, position, panel.best())

        if not ruling.finding.flagged:
            panel.follow(position, learn=not (lead or context.hinted))
            if lead and dispute and dispute.spent:
                if dispute.log_odds > MOVE_LOG_ODDS and abs(lead.lean) > lead.kind.stray_m:
                    self._doubting, self._held_s = True, 0.0
                panel.let_lie(position)
        return ruling

    def _correction_m(self) -> float:
        """Return the size of a jump from a position that we doubt, which is not worth defending."""
        for witness in self.panel.witnesses:
            doubt = witness.lean * self._doubting
            if dispute := witness.dispute:
                doubt = dispute.gap * (dispute.log_odds > MOVE_LOG_ODDS)
            jump_m, doubt_m = abs(witness.change), abs(doubt)
            outward = (witness.change * doubt.conjugate()).real > _FURTHER_OUT * jump_m * doubt_m
            comparable = doubt_m > max(witness.kind.stray_m, jump_m / witness.kind.largest_error)
            if witness.usable and comparable and not outward:
                return jump_m
        return 0.0

    def _accept_jump(self, position: complex, ruling: Ruling) -> Ruling | None:
        """Return the ruling on a surprising fix, if it is simply right."""
        panel, finding = self.panel, ruling.finding
        if finding.flagged and panel.clears_blamed():
            return self._settle(position, _RETURNED)
        steps_m = [abs(witness.change) for witness in panel.witnesses if witness.anchored]
        if self._tail_s > 0 and min(steps_m, default=inf) < self._tail_m:
            return self._settle(position, _RETURNED if finding.flagged else ruling)

        by_jump, small = finding in _BY_JUMP, False
        if best := panel.best():
            miss_m, gate_m = abs(best.offset - best.anchor), best.gate_m
            alarming = best.test.ratio > 1 and abs(best.change) > gate_m
            surprising = miss_m > gate_m / 2 if finding.flagged else by_jump or alarming
            if surprising and (left_s := best.left_at_s()) is not None:
                return self._settle(position, _RETURNED, left_s)
            if finding is not Finding.GOOD and miss_m < _BLIND_MPS2 * self._blind_s**2:
                return self._settle(position, _RETURNED)
            small = miss_m < _SMALL_JUMP_M and not self._flagged
            settled = self._held_s > _SETTLED_S and not (self._doubting or self._flagged)
            if settled and miss_m > gate_m and (small or best.kind.any_heading):
                return None  # the aid saw no drift to return from, and no manoeuvre
        if not by_jump:
            return None
        if finding.reanchors and not small:
            self._held_s = 0.0
        return self._settle(position, ruling)

    def _is_vouched_for(self, position: complex, ruling: Ruling) -> bool:
        """Whether an aid agrees with a flagged fix, and is sharp enough to have seen a fault."""
        best = self.panel.best()
        if not best or (miss_m := abs(best.offset - best.anchor)) >= best.gate_m:
            return False
        if ruling.estimate is None or (miss_m < best.gate_m / 2 and not best.kind.is_vertical):
            return True
        return best.gate_m < abs(position - ruling.estimate.position) / 2

    def _argue(
        self,
        lead: Witness,
        dispute: Dispute,
        position: complex,
        ruling: Ruling,
        context: Context,
        in_time: bool,
    ) -> Ruling:
        """Repair from the aid if it is clearly right, and otherwise give the fix with a doubt."""
        flagged, error_m = ruling.finding.flagged, abs(dispute.gap) * dispute.blame.multiple
        sure = dispute.repairing or (
            dispute.log_odds > MOVE_LOG_ODDS
            and not self.panel.contradicts(lead, dispute, context.hinted)
        )
        if sure and not dispute.sudden and dispute.peak_m > lead.kind.stray_m:
            self.run_off_m = error_m
        if sure and in_time and self._may_move(lead, dispute, context, flagged):
            dispute.repairing = True
            if dispute.sudden and flagged and ruling.estimate:
                return carried(ruling, position, self.panel.best())
            self._sliding = self._sliding or not dispute.sudden
            return reckoned(ruling, position, lead, dispute)

        doubt_m = max(error_m, abs(lead.test.long), abs(lead.lean) * self._doubting) * (
            1 if lead.kind.independent else _SHARED
        )
        if dispute.repairing or (flagged and self._sliding):
            dispute.repairing, dispute.conceded = False, True
            return Ruling(Finding.REANCHORED, None, doubt_m, ruling.score)
        return carried(ruling, position, self.panel.best()) if flagged else doubted(ruling, doubt_m)

    def _may_move(self, lead: Witness, dispute: Dispute, context: Context, flagged: bool) -> bool:
        if dispute.conceded or not lead.usable or (context.warned and not lead.kind.independent):
            return False
        if dispute.calm_s and not dispute.sudden and dispute.peak_m < lead.kind.stray_m:
            return False  # it has stopped, no further out than a sound receiver strays
        if dispute.repairing:
            return flagged or lead.steady or not dispute.sudden or dispute.jumped
        if not (lead.trust.may_move(lead.now_s) or (dispute.sudden and flagged)):
            return False
        if self._doubting and (dispute.gap * (lead.lean - dispute.gap / 2).conjugate()).real < 0:
            return False  # it is on its way back from a position that we doubted
        clear = (
            abs(dispute.gap) > _CLEAR_SPREADS * lead.spread_m and dispute.age_s < _LATEST_START_S
        )
        return clear or (dispute.flagged and dispute.sudden and flagged)

    def _sees_scatter(self, elapsed_s: float) -> bool:
        """Whether the aids too find the fixes erratic. If not, the stamps may be at fault."""
        panel = self.panel
        missed = all(abs(w.change) > w.kind.floor_m for w in panel.witnesses if w.anchored)
        self._scattered += (missed - self._scattered) * elapsed_s / (_SCATTER_MEMORY_S + elapsed_s)
        return self._scattered > _SCATTERED and not (panel.dispute and panel.dispute.repairing)

    def _fuse(
        self,
        measurement: Measurement,
        position: complex,
        ruling: Ruling,
        context: Context,
        may_repair: bool,
    ) -> Ruling:
        """Rule on an erratic receiver's fix, which is no anchor for a dispute."""
        anchored = [witness for witness in self.panel.witnesses if witness.anchored]
        for witness in anchored:
            witness.compare_step()
        self._held_s = 0.0
        self.panel.settle(position)
        proven = (w for w in anchored if w.trust.proven and not (w.trust.fault or w.stuck))
        if not (witness_in_use := next(proven, None)):
            self._fusion = None
            return ruling
        reckoning, elapsed_s = witness_in_use.reckoning, measurement.elapsed_s
        sound = reckoning.kick_mps < _HARDEST_MPS2 * max(elapsed_s, 1.0)
        if self._fusion and sound and reckoning.step_slack_m < context.scatter_m:
            self._fusion.add(position, reckoning.step, elapsed_s)
        else:
            self._fusion = Fusion(position, context.scatter_m)
        return fused(ruling, position, witness_in_use, self._fusion, may_repair)

    def _settle(self, position: complex, ruling: Ruling, wrong_from_s: float = inf) -> Ruling:
        self.panel.settle(position, wrong_from_s, keep_lean=ruling.finding.reanchors)
        return ruling
