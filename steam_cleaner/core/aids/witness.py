"""One aid's account of one channel: its dead reckoning, its test, and any dispute that it has."""

from math import hypot, inf, sqrt

from steam_cleaner.core.aids.blame import Blame, Question, blame
from steam_cleaner.core.aids.calibration import Window
from steam_cleaner.core.aids.consistency import Consistency
from steam_cleaner.core.aids.dispute import Dispute, undoes
from steam_cleaner.core.aids.feeds import Feed
from steam_cleaner.core.aids.kinds import Kind
from steam_cleaner.core.aids.learning import UNKNOWN_HEADING, Learner, Lesson
from steam_cleaner.core.aids.reckoning import Reckoning
from steam_cleaner.core.aids.timebase import Timebase
from steam_cleaner.core.aids.trail import LOOK_BACK_S, RECORD_S, Record, Trail
from steam_cleaner.core.aids.trust import Trust
from steam_cleaner.core.intake.measurement import Measurement

_GATE_SPREADS, _GATE_FLOORS = 2.0, 0.4  # within these, the position and the aid agree
_ONSET_MPS, _ONSET_SHARE = 0.1, 0.1  # a drift began where it first had this rate, or share of it
_SUDDEN_SHARE = 0.7  # of the test's long sum, that one fix must make for a dispute to be sudden
_FLAGGED_LOG_ODDS = 4.0  # what the detector's own disbelief weighs
_BLAMED_LOG_ODDS = -2.0
_RETURN_SPREADS = 1.5  # a smaller jump lands near an earlier offset by mere wander
_RETURN_SHARE = 0.4  # of a jump: how near it must land to an earlier offset to be the way back
_DRIFTING_RATIO = 0.4  # sound flight seldom reaches this test ratio
_LURCH_KICKS, _LURCH_FLOOR_MPS = 5.0, 1.0  # a change of velocity this far beyond the usual
_LURCH_S = 1.0  # may be a glitch, which would take this long to show in the test
_RESET_MPS = 10.0  # an independent aid whose velocity leaps by this, on its own, has been reset
_SAME_S = 0.002  # stamps this near the mended time need no second thought
_HELD_LOG_ODDS = 6.0  # against an aid whose value has not changed for much of a dispute
_FRESH_ANCHOR_S = 2.0  # an anchor this soon after a fault may itself be one of its fixes
_FROZEN_S = 0.3  # a shorter repeat of the whole solution may be one sample sent twice
_LEAN_MEMORY_S = 30.0
_LEAN_STRAYS = 2.0
_new = tuple.__new__


class Witness:
    """The offset is the receiver's position less the aid's dead reckoning.

    The anchor is the offset at the last fix that was believed, so the aid expects the vehicle at
    its reckoning plus the anchor.
    """

    def __init__(self, kind: Kind, feed: Feed) -> None:
        self.kind, self.feed = kind, feed
        self.reckoning, self.test, self.trust = Reckoning(kind), Consistency(kind), Trust(kind)
        self.dispute: Dispute | None = None
        self.anchored = False
        self.offset: complex = 0.0
        self.change: complex = 0.0
        """Of the offset, since the last fix that was tested."""
        self.anchor: complex = 0.0
        self.lean: complex = 0.0
        """How far believed fixes have moved from the aid lately. It shows the slowest faults."""
        self.now_s = 0.0
        """Time since the aid was first heard, which goes on when the stamps begin again."""
        self._learner, self._trail = Learner(self.reckoning, self.test), Trail()
        self._timebase = None if kind.independent else Timebase()
        self._anchor_s = self._tested_s = self._step_s = 0.0
        self._slack_m = 0.0  # since the anchor
        self._drift: complex = 0.0  # the test's long sum before this fix, if it was remarkable
        self._lapsed: complex = 0.0  # the gap of the last dispute that stopped growing
        self._lapsed_s = self._lurched_s = -inf
        self._frozen = self._was_steady = False

    def advance(self, measurement: Measurement, position: complex | None) -> None:
        """Reckon on to a fix, and test its position unless that is None."""
        feed, reckoning, elapsed_s = self.feed, self.reckoning, measurement.elapsed_s
        now_s = self.now_s = self.now_s + elapsed_s
        covered, thawing = feed.advance(measurement.fix.time, elapsed_s), self._frozen
        if thawing or measurement.repeats:  # a receiver that has frozen freezes its velocity too
            held = feed.held_s > _FROZEN_S and not self.kind.independent
            self._frozen = held and measurement.repeats > 0
        if self._frozen or thawing or not covered or feed.slack_m > self.kind.stray_m:
            self.lose_track()
            return
        reckoning.advance(feed, elapsed_s, measurement.period_s)
        self._slack_m = hypot(self._slack_m, reckoning.step_slack_m)
        lurched = reckoning.kick_mps > _LURCH_FLOOR_MPS + _LURCH_KICKS * self._learner.kick_mps
        if lurched:
            self._was_steady = self.steady
            self._lurched_s = now_s
        if position is None or not self.anchored:
            return
        if self._timebase and abs(feed.stamped_s - elapsed_s) > _SAME_S:
            self._retime(self._timebase, measurement, position)
        offset, test = position - reckoning.position, self.test
        change = self.change = offset - self.offset
        if lurched and self._was_reset(elapsed_s):
            self.take_blame()
            return
        self.offset, self._step_s, self._tested_s = offset, now_s - self._tested_s, now_s
        self._drift = test.long if test.ratio > _DRIFTING_RATIO else 0.0
        reckoning.seen += change
        test.add(change, self._step_s, hypot(reckoning.slack_m, self._slack_m))

    def follow(self, learn: bool) -> None:
        """Move the anchor on to a fix that was believed."""
        now_s, step_s, test = self.now_s, self._step_s, self.test
        keep = _LEAN_MEMORY_S / (_LEAN_MEMORY_S + step_s)
        excused = self.dispute and self.blamed
        self.lean = 0.0 if excused else (self.lean + self.offset - self.anchor) * keep
        self.anchor, self._anchor_s, self._slack_m = self.offset, now_s, 0.0
        if dispute := self.dispute:
            # What the aid has been blamed for, or has gone on for so long, may be its new noise.
            if (dispute.age_s > LOOK_BACK_S or excused) and not self.trust.fault:
                test.learn(self.change, test.short, test.long, step_s)
            return
        if now_s - self._trail.last_s >= RECORD_S:
            self._record()
        if self.reckoning.heading_slack_m > self.kind.floor_m:  # so the sums mean nothing yet
            test.clear()
            self._trail.sound_from_s, self.lean = now_s, 0.0
        if learn and now_s >= self._learner.due_s and step_s > 0 and not self.feed.silent_s:
            self._learn(step_s * (self._learner.spacing_s // step_s + 1))

    def settle(self, position: complex, wrong_from_s: float = inf) -> None:
        """Take the receiver's position as the anchor, after any fault of it has ended."""
        if self.dispute:
            wrong_from_s = self.dispute.onset.time_s
            if self.dispute.over and self.dispute.jumped and not self.dispute.sudden:
                self.trust.vindicate(self.now_s)
        self.anchor = self.offset = position - self.reckoning.position
        self._learner.discard(wrong_from_s)
        self._trail.mend(wrong_from_s, self.offset)
        if wrong_from_s < inf or not self.anchored:
            self._trail.sound_from_s = self.now_s
        self.test.clear()
        self.reckoning.start_window()
        self.dispute, self.anchored, self._slack_m = None, True, 0.0
        self._anchor_s = self._tested_s = self.now_s
        self._record()

    def let_lie(self, position: complex) -> None:
        """End any dispute with the position still where it went, and with nobody shown right."""
        if dispute := self.dispute:
            if not dispute.sudden:
                self._lapsed, self._lapsed_s = dispute.gap, self.now_s
                if dispute.peak_m > self.kind.stray_m:  # the position may have been right
                    self.trust.strike(self.now_s, 2.0 if dispute.conceded else 1.0)
            if not dispute.calm_s:
                self._learner.doubt_heading()
            self.dispute, self._trail.sound_from_s = None, self.now_s
        self.settle(position)

    def take_blame(self) -> None:
        """End a dispute that was the aid's own fault."""
        if self.trust.warm and not self.trust.fault:
            self.trust.glitch(self.now_s)
        self._learner.doubt_heading()
        self.lean = 0.0
        self.lose_track()

    def lose_track(self) -> None:
        """Stand aside until the next fix that is believed."""
        self.anchored, self.dispute = False, None
        self.reckoning.interrupt()
        self._trail.clear()

    def rebase(self, shift: complex, turn: complex) -> None:
        self.reckoning.rebase(shift, turn)
        self._trail.rebase(shift, turn)
        self.offset, self.anchor = self.offset * turn, self.anchor * turn
        if dispute := self.dispute:
            dispute.onset = dispute.onset._replace(offset=dispute.onset.offset * turn)

    def compare_step(self) -> None:
        """Let the aid prove itself on single steps, while the receiver is too erratic for more."""
        if step_s := self._step_s:
            told, miss = self.reckoning.step / step_s, self.change / step_s
            self.trust.compare(told + miss, told, miss, step_s)

    @property
    def stuck(self) -> bool:
        """Whether a value that used to change has stopped, or one that never has is unproven."""
        return self.feed.stuck if self.feed.has_changed else not self.trust.proven

    @property
    def blamed(self) -> bool:
        """Whether the aid is in a dispute that is taken to be its own fault."""
        if not self.dispute:
            return False
        return self.dispute.log_odds < _BLAMED_LOG_ODDS or bool(self.trust.cause(self.now_s))

    @property
    def usable(self) -> bool:
        """Whether the aid may stand in for the position."""
        if not (self.anchored and self.trust.warm) or self.trust.cause(self.now_s):
            return False
        return not (self.blamed if self.dispute else self.stuck)

    @property
    def steady(self) -> bool:
        """Whether the aid's velocity has been free of lurches since just before the anchor."""
        return self._lurched_s < self._anchor_s - _LURCH_S

    @property
    def spread_m(self) -> float:
        """The reckoning's usual error, since the onset of a dispute or else since the anchor."""
        if dispute := self.dispute:
            return hypot(self.test.spread_m(self.now_s - dispute.onset.time_s), dispute.slack_m)
        return hypot(self.test.spread_m(self.now_s - self._anchor_s), self._slack_m)

    @property
    def gate_m(self) -> float:
        """The largest gap that could be that error."""
        return self._gate_m(self.spread_m)

    @property
    def lean_limit_m(self) -> float:
        flown_m = _LEAN_MEMORY_S * abs(self.reckoning.velocity)
        return _LEAN_STRAYS * (self.kind.stray_m + self.kind.scale_error * flown_m)

    def left_at_s(self) -> float | None:
        """If the position has just jumped back to the aid, return about when it had left."""
        jump, now_s = self.offset - self.anchor, self.now_s
        near = self._trail.last_near(self.offset, _RETURN_SHARE * abs(jump), now_s)
        if near and abs(jump) > _RETURN_SPREADS * self.test.spread_m(now_s - near.time_s):
            return self._onset(-jump, near.time_s).time_s
        drifts = [self._drift, self._lapsed * (now_s - self._lapsed_s < LOOK_BACK_S)]
        if abs(self.lean) > self.lean_limit_m / 2:
            drifts += [self.lean, self.lean / 2]
        if any(undoes(jump, drift, self.kind) for drift in drifts):
            return self._onset(-jump, now_s).time_s
        return None

    def open(self, flagged: bool) -> None:
        """Begin a dispute. `flagged` says that the detector does not believe the fix either."""
        sudden = abs(self.offset - self.anchor) > _SUDDEN_SHARE * abs(self.test.long)
        onset = Record(self._anchor_s, 0.0, self.anchor, 0.0)
        if not sudden:
            onset = self._onset(self.test.long, self.now_s)
        self._learner.discard(onset.time_s)
        self.trust.disagree()
        self.dispute = Dispute(self.kind, onset, sudden, flagged, self._slack_m)

    def weigh(self, dispute: Dispute) -> None:
        """Bring a dispute up to date, and ask whose fault it is."""
        test, reckoning, now_s = self.test, self.reckoning, self.now_s
        first, was_sudden = not dispute.peak_m, dispute.sudden
        dispute.slack_m = hypot(dispute.slack_m, 0.0 if first else reckoning.step_slack_m)
        calm = abs(test.short) < self._gate_m(hypot(sqrt(test.short_variance), reckoning.slack_m))
        dispute.calm_s = dispute.calm_s + self._step_s if calm else 0.0
        step_gate_m = self._gate_m(hypot(sqrt(test.step_variance), reckoning.step_slack_m))
        dispute.update(self.offset, self.change, step_gate_m, self.gate_m)
        # An aid that first lurches during a sudden fault has a fault of its own.
        lurched = self._lurched_s == now_s and self._was_steady and not first
        parted = was_sudden and dispute.flagged and abs(self.change) > self.kind.floor_m / 2
        if dispute.spoiled or (lurched and parted):
            self.lose_track()
            return
        if was_sudden and not dispute.sudden:
            dispute.onset = self._onset(dispute.gap, dispute.onset.time_s)
            dispute.gap = self.offset - dispute.onset.offset
        dispute.age_s = now_s - dispute.onset.time_s
        steady = dispute.sudden and not (first or dispute.jumped)
        if steady and dispute.onset.time_s - self._trail.sound_from_s < _FRESH_ANCHOR_S:
            near_m = _RETURN_SHARE * abs(dispute.gap)
            dispute.over |= bool(self._trail.last_near(self.offset, near_m, dispute.onset.time_s))
        if first or now_s - self._trail.last_s >= RECORD_S:
            self._record()
            if first or not (dispute.over or (dispute.age_s > LOOK_BACK_S and not self.blamed)):
                dispute.blame = self._blame(dispute)

    def _blame(self, dispute: Dispute) -> Blame:
        velocities, onset_s = self._trail.velocities(), dispute.onset.time_s
        stuck = self.stuck and self.feed.held_s > dispute.age_s / 2
        record = self.trust.examine(velocities, onset_s, stuck, self.now_s)
        record -= _HELD_LOG_ODDS * (self.feed.overdue and self.feed.held_s > dispute.age_s / 4)
        if record == -inf:
            return Blame(record)
        question = Question(
            onset_s,
            _FLAGGED_LOG_ODDS * dispute.flagged,
            self._learner.agility_m2_s4,
            may_be_dragged=not (self.kind.independent or dispute.sudden),
        )
        log_odds, multiple = blame(list(self._trail.records), velocities, question)
        return Blame(log_odds + self.kind.log_odds + record, multiple)

    def _gate_m(self, spread_m: float) -> float:
        return hypot(_GATE_FLOORS * self.kind.floor_m, _GATE_SPREADS * spread_m)

    def _was_reset(self, elapsed_s: float) -> bool:
        kick_mps, kind = self.reckoning.kick_mps, self.kind
        alone = abs(self.change) > max(kick_mps * elapsed_s / 2, kind.floor_m)
        return kind.independent and kick_mps > _RESET_MPS and alone

    def _retime(self, timebase: Timebase, measurement: Measurement, position: complex) -> None:
        reckoning, extra_s = self.reckoning, self.feed.stamped_s - measurement.elapsed_s
        sliding = self.dispute and not self.dispute.sudden
        miss = None if sliding else position - reckoning.position - self.offset
        further, periods = reckoning.velocity * extra_s, extra_s / measurement.period_s
        reckoning.position += timebase.further(miss, further, periods)

    def _learn(self, elapsed_s: float) -> None:
        reckoning, test, trust = self.reckoning, self.test, self.trust
        trust.agreed_s += elapsed_s
        # A window is a second long, so its travel is a velocity.
        gain, _, _, gain_sigma, *_ = reckoning.calibration
        if gain_sigma < UNKNOWN_HEADING:
            trust.compare(reckoning.seen, gain * reckoning.told, test.short, elapsed_s)
            trust.tally(gain * reckoning.told, test.short, elapsed_s)
        if trust.fault or self.stuck:
            self._learner.due_s = self.now_s + self._learner.spacing_s
            return
        window = _new(Window, (reckoning.seen, reckoning.told, reckoning.manoeuvre))
        sums = self.change, test.short, test.long
        lesson = _new(Lesson, (self.now_s, elapsed_s, window, reckoning.slack_m, sums))
        self._learner.add(lesson, reckoning.kick_mps, trust.agreed_s)

    def _record(self) -> None:
        reckoning = self.reckoning
        state = self.now_s, reckoning.position, self.offset, reckoning.velocity
        self._trail.add(_new(Record, state))

    def _onset(self, drift: complex, before_s: float) -> Record:
        allowed_mps = max(_ONSET_MPS, _ONSET_SHARE * abs(self.test.short)) + self.test.drift_mps
        return self._trail.onset(drift, allowed_mps, before_s)
