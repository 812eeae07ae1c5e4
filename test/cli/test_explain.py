import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from steam_cleaner.cli.main import main
from steam_cleaner.core.model import load_model, save_model
from steam_cleaner.simulation.flight import simulate


@pytest.fixture
def log(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    fixes = simulate(np.random.default_rng(0), 60, "multirotor", 2, tidy=True)
    rows = (f"{fix.time},{fix.lat},{fix.lon}" for fix in fixes)
    (tmp_path / "flight.csv").write_text("\n".join(["time,lat,lon", *rows]))
    return "flight.csv"


def test_it_explains_the_named_model_on_the_named_log(log, tmp_path):
    save_model(replace(load_model(), card={"data": "the glider's flights"}), tmp_path / "mine")
    assert main(["explain", "--model", "mine", log, "--output", "pages/"]) == 0
    page = (tmp_path / "pages" / "explanation.html").read_text()
    assert "Model mine" in page
    assert "120 sound fixes" in page
    assert "the glider" in page


def test_a_page_is_replaced_only_on_request(log, tmp_path, capsys):
    page = tmp_path / "explanation.html"
    page.write_text("mine")
    assert main(["explain", log]) == 1
    assert "--overwrite" in capsys.readouterr().err
    assert page.read_text() == "mine"
    assert main(["explain", log, "--overwrite"]) == 0
    assert page.read_text().startswith("<!doctype html>")


def test_a_log_is_never_taken_for_the_output(log, capsys):
    assert main(["explain", "--overwrite", "--output", log]) == 1
    assert "must end in .html" in capsys.readouterr().err


def test_with_no_log_it_simulates_flights_and_needs_no_tensorflow(tmp_path):
    script = (
        "import sys; sys.modules.update(tensorflow=None, keras=None);"
        "from steam_cleaner.cli.main import main; sys.exit(main(['explain']))"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert "simulated flights" in (tmp_path / "explanation.html").read_text()
