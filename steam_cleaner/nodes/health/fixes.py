"""The parts of the chain's health that judge the fixes themselves: `repairs` and `aids`."""

from collections import Counter
from collections.abc import Iterator
from typing import Final

from steam_cleaner.messages import ERROR, OK, WARN
from steam_cleaner.nodes.config.settings import DiagnosticsSettings
from steam_cleaner.nodes.health.ledger import Ledger, NodeRecord
from steam_cleaner.nodes.heartbeat import DEGRADED, FILTER, PREDICTOR, Heartbeat

LONG_REJECTION_S: Final = 1.0
"""A run of bad fixes this long, and ending in a rejection, leaves consumers without a position."""

_AID_ADVICE = {
    "distrusted": "Check its topic, axes and units.",
    "stale": "Check its driver and its stamps.",
    "unreadable": "Check its topic.",
}
"""For each state of an aid that deserves a warning."""

Finding = tuple[int, str]
Values = dict[str, object]


def judge_repairs(
    ledger: Ledger, settings: DiagnosticsSettings, now: float, values: Values
) -> Iterator[Finding]:
    parameters = ledger.nodes[FILTER].latest.parameters
    monitor_only = parameters.get("monitor_only")
    # The predictor counts what it does, and the filter what a predictor would do.
    record = ledger.nodes[FILTER if monitor_only or not settings.expect_predictor else PREDICTOR]
    beat, totals, recent = record.latest, record.outcomes, record.recently("outcomes")
    last_outcome = beat.last_outcome
    if not (monitor_only or settings.expect_predictor):
        totals, recent = _unrepaired(totals), _unrepaired(recent)
        last_outcome = last_outcome.replace("repaired", "rejected")

    recent_fixes = max(recent.total(), 1)
    for outcome in ["passed", "repaired", "rejected", *sorted(totals)]:
        label = outcome.capitalize().replace(" ", ": ")
        values[label] = _count(totals, outcome)
        values[f"{label}, recent share"] = _count(recent, outcome) / recent_fixes
        if outcome == "repaired":
            values["Repaired, recent share, limit"] = settings.max_repaired_share
    repairing = last_outcome.startswith("repaired")
    values["Current repair age (s)"] = beat.repair_age if repairing else 0.0
    values["Current repair age, limit (s)"] = parameters.get("max_repair_duration", "unknown")
    values["Current repair sigma (m)"] = ledger.sigma if repairing else 0.0
    values["Current repair altitude sigma (m)"] = ledger.sigma_alt if repairing else 0.0
    values["Largest correction (m)"] = ledger.largest_correction
    values["Re-anchorings"] = ledger.reanchorings

    are = "would be" if monitor_only else "are"
    share = _count(recent, "repaired") / recent_fixes
    if rejected := _count(recent, "rejected"):
        why = _main_reason(recent, "rejected")
        if last_outcome.startswith("rejected") and beat.repair_age > LONG_REJECTION_S:
            yield ERROR, f"Fixes {are} rejected ({why}). Do not rely on GNSS."
        else:
            yield WARN, f"{rejected} of the recent fixes {are} rejected ({why}). Check the sky."
    yield from _degradation(ledger.nodes[FILTER], settings, values)
    if share > settings.max_repaired_share:
        why = _main_reason(recent, "repaired")
        yield WARN, f"{share:.0%} of fixes {are} repaired ({why}). Look for interference."
    if now - ledger.reanchored_at < settings.recent_window:
        yield WARN, f"Re-anchored by {ledger.reanchored_by:.0f} m. Check the position."
    yield OK, f"{share:.0%} of recent fixes {are} repaired."


def judge_aids(beat: Heartbeat, values: Values) -> Iterator[Finding]:
    for name, aid in beat.aids.items():
        label = name.capitalize()
        values[f"{label} topic"] = aid.topic
        values[f"{label} state"] = aid.state
        values[f"{label} test ratio (limit 1)"] = "" if aid.test_ratio is None else aid.test_ratio
        values[f"{label} cause"] = aid.cause
        if advice := _AID_ADVICE.get(aid.state):
            yield WARN, f"The {name} is {aid.state}{aid.cause and ': '}{aid.cause}. {advice}"
    heard = [
        f"{name} {aid.state}" + (f" ({aid.cause})" if aid.cause else "")
        for name, aid in beat.aids.items()
        if aid.state != "absent"
    ]
    yield OK, f"Aids: {', '.join(heard)}." if heard else "No aid is heard, so a run-off would pass."


def _degradation(
    record: NodeRecord, settings: DiagnosticsSettings, values: Values
) -> Iterator[Finding]:
    beats = [beat for beat in record.beats if DEGRADED in beat.outcomes]
    age = record.latest.degraded_age if beats else 0.0
    values["Degraded for (s)"] = age
    values["Degraded for, limit (s)"] = settings.max_degraded_duration
    if not beats:
        return
    latest = beats[-1]
    why = f"the receiver reports {latest.interference}" if latest.interference else "it is in doubt"
    if latest.degraded_eph is not None:
        why += f", and may be {latest.degraded_eph:.0f} m off"
    if age > settings.max_degraded_duration:
        yield ERROR, f"The position has been degraded for {age:.0f} s: {why}. Do not rely on GNSS."
    else:
        yield WARN, f"The position has recently been degraded: {why}. Check it."


def _unrepaired(outcomes: Counter[str]) -> Counter[str]:
    """With no predictor, each fix that could have been repaired stays rejected."""
    relabelled: Counter[str] = Counter()
    for outcome, count in outcomes.items():
        relabelled[outcome.replace("repaired", "rejected")] += count
    return relabelled


def _count(outcomes: Counter[str], prefix: str) -> int:
    return sum(count for outcome, count in outcomes.items() if outcome.startswith(prefix))


def _main_reason(outcomes: Counter[str], action: str) -> str:
    commonest = next(outcome for outcome, _ in outcomes.most_common() if outcome.startswith(action))
    return commonest.removeprefix(action).strip()
