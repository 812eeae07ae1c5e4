"""How far an aid has earned belief."""

from math import exp, inf

from steam_cleaner.core.aids.kinds import Kind
from steam_cleaner.core.aids.trail import Motion
from steam_cleaner.core.aids.wiring import (
    WRONG_WAY,
    Mirrors,
    points_wrong_way,
    reads_rest,
    turned_or_scaled,
)

_WARM_UP_S = 2.5  # of agreement, before an aid may move anything
_PROOF_M = 5.0  # of unbroken travel in agreement
_MIRROR_LOG_ODDS = 5.0  # for a dispute that a mirroring of the axes would partly explain
_AGREEING_SHARE = 0.25  # of that travel, that the two may differ by
_GLITCH_S = 3.0  # an aid is set aside for this long after a glitch
_STRIKE_LOG_ODDS = 2.0  # what each recent mistake takes from an aid's word
_BARRING_STRIKES = 1.4  # with this many, it may cast doubt on the position but not replace it
_MOST_STRIKES = 3.0
_STRIKE_MEMORY_S = 170.0
_UNPROVEN_LOG_ODDS = 4.0
_AT_REST_LOG_ODDS = 4.0  # axes and units do not matter to an aid that says the vehicle is at rest
_FAST_MPS, _MISSING_SHARE = 2.0, 0.4  # above this speed, a sound aid is not this share too fast
_ACROSS_SHARE = 0.1
_MISSED_M = 100.0  # of such travel, net of that in agreement, for an aid to be no use
_STUCK = "stuck at one value"


class Trust:
    """An aid earns trust by agreeing while the vehicle moves, and loses it by its mistakes."""

    def __init__(self, kind: Kind) -> None:
        self.agreed_s = 0.0
        self.proven = False
        """Whether the aid has ever agreed in motion, which rules out other units or a turn."""
        self.fault = ""
        """A lasting fault, which stands until the aid has proved itself again."""
        self._kind, self._mirrors = kind, Mirrors(kind)
        self._proof_m = self._missed_m = self._strikes = 0.0
        self._glitched_s = self._struck_s = -inf
        self._wrong_way = False  # in the latest dispute

    @property
    def warm(self) -> bool:
        return self.agreed_s >= _WARM_UP_S

    def compare(self, seen: complex, told: complex, miss: complex, elapsed_s: float) -> None:
        """Count a time with these velocities, which differ by `miss` once calibrated."""
        if self._mirrors.open:
            self._mirrors.refute(seen, told, elapsed_s)
        if self.proven and not self.fault:
            return
        self._proof_m += abs(told) * elapsed_s * (abs(miss) < _AGREEING_SHARE * abs(told))
        if self._proof_m >= _PROOF_M + self._missed_m and not (
            self.fault and self._mirrors.stands(self.fault)
        ):
            self.proven, self.fault = True, ""

    def tally(self, told: complex, miss: complex, elapsed_s: float) -> None:
        """Notice an aid that reads too large so steadily that the test has taken it for noise."""
        if (speed_mps := abs(told)) > _FAST_MPS:
            sign = (
                1
                if (miss / told).real < -_MISSING_SHARE and abs((miss / told).imag) < _ACROSS_SHARE
                else -1
            )
            self._missed_m = min(max(self._missed_m + sign * speed_mps * elapsed_s, 0), _MISSED_M)
            if self._missed_m == _MISSED_M:
                self.fault, self._proof_m = self.fault or "reads too large, as in other units", 0.0

    def disagree(self) -> None:
        self._proof_m = 0.0

    def examine(self, velocities: list[Motion], onset_s: float, stuck: bool, now_s: float) -> float:
        """Look for a lasting fault that explains a dispute, and keep one that surely does.

        Return what the aid's record adds to the log odds that it is right: -inf if it is not.
        """
        mirror, sure = self._mirrors.explain(velocities, onset_s)
        axes_open = (
            bool(self._mirrors.open) or self._kind.any_heading
        ) and not self._kind.is_vertical
        self._wrong_way = axes_open and points_wrong_way(velocities, onset_s)
        if stuck:
            self.fault = self.fault or _STUCK
        elif sure:
            self.fault = self.fault if self._mirrors.stands(self.fault) else mirror
        elif self._kind.any_heading:
            if turned_or_scaled(velocities, self._kind):
                return -inf  # but its heading will be learned again
        elif not self.proven:
            self.fault = self.fault or turned_or_scaled(velocities, self._kind)
        if self.fault:
            return -inf
        unproven = not (self.proven or self._kind.any_heading)  # a heading has its own slack
        doubts = _MIRROR_LOG_ODDS * bool(mirror or self._wrong_way) + _UNPROVEN_LOG_ODDS * unproven
        doubts -= _AT_REST_LOG_ODDS * reads_rest(velocities, onset_s)
        return -doubts - _STRIKE_LOG_ODDS * min(self._strikes_at(now_s), _BARRING_STRIKES)

    def glitch(self, now_s: float) -> None:
        if now_s - self._glitched_s > 2 * _GLITCH_S:  # or it is the same one still
            self.strike(now_s)
        self._glitched_s = now_s

    def strike(self, now_s: float, count: float = 1.0) -> None:
        """Count a dispute that ended with the position still where it had gone."""
        self._strikes, self._struck_s = min(self._strikes_at(now_s) + count, _MOST_STRIKES), now_s
        if self._wrong_way and not self._kind.any_heading:
            self.fault = self.fault or WRONG_WAY

    def vindicate(self, now_s: float) -> None:
        """Count a dispute that ended with the position jumping back to the aid."""
        self._strikes, self._struck_s = max(self._strikes_at(now_s) - 1, 0.0), now_s

    def may_move(self, now_s: float) -> bool:
        return self._strikes_at(now_s) < _BARRING_STRIKES

    def cause(self, now_s: float) -> str:
        """Why the aid is set aside, or ""."""
        glitching = now_s - self._glitched_s <= _GLITCH_S
        return self.fault or ("jumped or drifted by itself" if glitching else "")

    def _strikes_at(self, now_s: float) -> float:
        return self._strikes * exp((self._struck_s - now_s) / _STRIKE_MEMORY_S)
