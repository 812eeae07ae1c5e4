"""The rulings that the aids give: a repair, a better repair, or a doubt."""

from math import exp, hypot, sqrt

from steam_cleaner.core.aids.dispute import Dispute
from steam_cleaner.core.aids.fusion import Fusion
from steam_cleaner.core.aids.witness import Witness
from steam_cleaner.core.decision import Estimate, Ruling
from steam_cleaner.core.verdict import Finding

_REPAIR_DOUBT = 0.4  # of the distance moved, so that three sigmas reach the receiver's position
_SHARED_DOUBT = 1.2  # the same for the receiver's velocity, since the truth may lie far beyond it
_DRAG_SIGMA = 0.3  # of the part of a repair that goes beyond the aid
_OFFSET_WANDER_M = 0.6  # a displaced receiver's own steps beat an aid that wanders more than this
_AID_PREFERENCE = 1.5  # a forecast's errors have heavier tails than dead reckoning's


def doubted(ruling: Ruling, doubt_m: float) -> Ruling:
    """Return the ruling with at least this doubt. A fix that was good becomes degraded."""
    if doubt_m <= ruling.doubt_m:
        return ruling
    finding = Finding.DEGRADED if ruling.finding is Finding.GOOD else ruling.finding
    return ruling._replace(finding=finding, doubt_m=doubt_m)


def carried(ruling: Ruling, position: complex | None, witness: Witness | None) -> Ruling:
    """Weigh the detector's repair of a flagged fix against an aid's reckoning."""
    own = ruling.estimate
    if not (own and witness and witness.steady) or (witness.feed.silent_s and position is None):
        return ruling
    if ruling.finding is Finding.OFFSET and witness.test.short_variance > _OFFSET_WANDER_M**2:
        return ruling
    dispute, sigma_m = witness.dispute, _per_axis(witness.spread_m, witness)
    anchor = dispute.onset.offset if dispute and dispute.repairing else witness.anchor
    forecast_m2 = (_AID_PREFERENCE * own.sigma_m) ** 2
    weight = forecast_m2 / (forecast_m2 + sigma_m**2)
    shift = (witness.reckoning.position + anchor - own.position) * weight
    if ruling.finding is Finding.TORN and position is not None and own.position != position:
        stale = (own.position - position) / abs(own.position - position)
        shift = stale * (shift / stale).real  # the other coordinate is exact
    return ruling._replace(estimate=Estimate(own.position + shift, min(sigma_m, own.sigma_m)))


def reckoned(ruling: Ruling, position: complex, witness: Witness, dispute: Dispute) -> Ruling:
    """Repair a fix by dead reckoning from the onset of a dispute."""
    error = dispute.gap * dispute.blame.multiple
    spread_m = hypot(witness.spread_m, _DRAG_SIGMA * abs(error - dispute.gap))
    if dispute.sudden:
        finding, doubt = Finding.JUMP if dispute.jumped else Finding.OFFSET, _REPAIR_DOUBT
    else:
        finding = _run_off(witness)
        doubt = _REPAIR_DOUBT if witness.kind.independent else _SHARED_DOUBT
    estimate = Estimate(position - error, _per_axis(spread_m, witness))
    score = max(ruling.score, 1 / (1 + exp(-dispute.log_odds)))
    return Ruling(finding, estimate, doubt * abs(error), score)


def fused(
    ruling: Ruling, position: complex, witness: Witness, fusion: Fusion, may_move: bool
) -> Ruling:
    """Replace an erratic receiver's fix by the mean of its recent ones, if it is a poor one."""
    miss_m, scatter_m = abs(position - fusion.position), fusion.scatter_m
    if may_move and miss_m > max(scatter_m, witness.kind.floor_m):
        estimate = Estimate(fusion.position, _per_axis(scatter_m, witness))
        return Ruling(_run_off(witness), estimate, _REPAIR_DOUBT * miss_m, ruling.score)
    return Ruling(Finding.DEGRADED, None, max(scatter_m, miss_m), ruling.score)


def _run_off(witness: Witness) -> Finding:
    """The altitude's part of a verdict has no room for `RUN_OFF`."""
    return Finding.OFFSET if witness.kind.is_vertical else Finding.RUN_OFF


def _per_axis(length_m: float, witness: Witness) -> float:
    return length_m if witness.kind.is_vertical else length_m / sqrt(2)
