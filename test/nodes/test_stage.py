import math

import numpy as np
import pytest
from rclpy.serialization import serialize_message
from rosgraph_msgs.msg import Clock

from steam_cleaner.core.errors import InputError
from steam_cleaner.messages import ERROR, OK, write_stamp


def fail(*_):
    raise ZeroDivisionError("a bug")


def test_a_failure_in_the_filter_lets_the_fix_through_and_is_reported(rig, receiver, monkeypatch):
    node, _, _ = rig.add("filter", "predictor", "diagnostics")
    health = rig.watch_diagnostics()
    send = rig.connect()

    with monkeypatch.context() as patch:
        patch.setattr(type(node.cleaner), "assess", fail)
        messages = receiver.cruise(3)
        assert send(messages) == messages

    rig.wait_for(lambda: health and health["nodes"].values["filter_node failures (limit 0)"] == "3")
    assert health["nodes"].level == ERROR
    assert "ZeroDivisionError: a bug" in health["nodes"].message
    assert receiver.off_track_m(send([*receiver.cruise(), receiver.spike()])[-1]) < 5


def test_a_failure_in_the_predictor_never_passes_a_flagged_fix(rig, receiver, monkeypatch):
    _, node = rig.add("filter", "predictor")
    send = rig.connect()
    monkeypatch.setattr(node, "handle_fix", fail)
    good, spike = receiver.cruise(), receiver.spike()

    clean = send([*good, spike])

    assert clean[:-1] == good
    assert (clean[-1].status.status, clean[-1].longitude) == (-1, spike.longitude)
    assert clean[-1].position_covariance_type == spike.position_covariance_type


def test_a_message_that_cannot_be_read_does_not_stop_the_chain(rig, receiver):
    rig.add("filter", "predictor", "diagnostics")
    health = rig.watch_diagnostics()
    send = rig.connect()
    stranger = rig.driver()
    rig.wait_for(stranger.get_subscription_count)

    stranger.publish(serialize_message(receiver.fix())[:40])

    rig.wait_for(lambda: health and health["nodes"].values["filter_node failures (limit 0)"] == "1")
    messages = receiver.cruise(5)
    assert send(messages) == messages


def test_arbitrary_messages_come_out_one_for_one_and_never_invalid(rig, receiver):
    rig.add("filter", "predictor", "diagnostics")
    health = rig.watch_diagnostics()
    send = rig.connect()
    rng = np.random.default_rng(1)
    odd = [math.nan, math.inf, -math.inf, 0.0, -1.0, 1e300, 1e-300, 200.0]
    messages = receiver.cruise(400)
    for message in messages:
        for name in ("latitude", "longitude", "altitude"):
            if rng.random() < 0.05:
                setattr(message, name, float(rng.choice(odd)))
        if rng.random() < 0.1:
            message.position_covariance = rng.choice(odd, 9)
        if rng.random() < 0.1:
            message.status.status = int(rng.integers(-128, 128))
            message.status.service = int(rng.integers(2**16))
        if rng.random() < 0.03:
            message.header.stamp.sec = int(rng.integers(-(2**31), 2**31))

    clean = send(messages)

    assert [message.header for message in clean] == [message.header for message in messages]
    for message in clean:
        assert message.status.service < 0x100
        if message.status.status != -1:
            assert abs(message.latitude) <= 90
            assert abs(message.longitude) <= 180
    rig.wait_for(lambda: health and health["output"].values["Fixes"] == "400")
    assert health["nodes"].level == OK


def test_a_reliable_driver_connects_too(rig, receiver):
    rig.add("filter", "predictor")
    messages = receiver.cruise(5)

    assert rig.connect(reliable=True)(messages) == messages


def test_unstamped_fixes_are_timed_by_the_nodes_clock(rig, receiver):
    nodes = rig.add("filter", "predictor", use_sim_time=True)
    clock = rig.node.create_publisher(Clock, "/clock", 1)
    send = rig.connect()
    for message in [*receiver.cruise(), receiver.spike()]:
        tick = Clock(clock=message.header.stamp)
        message.header.stamp = type(tick.clock)()

        def clock_has_arrived(tick=tick):
            clock.publish(tick)
            return all(node.get_clock().now().to_msg() == tick.clock for node in nodes)

        rig.wait_for(clock_has_arrived)
        [clean] = send([message])

    assert clean.status.status == 0
    assert receiver.off_track_m(clean) < 5


def test_a_looping_bag_and_a_paused_clock_do_no_harm(rig, receiver):
    rig.add("filter", "predictor", "diagnostics", use_sim_time=True, silence_timeout=0.1)
    clock, tick = rig.node.create_publisher(Clock, "/clock", 1), Clock()
    write_stamp(tick.clock, 1_700_000_000)
    health = rig.watch_diagnostics()
    send = rig.connect()
    rig.wait_for(lambda: clock.get_subscription_count() >= 3)
    clock.publish(tick)
    bag = [*receiver.cruise(), receiver.spike(), *receiver.cruise(10)]

    for _ in range(2):
        clean = send(bag)
        assert receiver.off_track_m(clean.pop(60)) < 5
        assert clean == bag[:60] + bag[61:]

    rig.wait_for(lambda: health and "/clock is paused" in health["input"].message)


@pytest.mark.parametrize("rule", ["fix:=fix/clean", "fix/flagged:=fix"])
def test_a_remapping_that_feeds_the_output_back_in_is_refused(rig, rule):
    with pytest.raises(InputError, match="both an input and an output"):
        rig.add("filter", remaps=[rule])
