from itertools import pairwise
from time import monotonic

import numpy as np
import pytest
from rclpy.qos import qos_profile_sensor_data
from rosgraph_msgs.msg import Clock

from steam_cleaner import Cleaner, Fix
from steam_cleaner.logs import read_log
from steam_cleaner.messages import read_fix
from steam_cleaner.simulation.faults import add_faults
from steam_cleaner.simulation.flight import simulate


@pytest.fixture
def short_log(tmp_path):
    path = tmp_path / "short.csv"
    rows = (f"{100 + step / 5},{47 + step * 2e-5},8.5,500\n" for step in range(11))
    path.write_text("time,lat,lon,alt\n" + "".join(rows))
    return str(path)


def test_a_bag_played_flat_out_waits_for_the_chain_and_loses_nothing(rig, tmp_path):
    pytest.importorskip("rosbags")
    from steam_cleaner.logs.bags.writer import write_fixes

    rng = np.random.default_rng(3)
    flight = add_faults(simulate(rng, 200.0, "multirotor", 10.0, tidy=True), rng).fixes
    write_fixes(tmp_path / "bag", flight)
    cleaner = Cleaner()
    expected = [cleaner.update(fix).fix for fix in read_log(tmp_path / "bag").fixes]
    clean = rig.collect("fix/clean")
    # A short queue, which a replay that did not wait would overrun.
    shallow = {f"qos_overrides.{rig.namespace}/fix.subscription.depth": 50}

    replay = rig.start(
        "replay_node", log=str(tmp_path / "bag"), rate=0, start_delay=0, chain_timeout=60
    )
    rig.add("filter", "predictor", use_sim_time=True, **shallow)
    rig.wait_for(lambda: replay.poll() is not None and len(clean) >= len(flight))

    assert replay.returncode == 0
    assert [repr(read_fix(message)[:8]) for message in clean] == [repr(f[:8]) for f in expected]


def test_a_logs_aids_reach_the_filter_in_their_order(rig, tmp_path, circuit, monkeypatch):
    rows = circuit(60).rows()
    lines = [
        "{time},{lat},{lon},{alt},{east},{north},{up},0.2,{alt},{east},{north},3\n".format(**row)
        for row in rows
    ]
    path = tmp_path / "aided.csv"
    aids = "vel_east,vel_north,vel_up,speed_accuracy,baro_alt,odom_x,odom_y,odom_z"
    path.write_text(f"time,lat,lon,alt,{aids}\n{''.join(lines)}")
    node, _ = rig.add("filter", "predictor")
    heard, assess = [], node.cleaner.assess
    monkeypatch.setattr(node.cleaner, "aid", heard.append)
    monkeypatch.setattr(node.cleaner, "assess", lambda fix: heard.append(fix) or assess(fix))

    replay = rig.start("replay_node", log=str(path), rate=0, start_delay=0, chain_timeout=60)
    rig.wait_for(lambda: replay.poll() is not None)

    def by_epoch(inputs):
        """Aids on different topics have no order among themselves."""
        epochs = np.cumsum([isinstance(item, Fix) for item in inputs])
        order = sorted(range(len(inputs)), key=lambda n: (epochs[n], type(inputs[n]).__name__))
        return [value for n in order for value in inputs[n][:5]]

    assert by_epoch(heard) == pytest.approx(by_epoch(list(read_log(path).inputs())), abs=1e-6)
    assert {item.frame_id for item in heard if isinstance(item, Fix)} == {"gps"}


def test_with_no_chain_it_keeps_the_pace_and_publishes_the_clock(rig, short_log):
    fixes, clocks = rig.collect("fix"), []
    rig.node.create_subscription(Clock, "/clock", clocks.append, qos_profile_sensor_data)
    began = monotonic()
    replay = rig.start("replay_node", log=short_log, start_delay=0, chain_timeout=0)

    rig.wait_for(lambda: replay.poll() is not None and len(fixes) == 11)

    assert replay.returncode == 0
    assert monotonic() - began > 2.0
    assert [read_fix(fix).time for fix in fixes] == [100 + step / 5 for step in range(11)]
    times = [clock.clock.sec + clock.clock.nanosec / 1e9 for clock in clocks]
    assert 100 <= times[0] < times[-1] <= 102
    assert all(earlier <= later + 1e-6 for earlier, later in pairwise(times))


def test_it_loops(rig, short_log):
    fixes = rig.collect("fix")
    rig.start("replay_node", log=short_log, rate=20, loop=True, start_delay=0, chain_timeout=0)

    rig.wait_for(lambda: len(fixes) >= 22)

    assert fixes[:11] == fixes[11:22]
