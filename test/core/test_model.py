import json
import shutil
from hashlib import sha256
from pathlib import Path

import numpy as np
import pytest

from steam_cleaner import Cleaner, InputError
from steam_cleaner.core.model import load_model, save_model

VERSION_1 = Path(__file__).parent / "model_version_1"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(VERSION_1, tmp_path / "model")


def edit_header(folder, **changes):
    path = folder / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def edit_weights(folder, **changes):
    path = folder / "weights.npz"
    np.savez(path, **(dict(np.load(path)) | changes))
    edit_header(folder, weights_sha256=sha256(path.read_bytes()).hexdigest())


def test_a_saved_model_loads_whole(tmp_path):
    shipped = load_model()
    save_model(shipped, tmp_path)
    loaded = load_model(tmp_path)
    assert (loaded.card, loaded.window) == (shipped.card, shipped.window)
    for part in ("detector", "predictor"):
        first, second = getattr(shipped, part), getattr(loaded, part)
        rows = np.random.default_rng(0).normal(size=(5, len(first.mean)))
        assert np.array_equal(first(rows), second(rows))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda folder: edit_header(folder, format_version=3), "version 3.*upgrade"),
        (lambda folder: edit_header(folder, format_version="one"), "damaged"),
        (lambda folder: edit_header(folder, window=5), "damaged"),
        (lambda folder: (folder / "model.json").write_text("{"), "damaged"),
        (lambda folder: (folder / "model.json").write_text("[]"), "damaged"),
        (lambda folder: (folder / "weights.npz").write_bytes(b"PK"), "checksum"),
        (lambda folder: (folder / "weights.npz").unlink(), "weights.npz"),
        (lambda folder: edit_weights(folder, detector_bias_0=np.array([np.nan])), "damaged"),
        (lambda folder: edit_weights(folder, detector_mean=np.array([print])), "pickle"),
        (shutil.rmtree, "must be a folder"),
    ],
)
def test_a_damaged_or_newer_model_is_refused_in_one_line(folder, spoil, message):
    spoil(folder)
    with pytest.raises(InputError, match=message) as refusal:
        Cleaner(model=folder)
    assert "\n" not in str(refusal.value)
