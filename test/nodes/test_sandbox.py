import os
import sys

from steam_cleaner.nodes.sandbox import Sandbox


def test_it_stays_off_the_users_network_and_domain_and_leaves_no_process(monkeypatch):
    monkeypatch.setenv("ROS_DOMAIN_ID", "60")
    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "SUBNET")
    monkeypatch.setenv("ROS_STATIC_PEERS", "localhost")

    with Sandbox() as sandbox:
        process = sandbox.run(sys.executable, "-c", "import time; time.sleep(600)")
        assert os.environ["ROS_DOMAIN_ID"] != "60"
        assert os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"
        assert "ROS_STATIC_PEERS" not in os.environ

    assert process.poll() is not None
