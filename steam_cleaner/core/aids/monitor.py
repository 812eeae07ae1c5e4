"""The stage that sets the detector's decision against the aids, and has the last word."""

from math import nan
from typing import NamedTuple

from steam_cleaner.core.aids import kinds
from steam_cleaner.core.aids.channel import Channel, Context
from steam_cleaner.core.aids.erratic import SpeedAccuracy, Zigzag
from steam_cleaner.core.aids.feeds import STALE_S, PositionFeed, RateFeed
from steam_cleaner.core.aids.rulings import doubted
from steam_cleaner.core.aids.samples import Aid, Barometer, Velocity
from steam_cleaner.core.aids.witness import Witness
from steam_cleaner.core.decision import Decision
from steam_cleaner.core.intake.measurement import Measurement
from steam_cleaner.core.parameters import Parameters

_JAMMING_DOUBT_M = 10.0
_SPOOFING_DOUBT_M = 50.0
_VERTICAL_DOUBT = 1.5  # times the horizontal, as is typical of GNSS geometry
_ACROSS_DOUBT = 0.5  # of a run-off in altitude, that is feared for the horizontal position
_new = tuple.__new__


class AidReport(NamedTuple):
    """How one aid stands."""

    name: str
    """`velocity`, `barometer` or `odometry`."""
    state: str
    """`learning`, `trusted`, `distrusted` or `stale`."""
    test_ratio: float
    """The disagreement with the position, over the most that noise would explain."""
    cause: str
    """Why it is distrusted, or what is wrong with its vertical axis alone. Otherwise empty."""


class AidMonitor:
    """The aids of one receiver."""

    def __init__(self) -> None:
        self._velocity, self._climb = RateFeed(), RateFeed()
        self._odometry, self._height, self._barometer = (PositionFeed() for _ in range(3))
        self.witnesses = (
            Witness(kinds.VELOCITY, self._velocity),
            Witness(kinds.CLIMB, self._climb),
            Witness(kinds.BAROMETER, self._barometer),
            Witness(kinds.ODOMETRY, self._odometry),
            Witness(kinds.ODOMETRY_HEIGHT, self._height),
        )
        self._unheard = list(self.witnesses)
        self._horizontal, self._vertical = Channel(), Channel()
        self._zigzag, self._accuracy = Zigzag(), SpeedAccuracy()
        self._stated_mps = nan
        self._aided = False

    def hear(self, sample: Aid) -> None:
        self._aided = True
        if isinstance(sample, Velocity):
            time, east, north, up, self._stated_mps = sample
            self._velocity.hear(time, complex(east, north))
            if up or self._climb.heard:  # drivers with no vertical speed send 0
                self._climb.hear(time, up)
        elif isinstance(sample, Barometer):
            self._barometer.hear(sample.time, sample.altitude)
        else:
            self._odometry.hear(sample.time, complex(sample.x, sample.y))
            if sample.z or self._height.heard:
                self._height.hear(sample.time, sample.z)

    def review(
        self, measurement: Measurement, decision: Decision, parameters: Parameters
    ) -> Decision:
        """Return the final decision on a new measurement: the same object, if nothing is added."""
        position = None if measurement.defect else measurement.position
        doubt_m = scatter_m = 0.0
        if position is not None:
            # A flagged fix says little of those that pass, but an aid averages them all alike.
            flagged = decision.horizontal.finding.flagged and not self._aided
            time_s = measurement.time_s
            scatter_m = self._zigzag.scatter_m if flagged else self._zigzag.add(position, time_s)
            doubt_m = scatter_m
        if interference := measurement.fix.interference:
            doubt_m += _SPOOFING_DOUBT_M if interference == "spoofing" else _JAMMING_DOUBT_M
        if not (self._aided or doubt_m):
            return decision

        horizontal, vertical = decision
        altitude = measurement.altitude if measurement.altitude == measurement.altitude else None
        level, height = self._horizontal, self._vertical
        if self._aided:
            self._enlist()
            if self._stated_mps == self._stated_mps:
                doubt_m = max(doubt_m, self._accuracy.add(self._stated_mps, measurement.elapsed_s))
            limit_s, warned = parameters.max_repair_duration, doubt_m > scatter_m
            if level.panel.witnesses:
                context = _new(Context, (limit_s, height.run_off_m > 0, warned, scatter_m))
                horizontal = level.review(measurement, position, horizontal, context)
            if height.panel.witnesses:
                self._share_faults()
                context = _new(Context, (limit_s, level.run_off_m > 0, warned, scatter_m))
                vertical = height.review(measurement, altitude, vertical, context)
        if position is not None and (doubt_m or level.run_off_m or height.run_off_m):
            horizontal = doubted(horizontal, max(doubt_m, _ACROSS_DOUBT * height.run_off_m))
            if altitude is not None:
                vertical = doubted(vertical, max(_VERTICAL_DOUBT * doubt_m, level.run_off_m))
        if horizontal is decision[0] and vertical is decision[1]:
            return decision
        return Decision(horizontal, vertical)

    def reports(self) -> list[AidReport]:
        """Describe each aid that has been heard, going by its horizontal part if it has one."""
        reports: dict[str, AidReport] = {}
        for witness in self.witnesses:
            if witness.feed.heard:
                report = _report(witness)
                first = reports.setdefault(report.name, report)
                if witness.trust.fault and not first.cause:
                    reports[report.name] = first._replace(cause=f"vertical: {report.cause}")
        return list(reports.values())

    def rebase(self, shift: complex, turn: complex) -> None:
        """Follow a change of the local frame, in which a position becomes (old - shift) * turn."""
        self._horizontal.rebase(shift, turn)
        self._zigzag.rebase(shift, turn)

    def restart(self) -> None:
        """Forget where the vehicle was, since time has begun again. What was learned holds."""
        self._zigzag = Zigzag()
        for witness in self.witnesses:
            witness.lose_track()

    def _share_faults(self) -> None:
        """A velocity in the wrong axes or units is no surer vertically than horizontally."""
        level, climb = self.witnesses[:2]
        if level.trust.fault:
            climb.lose_track()

    def _enlist(self) -> None:
        for witness in self._unheard:
            if witness.feed.heard:
                channel = self._vertical if witness.kind.is_vertical else self._horizontal
                channel.panel.witnesses.append(witness)
                self._unheard = [other for other in self._unheard if other is not witness]


def _report(witness: Witness) -> AidReport:
    trust, name, ratio = witness.trust, witness.kind.name, witness.test.ratio
    if witness.feed.silent_s > STALE_S:
        return AidReport(name, "stale", 0.0, "")
    cause = trust.cause(witness.now_s) or ("changed while the position did not" * witness.blamed)
    if cause:
        return AidReport(name, "distrusted", ratio, cause)
    return AidReport(name, "trusted" if trust.warm and trust.proven else "learning", ratio, "")
