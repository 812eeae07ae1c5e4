"""The executables, as processes."""

import signal
import subprocess
import sys

import numpy as np
import pytest
from sensor_msgs.msg import NavSatFix

from steam_cleaner import Cleaner
from steam_cleaner.messages import ERROR, fill_message, read_fix
from steam_cleaner.nodes.config.overrides import FOLDER_VARIABLE
from steam_cleaner.nodes.main import EXIT_BAD_INPUT
from steam_cleaner.nodes.sandbox import THREE_NODES
from steam_cleaner.simulation.faults import add_faults
from steam_cleaner.simulation.flight import simulate


@pytest.mark.parametrize("executables", [THREE_NODES, ("chain",)], ids=["three", "one"])
def test_a_faulty_flight_comes_out_as_from_the_python_api(rig, executables):
    rng = np.random.default_rng(2)
    messages = []
    for fix in add_faults(simulate(rng, 240.0, "fixed_wing", 5.0, tidy=True), rng).fixes:
        fill_message(message := NavSatFix(), fix)
        messages.append(message)
    cleaner = Cleaner()
    expected = [cleaner.update(read_fix(message)) for message in messages]
    processes = [rig.start(executable) for executable in executables]

    clean = rig.connect()(messages)

    assert any(result.action == "repaired" for result in expected)
    for sent, message, result in zip(messages, clean, expected, strict=True):
        assert repr(read_fix(message)) == repr(result.fix)
        if repr(result.fix) == repr(read_fix(sent)):
            assert repr(message) == repr(sent)

    for process in processes:
        # Twice, as when a terminal and launch each pass on Ctrl-C.
        process.send_signal(signal.SIGINT)
        process.send_signal(signal.SIGINT)
    for process in processes:
        assert process.wait(60) == 0
        assert "Traceback" not in rig.output(process)


@pytest.mark.parametrize(
    ("executable", "values", "words"),
    [
        ("filter_node", {"max_repair_duration": -1.0}, "max_repair_duration must be a number"),
        ("predictor_node", {"model": "/no/such/model"}, "/no/such/model"),
        ("chain", {"monitor_only": "yes please"}, "monitor_only must be true or false"),
        ("chain", {"monitor_onyl": True}, "did you mean monitor_only?"),
        ("replay_node", {"log": "/no/such/log.csv"}, "/no/such/log.csv"),
    ],
)
def test_a_bad_parameter_stops_the_node_with_one_line(rig, executable, values, words):
    process = rig.start(executable, **values)

    assert process.wait(60) == EXIT_BAD_INPUT
    [line] = rig.output(process).splitlines()
    assert words in line


def test_a_respawned_node_keeps_what_was_set_in_flight(rig, receiver):
    rig.environment[FOLDER_VARIABLE] = str(rig.folder)
    rig.add("predictor")
    doomed = rig.start("filter_node", monitor_only=False)
    send = rig.connect()
    assert rig.set_parameter("filter_node", "monitor_only", True).successful

    doomed.kill()
    doomed.wait()
    rig.start("filter_node", monitor_only=False)
    rig.wait_for_service(receiver)

    messages = [*receiver.cruise(), receiver.spike()]
    assert send(messages) == messages


def test_a_second_filter_on_the_same_topics_stops_and_the_first_goes_on(rig, receiver):
    first = rig.start("chain")
    send = rig.connect()

    second = rig.start("chain", "fix:=other/fix", "fix/clean:=other/clean")

    assert second.wait(60) == EXIT_BAD_INPUT
    assert "its own namespace" in rig.output(second)
    assert first.poll() is None
    messages = receiver.cruise(5)
    assert send(messages) == messages


def test_a_killed_predictor_is_missed_and_its_successor_passes_no_flagged_fix(rig, receiver):
    rig.add("filter", "diagnostics")
    health = rig.watch_diagnostics()
    predictor = rig.start("predictor_node")
    send = rig.connect()
    send(receiver.cruise())

    rig.wait_for(lambda: health and health["output"].values["Fixes"] == "60")
    predictor.kill()
    rig.wait_for(lambda: "predictor_node has gone" in health["nodes"].message)
    assert health["nodes"].level == ERROR
    rig.start("predictor_node")
    rig.wait_for_service(receiver)

    [flagged] = send([receiver.spike()])
    assert flagged.status.status == -1 or receiver.off_track_m(flagged) < 5
    assert receiver.off_track_m(send([*receiver.cruise(), receiver.spike()])[-1]) < 5


def test_the_flight_code_imports_no_other_library():
    script = (
        "import sys, rclpy.node, sensor_msgs.msg, diagnostic_msgs.msg, numpy\n"
        "import yaml  # Part of every ROS 2. From Iron on, rclpy imports it too.\n"
        "before = {name.partition('.')[0] for name in sys.modules}\n"
        "from steam_cleaner.nodes import diagnostics, filter, main, predictor\n"
        "from steam_cleaner import Cleaner\n"
        "Cleaner()\n"
        "after = {name.partition('.')[0] for name in sys.modules}\n"
        "print(*after - before - sys.stdlib_module_names)\n"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"steam_cleaner"]


def test_numpy_is_not_loaded_before_its_threads_are_limited():
    script = "import sys, steam_cleaner.nodes.main; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
