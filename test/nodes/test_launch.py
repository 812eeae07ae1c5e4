"""The launch files, through the real `ros2 launch`. They need a colcon build that is sourced."""

import os
import re
import shutil
import signal

import pytest

pytest.importorskip("launch_ros", reason="launch_ros comes with a full ROS 2 install")
packages = pytest.importorskip("ament_index_python.packages")
if "steam_cleaner" not in packages.get_packages_with_prefixes() or not shutil.which("ros2"):
    pytest.skip("steam_cleaner is not in a sourced colcon workspace", allow_module_level=True)


def launch(rig, name, **arguments):
    words = [f"{key}:={value}" for key, value in {"namespace": rig.namespace, **arguments}.items()]
    return rig.run("ros2", "launch", "--noninteractive", "steam_cleaner", name, *words)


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

    [pid] = re.findall(rf"{victim}-\d\]: process started with pid \[(\d+)", rig.output(process))
    os.kill(int(pid), signal.SIGKILL)
    rig.wait_for(lambda: health["nodes"].values[f"{victim} restarts"] == "1")
    rig.wait_for_service(receiver)

    assert receiver.off_track_m(send([*receiver.cruise(), receiver.spike()])[-1]) < 5
    interrupt(rig, process, 3)


def test_a_bad_value_ends_the_launch(rig, params_file):
    process = launch(rig, "steam_cleaner.launch.py", params_file=params_file("min_rate: -1"))

    process.wait(60)

    assert rig.output(process).count("min_rate must be a number") == 1


def test_a_missing_params_file_ends_the_launch(rig):
    process = launch(rig, "steam_cleaner.launch.py", params_file="/no/such.yaml")

    assert process.wait(60) != 0
    assert "/no/such.yaml does not exist" in rig.output(process)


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
