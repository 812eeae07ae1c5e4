"""The diagnostics node's record of what the chain has done. Times are steady seconds."""

from collections import Counter, deque
from dataclasses import dataclass, field
from math import inf

from steam_cleaner.messages import Status
from steam_cleaner.nodes.heartbeat import FILTER, PREDICTOR, Heartbeat


@dataclass
class NodeRecord:
    """The heartbeats of the filter, or of the predictor."""

    latest: Heartbeat = field(default_factory=Heartbeat)
    heard_at: float = -inf
    recent: deque[tuple[float, Heartbeat]] = field(default_factory=deque)
    outcomes: Counter[str] = field(default_factory=Counter)
    notices: Counter[str] = field(default_factory=Counter)
    failures: int = 0
    restarts: int = 0
    restarted_at: float = -inf
    lost: int = 0
    started_before: float | None = None
    doubled_at: float = -inf
    """When a node that seemed to have been replaced was heard again."""

    def add(self, beat: Heartbeat, now: float) -> None:
        if self.heard and beat.started != self.latest.started:
            if beat.started == self.started_before:
                self.doubled_at = now
            else:
                self.restarts += 1
                self.restarted_at = now
            self.started_before = self.latest.started
        self.latest, self.heard_at = beat, now
        self.recent.append((now, beat))
        self.outcomes.update(beat.outcomes)
        self.notices.update(beat.notices)
        self.failures += beat.failures
        self.lost += beat.lost

    @property
    def heard(self) -> bool:
        return self.heard_at > -inf

    @property
    def beats(self) -> list[Heartbeat]:
        return [beat for _, beat in self.recent]

    def recently(self, counts: str) -> Counter[str]:
        """Add up one of the heartbeat's tables of counts over the recent window."""
        return sum((Counter(getattr(beat, counts)) for beat in self.beats), Counter())

    @property
    def rate(self) -> float:
        span = sum(beat.period for beat in self.beats)
        return sum(beat.fixes for beat in self.beats) / span if span else 0.0

    @property
    def mean_latency(self) -> float:
        fixes = sum(beat.fixes for beat in self.beats)
        return sum(beat.latency_total for beat in self.beats) / fixes if fixes else 0.0

    @property
    def max_latency(self) -> float:
        return max((beat.latency_max for beat in self.beats), default=0.0)


@dataclass
class Ledger:
    """Totals since `opened_at`, and detail for the recent window."""

    opened_at: float
    nodes: dict[str, NodeRecord] = field(
        default_factory=lambda: {FILTER: NodeRecord(), PREDICTOR: NodeRecord()}
    )
    sigma: float = 0.0
    sigma_alt: float = 0.0
    largest_correction: float = 0.0
    reanchorings: int = 0
    reanchored_at: float = -inf
    reanchored_by: float = 0.0

    def add_heartbeat(self, beat: Heartbeat, now: float) -> None:
        self.nodes[beat.node].add(beat, now)

    def add_event(self, event: Status, now: float) -> None:
        if event.name == "flagged":
            return
        moved = float(event.values["moved"])
        if event.name == "repaired":
            self.sigma = float(event.values["sigma"])
            self.sigma_alt = float(event.values["sigma_alt"])
        if event.values["reanchored"] == "true":
            self.reanchorings += 1
            self.reanchored_at, self.reanchored_by = now, moved
        elif event.name == "repaired" and self.largest_correction < moved < inf:
            self.largest_correction = moved

    def forget_before(self, time: float) -> None:
        for record in self.nodes.values():
            while record.recent and record.recent[0][0] < time:
                record.recent.popleft()
