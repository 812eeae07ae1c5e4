"""`steam-cleaner train`, run small."""

import signal
import subprocess
import sys

import keras
import numpy as np
import pytest

from steam_cleaner import Cleaner
from steam_cleaner.cli.main import main
from steam_cleaner.core.model import load_model
from steam_cleaner.simulation.flight import simulate

TINY = ["--effort", "0.005"]


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("logs")
    for seed in range(3):
        fixes = simulate(np.random.default_rng(seed), 90, "fixed_wing", 5, tidy=True)
        fixes[200] = fixes[200]._replace(lat=fixes[200].lat + 0.001)
        rows = (",".join(map(str, fix[:4])) for fix in fixes)
        (folder / f"flight{seed}.csv").write_text("\n".join(["time,lat,lon,alt", *rows]))
    return folder


def test_training_on_logs_writes_a_model_that_flies_and_repeats(logs, tmp_path, capsys):
    output = tmp_path / "model"
    assert main(["train", str(logs), "--output", str(output), *TINY]) == 0
    printed = capsys.readouterr().out
    assert "glitch" in printed
    assert "\nFly the " in printed

    model = load_model(output)
    sets = [model.card["data"][name] for name in ("training", "validation", "test")]
    assert sorted(name for names in sets for name in names) == [f"flight{n}.csv" for n in range(3)]
    assert model.card["figures"]["logs"]["error_m"] > 0
    assert "<html" in (output / "explain.html").read_text()
    row = model.detector.mean[None]
    saved = keras.models.load_model(output / "detector.keras")
    assert np.array(saved(row)) == pytest.approx(model.detector(row), abs=1e-3)
    cleaner = Cleaner(model=output)
    fixes = simulate(np.random.default_rng(9), 30, "fixed_wing", 5, tidy=True)
    fixes[-1] = fixes[-1]._replace(lat=fixes[-1].lat + 0.001)
    assert [cleaner.update(fix).action for fix in fixes] == ["passed"] * 149 + ["repaired"]

    assert main(["train", str(logs), "--output", str(output), "--overwrite", *TINY]) == 0
    assert load_model(output).card["curves"] == model.card["curves"]


def test_a_sweep_from_scratch_compares_a_model_for_each_value(tmp_path, capsys):
    words = ["train", "--output", str(tmp_path), "--sweep", "window=4,6", "--width", "16"]
    assert main([*words, "--effort", "0.001"]) == 0
    table = capsys.readouterr().out.split("In closed loop")[1]
    for window in (4, 6):
        model = load_model(tmp_path / f"window-{window}")
        assert model.window == window
        assert f"{model.detector.size + model.predictor.size:,}" in table
    assert "Fly the shipped model" in table


def test_ctrl_c_keeps_the_best_weights(logs, tmp_path):
    command = [sys.executable, "-m", "steam_cleaner.cli.main", "train", logs, "-o", tmp_path]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, "--effort", "0.05"], **pipes) as run:
        next(line for line in run.stdout if line.startswith("Round 1"))
        run.send_signal(signal.SIGINT)
        out, errors = run.communicate(timeout=120)
    assert run.returncode == 130
    assert "best weights so far" in out
    assert "Traceback" not in errors
    assert load_model(tmp_path).card["finished"] is False


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--window", "99"], "window must be a number from 3 to 16"),
        (["--sweep", "seed=1,2"], "--sweep takes one of"),
        (["--sweep", "width=wide"], "--sweep needs values"),
        (["--min-speed", "400"], "no log holds a sound stretch"),
    ],
)
def test_bad_options_are_refused_before_any_training(logs, tmp_path, capsys, words, message):
    assert main(["train", str(logs), "--output", str(tmp_path), *words]) == 1
    assert message in capsys.readouterr().err


def test_a_folder_of_other_files_is_never_replaced(logs, capsys):
    assert main(["train", str(logs), "--output", str(logs), "--overwrite"]) == 1
    assert "not a model's" in capsys.readouterr().err
    assert len(list(logs.iterdir())) == 3
