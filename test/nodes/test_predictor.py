import math

import numpy as np
import pytest

from steam_cleaner.nodes.topics import from_array


def test_a_repair_keeps_stamp_and_frame_and_widens_the_covariance(rig, receiver):
    rig.add("filter", "predictor")
    events = rig.collect("fix/events", fixes=False)
    send = rig.connect()
    before, spike, after = receiver.cruise(), receiver.spike(), receiver.cruise(10)

    clean = send([*before, spike, *after])

    repair = clean.pop(len(before))
    assert clean == before + after
    assert repair.header == spike.header
    assert (repair.status.status, repair.status.service) == (0, spike.status.service)
    assert receiver.off_track_m(repair) < 5
    east, north, up = repair.position_covariance[::4]
    assert east == north > 1.0
    assert up >= 4.0

    rig.wait_for(lambda: len(events) == 2)
    [event] = [event for array in events for event in from_array(array) if event.name == "repaired"]
    assert float(event.values["moved"]) == pytest.approx(50, abs=5)
    assert float(event.values["sigma"]) > 0
    assert abs(float(event.values["angle_diff"])) < 0.5


def test_a_repair_has_a_usable_covariance_when_the_receiver_states_none(rig, receiver):
    rig.add("filter", "predictor")
    send = rig.connect()
    for covariance, kind in [([0.0] * 9, 0), ([math.nan] * 9, 2), ([-1.0] + [0.0] * 8, 3)]:
        messages = [*receiver.cruise(), receiver.spike()]
        for message in messages:
            message.position_covariance, message.position_covariance_type = covariance, kind

        *passed, repair = send(messages)

        np.testing.assert_array_equal(passed[-1].position_covariance, covariance)
        assert receiver.off_track_m(repair) < 5
        assert np.isfinite(repair.position_covariance).all()
        assert (np.linalg.eigvalsh(repair.position_covariance.reshape(3, 3)) > 0).all()
        assert repair.position_covariance_type != repair.COVARIANCE_TYPE_UNKNOWN


def test_a_flagged_fix_stays_no_fix_until_there_is_a_history(rig, receiver):
    rig.add("predictor")
    send = rig.connect("predictor_node", source="fix/flagged", reliable=True)
    flagged = receiver.spike()
    flagged.status.status, flagged.status.service = -1, 0x0405

    [clean] = send([flagged])

    assert (clean.status.status, clean.status.service) == (-1, 0x05)


def test_alone_it_bridges_dropouts_from_a_best_effort_driver(rig, receiver):
    override = f"qos_overrides.{rig.namespace}/fix.subscription.reliability"
    values = {override: "best_effort", "bridge_dropouts": True}
    rig.add("predictor", remaps=["fix/flagged:=fix"], **values)
    send = rig.connect("predictor_node")
    good, dropout = receiver.cruise(), receiver.fix(east_m=5000.0)
    dropout.status.status = -1

    *passed, bridged = send([*good, dropout])

    assert passed == good
    assert bridged.status.status == 0
    assert receiver.off_track_m(bridged) < 5


def test_alone_it_repairs_a_missing_altitude_and_an_invalid_position(rig, receiver):
    rig.add("predictor")
    send = rig.connect("predictor_node", source="fix/flagged", reliable=True)
    good, flat, invalid = receiver.cruise(), receiver.fix(), receiver.fix()
    flat.altitude = invalid.longitude = math.nan

    *passed, raised, placed = send([*good, flat, invalid])

    assert passed == good
    assert (raised.latitude, raised.longitude) == (flat.latitude, flat.longitude)
    assert raised.altitude == pytest.approx(500, abs=1)
    assert receiver.off_track_m(placed) < 5


def test_a_repair_of_the_altitude_leaves_the_horizontal_covariance(rig, receiver):
    rig.add("filter", "predictor")
    good, high = receiver.cruise(), receiver.fix()
    high.altitude += 48

    repair = rig.connect()([*good, high])[-1]

    assert repair.altitude == pytest.approx(500, abs=1)
    assert repair.position_covariance[:8].tolist() == high.position_covariance[:8].tolist()


def test_in_a_chain_its_own_parameter_decides_whether_a_dropout_is_bridged(rig, receiver):
    rig.add("filter", "predictor")
    send = rig.connect()

    for bridge in (False, True):
        assert rig.set_parameter("predictor_node", "bridge_dropouts", bridge).successful
        good, dropout = receiver.cruise(), receiver.spike()
        dropout.status.status = -1
        clean = send([*good, dropout])[-1]

        assert clean.status.status == (0 if bridge else -1)
        assert receiver.off_track_m(clean) == pytest.approx(0 if bridge else 50, abs=2)
        assert clean.position_covariance_type == dropout.position_covariance_type
