"""Recognises an aid that follows the vehicle faithfully, but in other axes or units."""

from cmath import phase
from collections.abc import Iterable
from math import degrees

from steam_cleaner.core.aids.kinds import Kind
from steam_cleaner.core.aids.trail import Motion

WRONG_WAY = "has the right speed but not the right direction, as in the vehicle's own axes"

_WIDE_ANGLE = 0.3  # radians
_REST_SHARE = 0.25  # of the gap's energy
_MOVING_MPS = 1.0  # clear of the noise, for a direction to be taken from one window
_BRISK_MPS = 1.5  # a slower aid can look mirrored by chance
_MIRRORED = "one horizontal axis is mirrored"
_FEWEST_SPANS = 3
_LEFT_OVER = 0.1  # share of the gap's energy that a fitted turn or scale may leave unexplained
_MIRROR_LEFT_OVER = 0.25  # a mirror has nothing to fit, so it seldom does this well by chance
_MIRROR_SUSPECTED = 0.5
_BEFORE_S = 3.0  # a mirror must also explain this much from before the onset
_NEAR = 0.15  # how far a fitted factor may be from the exact one
_HANDICAP = 2.0  # so that noise, which both miss alike, never adds up to evidence
_REFUTED_M = 5.0

# Each mirror is a factor on the complex conjugate of the aid's velocity.
_LEVEL_MIRRORS = {1j: "north and east are swapped", 1: "north is reversed", -1: "east is reversed"}
_VERTICAL_MIRRORS = {-1 + 0j: "up and down are reversed"}
_UNITS = {"mm/s": 1000.0, "cm/s": 100.0, "km/h": 3.6, "ft/s": 3.281, "mph": 2.237, "knots": 1.944}


class Mirrors:
    """The mirrorings of an aid's axes that its agreement so far has not ruled out.

    Swapped axes agree perfectly on a north-easterly track, so mere agreement proves nothing.
    """

    def __init__(self, kind: Kind) -> None:
        self._names = _VERTICAL_MIRRORS if kind.is_vertical else _LEVEL_MIRRORS
        self.open = dict.fromkeys(self._names, 0.0)
        """The metres of evidence against each."""
        self._awaits_axis = kind.any_heading
        if kind.any_heading:
            self._names = {}

    def refute(self, seen: complex, told: complex, elapsed_s: float) -> None:
        """Count a time for which the receiver and the aid had these velocities."""
        if self._awaits_axis:
            # Odometry's heading is fitted to its first motion, which is then a mirror's axis.
            if abs(told) > _MOVING_MPS:
                axis = told / told.conjugate()
                self._names, self.open, self._awaits_axis = {axis: _MIRRORED}, {axis: 0.0}, False
            return
        for mirror, evidence_m in list(self.open.items()):
            margin = abs(seen - mirror * told.conjugate()) - _HANDICAP * abs(seen - told)
            self.open[mirror] = max(evidence_m + margin * elapsed_s, 0.0)
            if self.open[mirror] > _REFUTED_M:
                del self.open[mirror]

    def stands(self, fault: str) -> bool:
        """Whether `fault` is a mistake of axes that has not been ruled out since."""
        named = any(self._names.get(mirror) == fault for mirror in self.open)
        return named or (fault == WRONG_WAY and bool(self.open))

    def explain(self, velocities: list[Motion], onset_s: float) -> tuple[str, bool]:
        """Return the mirror that would explain a dispute, or "", and whether it surely does."""
        recent = [span for span in velocities if span.time_s > onset_s - _BEFORE_S]
        gap = _energy(span.of_gap for span in recent)
        fits = [
            (
                _energy(s.of_aid + s.of_gap - m * s.of_aid.conjugate() for s in recent),
                self._names[m],
            )
            for m in self._names
            if m in self.open
        ]
        left, name = min(fits, default=(gap, ""))
        if left >= _MIRROR_SUSPECTED * gap:
            return "", False
        moving = _energy(span.of_aid for span in recent) > _BRISK_MPS**2 * len(recent)
        return name, left < _MIRROR_LEFT_OVER * gap and moving and len(recent) >= _FEWEST_SPANS


def points_wrong_way(velocities: list[Motion], onset_s: float) -> bool:
    """Whether the aid has had the right speed since `onset_s`, but quite another direction."""
    recent = [span for span in velocities if span.time_s > onset_s]
    gap = _energy(span.of_gap for span in recent)
    speeds = _energy(abs(span.of_aid + span.of_gap) - abs(span.of_aid) for span in recent)
    return speeds < _LEFT_OVER * gap and gap > _WIDE_ANGLE**2 * _energy(s.of_aid for s in recent)


def reads_rest(velocities: list[Motion], onset_s: float) -> bool:
    """Whether the aid has hardly moved since `onset_s`, beside the gap."""
    recent = [span for span in velocities if span.time_s > onset_s]
    return _energy(s.of_aid for s in recent) < _REST_SHARE * _energy(s.of_gap for s in recent)


def turned_or_scaled(velocities: list[Motion], kind: Kind) -> str:
    """Name the one turn or scale that would explain all of the motion, or return ""."""
    pairs = [(span.of_aid + span.of_gap, span.of_aid) for span in velocities]
    energy = _energy(told for _, told in pairs)
    if len(pairs) < _FEWEST_SPANS or not energy:
        return ""
    factor = sum(seen * told.conjugate() for seen, told in pairs) / energy
    # An aid that glitches while the vehicle is at rest fits a factor of 0, which explains nothing.
    least = min(_energy(seen for seen, _ in pairs), _energy(span.of_gap for span in velocities))
    if _energy(seen - factor * told for seen, told in pairs) >= _LEFT_OVER * least:
        return ""
    if abs(phase(factor)) < 2 * _NEAR:
        # Reading too small is left out: a position that drags its velocity along looks the same.
        return _scaled(1 / abs(factor), kind) if abs(factor) < 1 - _NEAR else ""
    if abs(abs(factor) - 1) < _NEAR and not kind.is_vertical:
        return f"turned by {-degrees(phase(factor)):.0f} degrees"
    return ""


def _energy(velocities: Iterable[complex]) -> float:
    return sum(abs(velocity) ** 2 for velocity in velocities)


def _scaled(factor: float, kind: Kind) -> str:
    unit = min(_UNITS, key=lambda unit: abs(factor / _UNITS[unit] - 1))
    if not kind.independent and abs(factor / _UNITS[unit] - 1) < _NEAR:
        return f"seems to be in {unit}, not m/s"
    return f"reads {factor:.3g} times too large"
