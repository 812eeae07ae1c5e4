"""The predictor network's inputs and outputs, in the order that stored models depend on."""

_CONTEXT_NAMES = (
    "log_along_scale",
    "log_cross_scale",
    "log_speed",
    "log_chord_1",
    "log_chord_2",
    "log_chord_3",
    "log_span",
    "chords",
    "log_along_noise",
    "log_cross_noise",
    "log_agility",
    "log_period",
    "stamp_jitter",
    "is_altitude",
    "log_horizon",
)


def feature_names(window: int) -> list[str]:
    """Name the network's inputs. `along_1` and `cross_1` are the latest accelerations."""
    changes = [f"{axis}_{age}" for axis in ("along", "cross") for age in range(1, window)]
    return [*changes, *_CONTEXT_NAMES]


def output_size(window: int) -> int:
    """A weight for each acceleration, then a bias and a log mean error for each axis."""
    return 2 * (window - 1) + 4
