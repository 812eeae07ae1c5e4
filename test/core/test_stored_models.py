"""A model that 0.1.0 trained, and what 0.1.0 made of it. It stands for those that users keep.

Never regenerate `model_version_1`. Its `recorded.npz` holds seeded flights with faults, the inputs
that both networks were given on them, and the error that was left.
"""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from steam_cleaner import Cleaner, Fix
from steam_cleaner.core.detection import limits
from steam_cleaner.core.detection.inputs import describe
from steam_cleaner.core.features import FEATURE_NAMES
from steam_cleaner.core.geodesy import to_metres
from steam_cleaner.core.model import load_model

FOLDER = Path(__file__).parent / "model_version_1"
NAMES = (FOLDER / "detector_inputs.txt").read_text().split()
FLIGHTS, SCRIPTED_FLIGHTS = 24, 6


@pytest.fixture(scope="module")
def recorded():
    return dict(np.load(FOLDER / "recorded.npz"))


def fixes_of(table):
    return [Fix(*row[:4], int(row[4]), row[5], 1.5 * row[5]) for row in table[:, :6].tolist()]


def mean_error_m(model, table):
    cleaner = Cleaner(model=model, bridge_dropouts=True)
    out = np.array([cleaner.update(fix).fix[1:5] for fix in fixes_of(table)])
    lat, lon, alt, _ = out[np.maximum.accumulate(np.arange(len(out)) * (out[:, 3] >= 0))].T
    return np.hypot(abs(to_metres(lat, lon, table[:, 6], table[:, 7])), alt - table[:, 8]).mean()


def typical_error_m(model, recorded):
    errors = [mean_error_m(model, recorded[f"flight_{flight}"]) for flight in range(FLIGHTS)]
    return np.exp(np.log(errors).mean())


def inputs_seen(model, table):
    """Fly with a detector that knows the truth. Return each network's inputs, by fix and axis."""
    errors = to_metres(*table[:, [1, 2, 6, 7]].T), table[:, 3] - table[:, 8]
    seen = {"detector": {}, "predictor": {}}

    def predictor(features):
        seen["predictor"][row, features[-2]] = features
        return model.predictor(features)

    def opinion(suspect):
        seen["detector"][row, suspect.is_altitude] = describe(suspect)
        before, error = errors[suspect.is_altitude][row - 1 : row + 1]
        return 1 if abs(error) > 0.01 else -1, -1 if abs(error - before) > 1 else 1

    cleaner = Cleaner(model=replace(model, predictor=predictor), bridge_dropouts=True)
    cleaner.opinion = opinion
    for row, fix in enumerate(fixes_of(table)):  # noqa: B007
        cleaner.update(fix)
    return seen


@pytest.mark.parametrize("part", ["detector", "predictor"])
def test_each_input_still_means_what_it_meant(recorded, part, monkeypatch):
    monkeypatch.setattr(limits, "MUST_BELIEVE", ())  # they may change, and lead episodes elsewhere
    model, then, now, asked = load_model(FOLDER), [], [], 0
    for flight in range(SCRIPTED_FLIGHTS):
        seen = inputs_seen(model, recorded[f"flight_{flight}"])[part]
        for row, is_altitude, *features in recorded[f"{part}_{flight}"].tolist():
            asked += 1
            if (row, is_altitude) in seen:
                then.append(features)
                now.append(seen[row, is_altitude][: len(features)])
    assert len(now) > 0.97 * asked
    then, same = np.array(then), np.isclose(now, then, atol=1e-3)
    for column in range(then.shape[1]):
        in_use = then[:, column] != 0
        assert same[:, column].mean() > 0.97, column
        assert not in_use.any() or same[in_use, column].mean() > 0.9, column


def test_new_inputs_come_after_the_old():
    assert list(FEATURE_NAMES[: len(NAMES)]) == NAMES


def test_it_cleans_about_as_well_as_it_did(recorded):
    assert typical_error_m(load_model(FOLDER), recorded) < 1.08 * recorded["error_m"]


@pytest.mark.parametrize("part", ["detector", "predictor"])
def test_its_own_networks_are_the_ones_in_use(recorded, part):
    model, table = load_model(FOLDER), recorded["flight_0"]
    network, stored = getattr(model, part), np.load(FOLDER / "weights.npz")
    for index, (weights, _) in enumerate(network.layers):
        kept = stored[f"{part}_weights_{index}"]
        assert np.array_equal(weights[: len(kept), : kept.shape[1]], kept)
    weights, bias = network.layers[-1]
    silenced = replace(network, layers=[*network.layers[:-1], (0 * weights, 0 * bias)])
    assert mean_error_m(replace(model, **{part: silenced}), table) > mean_error_m(model, table)


def test_loading_leaves_the_folder_as_it_was(tmp_path):
    folder = shutil.copytree(FOLDER, tmp_path / "model")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    model = load_model(folder)
    assert (model.window, model.card["seed"]) == (6, 7)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
