import pytest

from steam_cleaner.core.errors import InputError
from steam_cleaner.nodes.config.parameter_files import read_arguments, refuse_slips
from steam_cleaner.nodes.config.settings import DECLARED


@pytest.fixture
def check(tmp_path):
    def check_filter(*sections, words=()):
        path = tmp_path / "parameters.yaml"
        path.write_text("".join(f"{name}:\n  ros__parameters:\n    {v}\n" for name, v in sections))
        settings = read_arguments(["--ros-args", "--params-file", str(path), *words])
        declared = {"use_sim_time", *(spec.name for spec in DECLARED["filter_node"])}
        refuse_slips(settings, "filter_node", "/uav1/filter_node", declared.__contains__)

    return check_filter


@pytest.mark.parametrize(
    ("section", "line", "words"),
    [
        ("/**", "monitor_onyl: true", "did you mean monitor_only"),
        ("/**", "MonitorOnly: true", "did you mean monitor_only"),
        ("/**", "monitor: true", "did you mean monitor_only"),
        ("/uav1/*", "bridge_dropout: true", "did you mean bridge_dropouts"),
        ("/**/filter_node", "only_watch: true", "has no parameter only_watch; the nearest is"),
        ("/uav1/filter_node", "max_repair_time: 3", "the nearest is max_repair_duration"),
        ("uav1/filter_node", "min_rate: 3", "a parameter of diagnostics_node"),
        ("filter_node", "monitor_only: true", "does not apply to /uav1/filter_node"),
        ("steam_cleaner", "monitor_only: true", "does not apply to /uav1/filter_node"),
    ],
)
def test_a_setting_that_would_be_ignored_is_refused(check, section, line, words):
    with pytest.raises(InputError, match=words):
        check((section, line), ("/**", "min_rate: 3"))


def test_other_nodes_and_other_vehicles_may_share_the_file(check):
    check(
        *(("/**", line) for line in ["min_rate: 3", "max_rate: 5", "mode: 2", "frame_id: gps"]),
        ("/**/ekf", "monitor_onyl: true"),
        ("/uav2/filter_node", "monitor_only: true"),
        ("/uav1/filter_node", "use_sim_time: true"),
        ("/uav1/filter_node", "qos_overrides: {/uav1/fix: {subscription: {depth: 5}}}"),
    )


def test_the_command_line_is_checked_too(check):
    check(words=["-p", "predictor_node:anything:=1", "-p", "model:=/a:=b"])
    with pytest.raises(InputError, match="no parameter anything"):
        check(words=["--param", "filter_node:anything:=1"])
