"""The aids, through the real nodes as MAVROS sends them: each velocity just after its fix."""

import numpy as np

from steam_cleaner.messages import WARN
from steam_cleaner.nodes.sandbox import THREE_NODES
from steam_cleaner.nodes.topics import from_array

MAVROS = [
    "fix:=mavros/global_position/raw/fix",
    "aid/velocity:=mavros/global_position/raw/gps_vel",
    "aid/pressure:=mavros/imu/static_pressure",
]


def test_a_run_off_is_held_within_5_m(rig, circuit):
    for executable in THREE_NODES:
        rig.start(executable, *MAVROS)
    health, events = rig.watch_diagnostics(), rig.collect("fix/events", fixes=False)
    flight = circuit(400)
    # It gathers speed smoothly for 8 s, to 64 m off, and then the receiver recovers.
    flight.errors[300:340] += (np.arange(1, 41) / 5) ** 2 * np.exp(1j)

    clean = rig.fly("mavros", flight)

    assert {message.status.status for message in clean} == {0}
    assert flight.errors_m(clean).max() < 5
    rig.wait_for(lambda: health and health["input"].values["Fixes"] == "400")
    assert "run_off" in {event.message for array in events for event in from_array(array)}
    aids = health["aids"].values
    assert (aids["Velocity state"], aids["Barometer state"]) == ("trusted", "trusted")
    assert 0 <= float(aids["Velocity test ratio (limit 1)"]) < 1


def test_swapped_axes_are_named_and_move_no_fix(rig, circuit):
    rig.start("chain", *MAVROS)
    health = rig.watch_diagnostics()
    flight = circuit(300)
    columns = flight.columns
    columns["east"], columns["north"] = columns["north"], columns["east"]

    clean = rig.fly("mavros", flight)

    assert [message.latitude for message in clean] == [row["lat"] for row in flight.rows()]
    rig.wait_for(lambda: health and health["input"].values["Fixes"] == "300")
    assert health["aids"].level == WARN
    assert "swapped" in health["aids"].message
