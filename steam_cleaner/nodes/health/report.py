"""Judges the ledger: one status for each part of the chain's health, as REP 107 asks."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Final

from steam_cleaner.messages import ERROR, OK, WARN, Status
from steam_cleaner.nodes.config.settings import DiagnosticsSettings
from steam_cleaner.nodes.health.fixes import Finding, Values, judge_aids, judge_repairs
from steam_cleaner.nodes.health.ledger import Ledger, NodeRecord
from steam_cleaner.nodes.heartbeat import FILTER, NOTICES, PERIOD_S, PREDICTOR

STALE: Final = 3

NODE_TIMEOUT_S: Final = 2.0
"""Four missed heartbeats."""

DISCOVERY_S: Final = 5.0
"""How long a node may take to start and be discovered before its absence is an error."""

_CLOCK_NOTICES = ("stamps_unusable", "clock_jump", "late")


class Health:
    """The chain's health at one moment. Each `_part` fills in values and yields findings."""

    def __init__(self, ledger: Ledger, settings: DiagnosticsSettings, now: float) -> None:
        ledger.forget_before(now - settings.recent_window)
        self._ledger, self._settings, self._now = ledger, settings, now
        self._expected = {FILTER: settings.expect_filter, PREDICTOR: settings.expect_predictor}
        self._first = ledger.nodes[FILTER if settings.expect_filter else PREDICTOR]
        self._last = ledger.nodes[PREDICTOR if settings.expect_predictor else FILTER]

    def statuses(self) -> list[Status]:
        ledger, settings = self._ledger, self._settings
        parts: dict[str, tuple[Callable[[Values], Iterator[Finding]], NodeRecord | None]] = {
            "input": (self._input, self._first),
            "output": (self._output, self._last),
            "repairs": (partial(judge_repairs, ledger, settings, self._now), self._last),
            "aids": (partial(judge_aids, self._first.latest), self._first),
            "clock": (self._clock, self._first),
            "sources": (self._sources, self._first),
            "nodes": (self._nodes, None),
        }
        statuses = []
        for name, (part, witness) in parts.items():
            values: Values = {}
            findings = list(part(values))
            if witness is not None and not self._alive(witness):
                findings = [(STALE, "Unknown, because a node of the chain is not reporting.")]
            statuses.append(_summarise(name, findings, values))
        return statuses

    def _alive(self, record: NodeRecord) -> bool:
        return self._now - record.heard_at < NODE_TIMEOUT_S

    def _is_recent(self, time: float) -> bool:
        return self._now - time < self._settings.recent_window

    def _input(self, values: Values) -> Iterator[Finding]:
        record, beat, settings = self._first, self._first.latest, self._settings
        unknown_status = sum(beat.unknown_status for beat in record.beats)
        values["Topic"] = topic = beat.input_topic
        values["Type"] = beat.input_type
        values["Fixes"] = record.outcomes.total()
        values["Input rate (Hz)"] = record.rate
        values["Input rate, minimum (Hz)"] = settings.min_rate
        values["Time since last fix (s)"] = beat.silence
        values["Time since last fix, limit (s)"] = settings.silence_timeout
        values["Recent fixes with status -2"] = unknown_status
        counted = [beat.satellites for beat in record.beats if beat.satellites is not None]
        values["Satellites"] = counted[-1] if counted else "unknown"

        yield from _losses(record, values)
        if beat.input_problem:
            yield ERROR, beat.input_problem
        elif beat.silence > settings.silence_timeout:
            if others := sorted(record.recently("dropped_frame_ids")):
                names = ", ".join(map(repr, others))
                yield ERROR, f"No fix from the chosen receiver, only from {names}. Check receiver."
            elif beat.clock_paused:
                yield WARN, "No fixes while /clock is paused. Resume the replay or simulation."
            elif beat.publishers:
                yield ERROR, f"No fix on {topic} for {beat.silence:.0f} s. Check the receiver."
            else:
                yield ERROR, f"No fix: nothing publishes {topic}. Start the driver, or remap."
        elif not beat.last_outcome:
            yield WARN, f"Waiting for the first fix on {topic}."
        elif record.rate < settings.min_rate:
            yield WARN, f"Fixes arrive at only {record.rate:.1f} Hz. Check the receiver's link."
        elif unknown_status:
            yield OK, "The driver leaves the status at -2 (unknown), which is taken as a fix."
        else:
            yield OK, f"Receiving fixes at {record.rate:.1f} Hz."

    def _output(self, values: Values) -> Iterator[Finding]:
        record, settings = self._last, self._settings
        stages = [self._ledger.nodes[name] for name, wanted in self._expected.items() if wanted]
        latency = sum(stage.mean_latency for stage in stages)
        values["Subscribers"] = record.latest.subscribers
        values["Fixes"] = record.outcomes.total()
        values["Output rate (Hz)"] = record.rate
        values["Chain latency (ms)"] = 1e3 * latency
        values["Chain latency, limit (ms)"] = 1e3 * settings.max_latency
        values["Chain latency, worst (ms)"] = 1e3 * sum(stage.max_latency for stage in stages)

        if record is not self._first:
            yield from _losses(record, values)
        if self._is_cut():
            yield ERROR, f"Fixes do not reach {record.latest.input_topic}. Check the remappings."
        elif latency > settings.max_latency:
            yield WARN, f"Fixes take {1e3 * latency:.0f} ms to cross. Check the CPU load."
        else:
            yield OK, f"Publishing fixes at {record.rate:.1f} Hz."

    def _is_cut(self) -> bool:
        """Whether the first stage passes fixes, and the last has had time to report some."""
        first, last = self._first, self._last
        if last.latest.silence <= first.latest.silence + self._settings.silence_timeout:
            return False
        # When fixes begin after a silence, the last stage's latest heartbeat may be from before.
        since, until = last.heard_at - last.latest.silence + PERIOD_S, last.heard_at - PERIOD_S
        return any(
            beat.fixes and since < at - beat.silence and at < until for at, beat in first.recent
        )

    def _clock(self, values: Values) -> Iterator[Finding]:
        recent = self._first.recently("notices")
        labels = ("Fixes with unusable stamps", "Clock jumps", "Late fixes")
        for notice, label in zip(_CLOCK_NOTICES, labels, strict=True):
            values[label] = self._first.notices[notice]
            values[f"{label}, recent (limit 0)"] = recent[notice]
            if recent[notice]:
                yield WARN, NOTICES[notice]
        values["Clock paused"] = self._first.latest.clock_paused
        yield OK, "No trouble with stamps."

    def _sources(self, values: Values) -> Iterator[Finding]:
        frame_ids = sorted(self._first.recently("frame_ids"))
        values["Recent frame ids"] = ", ".join(map(repr, frame_ids))
        values["Recent frame ids, count (limit 1)"] = len(frame_ids)
        dropped = sorted(self._first.recently("dropped_frame_ids"))
        values["Recent frame ids, dropped"] = ", ".join(map(repr, dropped))
        values["Publishers (limit 1)"] = publishers = self._first.latest.publishers
        if len(frame_ids) > 1:
            yield WARN, NOTICES["mixed_sources"]
        elif publishers > 1:
            yield WARN, f"{publishers} publishers share the input topic. Give each its own."
        yield OK, "No sign of mixed receivers."

    def _nodes(self, values: Values) -> Iterator[Finding]:
        values["Heartbeat age, limit (s)"] = NODE_TIMEOUT_S
        for name, record in self._ledger.nodes.items():
            if self._expected[name]:
                yield from self._node(name, record, values)
        ahead, behind = (self._ledger.nodes[name].latest for name in (FILTER, PREDICTOR))
        values["Monitor only"] = monitor_only = bool(ahead.parameters.get("monitor_only"))
        shared = ahead.parameters.keys() & behind.parameters.keys()
        # The filter uses bridge_dropouts only to say what would have been done.
        for name in sorted(shared if monitor_only else shared - {"bridge_dropouts"}):
            if ahead.parameters[name] != behind.parameters[name]:
                yield WARN, f"The filter and the predictor differ in {name}. Set it on both."
        yield OK, "Monitoring only: no fix is changed." if monitor_only else "Running."

    def _node(self, name: str, record: NodeRecord, values: Values) -> Iterator[Finding]:
        values[f"{name} heartbeat age (s)"] = self._now - record.heard_at
        values[f"{name} model"] = record.latest.model
        values[f"{name} restarts"] = record.restarts
        values[f"{name} failures (limit 0)"] = record.failures
        if not record.heard:
            starting = self._now - self._ledger.opened_at < DISCOVERY_S
            yield WARN if starting else ERROR, f"{name} has not started. See its log."
        elif not self._alive(record):
            yield ERROR, f"{name} has gone. See its log, and restart it."
        elif self._is_recent(record.doubled_at):
            yield ERROR, f"Two of {name} share the topics. Give each chain its own namespace."
        elif self._is_recent(record.restarted_at):
            yield WARN, f"{name} was restarted. See its log."
        if failures := [beat.failure for beat in record.beats if beat.failures]:
            cause = failures[-1].strip().splitlines()[-1]
            yield ERROR, f"{name} failed on a fix ({cause}). Report its log."


def _losses(record: NodeRecord, values: Values) -> Iterator[Finding]:
    values["Fixes lost"] = record.lost
    values["Fixes lost, recent (limit 0)"] = lost = sum(beat.lost for beat in record.beats)
    if lost:
        topic = record.latest.input_topic
        yield WARN, f"{lost} fixes were lost on {topic}, to a full queue or a poor link."


def _summarise(name: str, findings: Iterable[Finding], values: Values) -> Status:
    """Take the worst level, and every message that is a complaint, or else the one that is not."""
    ranked = sorted(findings, key=lambda finding: -finding[0])
    level, message = ranked[0]
    if level != OK:
        message = " ".join(text for rank, text in ranked if rank != OK)
    texts = {key: f"{v:.3f}" if isinstance(v, float) else str(v) for key, v in values.items()}
    return Status(level, name, message, texts)
