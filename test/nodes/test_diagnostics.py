import pytest
from diagnostic_msgs.msg import DiagnosticArray

from steam_cleaner.messages import ERROR, OK, WARN, Status
from steam_cleaner.nodes.topics import to_array


def test_two_vehicles_are_cleaned_and_reported_apart(rig, receiver):
    arrays = rig.collect("/diagnostics", fixes=False)
    send, health = {}, {}
    for name in ("a", "b"):
        rig.add("filter", "predictor", "diagnostics", namespace=name, silence_timeout=600)
        health[name] = rig.watch_diagnostics(name)
    for name in ("a", "b"):
        send[name] = rig.connect(source=f"{name}/fix", sink=f"{name}/fix/clean", namespace=name)
    good, spike = receiver.cruise(), receiver.spike()

    assert receiver.off_track_m(send["a"]([*good, spike])[-1]) < 5
    assert send["b"](good) == good

    for name, count in [("a", "61"), ("b", "60")]:
        parts = health[name]
        rig.wait_for(lambda p=parts, n=count: p and p["output"].values["Fixes"] == n)
        rig.wait_for(lambda p=parts, n=count: p["input"].values["Fixes"] == n)
        assert {parts[part].level for part in ("input", "repairs", "clock", "nodes")} == {OK}
        assert float(parts["output"].values["Chain latency (ms)"]) > 0
        assert parts["nodes"].values["filter_node model"]
    repairs = health["a"]["repairs"].values
    assert (repairs["Passed"], repairs["Repaired: jump"], repairs["Rejected"]) == ("60", "1", "0")
    assert float(repairs["Largest correction (m)"]) == pytest.approx(50, abs=5)
    assert float(repairs["Current repair age (s)"]) > 0
    assert float(repairs["Current repair sigma (m)"]) > 0
    assert health["b"]["repairs"].values["Repaired"] == "0"
    ours = rig.namespace[1:]
    assert {status.hardware_id for array in arrays for status in array.status} >= {
        f"{ours}/a/gnss",
        f"{ours}/b/gnss",
    }


def test_silence_is_reported_when_nothing_publishes(rig):
    rig.add("filter", "predictor", "diagnostics", silence_timeout=0.1)
    health = rig.watch_diagnostics()

    rig.wait_for(lambda: health and health["input"].level == ERROR)

    assert f"nothing publishes {rig.namespace}/fix" in health["input"].message


def test_a_troubled_driver_is_passed_on_and_named(rig, receiver):
    rig.add("filter", "predictor", "diagnostics", silence_timeout=600)
    health = rig.watch_diagnostics()
    send = rig.connect()
    messages = receiver.cruise(20)
    for number, message in enumerate(messages):
        message.status.status = -2
        message.header.stamp.sec = message.header.stamp.nanosec = 0
        message.header.frame_id = ("left", "right")[number % 2]
        # They arrive as fast as DDS takes them, so by receipt time a cruise would be a wild speed.
        message.latitude, message.longitude = 47.0 + 1e-8 * number, 8.0 + 1e-8 * number

    assert send(messages) == messages

    rig.wait_for(lambda: health and health["input"].values["Fixes"] == "20")
    assert "-2" in health["input"].message
    assert (health["clock"].level, health["sources"].level) == (WARN, WARN)
    assert "receipt time" in health["clock"].message
    assert health["sources"].values["Recent frame ids"] == "'left', 'right'"


def test_a_lasting_jump_is_reported_as_a_reanchoring(rig, receiver):
    rig.add("filter", "predictor", "diagnostics", max_repair_duration=2)
    health = rig.watch_diagnostics()
    send = rig.connect()

    clean = send([*receiver.cruise(), *(receiver.spike() for _ in range(15))])

    assert receiver.off_track_m(clean[-1]) == pytest.approx(50, abs=1)
    assert clean[-1].position_covariance[0] > 25
    rig.wait_for(lambda: health and "Re-anchored" in health["repairs"].message)
    assert health["repairs"].values["Re-anchorings"] == "1"


def test_foreign_messages_on_its_topics_are_ignored(rig):
    rig.add("diagnostics")
    arrays = rig.collect("/diagnostics", fixes=False)
    foreign = to_array(
        [Status(OK, "battery", "", {"volts": "full"})], DiagnosticArray().header.stamp, ""
    )
    for topic in ("fix/events", "fix/heartbeat"):
        publisher = rig.node.create_publisher(DiagnosticArray, topic, 1)
        rig.wait_for(publisher.get_subscription_count)
        publisher.publish(foreign)
    arrays.clear()

    rig.wait_for(lambda: arrays)

    assert "has not started" in arrays[0].status[-1].message
