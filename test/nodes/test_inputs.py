"""Inputs other than one plain NavSatFix, from drivers that run as processes."""

import pytest
from rclpy.subscription import Subscription
from sensor_msgs.msg import Imu

from steam_cleaner.messages import ERROR, OK, WARN
from steam_cleaner.nodes.topics import from_array

TOPICS = {
    "px4": "fmu/out/vehicle_gnss",
    "px4_sensor_gps": "fmu/out/vehicle_gps_position",
    "gpsd": "extended_fix",
    "mavros_gps2": "mavros/gpsstatus/gps2/raw",
}


@pytest.mark.parametrize("driver", TOPICS)
def test_each_type_comes_out_as_a_clean_navsatfix(rig, driver_types, circuit, driver):
    rig.add_prefix(driver_types)
    rig.start("chain", f"fix:={TOPICS[driver]}")
    health = rig.watch_diagnostics()
    flight = circuit(100)
    flight.errors[80] += 50

    clean = rig.fly(driver, flight)

    assert flight.errors_m(clean).max() < 2
    first, row = clean[1], flight.rows()[1]
    assert (first.header.stamp.sec, first.header.frame_id) == (1_700_000_000, "gps")
    assert first.header.stamp.nanosec == pytest.approx(2e8, abs=0 if "px4" in driver else 200)
    assert first.altitude == pytest.approx(row["alt"], abs=1e-3)
    assert first.position_covariance == pytest.approx([1, 0, 0, 0, 1, 0, 0, 0, 4])
    assert (first.status.status, first.status.service) == (0, 1)
    rig.wait_for(lambda: health and health["input"].values["Fixes"] == "100")
    assert health["input"].values["Satellites"] == "14"
    assert health["aids"].values["Velocity state"] != "absent"


def test_spoofing_that_the_receiver_reports_is_degraded_and_named(rig, driver_types, circuit):
    rig.add_prefix(driver_types)
    rig.start("chain", f"fix:={TOPICS['px4']}")
    health, events = rig.watch_diagnostics(), rig.collect("fix/events", fixes=False)
    flight = circuit(100)
    flight.spoofed[60:] = True

    clean = rig.fly("px4", flight)

    assert flight.errors_m(clean).max() < 0.5
    assert {message.status.status for message in clean} == {0}
    assert [message.position_covariance[0] > 1 for message in clean] == flight.spoofed.tolist()
    rig.wait_for(lambda: health and health["repairs"].level == ERROR and len(events) == 40)
    assert "the receiver reports spoofing" in health["repairs"].message
    assert {event.name for array in events for event in from_array(array)} == {"degraded"}


def test_an_input_of_another_type_is_named(rig):
    rig.start("chain")
    health = rig.watch_diagnostics()
    rig.node.create_publisher(Imu, "fix", 1)

    rig.wait_for(lambda: health and "carries sensor_msgs/msg/Imu" in health["input"].message)

    assert health["input"].level == ERROR


def test_one_receiver_is_picked_from_a_shared_topic(rig, circuit):
    rig.add("filter", "predictor", "diagnostics", remaps=["fix:=ap/navsat"], receiver=1)
    health = rig.watch_diagnostics()

    clean = rig.fly("ardupilot", circuit(40))

    assert {message.header.frame_id for message in clean} == {"1"}
    rig.wait_for(lambda: health and health["input"].values["Fixes"] == "40")
    assert health["sources"].level == OK
    assert health["sources"].values["Recent frame ids, dropped"] == "'0'"


@pytest.mark.skipif(not hasattr(Subscription, "CallbackType"), reason="Humble numbers no messages")
def test_a_burst_that_overflows_the_queue_is_reported(rig, receiver):
    shallow = {f"qos_overrides.{rig.namespace}/fix.subscription.depth": 20}
    rig.add("filter", "predictor", "diagnostics", **shallow)
    health = rig.watch_diagnostics()
    rig.connect()(receiver.cruise(5))

    for message in receiver.cruise(50):
        rig.publisher.publish(message)

    rig.wait_for(lambda: health and health["input"].values["Fixes"] == "25")
    assert health["input"].level == WARN
    assert "30 fixes were lost" in health["input"].message
