"""The learned half of the detector."""

from collections.abc import Callable
from math import log

from steam_cleaner.core.checks import FAST_PERIOD_S
from steam_cleaner.core.features import describe
from steam_cleaner.core.network import Network
from steam_cleaner.core.suspect import Suspect

Opinion = Callable[[Suspect], tuple[float, float]]
"""Gives the log odds that a fix is bad, and that the receiver's step to it is real motion."""

_USUAL_TRUE_JUMP_M = 8.0
_DOUBT_PER_LOG_SIZE = 0.8  # log odds, like the five below
_MOST_DOUBT = 2.0
_FIRST_DOUBT = 1.2
_CERTAIN = 15.0
_LOYALTY = 0.8
_ALTITUDE_LOYALTY = 2.0
_GLARING = 8.0  # sigmas
_DANGEROUS_M = 25.0  # a jump that is not worth following before a second fix agrees
_CLEAR_OF_NOISE = 20.0  # times the usual miss, or the steps are too rough to add up
_OPEN_SKY_TROUBLES = 2.0  # after more recent jumps, our anchor is itself in doubt
_LOYAL_AFTER_STEPS = 4  # by then, the signs of a true jump have been seen


def network_opinion(network: Network) -> Opinion:
    return lambda suspect: weigh(network, suspect, describe(suspect))


def weigh(network: Network, suspect: Suspect, features: list[float]) -> tuple[float, float]:
    """Ask the network, and add the doubt that it cannot learn from single fixes."""
    bad, moving = network(features).tolist()
    return bad + _added_doubt(suspect), moving


def _added_doubt(suspect: Suspect) -> float:
    miss_m, track, episode = suspect.miss_m, suspect.track, suspect.track.episode
    doubt = 0.0
    if not episode:
        if track.clock.period_s < FAST_PERIOD_S and suspect.sigmas > _GLARING:
            doubt += _CERTAIN if miss_m > _DANGEROUS_M and not track.stray else _FIRST_DOUBT
    elif suspect.is_altitude and episode.jumps:
        # On one axis, a chance kink needs only the right sign to look like the start of a run-off.
        doubt += _ALTITUDE_LOYALTY * (miss_m > _CLEAR_OF_NOISE * track.history.along_noise_m)
    if track.troubles > _OPEN_SKY_TROUBLES:
        return doubt
    # An offset is judged many times over, so to let go at the first waver is to let go too often.
    if episode and episode.steps >= _LOYAL_AFTER_STEPS and track.plain_step:
        doubt += _LOYALTY
    # The simulator is rich in large true jumps, to teach their signs. Under open sky they are rare.
    if miss_m > _USUAL_TRUE_JUMP_M:
        doubt += min(_DOUBT_PER_LOG_SIZE * log(miss_m / _USUAL_TRUE_JUMP_M), _MOST_DOUBT)
    return doubt
