import json
import shutil
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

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


def add_member(folder, content):
    path = folder / "weights.npz"
    with ZipFile(path, "a", ZIP_DEFLATED) as archive:
        archive.writestr("extra.npy", content)
    edit_header(folder, weights_sha256=sha256(path.read_bytes()).hexdigest())


def header_of_a_petabyte():
    header = BytesIO()
    description = {"descr": "|u1", "fortran_order": False, "shape": (10**15,)}
    np.lib.format.write_array_header_1_0(header, description)
    return header.getvalue()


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
        (lambda folder: edit_header(folder, format_version=-1), "format_version"),
        (lambda folder: edit_header(folder, window=float("inf")), "window"),
        (lambda folder: edit_header(folder, window=10**12), "window"),
        (lambda folder: (folder / "model.json").write_text("[" * 10**6), "damaged"),
        (lambda folder: edit_weights(folder, detector_bias_2=np.full(2, 1e30)), "absurd"),
        (lambda folder: add_member(folder, bytes(65_000_000)), "unpacks to over 64 MB"),
        (lambda folder: add_member(folder, header_of_a_petabyte()), "damaged"),
        (shutil.rmtree, "must be a folder"),
    ],
)
def test_a_damaged_or_newer_model_is_refused_in_one_line(folder, spoil, message):
    spoil(folder)
    with pytest.raises(InputError, match=message) as refusal:
        Cleaner(model=folder)
    assert "\n" not in str(refusal.value)
