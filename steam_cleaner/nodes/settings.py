"""Which parameters each node declares. The cleaner's own are in `core.parameters`."""

from dataclasses import dataclass

from steam_cleaner.core.parameters import Checked, Parameters, Spec, parameter, specs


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
    start_delay: float = parameter(
        4.0, "Least wait before playing, for DDS to find every listener.", "s", (0.0, 3600.0)
    )
    chain_timeout: float = parameter(
        3.0,
        "Once `fix` has a subscriber, how long to wait for a whole chain before playing anyway.",
        "s",
        (0.0, 3600.0),
    )


def _cleaner_without(*names: str) -> list[Spec]:
    return [spec for spec in specs(Parameters) if spec.name not in names]


DECLARED = {
    "filter_node": _cleaner_without("bridge_dropouts"),
    "predictor_node": _cleaner_without(
        "monitor_only", "max_eph", "min_status", "max_speed", "max_climb"
    ),
    "diagnostics_node": specs(DiagnosticsSettings),
    "replay_node": specs(ReplaySettings),
}

READ_ONLY = frozenset({"model", "log", "topic"})
"""Read at start, and fixed from then on."""
