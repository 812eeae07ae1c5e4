import re
import subprocess
import sys

import pytest

from steam_cleaner.cli.main import main
from steam_cleaner.logs import read_log


def test_the_demo_repairs_its_flight_over_dds_and_writes_a_report(tmp_path):
    pytest.importorskip("rclpy")
    command = [sys.executable, "-m", "steam_cleaner.cli.main", "demo", "--output", str(tmp_path)]

    printed = subprocess.check_output(command, text=True)

    before, after = re.search(r"all faults.* ([\d.]+) m +([\d.]+) m", printed).groups()
    assert float(after) < float(before) / 2
    before, after = re.search(r"run_off.* ([\d.]+) m +([\d.]+) m", printed).groups()
    assert float(after) < float(before) / 10
    counted = re.search(r"counted (\d+) fixes passed, (\d+) repaired and (\d+)", printed).groups()
    assert sum(map(int, counted)) == len(read_log(tmp_path / "demo_flight").fixes)
    assert "Demo flight" in (tmp_path / "demo_report.html").read_text(encoding="utf-8")


def test_without_ros_it_says_how_to_get_it(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "rclpy", None)

    assert main(["demo"]) != 0
    assert "make demo" in capsys.readouterr().err
