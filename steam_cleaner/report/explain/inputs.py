"""The detector's inputs in plain words, and the way back from each to its physical unit."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from steam_cleaner.core.features import DETOUR_LAGS, STRIDES
from steam_cleaner.simulation.signals import Real


class Unit(NamedTuple):
    name: str
    from_input: Callable[[Real], Real]
    """Undoes the squashing that `core/detection/inputs.py` applies."""
    is_log: bool = False


class Input(NamedTuple):
    words: str
    unit: Unit


def _plain(name: str) -> Unit:
    return Unit(name, np.asarray)


def _log(name: str) -> Unit:
    return Unit(name, np.exp, is_log=True)


def _log1p(name: str) -> Unit:
    return Unit(name, np.expm1)


def _asinh(name: str, gain: float = 1) -> Unit:
    return Unit(name, partial(_unsquashed, gain))


def _unsquashed(gain: float, values: Real) -> Real:
    return np.asarray(np.sinh(values) / gain)


_M, _S, _MPS, _MPS2, _TIMES, _ODDS = map(_log, ("m", "s", "m/s", "m/s²", "times", "odds"))
_SIGMAS, _YES = _asinh("sigmas"), _plain("0 is no, 1 is yes")
_SHARE = Unit("share of recent fixes", np.square)
_MISSES = "times the miss"

_INPUTS: dict[str, tuple[str, Unit]] = {
    "log_miss": ("Miss from the forecast", _M),
    "miss_sigmas": ("Miss against the forecast's uncertainty", _SIGMAS),
    "miss_along_sigmas": ("Miss along the track", _SIGMAS),
    "miss_cross_sigmas": ("Miss across the track", _SIGMAS),
    "miss_ticks": ("Miss along the track, in steps", _asinh("steps")),
    "log_link_slip": ("Miss of the latest step", _M),
    "link_slip_sigmas": ("Latest step's miss against its uncertainty", _SIGMAS),
    "log_sigma_along": ("Forecast's uncertainty along the track", _M),
    "log_sigma_cross": ("Forecast's uncertainty across the track", _M),
    "log_sigma": ("Forecast's uncertainty", _M),
    "log_speed": ("Speed", _MPS),
    "log_horizon": ("Time forecast ahead", _S),
    "log_horizon_ticks": ("Fixes forecast ahead", _log("fixes")),
    "log_points": ("Length of the known track", _log("fixes")),
    "other_channel_surprise": ("Other channel's miss from a line", _asinh("times the gate")),
    "other_channel_doubted": ("Other channel is in a fault", _YES),
    "other_channel_sigmas": ("Other channel's miss against its uncertainty", _SIGMAS),
    "log_other_channel_miss": ("Other channel's miss", _log1p("m")),
    "log_other_channel_speed": ("Other channel's speed", _log1p("m/s")),
    "log_troubles": ("Recent faults", _log1p("count")),
    "log_along_noise": ("Receiver's noise along the track", _M),
    "log_cross_noise": ("Receiver's noise across the track", _M),
    "log_agility": ("Vehicle's usual acceleration", _MPS2),
    "log_period": ("Time between fixes", _S),
    "stamp_jitter": ("Unevenness of the stamps", _plain("0 is even")),
    "is_altitude": ("The channel is altitude", _YES),
    "after_stray": ("The last fix was off the track", _YES),
    "stray_believed": ("The last stray fix was believed", _YES),
    "log_stray_slip": ("Miss of the step from the last stray fix", _M),
    "stray_sigmas": ("Stray step's miss against its uncertainty", _SIGMAS),
    "stray_towards": ("Stray step's miss away from the track", _SIGMAS),
    "in_episode": ("A fault is under way", _YES),
    "episode_age": ("Time since a fix was believed", _plain("s")),
    "log_episode_jumps": ("Jumps in this fault", _log1p("count")),
    "log_episode_steps": ("Smooth steps in this fault", _log1p("count")),
    "log_silence": ("Time since a fresh fix", _S),
    "miss_kept": ("Fault's earlier miss", _asinh(_MISSES)),
    "miss_turned": ("Change in the fault's miss", _asinh(_MISSES, 5)),
    "log_offset": ("Offset being corrected", _M),
    "kink_sigmas": ("Change of velocity along the miss", _SIGMAS),
    "kink_across_sigmas": ("Change of velocity across the miss", _SIGMAS),
    "kink_rate": ("Change of velocity against the miss", _asinh("misses per s", 10)),
    "miss_grown": ("Growth of the miss in this fault", _TIMES),
    "drift_along": ("Drift along the miss in this fault", _asinh("misses per s", 10)),
    "drift_across": ("Drift across the miss in this fault", _asinh("misses per s", 10)),
    "detour_along": ("Detour along the miss in this fault", _asinh(_MISSES, 5)),
    "detour_across": ("Detour across the miss in this fault", _asinh(_MISSES, 5)),
    "travelled_along": ("Travel along the miss in this fault", _asinh(_MISSES, 5)),
    "detour_sigmas": ("Detour against its uncertainty", _SIGMAS),
    "noise_grown": (
        "Growth of the noise in this fault",
        Unit("times", lambda values: np.exp(_unsquashed(4, values)), is_log=True),
    ),
    "one_stale": ("One coordinate repeats", _YES),
    "both_stale": ("Both coordinates repeat", _YES),
    "altitude_stale": ("The altitude repeats", _YES),
    "stale_axis_sigmas": ("Miss in the repeated coordinate", _SIGMAS),
    "fresh_axis_sigmas": ("Miss in the fresh coordinate", _SIGMAS),
    "stale_step_grains": ("Move that a repeat left out", _asinh("units of the last digit")),
    "stale_share": ("How often one coordinate repeats", _SHARE),
    "repeat_share": ("How often both coordinates repeat", _SHARE),
    "log_still_for": ("Time that the position stood still", _log("fixes")),
    "catches_up": ("Travel lost while it stood still", _asinh(_MISSES, 2)),
    "has_accuracy": ("The receiver states an accuracy", _YES),
    "miss_over_accuracy": ("Miss against the stated accuracy", _asinh("times")),
    "accuracy_change": ("Growth of the stated accuracy", _TIMES),
    "former_track_match": ("Jump returns to an earlier track", _ODDS),
    "former_track_age": ("Age of that earlier track", _log1p("s")),
    "has_hindsight": ("The recent track was searched", _YES),
    "coast_match": ("Distance from where earlier motion led", _log(_MISSES)),
    "coast_age": ("Age of the motion that led here", _S),
    "slowed": ("Earlier speed over the latest", _TIMES),
    "log_bend": ("Latest bend in the track", _M),
    "log_straight_for": ("Time that the track has been straight", _S),
    "log_bend_before": ("Bend before the track went straight", _M),
    "log_unseen_acceleration": ("Acceleration that would explain the jump", _MPS2),
    "log_anchor_age": ("Time that the track has held", _log1p("s")),
    "miss_over_floor": ("Miss against the smallest that counts", _asinh("times")),
    "after_two_strays": ("The last two fixes were off the track", _YES),
    "log_stray_bend": ("Miss from the line of the stray fixes", _M),
    "stray_bend_over_noise": ("Miss from that line against the noise", _asinh("times")),
    "may_be_flight": ("A manoeuvre could explain the fix", _YES),
}
_SEARCHES = {f"kink_{stride}": (f"earlier {stride}-fix kink", "m/s") for stride in STRIDES}
for _name, (_what, _unit) in (_SEARCHES | {"step": ("earlier jump", "m")}).items():
    _INPUTS |= {
        f"{_name}_match": (f"Best fit of an {_what}", _ODDS),
        f"{_name}_evidence": (f"Overall fit of an {_what}", _ODDS),
        f"{_name}_age": (f"Age of the {_what}", _S),
        f"{_name}_clarity": (f"How clear an {_what} would be", _log1p("power over noise")),
        f"{_name}_size": (f"Size of the {_what}", _asinh(_unit, 10)),
        f"{_name}_noise": (f"Noise that could hide an {_what}", _log(_unit)),
    }
for _stride in STRIDES:
    _INPUTS |= {
        f"kink_{_stride}_undone_at_once": (f"Jump undoes a {_stride}-fix kink", _ODDS),
        f"kink_{_stride}_undone": (f"Later motion undoes a {_stride}-fix kink", _ODDS),
        f"kink_{_stride}_after": (f"Size of a {_stride}-fix kink at the jump", _SIGMAS),
    }
_INPUTS |= {
    f"detour_{lag}_{side}": (f"Line from {lag} back, {side} the miss", _asinh(_MISSES, 2))
    for lag in DETOUR_LAGS
    for side in ("along", "across")
}

NO_UNIT = _plain("as the network reads it")


def describe_input(name: str) -> Input:
    return Input(*_INPUTS.get(name, (name.replace("_", " ").capitalize(), NO_UNIT)))
