"""Which parameters each node declares. The cleaner's own are in `core.parameters`."""

from dataclasses import dataclass

from steam_cleaner.core.parameters import Checked, Parameters, parameter, specs


@dataclass(frozen=True)
class InputSettings(Checked):
    receiver: str = parameter(
        "",
        "The frame id of the receiver to clean, where several share the input, or a list of its "
        "names with commas. Other fixes are dropped. Empty for all, or for the source's choice.",
    )


@dataclass(frozen=True)
class DiagnosticsSettings(Checked):
    silence_timeout: float = parameter(
        2.5, "Time without a fix that is an error.", "s", (0.1, 3600.0)
    )
    min_rate: float = parameter(
        0.0, "Warn when fixes arrive more slowly than this. 0 never warns.", "Hz", (0.0, 1000.0)
    )
    max_repaired_share: float = parameter(
        0.2, "Warn when more than this share of recent fixes is repaired.", "", (0.0, 1.0)
    )
    max_degraded_duration: float = parameter(
        5.0, "How long fixes may be degraded before that is an error.", "s", (0.0, 3600.0)
    )
    max_latency: float = parameter(
        0.05, "Warn when recent fixes take longer than this to cross the chain.", "s", (0.0, 10.0)
    )
    recent_window: float = parameter(
        10.0, "How far back rates, shares and warnings look.", "s", (1.0, 600.0)
    )
    expect_filter: bool = parameter(True, "Report an error when the filter is not running.")
    expect_predictor: bool = parameter(True, "Report an error when the predictor is not running.")
    hardware_id: str = parameter(
        "", "Names the receiver in diagnostics. Empty for `gnss` in the node's namespace."
    )


@dataclass(frozen=True)
class ReplaySettings(Checked):
    log: str = parameter("", "Path of the log to play, in any format that `clean` reads.")
    topic: str = parameter("", "Which topic or receiver to play, where the log has several.")
    rate: float = parameter(
        1.0, "Speed relative to the recording. 0 is as fast as the chain goes.", "", (0.0, 1e6)
    )
    loop: bool = parameter(False, "Start again at the end of the log.")
    aids: bool = parameter(True, "Also play the log's velocity, barometer and odometry.")
    start_delay: float = parameter(
        4.0, "Least wait before playing, for DDS to find every listener.", "s", (0.0, 3600.0)
    )
    chain_timeout: float = parameter(
        3.0,
        "Once `fix` has a subscriber, how long to wait for a whole chain before playing anyway.",
        "s",
        (0.0, 3600.0),
    )


_PREDICTOR_NAMES = ("max_repair_duration", "max_blind_duration", "bridge_dropouts", "model")
"""In a chain the predictor heeds only `bridge_dropouts`. It needs the others to run alone."""

DECLARED = {
    "filter_node": [*specs(Parameters), *specs(InputSettings)],
    "predictor_node": [spec for spec in specs(Parameters) if spec.name in _PREDICTOR_NAMES],
    "diagnostics_node": specs(DiagnosticsSettings),
    "replay_node": specs(ReplaySettings),
}

IN_FLIGHT = {
    spec.name: spec for node in DECLARED if node != "replay_node" for spec in DECLARED[node]
}

NUMBERED = frozenset({"receiver", "topic"})
"""Text that is often a number, which ROS reads as one unless it is quoted."""

READ_ONLY = frozenset({"model", "log", "topic", "aids"})
"""Read at start, and fixed from then on."""
