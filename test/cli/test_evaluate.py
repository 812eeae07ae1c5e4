import json
import subprocess
import sys

import numpy as np
import pytest

from steam_cleaner.cli.main import main
from steam_cleaner.simulation.faults import KINDS, UNSEEN_KINDS
from steam_cleaner.simulation.flight import simulate

FIXES = simulate(np.random.default_rng(0), 80, "fixed_wing", 2, tidy=True)
SPIKE_DEG = 0.001


def write_log(path, with_truth=False):
    """A flight with one spike of 111 m."""
    lines = ["time,lat,lon,alt" + ",true_lat,true_lon" * with_truth]
    for row, fix in enumerate(FIXES):
        lat = fix.lat + SPIKE_DEG * (row == 80)
        lines.append(f"{fix.time},{lat},{fix.lon},{fix.alt}" + f",{fix.lat},{fix.lon}" * with_truth)
    path.write_text("\n".join(lines))
    return str(path)


def evaluate(capsys, *words):
    assert main(["evaluate", "--json", "--runs", "1", *words]) == 0
    return json.loads(capsys.readouterr().out, parse_constant=pytest.fail)


def live_and_offline(methods):
    offline = [name for name in methods if name.endswith(("smoother", "hindsight"))]
    live = [name for name in methods if name not in offline]
    return [[methods[name] for name in names] for names in (live, offline) if names]


def test_the_table_and_the_json_give_the_same_figures(capsys):
    report = evaluate(capsys, "--flights", "2")
    assert main(["evaluate", "--flights", "2", "--runs", "1"]) == 0
    lines = capsys.readouterr().out.splitlines()

    rows = [line.split()[2:] for line in lines if line.startswith("mean error")]
    sections = [
        [method[group]["error_m"] for method in methods]
        for part, groups in (
            (report, ("trained", "unseen")),
            (report["aided"], ("trained", "run_offs", "dragged")),
        )
        for methods in live_and_offline(part["methods"])
        for group in groups
    ]
    for row, errors_m in zip(rows, sections, strict=True):
        assert list(map(float, row)) == pytest.approx(errors_m, rel=0.006, abs=0.006)
    ours = report["methods"]["steam_cleaner"]
    assert tuple(ours["trained"]["error_by_kind_m"]) == KINDS
    assert tuple(ours["unseen"]["error_by_kind_m"]) == UNSEEN_KINDS
    assert max(map(len, lines)) <= 100


def test_a_logs_own_glitch_is_not_truth(tmp_path, capsys):
    report = evaluate(capsys, write_log(tmp_path / "flight.csv"))
    assert report["aided"] is None
    assert report["flights"][0]["fixes_set_aside"]["at or near a glitch"] > 0
    assert report["methods"]["steam_cleaner"]["clean"]["false_alarms"] == 0


def test_true_columns_are_used_in_place_of_added_faults(tmp_path, capsys):
    log = write_log(tmp_path / "flight.csv", with_truth=True)
    methods = evaluate(capsys, log)["methods"]
    assert list(methods["no_cleaning"]) == ["recorded"]
    assert methods["no_cleaning"]["recorded"]["error_m"] == pytest.approx(111 / len(FIXES), 0.01)
    assert methods["steam_cleaner"]["recorded"]["error_m"] < 0.05
    assert methods["steam_cleaner"]["recorded"]["recall"] == 1
    assert "recorded" not in evaluate(capsys, log, "--ignore-truth")["methods"]["kalman"]


def test_one_bad_log_is_named_and_the_rest_are_evaluated(tmp_path, capsys):
    write_log(tmp_path / "good.csv")
    (tmp_path / "short.csv").write_text("time,lat,lon\n0,47,8\n1,47,8.0001\n")
    assert main(["evaluate", "--runs", "1", str(tmp_path)]) == 1
    out, err = capsys.readouterr()
    assert "short.csv: holds no sound stretch" in err
    assert "from 1 log." in out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--runs", "0"], "--runs must be from 1"),
        (["--seed", "-1"], "--seed must be from 0"),
        (["--flights", "1000000"], "--flights must be from 1"),
        (["--flights", "3", "log.csv"], "cannot go with a log"),
        (["--model", "nowhere"], "nowhere"),
        (["missing.csv"], "missing.csv"),
    ],
)
def test_bad_input_gets_one_line(words, cause, capsys):
    assert main(["evaluate", *words]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert cause in line


def test_it_needs_no_extra():
    script = """
import sys
before = set(sys.modules)
from steam_cleaner.cli.main import main
main(["evaluate", "--flights", "1", "--runs", "1"])
loaded = (getattr(sys.modules[name], "__spec__", None) for name in set(sys.modules) - before)
roots = {spec.name.partition(".")[0] for spec in loaded if spec}
print(*sorted(roots))
"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    roots = set(done.stdout.splitlines()[-1].split())
    assert {"numpy", "scipy"} <= roots
    assert not roots & {"filterpy", "keras", "pandas", "plotly", "rclpy", "rosbags", "tensorflow"}
