"""The decision on a measurement: the network's opinion, inside the physical and time limits."""

from collections.abc import Callable
from math import sqrt, tanh

from steam_cleaner.core.decision import BELIEVED, Ruling
from steam_cleaner.core.detection import limits
from steam_cleaner.core.detection.inputs import describe
from steam_cleaner.core.detection.lookback import Search
from steam_cleaner.core.detection.suspect import Suspect
from steam_cleaner.core.intake.intake import Intake
from steam_cleaner.core.network import Network
from steam_cleaner.core.parameters import Parameters
from steam_cleaner.core.tracking.episode import State
from steam_cleaner.core.tracking.observation import Observation
from steam_cleaner.core.tracking.track import LONGEST_SILENCE_S, Track
from steam_cleaner.core.verdict import Finding

Opinion = Callable[[Suspect], tuple[float, float]]
"""Gives the log odds that a fix is bad, and that the receiver's step to it is real motion."""

_ROUNDING_S = 1e-6  # so that sums of stamps do not miss a time limit by their last digit
_AGREEMENT_SIGMAS = 4.0  # beyond this, going over to the receiver is a jump in our output
_NOTABLE_JUMP_M = 5.0  # a smaller jump that was believed at once is not worth a report
_SURE_LOG_ODDS = 2.0  # an offset that is this certain is not put to the network at every fix
_SURE_FOR_S = 0.7
_OPEN_QUESTION = 0.2  # the chance that we are wrong, where the evidence is not yet in
_ESTABLISHED_S = 20.0  # an anchor that has held for less may be the one that is wrong
_NEGLIGIBLE = 0.03  # chance of being wrong, which would only widen each repair of a large jump


def network_opinion(network: Network) -> Opinion:
    def opinion(suspect: Suspect) -> tuple[float, float]:
        bad, moving = network(describe(suspect)).tolist()
        return bad, moving

    return opinion


def can_repair(track: Track, stamp_s: float, finding: Finding, parameters: Parameters) -> bool:
    """Whether a repair for this finding is possible, and inside the time limits."""
    stamp_s -= _ROUNDING_S
    blind_s = stamp_s - max(track.linked_s, track.believed_s)
    return (
        track.history.ready
        and finding is not Finding.TOO_POOR
        and stamp_s - track.believed_s <= parameters.max_repair_duration
        and (finding is Finding.OFFSET or blind_s <= parameters.max_blind_duration)
    )


def doubted(suspect: Suspect, moving: bool) -> Finding:
    """Name a fresh fix that is not believed."""
    outlook = suspect.outlook
    one_stale = suspect.seen.stale and not (suspect.repeats or outlook.displaced)
    if one_stale and suspect.mahalanobis_along(suspect.fresh_axis) < 2 * _AGREEMENT_SIGMAS:
        return Finding.TORN
    return Finding.OFFSET if moving and (outlook.tentative or outlook.displaced) else Finding.JUMP


class Detector:
    """Judges one track's observations. It reads the track, and never changes it."""

    def __init__(self, track: Track, other: Track, intake: Intake) -> None:
        self._track, self._other, self._intake = track, other, intake
        self._search = Search()
        self._sure_until_s = self._chance_wrong = 0.0

    def judge(
        self, seen: Observation, other: Observation, parameters: Parameters, opinion: Opinion
    ) -> Ruling:
        """Settle what needs no network, cheapest first, and put the rest to `opinion`."""
        track, measurement = self._track, seen.measurement
        if seen.plain and not limits.too_fast(track, seen, track.history.link, parameters):
            return BELIEVED
        if not track.history.ready:
            return Ruling(Finding.REANCHORED_BY_JUMP, None, abs(seen.position - track.history.link))
        if not (measurement.elapsed_s or track.is_altitude or track.outlook(seen).displaced):
            return Ruling()  # it completes a torn fix
        if track.state is State.FROZEN and measurement.repeats and not track.is_altitude:
            return self._frozen(seen, parameters)
        sure = measurement.stamp_s < self._sure_until_s and _is_steady(track, seen)
        if sure and not self._overdue(seen, parameters):
            return self.flag(seen, Finding.OFFSET, parameters, 1.0, self._chance_wrong)
        self._sure_until_s = 0.0

        suspect = Suspect(track, seen, (self._other, other), self._intake)
        if limits.stopped_dead(suspect):
            return self._frozen(seen, parameters)
        too_fast = limits.too_fast(track, seen, suspect.outlook.last, parameters)
        usual = limits.usual(suspect) and not too_fast
        if not (track.episode or track.tentative) and (usual or suspect.repeats):
            return BELIEVED
        if track.is_silent(measurement):
            return self._after_silence(suspect, parameters, too_fast)

        suspect.looked_back = self._search.around(suspect)
        bad, moving = opinion(suspect)
        if limits.belies_its_accuracy(suspect):
            bad = max(bad, _SURE_LOG_ODDS)
        if not too_fast and (bad <= 0 or any(limit(suspect) for limit in limits.MUST_BELIEVE)):
            by_motion = moving > 0 or limits.simply_flight(suspect)
            return _believed(suspect, by_motion, _chance(min(bad, 0.0)))
        return self._dispute(suspect, parameters, bad, moving)

    def flag(
        self,
        seen: Observation,
        finding: Finding,
        parameters: Parameters,
        score: float = 1.0,
        chance_wrong: float = 0.0,
        fresh_axis: complex = 0j,
    ) -> Ruling:
        """Rule against a fix, and offer a repair if the time limits allow one."""
        if not can_repair(self._track, seen.measurement.stamp_s, finding, parameters):
            return Ruling(finding, None, 0.0, score)
        estimate = self._track.outlook(seen).estimate(finding, fresh_axis)
        # Were the fix right after all, the repair would be wrong by as much as it was moved.
        doubt_m = sqrt(chance_wrong) * abs(estimate.position - seen.position) if chance_wrong else 0
        return Ruling(finding, estimate, doubt_m, score)

    def _overdue(self, seen: Observation, parameters: Parameters) -> bool:
        disputed_s = seen.measurement.stamp_s - self._track.believed_s
        return disputed_s - _ROUNDING_S > parameters.max_repair_duration

    def _dispute(
        self, suspect: Suspect, parameters: Parameters, bad: float, moving: float
    ) -> Ruling:
        """Rule against a fresh fix, unless a time limit has passed."""
        track, seen, stamp_s = self._track, suspect.seen, suspect.measurement.stamp_s
        score, overdue = _chance(bad), self._overdue(seen, parameters)
        start = track.tentative.position if track.tentative else track.history.link
        finding = doubted(
            suspect, moving > 0 and not limits.too_fast(track, seen, start, parameters)
        )
        blind = not can_repair(track, stamp_s, finding, parameters)
        if track.is_altitude and blind and not overdue and limits.out_of_reach(suspect):
            return Ruling(finding, suspect.outlook.estimate(finding), 0.0, score)
        if overdue or (track.is_altitude and blind):  # a doubtful altitude never costs the position
            return _believed(suspect, moving > 0, score)

        self._chance_wrong = max(
            1 - score - _NEGLIGIBLE,
            _OPEN_QUESTION * limits.may_be_flight(suspect),
            max(1 - track.held_s / _ESTABLISHED_S, 0.0) ** 2,
        )
        settled = track.episode is not None and track.episode.steps > 1 and _is_steady(track, seen)
        if settled and min(bad, moving) > _SURE_LOG_ODDS:
            self._sure_until_s = stamp_s + _SURE_FOR_S
        axis = suspect.fresh_axis if finding is Finding.TORN else 0j
        return self.flag(seen, finding, parameters, score, self._chance_wrong, axis)

    def _frozen(self, seen: Observation, parameters: Parameters) -> Ruling:
        # The repeat may be a good fix that the driver has sent again, with a wrong stamp.
        sent_again = seen.measurement.repeats == 1 or self._intake.republishing.habitual
        chance_wrong = _OPEN_QUESTION * sent_again
        ruling = self.flag(seen, Finding.FROZEN, parameters, 1.0, chance_wrong)
        speed_mps = abs(self._track.history.mean_velocity(-1))
        if ruling.estimate or speed_mps >= limits.CRUISE_SPEED_MPS:
            return ruling
        return Ruling(Finding.DEGRADED, None, speed_mps * self._intake.coordinates.digits().still_s)

    def _after_silence(self, suspect: Suspect, parameters: Parameters, too_fast: bool) -> Ruling:
        track, stamp_s = self._track, suspect.measurement.stamp_s
        refused_s = stamp_s - ((track.episode and track.episode.refused_s) or stamp_s)
        patient = refused_s < min(parameters.max_repair_duration, LONGEST_SILENCE_S)
        unreachable = too_fast or limits.out_of_reach(suspect)
        if patient and unreachable and not limits.unconfirmed_anchor(suspect):
            return self.flag(suspect.seen, Finding.JUMP, parameters)
        return _believed(suspect, suspect.mahalanobis < 2 * _AGREEMENT_SIGMAS, 0.0)


def _chance(log_odds: float) -> float:
    return (1 + tanh(log_odds / 2)) / 2


def _is_steady(track: Track, seen: Observation) -> bool:
    """Whether this is one more plain step of an offset."""
    return track.state is State.OFFSET and seen.test_ratio < 1 and not seen.stale


def _believed(suspect: Suspect, moving: bool, score: float) -> Ruling:
    """Name a fix that is believed. If our output jumps to it, that is a re-anchoring."""
    episode, size_m = suspect.track.episode, suspect.size_m
    far = suspect.mahalanobis > _AGREEMENT_SIGMAS
    if episode and episode.jumps:
        notable = far or (moving and _is_steady(suspect.track, suspect.seen))
    else:
        notable = far and not moving and size_m > _NOTABLE_JUMP_M
    if not notable or limits.too_small(suspect):
        return Ruling(Finding.GOOD if moving else Finding.RETURNED, None, 0.0, score)
    doubt_m = 0.0 if limits.accuracy_improved(suspect) or limits.only_coarse(suspect) else size_m
    return Ruling(
        Finding.REANCHORED if moving else Finding.REANCHORED_BY_JUMP, None, doubt_m, score
    )
