"""A trained model and its folder: `model.json` (format and card) and `weights.npz` (numbers)."""

import json
from dataclasses import dataclass, field
from functools import cache
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from steam_cleaner.core import features, forecast
from steam_cleaner.core.errors import InputError
from steam_cleaner.core.migration import from_version_1
from steam_cleaner.core.network import Array, Network

FORMAT_VERSION = 2
SHIPPED = Path(__file__).parents[1] / "models" / "default"
CARD_FILE, WEIGHTS_FILE = "model.json", "weights.npz"
LARGEST_FILE_BYTES = 64_000_000

DETECTOR_INPUTS = len(features.FEATURE_NAMES)
DETECTOR_OUTPUTS = 2
WINDOW_LIMITS = (3, 16)


@dataclass(frozen=True, eq=False)
class Model:
    """The two networks, and a card that says where they came from."""

    detector: Network
    predictor: Network
    window: int
    """How many chords of the track the predictor reads."""
    card: dict[str, Any] = field(default_factory=dict)
    name: str = "unsaved"


def save_model(model: Model, folder: Path) -> None:
    arrays: dict[str, Any] = {}
    for name, network in (("detector", model.detector), ("predictor", model.predictor)):
        arrays |= {f"{name}_mean": network.mean, f"{name}_scale": network.scale}
        for index, (weights, bias) in enumerate(network.layers):
            arrays |= {f"{name}_weights_{index}": weights, f"{name}_bias_{index}": bias}
    folder.mkdir(parents=True, exist_ok=True)
    np.savez(folder / WEIGHTS_FILE, **arrays)
    header = {
        "format_version": FORMAT_VERSION,
        "window": model.window,
        "weights_sha256": sha256((folder / WEIGHTS_FILE).read_bytes()).hexdigest(),
        "card": model.card,
    }
    (folder / CARD_FILE).write_text(json.dumps(header, indent=1) + "\n", encoding="utf-8")


def load_model(path: str | Path = "") -> Model:
    """Load the model in a folder, or the shipped one. No code in the folder is ever run."""
    return _load(Path(path).expanduser(), str(path)) if path else _shipped()


@cache
def _shipped() -> Model:
    return _load(SHIPPED, "shipped")


def _load(folder: Path, label: str) -> Model:
    try:
        header = json.loads(_read(folder / CARD_FILE))
        if (version := header["format_version"]) > FORMAT_VERSION:
            raise InputError(
                f"model {folder} has format version {version}, and this release reads up to "
                f"{FORMAT_VERSION}: upgrade steam_cleaner"
            )
        data = _read(folder / WEIGHTS_FILE)
        digest, window = sha256(data).hexdigest(), int(header["window"])
        if digest != header["weights_sha256"]:
            raise ValueError(f"{WEIGHTS_FILE} does not match its checksum")
        if not WINDOW_LIMITS[0] <= window <= WINDOW_LIMITS[1]:
            raise ValueError(f"window {window} is out of range")
        arrays = dict(np.load(BytesIO(data), allow_pickle=False))
        inputs, outputs = len(forecast.feature_names(window)), forecast.output_size(window)
        stored = len(features.VERSION_1_NAMES) if version == 1 else DETECTOR_INPUTS
        detector = _network(arrays, "detector", stored, DETECTOR_OUTPUTS)
        return Model(
            from_version_1(detector) if version == 1 else detector,
            _network(arrays, "predictor", inputs, outputs),
            window,
            dict(header["card"]),
            f"{label} ({digest[:8]})",
        )
    except InputError:
        raise
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}"
        raise InputError(f"model must be a folder that `train` wrote ({cause})") from error
    except KeyError as error:
        raise InputError(f"model {folder} is damaged: {error} is missing") from error
    except (ValueError, TypeError, EOFError, BadZipFile) as error:
        raise InputError(f"model {folder} is damaged: {error}") from error


def _read(path: Path) -> bytes:
    if path.stat().st_size > LARGEST_FILE_BYTES:
        raise ValueError(f"{path.name} is over {LARGEST_FILE_BYTES // 10**6} MB")
    return path.read_bytes()


def _network(arrays: dict[str, Any], name: str, inputs: int, outputs: int) -> Network:
    def array(part: str, shape: tuple[int, ...]) -> Array:
        values: Array = arrays[f"{name}_{part}"].astype(np.float32)
        if values.shape != shape or not np.isfinite(values).all():
            raise ValueError(f"{name}_{part} has the wrong shape, or is not finite")
        return values

    count = max(1, sum(key.startswith(f"{name}_bias_") for key in arrays))
    sizes = [inputs, *(arrays[f"{name}_bias_{index}"].size for index in range(count - 1)), outputs]
    layers = [
        (array(f"weights_{index}", (sizes[index], size)), array(f"bias_{index}", (size,)))
        for index, size in enumerate(sizes[1:])
    ]
    scale = array("scale", (inputs,))
    if scale.min() <= 0:
        raise ValueError(f"{name}_scale is not positive")
    return Network(array("mean", (inputs,)), scale, layers)
