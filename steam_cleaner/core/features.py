"""The detector network's inputs, in the order that stored models depend on.

`detection/inputs.py` computes them. An input never changes its name, place or meaning. A new one
goes at the end, where an older model gives it no weight. In these names a `miss` or a `slip` is an
innovation, and a `stray` is a tentative fix.
"""

STRIDES = (1, 2, 4)
"""Of the searches for a kink, in fixes: short for a smooth receiver, long for a noisy one."""
DETOUR_LAGS = (1, 2, 4, 8)

INNOVATION = ("log_miss", "miss_sigmas", "miss_along_sigmas", "miss_cross_sigmas", "miss_ticks")
MOTION = (
    "log_link_slip",
    "link_slip_sigmas",
    "log_sigma_along",
    "log_sigma_cross",
    "log_sigma",
    "log_speed",
    "log_horizon",
    "log_horizon_ticks",
    "log_points",
    "other_channel_surprise",
    "other_channel_doubted",
    "other_channel_sigmas",
    "log_other_channel_miss",
    "log_other_channel_speed",
    "log_troubles",
    "log_along_noise",
    "log_cross_noise",
    "log_agility",
    "log_period",
    "stamp_jitter",
    "is_altitude",
)
TENTATIVE = ("after_stray", "stray_believed", "log_stray_slip", "stray_sigmas", "stray_towards")
UNDONE = tuple(
    f"kink_{stride}_{name}" for stride in STRIDES for name in ("undone_at_once", "undone", "after")
)
ONSET = (
    "miss_grown",
    "drift_along",
    "drift_across",
    "detour_along",
    "detour_across",
    "travelled_along",
    "detour_sigmas",
    "noise_grown",
)
EPISODE = (
    "in_episode",
    "episode_age",
    "log_episode_jumps",
    "log_episode_steps",
    "log_silence",
    "miss_kept",
    "miss_turned",
    "log_offset",
    "kink_sigmas",
    "kink_across_sigmas",
    "kink_rate",
    *UNDONE,
    *ONSET,
)
STALENESS = (
    "one_stale",
    "both_stale",
    "altitude_stale",
    "stale_axis_sigmas",
    "fresh_axis_sigmas",
    "stale_step_grains",
    "stale_share",
    "repeat_share",
    "log_still_for",
    "catches_up",
)
ACCURACY = ("has_accuracy", "miss_over_accuracy", "accuracy_change")
DEPARTURE = ("former_track_match", "former_track_age")

MATCH = ("match", "evidence", "age", "clarity", "size", "noise")
LOOKBACK = (
    *(f"kink_{stride}_{name}" for stride in STRIDES for name in MATCH),
    *(f"step_{name}" for name in MATCH),
    *(f"detour_{lag}_{axis}" for lag in DETOUR_LAGS for axis in ("along", "across")),
    "coast_match",
    "coast_age",
    "slowed",
)
STRAIGHTNESS = ("log_bend", "log_straight_for", "log_bend_before", "log_unseen_acceleration")

VERSION_1_NAMES = (
    *INNOVATION,
    *MOTION,
    *TENTATIVE,
    *EPISODE,
    *STALENESS,
    *ACCURACY,
    *DEPARTURE,
    "has_hindsight",
    *LOOKBACK,
)
FEATURE_NAMES = (
    *VERSION_1_NAMES,
    *STRAIGHTNESS,
    "log_anchor_age",
    "miss_over_floor",
    "may_be_flight",
    "after_two_strays",
    "log_stray_bend",
    "stray_bend_over_noise",
)
