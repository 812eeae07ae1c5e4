from steam_cleaner.core.verdict import Verdict
from steam_cleaner.messages import WARN, read_fix
from steam_cleaner.nodes.topics import from_array


def test_alone_it_marks_a_bad_fix_and_keeps_its_coordinates(rig, receiver):
    rig.add("filter")
    events = rig.collect("fix/events", fixes=False)
    send = rig.connect("filter_node", sink="fix/flagged")
    good, spike = receiver.cruise(), receiver.spike()

    *passed, flagged = send([*good, spike])

    assert passed == good
    assert flagged.status.status == -1
    assert Verdict.from_byte(flagged.status.service >> 8).flagged
    assert read_fix(flagged)[:8] == read_fix(spike)._replace(status=-1)[:8]
    assert flagged.status.service & 0xFF == spike.status.service

    rig.wait_for(lambda: events)
    [array] = events
    [event] = from_array(array)
    assert array.header.stamp == spike.header.stamp
    assert (event.name, event.values["reason"]) == ("flagged", "jump")
    assert 0 <= float(event.values["score"]) <= 1


def test_a_drivers_high_service_bits_are_not_taken_for_a_verdict(rig, receiver):
    rig.add("filter")
    send = rig.connect("filter_node", sink="fix/flagged")
    message = receiver.fix()
    message.status.service = 0x0435

    assert send([message])[0].status.service == 0x35


def test_monitor_only_switches_the_whole_chain_in_flight(rig, receiver):
    rig.add("filter", "predictor")
    events = rig.collect("fix/events", fixes=False)
    send = rig.connect()

    assert rig.set_parameter("filter_node", "monitor_only", True).successful
    watched = [*receiver.cruise(), receiver.spike(), *receiver.cruise(20)]
    assert send(watched) == watched
    rig.wait_for(lambda: len(events) == 2)
    assert {event.name for array in events for event in from_array(array)} == {
        "flagged",
        "repaired",
    }
    assert all(from_array(array)[0].values["monitor_only"] == "true" for array in events)

    assert rig.set_parameter("filter_node", "monitor_only", False).successful
    assert receiver.off_track_m(send([receiver.spike()])[0]) < 5


def test_a_plain_limit_can_be_set_in_flight(rig, receiver):
    rig.add("filter")
    send = rig.connect("filter_node", sink="fix/flagged")
    assert {message.status.status for message in send(receiver.cruise(5))} == {2}

    assert rig.set_parameter("filter_node", "max_eph", 0.5).successful

    assert {message.status.status for message in send(receiver.cruise(5))} == {-1}


def test_an_aid_of_the_wrong_type_is_named_and_does_no_harm(rig, receiver):
    rig.add("filter", "predictor", "diagnostics")
    health = rig.watch_diagnostics()
    send = rig.connect()
    rig.driver("aid/pressure")

    rig.wait_for(lambda: health and health["aids"].level == WARN)

    assert "should carry sensor_msgs/msg/FluidPressure" in health["aids"].message
    messages = receiver.cruise(5)
    assert send(messages) == messages
