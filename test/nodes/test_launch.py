"""The launch files, through the real `ros2 launch`. They need a colcon build that is sourced."""

import os
import re
import shutil
import signal
from pathlib import Path

import pytest

from steam_cleaner.messages import OK
from steam_cleaner.nodes.config.sources import SOURCES

pytest.importorskip("launch_ros", reason="launch_ros comes with a full ROS 2 install")
packages = pytest.importorskip("ament_index_python.packages")
if "steam_cleaner" not in packages.get_packages_with_prefixes() or not shutil.which("ros2"):
    pytest.skip("steam_cleaner is not in a sourced colcon workspace", allow_module_level=True)


def launch(rig, name, **arguments):
    words = [f"{key}:={value}" for key, value in {"namespace": rig.namespace, **arguments}.items()]
    return rig.run("ros2", "launch", "--noninteractive", "steam_cleaner", name, *words)


def kill(rig, process, victim):
    [pid] = re.findall(rf"{victim}-\d\]: process started with pid \[(\d+)", rig.output(process))
    os.kill(int(pid), signal.SIGKILL)


def interrupt(rig, process, nodes):
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 0
    assert "Traceback" not in rig.output(process)
    assert rig.output(process).count("process has finished cleanly") == nodes


@pytest.fixture
def params_file(tmp_path):
    def write(line):
        path = tmp_path / "parameters.yaml"
        path.write_text(f"/**:\n  ros__parameters:\n    {line}\n")
        return path

    return write


@pytest.fixture
def log(tmp_path):
    path = tmp_path / "a flight.csv"
    rows = (f"{100 + n / 5},{47 + n * 2e-5},{999.0 if n == 80 else 8.5}\n" for n in range(100))
    path.write_text("time,lat,lon\n" + "".join(rows))
    return path


@pytest.mark.parametrize(("single_process", "nodes"), [("false", 3), ("true", 1)])
def test_namespace_topics_and_yaml_reach_the_nodes(
    rig, receiver, params_file, single_process, nodes
):
    process = launch(
        rig,
        "steam_cleaner.launch.py",
        input="gps/raw",
        output="gps/good",
        params_file=params_file("bridge_dropouts: true"),
        single_process=single_process,
    )
    health = rig.watch_diagnostics()
    send = rig.connect(source="gps/raw", sink="gps/good")
    good, dropout = receiver.cruise(), receiver.spike()
    dropout.status.status = -1

    *passed, bridged = send([*good, dropout])

    assert passed == good
    assert bridged.status.status == 0
    rig.wait_for(lambda: health and health["repairs"].values["Repaired"] == "1")
    interrupt(rig, process, nodes)


@pytest.mark.parametrize("victim", ["filter_node", "predictor_node"])
def test_a_killed_node_is_respawned(rig, receiver, victim):
    process = launch(rig, "steam_cleaner.launch.py")
    health = rig.watch_diagnostics()
    send = rig.connect()
    rig.wait_for(lambda: health and health["nodes"].message == "Running.")

    kill(rig, process, victim)
    rig.wait_for(lambda: health["nodes"].values[f"{victim} restarts"] == "1")
    rig.wait_for_service(receiver)

    assert receiver.off_track_m(send([*receiver.cruise(), receiver.spike()])[-1]) < 5
    interrupt(rig, process, 3)


@pytest.mark.parametrize("source", SOURCES)
def test_one_word_sets_up_a_vehicle(rig, driver_types, circuit, source):
    rig.add_prefix(driver_types)
    process = launch(rig, "steam_cleaner.launch.py", source=source)
    health = rig.watch_diagnostics()
    flight = circuit(100)
    flight.errors[80] += 50

    clean = rig.fly(source, flight)

    assert flight.errors_m(clean).max() < 2
    rig.wait_for(lambda: health and health["input"].values["Fixes"] == "100")
    aids = health["aids"].values
    assert (aids["Velocity state"] in ("learning", "trusted")) == (source != "ardupilot")
    assert (aids["Barometer state"] in ("learning", "trusted")) == (source == "mavros")
    assert health["sources"].level == OK
    interrupt(rig, process, 3)


def test_monitor_only_on_the_launch_line_outranks_the_file(rig, receiver, tmp_path):
    path = tmp_path / "parameters.yaml"
    section = ":\n  ros__parameters:\n    monitor_only: false\n"
    path.write_text(f"/**{section}{rig.namespace}/filter_node{section}")
    launch(rig, "steam_cleaner.launch.py", monitor_only="true", params_file=path)
    messages = [*receiver.cruise(), receiver.spike()]

    assert rig.connect()(messages) == messages


@pytest.mark.parametrize("in_flight", [True, False], ids=["set in flight", "file edited"])
def test_a_respawn_does_not_turn_monitor_only_off(rig, receiver, params_file, in_flight):
    path = params_file(f"monitor_only: {str(not in_flight).lower()}")
    process = launch(rig, "steam_cleaner.launch.py", params_file=path)
    send = rig.connect()
    if in_flight:
        assert rig.set_parameter("filter_node", "monitor_only", True).successful
    else:
        params_file("monitor_only: false")

    kill(rig, process, "filter_node")
    rig.wait_for(lambda: rig.output(process).count("monitor_only=") == 2)
    rig.wait_for_service(receiver)

    messages = [*receiver.cruise(), receiver.spike()]
    assert send(messages) == messages


def test_a_second_chain_in_one_namespace_never_starts(rig):
    launch(rig, "steam_cleaner.launch.py")
    rig.connect()

    second = launch(rig, "steam_cleaner.launch.py", input="other/fix", output="other/clean")

    assert second.wait(60) != 0
    assert "already running in the namespace" in rig.output(second)
    assert "process started" not in rig.output(second)


@pytest.mark.parametrize(
    ("line", "words"),
    [("min_rate: -1", "min_rate must be a number"), ("monitor_onyl: true", "mean monitor_only?")],
)
def test_a_bad_parameter_fails_the_launch(rig, params_file, line, words):
    process = launch(rig, "steam_cleaner.launch.py", params_file=params_file(line))

    assert process.wait(60) != 0
    assert words in rig.output(process)
    for pid in re.findall(r"process started with pid \[(\d+)", rig.output(process)):
        assert not Path("/proc", pid).exists()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"params_file": "/no/such.yaml"}, "/no/such.yaml does not exist"),
        ({"monitor_onyl": "true"}, "the nearest is monitor_only"),
        ({"monitor_only": "perhaps"}, "perhaps"),
        ({"bridge_dropouts": "true"}, "set it in the params_file"),
        ({"source": "pixhawk"}, "source must be one of mavros, px4"),
    ],
)
def test_a_bad_argument_fails_the_launch_before_any_node_starts(rig, arguments, words):
    process = launch(rig, "steam_cleaner.launch.py", **arguments)

    assert process.wait(60) != 0
    assert words in rig.output(process)
    assert "process started" not in rig.output(process)


@pytest.mark.parametrize(
    ("package", "name", "arguments"),
    [
        ("robot_localization", "mavros_navsat.launch.py", {}),
        ("px4_msgs", "steam_cleaner.launch.py", {"source": "px4"}),
    ],
)
def test_a_missing_package_fails_the_launch_before_any_node_starts(rig, package, name, arguments):
    if package in packages.get_packages_with_prefixes():
        pytest.skip(f"{package} is installed")
    process = launch(rig, name, **arguments)

    assert process.wait(60) != 0
    assert f"needs {package}" in rig.output(process)
    assert "process started" not in rig.output(process)


def test_a_replay_of_a_missing_log_fails_the_launch(rig):
    process = launch(rig, "replay.launch.py", log="/no/such.csv")

    assert process.wait(60) != 0
    assert "/no/such.csv" in rig.output(process)


def test_the_replay_plays_a_log_and_then_ends(rig, log):
    clean = rig.collect("gps/good")
    process = launch(rig, "replay.launch.py", log=log, rate=0, input="gps/raw", output="gps/good")

    rig.wait_for(lambda: process.poll() is not None and len(clean) == 100)

    assert process.returncode == 0
    assert clean[80].status.status == 0
    assert clean[80].longitude == pytest.approx(8.5, abs=1e-4)


def test_the_replay_takes_a_params_file_and_ctrl_c(rig, log, params_file):
    clean = rig.collect("fix/clean")
    monitoring = params_file("monitor_only: true")
    process = launch(rig, "replay.launch.py", log=log, rate=20, loop="true", params_file=monitoring)

    rig.wait_for(lambda: len(clean) > 100)

    assert clean[80].longitude == 999.0
    interrupt(rig, process, 4)
